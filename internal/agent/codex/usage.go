package codex

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// count takes a running total, which is reported twice and restarts on resuming.
func (p *parser) count(event jsonl.Value) {
	info := event.Get("info")
	if p.State.Records || !info.Exists() {
		return
	}
	if total := totalOf(info.Get("total_token_usage")); total != p.State.Total {
		p.State.Total = total
		p.spend(event, info.Get("last_token_usage"))
	}
}

func totalOf(usage jsonl.Value) int64 {
	return usage.Get("input_tokens").Int() + usage.Get("output_tokens").Int()
}

func (p *parser) spend(payload, usage jsonl.Value) {
	read, written := usage.Get("cached_input_tokens").Int(), usage.Get("cache_write_input_tokens").Int()
	response := cmp.Or(payload.Get("response_id").Text(), p.lineID())
	p.turn(payload).Spend(response, entry.Usage{Time: p.now, Speed: cmp.Or(speedOf(payload), p.speed), Tokens: entry.Tokens{
		Model:      cmp.Or(payload.Get("model").Text(), p.model),
		Input:      usage.Get("input_tokens").Int() - read - written,
		CacheRead:  read,
		CacheWrite: written,
		Output:     usage.Get("output_tokens").Int(),
	}})
}

// speedOf returns the service tier that settings name, unless it is the usual one.
func speedOf(settings jsonl.Value) string {
	tier := settings.Get("service_tier").Text()
	if tier == "default" || tier == "standard" || tier == "auto" {
		return ""
	}
	return tier
}

// searched takes a use of the web tool. It may be told twice, by an event and by a response item.
func (p *parser) searched(payload, search jsonl.Value, byEvent bool) {
	action := search.Get("action")
	query := cmp.Or(
		strings.Join(action.Get("queries").Texts(), "\n"), action.Get("query").Text(),
		strings.TrimSpace(action.Get("url").Text()+" "+action.Get("pattern").Text()), search.Get("query").Text(),
	)
	d := p.active(payload)
	other := webUse{transcript.Hash(query), !byEvent}
	if p.work.unpaired[other] > 0 {
		p.work.unpaired[other]--
		return
	}
	p.work.unpaired[webUse{other.query, byEvent}]++
	p.work.told[webTool]++
	call, _ := d.Call(cmp.Or(search.Get("call_id"), search.Get("id")).Text(), p.now)
	read(d, call, "", query)
	call.Step.Failed, call.Settled = search.Get("status").Is("failed"), true
	isSearch := action.Get("type").Is("search") || !action.Exists()
	if isSearch && !call.Step.Failed { // opening a page has no fee
		d.Spend(p.lineID(), entry.Usage{Time: p.now, Speed: p.speed, WebSearches: 1, Tokens: entry.Tokens{Model: p.model}})
	}
}

// webUse is one telling of a use of the web tool.
type webUse struct {
	query   uint64
	byEvent bool
}

// lineID names a request that has no id.
func (p *parser) lineID() string { return fmt.Sprintf("%s@%d", p.header.thread, p.Line.End) }

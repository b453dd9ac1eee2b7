package copilot

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// meter is for the versions that write no receipt for a request. They tell a
// response's output, but the input only as a running total when the process ends.
type meter struct {
	Receipts bool    `json:"receipts,omitempty"` // this version writes them
	Shared   bool    `json:"shared,omitempty"`   // the next totals hold requests of the session that this one was forked from
	Totals   []total `json:"totals,omitempty"`
}

type total struct {
	Model      uint64 `json:"model"`
	Requests   int64  `json:"requests"`
	Input      int64  `json:"input"`
	CacheRead  int64  `json:"read"`
	CacheWrite int64  `json:"write"`
}

// tokensOf takes the cache out of the input, which includes it.
func tokensOf(usage jsonl.Value) entry.Tokens {
	count := func(key string) int64 { return max(0, usage.Get(key).Int()) }
	read, written := count("cacheReadTokens"), count("cacheWriteTokens")
	return entry.Tokens{
		Model: usage.Get("model").Text(), Input: max(0, count("inputTokens")-read-written),
		CacheRead: read, CacheWrite: written, Output: count("outputTokens"),
	}
}

func (p *parser) receipt(line, usage jsonl.Value) {
	p.State.Meter.Receipts = true
	if usage.Get("interactionType").Is("conversation-compaction") { // it has a line of its own
		return
	}
	if !p.Begun() || p.State.Restarted {
		p.begin(line)
	}
	p.speaker(line).Spend(p.idOf(line), entry.Usage{Time: p.now, Tokens: tokensOf(usage)})
}

func (p *parser) compaction(line, usage jsonl.Value) {
	if p.Begun() && usage.Exists() {
		p.speaker(line).Spend(p.idOf(line), entry.Usage{Time: p.now, Overhead: true, Tokens: tokensOf(usage)})
	}
}

func (p *parser) countOutput(d *transcript.Draft, line, data jsonl.Value) {
	if output := data.Get("outputTokens").Int(); output > 0 && !p.State.Meter.Receipts {
		response := cmp.Or(data.Get("apiCallId").Text(), p.idOf(line))
		d.Spend(response, entry.Usage{AtLeast: true, Tokens: entry.Tokens{Model: data.Get("model").Text(), Output: output}})
	}
}

// inherit takes note of a copied line.
func (m *meter) inherit(kind string, data jsonl.Value) {
	switch kind {
	case "assistant.message":
		m.Shared = m.Shared || data.Get("outputTokens").Exists()
	case "session.shutdown":
		m.read(data)
	}
}

// read returns how much the totals have grown, by model.
func (m *meter) read(data jsonl.Value) map[string]total {
	before, grown := m.Totals, map[string]total{}
	m.Totals, m.Shared = nil, false
	for model, metrics := range data.Get("modelMetrics").Members() {
		tokens := tokensOf(metrics.Get("usage"))
		now := total{transcript.Hash(model.Text()), metrics.Get("requests").Get("count").Int(), tokens.Input, tokens.CacheRead, tokens.CacheWrite}
		m.Totals = append(m.Totals, now)
		// Totals that have fallen began anew with the process.
		if i := slices.IndexFunc(before, func(t total) bool { return t.Model == now.Model && t.Requests <= now.Requests }); i >= 0 {
			old := before[i]
			now = total{now.Model, now.Requests - old.Requests, now.Input - old.Input, now.CacheRead - old.CacheRead, now.CacheWrite - old.CacheWrite}
		}
		grown[model.Text()] = now
	}
	return grown
}

func (p *parser) shutdown(data jsonl.Value) {
	m := &p.State.Meter
	hasWorked := p.Begun() && !p.State.Restarted
	if hasWorked && !p.Done() {
		p.Turn().Done = true
	}
	if m.Receipts {
		return
	}
	isOwn := hasWorked && !m.Shared
	for model, grown := range m.read(data) {
		if isOwn {
			p.spread(model, grown)
		}
	}
}

// spread gives a process's input to its last turn, in equal requests: as one, it would get the price of a long context.
func (p *parser) spread(model string, t total) {
	const mostRequests = 10_000
	requests := min(t.Requests, mostRequests)
	for i := range requests {
		share := func(sum int64) int64 { return max(0, (sum+i)/requests) }
		tokens := entry.Tokens{Model: model, Input: share(t.Input), CacheRead: share(t.CacheRead), CacheWrite: share(t.CacheWrite)}
		p.Turn().Spend(fmt.Sprint(model, " ", i), entry.Usage{Tokens: tokens})
	}
}

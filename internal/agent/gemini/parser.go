package gemini

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// state is what a turn needs to know of the lines before it.
type state struct {
	// Snapshot is the time of a compression, while it adds recent messages again under new ids.
	Snapshot int64 `json:"snapshot,omitempty"`
	// Imported is when the file was made from another session's, whose messages keep their times.
	Imported int64  `json:"imported,omitempty"`
	Prompt   uint64 `json:"prompt,omitempty"` // the hash of the latest
}

// parser takes a log of updates, in which a message is written again as it
// grows. Patches and rewinds change what the model sees, not what happened.
type parser struct {
	*transcript.Pass[state]
	session, root string
	known         agent.Known
	page          page
}

func idsOf(line jsonl.Value) []string {
	ids := []string{line.Get("id").Text()}
	for _, message := range listed(line).Items() {
		ids = append(ids, message.Get("id").Text())
	}
	return ids
}

// listed returns the messages of a line that sets them all at once.
func listed(line jsonl.Value) jsonl.Value {
	return cmp.Or(line.Get("$set").Get("messages"), line.Get("messages"))
}

func (p *parser) parse(line jsonl.Value) {
	switch {
	case line.Get("type").Exists():
		p.message(line)
	case line.Get("$patch").Get("removeIds").Exists():
		p.State.Snapshot = 0
	case listed(line).Exists():
		p.ExpectRepeats()
		for _, message := range listed(line).Items() {
			p.message(message)
		}
		p.State.Snapshot = 0
	}
}

func (p *parser) message(message jsonl.Value) {
	id, at := message.Get("id").Text(), message.Get("timestamp").Time()
	if id == "" {
		id = fmt.Sprintf("%s@%d", p.session, p.Line.End)
	}
	if p.State.Snapshot != 0 {
		// Should the line that ends them be missing, time and tokens tell the copies apart.
		const burst = 1000 // milliseconds
		if at.UnixMilli()-p.State.Snapshot < burst && !message.Get("tokens").Exists() {
			p.Repeats(id, at)
			return
		}
		p.State.Snapshot = 0
	}
	switch kind := message.Get("type"); {
	case agent.IsCopy(id):
	case kind.Is("info") && strings.HasPrefix(id, "import-") && !p.Begun():
		p.State.Imported = at.UnixMilli()
	case p.State.Imported > 0 && at.UnixMilli() < p.State.Imported:
		p.Repeats(id, at)
	case kind.Is("user"):
		if !p.Repeats(id, at) {
			p.user(id, at, message)
		}
	case kind.Is("gemini"):
		p.response(id, at, message)
	case kind.Is("error"), kind.Is("info") && strings.HasPrefix(message.Get("content").Text(), "Request cancelled"):
		if !p.Repeats(id, at) && !p.Done() {
			d := p.Turn()
			d.Touch(at)
			d.Done = true
			p.tellOwnPlan(d)
			if kind.Is("error") {
				d.Fail(transcript.Text(message.Get("content")))
			}
		}
	}
}

func (p *parser) begin(id string, at time.Time) *transcript.Draft {
	d := p.Begin(id, at)
	d.Session, d.Cwd, p.page = p.session, p.root, page{}
	d.Skip = transcript.IsMemoryFolder(p.root)
	if p.Subagent {
		d.Caller = strings.TrimSuffix(filepath.Base(p.Path), filepath.Ext(p.Path))
	}
	return d
}

func (p *parser) response(id string, at time.Time, message jsonl.Value) {
	if !p.Begun() {
		p.begin(id, at)
	}
	d := p.Turn()
	known := d.Spent(id) != nil
	if p.Repeats(id, at) && !known {
		return
	}
	d.Touch(at)
	text := strings.Join(transcript.Parts(message.Get("content")), "")
	calls := message.Get("toolCalls")
	done := strings.TrimSpace(text) != ""
	searches := 0
	for _, call := range calls.Items() {
		done = call.Get("status").Is("cancelled") || call.Get("name").Is("complete_task") && call.Get("status").Is("success")
		if call.Get("name").Is("google_web_search") && call.Get("status").Is("success") {
			searches++
		}
	}
	tokens := message.Get("tokens")
	d.Spend(id, entry.Usage{WebSearches: searches, AtLeast: p.hidesResponses(calls), Tokens: entry.Tokens{
		Model:     message.Get("model").Text(),
		Input:     tokens.Get("input").Int() - tokens.Get("cached").Int() + tokens.Get("tool").Int(),
		CacheRead: tokens.Get("cached").Int(),
		Output:    tokens.Get("output").Int() + tokens.Get("thoughts").Int(),
	}})
	if done {
		p.tellOwnPlan(d)
	}
	d.Reply(id, text)
	for _, call := range calls.Items() {
		p.call(d, call, at)
	}
	d.Done = done
}

// hidesResponses reports whether a message has the calls of several responses. The older single document adds
// a response of calls alone to the message before, without its tokens. One response's calls are written at once.
func (p *parser) hidesResponses(calls jsonl.Value) bool {
	const atOnce = 100 * time.Millisecond
	if filepath.Ext(p.Path) != ".json" {
		return false
	}
	var first time.Time
	for _, call := range calls.Items() {
		at := call.Get("timestamp").Time()
		if first = cmp.Or(first, at); at.Sub(first) > atOnce {
			return true
		}
	}
	return false
}

package pi

import (
	"cmp"
	"fmt"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// state is what a turn needs to know of the lines before it. Times are in milliseconds.
type state struct {
	Began  int64 `json:"began,omitempty"`  // when the turn's first prompt was typed
	Worked int64 `json:"worked,omitempty"` // the time of its latest response or result
	// Files are the hashes of the paths that were last read or written, since write does not say whether a file was new.
	Files transcript.Met `json:"files,omitempty"`
}

// parser takes the lines in the file's order. They form a tree, but a branch that was left has happened all the same.
type parser struct {
	*transcript.Pass[state]
	header
	home  string
	model string // of the turn's latest response
}

func (p *parser) parse(line jsonl.Value) {
	at := line.Get("timestamp").Time()
	isInherited := p.parent != "" && !p.Begun() && !at.After(p.made)
	if isInherited {
		p.recallWrites(line.Get("message").Get("content"))
	}
	if p.session == "" || isInherited || agent.IsCopy(line.Get("id").Text()) {
		return
	}
	// An id has eight digits, and is unique only within its file.
	id := fmt.Sprintf("%s@%d", cmp.Or(line.Get("id").Text(), p.session), at.UnixMilli())
	switch kind := line.Get("type"); {
	case kind.Is("message"):
		p.message(id, at, line.Get("message"))
	case kind.Is("compaction"), kind.Is("branch_summary"):
		p.summary(id, at, line)
	case kind.Is("usage"):
		usage := usageOf(line, at, "")
		usage.Overhead = true
		p.Turn().Spend(id, usage)
	}
}

func (p *parser) message(id string, at time.Time, message jsonl.Value) {
	switch role := message.Get("role"); {
	case role.Is("user"):
		p.user(id, at, message)
	case role.Is("assistant"):
		p.response(id, at, message)
		p.State.Worked = at.UnixMilli()
	case role.Is("toolResult"):
		d := p.Turn()
		d.Touch(at)
		p.result(d, message, at)
		d.Spend(id, usageOf(message, at, p.model))
		p.State.Worked = at.UnixMilli()
	}
}

func (p *parser) begin(id string, at time.Time) {
	d := p.Begin(id, at)
	d.Session, d.Cwd, p.model = p.session, p.cwd, ""
	d.Skip = transcript.IsMemoryFolder(p.cwd)
}

// user knows what was typed during the work by its own time, which is that of the typing.
func (p *parser) user(id string, at time.Time, message jsonl.Value) {
	text, typedAt := typed(message.Get("content")), message.Get("timestamp").Int()
	if text == "" {
		return
	}
	wasQueued := p.Begun() && p.State.Began < typedAt && typedAt < p.State.Worked
	if !wasQueued {
		p.begin(id, at)
		p.State.Began, p.State.Worked = typedAt, 0
	}
	d := p.Turn()
	d.Touch(at)
	d.Prompt(text)
	d.Done = false
}

func (p *parser) response(id string, at time.Time, message jsonl.Value) {
	if !p.Begun() { // an extension has set it to work
		p.begin(id, at)
	}
	d := p.Turn()
	d.Touch(at)
	usage := usageOf(message, at, p.model)
	p.model = usage.Model
	stop := message.Get("stopReason")
	broken := stop.Is("error") || stop.Is("aborted") // its calls are never run
	d.Spend(id, usage)
	d.Reply("", transcript.Text(message.Get("content")))
	d.Done = !stop.Is("deferred")
	for _, part := range message.Get("content").Items() {
		if part.Get("type").Is("toolCall") && !broken {
			p.call(d, part, at)
			d.Done = false
		}
	}
	if why := message.Get("errorMessage").Text(); stop.Is("error") && !isAbort(why) {
		d.Fail(why)
	}
}

// summary counts its request for the turn before it. Earlier versions do not say what that cost.
func (p *parser) summary(id string, at time.Time, line jsonl.Value) {
	d := p.Turn()
	d.Spend(id, usageOf(line, at, p.model))
	if !line.Get("usage").Exists() && !line.Get("fromHook").Bool() {
		d.Compacted = true
	}
}

func usageOf(record jsonl.Value, at time.Time, model string) entry.Usage {
	usage := record.Get("usage")
	return entry.Usage{Time: at, CacheWriteHour: usage.Get("cacheWrite1h").Int(), Tokens: entry.Tokens{
		Model: cmp.Or(record.Get("model").Text(), model),
		Input: usage.Get("input").Int(), Output: usage.Get("output").Int(),
		CacheRead: usage.Get("cacheRead").Int(), CacheWrite: usage.Get("cacheWrite").Int(),
	}}
}

package cline

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// state is what a turn needs to know of the messages before it.
type state struct {
	// Summed is the time, in milliseconds, up to which a summary has taken the place of messages. Those that it
	// has left of a turn must not pass for another. Cline 3.0.76 keeps all, and its summary in a file of its own.
	Summed int64 `json:"summed,omitempty"`
}

type parser struct {
	*transcript.Pass[state]
	manifest
}

func (p *parser) parse(message jsonl.Value) {
	id, metadata, ms := message.Get("id").Text(), message.Get("metadata"), message.Get("ts").Int()
	var at time.Time
	if ms > 0 {
		at = time.UnixMilli(ms).UTC()
	}
	// The short ids of responses are unique only within a session.
	key := fmt.Sprintf("%s@%d", cmp.Or(id, p.session), ms)
	isInherited := ms > 0 && ms <= p.made && !p.Begun()
	switch role := message.Get("role"); {
	case strings.HasPrefix(metadata.Get("kind").Text(), "compaction"):
		p.State.Summed = cmp.Or(metadata.Get("generatedAt").Int(), math.MaxInt64)
	case isInherited, agent.IsCopy(id):
	case role.Is("user"):
		p.user(key, at, message)
	case role.Is("assistant") && !p.isLeftOver(at):
		p.response(key, at, message)
	}
}

func (p *parser) isLeftOver(at time.Time) bool {
	return p.State.Summed > 0 && at.UnixMilli() <= p.State.Summed
}

func (p *parser) begin(key string, at time.Time) *transcript.Draft {
	d := p.Begin(key, at)
	d.Session, d.Cwd, d.Branch, p.State.Summed = p.session, p.cwd, p.branch, 0
	d.Skip = transcript.IsMemoryFolder(p.cwd)
	return d
}

func (p *parser) user(key string, at time.Time, message jsonl.Value) {
	hasResults := false
	for _, part := range message.Get("content").Items() {
		if part.Get("type").Is("tool_result") {
			hasResults = true
			result(p.Turn(), part, at)
		}
	}
	metadata, text := message.Get("metadata"), typed(message.Get("content"))
	if hasResults || text == "" || metadata.Get("displayRole").Is("system") {
		return
	}
	span := metadata.Get("userRunSpan")
	if joinsRun := span.Exists() && span.Int() == 0 && p.Begun(); !joinsRun {
		p.begin(key, at).Prompt(text)
	} else if !p.Subagent && !p.isLeftOver(at) { // a teammate is steered by the lead
		d := p.Turn()
		d.Touch(at)
		d.Prompt(text)
		d.Done = false
	}
}

func (p *parser) response(key string, at time.Time, message jsonl.Value) {
	if !p.Begun() || p.State.Summed > 0 {
		p.begin(key, at)
	}
	d, content := p.Turn(), message.Get("content")
	d.Touch(at)
	d.Done = true
	if message.Get("metadata").Get("displayRole").Is("error") {
		d.Fail(transcript.Text(content))
		return
	}
	d.Spend(key, usageOf(message))
	d.Reply("", transcript.Text(content))
	for _, part := range content.Items() {
		if part.Get("type").Is("tool_use") {
			call(d, part, at)
			d.Done = false
		}
	}
}

// usageOf gives a floor for a response with reasoning, whose tokens Cline takes out of the output and does not store.
func usageOf(message jsonl.Value) entry.Usage {
	metrics := message.Get("metrics")
	read, written := metrics.Get("cacheReadTokens").Int(), metrics.Get("cacheWriteTokens").Int()
	usage := entry.Usage{Tokens: entry.Tokens{
		Model: message.Get("modelInfo").Get("id").Text(), Input: max(0, metrics.Get("inputTokens").Int()-read-written),
		CacheRead: read, CacheWrite: written, Output: metrics.Get("outputTokens").Int(),
	}}
	for _, part := range message.Get("content").Items() {
		usage.AtLeast = usage.AtLeast || part.Get("type").Is("thinking") || part.Get("type").Is("redacted_thinking")
	}
	return usage
}

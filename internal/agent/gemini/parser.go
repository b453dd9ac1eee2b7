package gemini

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// state is what a turn needs to know of the lines before it.
type state struct {
	// Snapshot is the time of a compression, while it adds recent messages again under new ids.
	Snapshot int64 `json:"snapshot,omitempty"`
}

// parser takes a log of updates, in which a message is written again as it
// grows. Patches and rewinds change what the model sees, not what happened.
type parser struct {
	*transcript.Pass[state]
	session, root string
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
			if kind.Is("error") {
				d.Fail(transcript.Text(message.Get("content")))
			}
		}
	}
}

func (p *parser) begin(id string, at time.Time) *transcript.Draft {
	d := p.Begin(id, at)
	d.Session, d.Cwd = p.session, p.root
	return d
}

func (p *parser) user(id string, at time.Time, message jsonl.Value) {
	content := message.Get("content")
	attached := false
	for _, part := range content.Items() {
		if part.Get("functionResponse").Exists() {
			return
		}
		attached = attached || part.Get("inlineData").Exists()
	}
	if !message.Get("displayContent").Exists() && isSnapshot(transcript.Text(content)) {
		p.State.Snapshot = at.UnixMilli()
		return
	}
	text := cmp.Or(
		transcript.Typed(message.Get("displayContent"), "hook_context"),
		transcript.Typed(content, "session_context", "hook_context"),
	)
	// Older versions have no displayContent, and append the files named with @.
	text, _, _ = strings.Cut(text, "\n--- Content from referenced files ---")
	if text == "" && attached {
		text = "[image]"
	}
	if text != "" && text != "System: Please continue." {
		p.begin(id, at).Prompt(strings.TrimSpace(text))
	}
}

// isSnapshot allows for the notes that a model writes before its summary.
func isSnapshot(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "<state_snapshot>") ||
		strings.Contains(text, "<state_snapshot>") && strings.HasSuffix(strings.TrimRight(text, "`\n"), "</state_snapshot>")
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
	tokens := message.Get("tokens")
	d.Spend(id, entry.Usage{Tokens: entry.Tokens{
		Model:     message.Get("model").Text(),
		Input:     tokens.Get("input").Int() - tokens.Get("cached").Int() + tokens.Get("tool").Int(),
		CacheRead: tokens.Get("cached").Int(),
		Output:    tokens.Get("output").Int() + tokens.Get("thoughts").Int(),
	}})
	text := strings.Join(transcript.Parts(message.Get("content")), "")
	d.Reply(id, text)

	done := strings.TrimSpace(text) != ""
	for _, call := range message.Get("toolCalls").Items() {
		p.call(d, call, at)
		done = call.Get("status").Is("cancelled")
	}
	d.Done = done
}

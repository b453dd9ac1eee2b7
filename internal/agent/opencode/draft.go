package opencode

import (
	"cmp"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// teller makes a draft of an exchange.
type teller struct {
	*transcript.Draft
	shown   map[string]string // what the latest read of each file showed
	plan    string            // the latest one that was written
	stopped bool              // the user refused a call of this response, which ends the turn
}

func timeOf(milliseconds int64) time.Time {
	if milliseconds <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC()
}

func timeIn(value jsonl.Value, key string) time.Time {
	return timeOf(value.Get("time").Get(key).Int())
}

func (r *reading) draft(x *exchange) (*transcript.Draft, error) {
	t := teller{Draft: &transcript.Draft{}, shown: map[string]string{}}
	t.Agent, t.Key, t.Session, t.SessionCwd = name, x.messages[0].id, x.session, r.session.dir
	for _, m := range x.messages {
		t.Cwd = cmp.Or(t.Cwd, m.cwd)
	}
	t.Cwd = cmp.Or(t.Cwd, r.session.dir)
	t.Touch(timeOf(x.start()))
	for _, m := range x.messages {
		switch m.kind {
		case prompt:
			t.Touch(timeOf(m.created))
			t.Prompt(m.text)
			t.Done = t.Done && x.last((*message).isAssistants).failed // one that waited in line is dropped with the turn
		case response:
			parts, err := r.partsOf(m)
			if err != nil {
				return nil, err
			}
			t.respond(m, parts)
		case summary:
			t.Spend(m.id, entry.Usage{Tokens: m.tokens, Time: timeOf(m.created)})
			t.Fail(m.failure)
			t.Done = t.Done || m.failed
		case unknown, notice, shellInput, compaction:
		}
	}
	return t.Draft, nil
}

func (t *teller) respond(m *message, parts []part) {
	t.Touch(timeOf(m.created))
	t.stopped = false
	for _, p := range parts {
		switch kind := p.Get("type"); {
		case kind.Is("tool"):
			t.use(p, timeOf(m.created))
		case kind.Is("text") && !p.Get("synthetic").Bool():
			t.Touch(timeIn(p.Value, "start"))
			t.Reply(p.id, p.Get("text").Text())
		}
	}
	t.Touch(timeOf(m.completed))
	t.Spend(m.id, entry.Usage{Tokens: m.tokens, Time: timeOf(m.created)})
	t.Fail(m.failure)
	goesOn := m.finish == "" || m.finish == "tool-calls" || m.finish == "unknown"
	t.Done = m.completed != 0 && (m.failed || t.stopped || !goesOn)
}

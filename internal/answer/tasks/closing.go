package tasks

import (
	"context"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// closeTool stands in the events that come from closings.
const closeTool = "git-diary"

// The fields of a closing, beside [orders.OfField].
const (
	refsField   = "refs"
	atField     = "at"
	reopenField = "reopen"
)

// closing is the user's word on a task. It names the task's last mention, so
// whatever the session does afterwards outdates it, however the clocks stand.
type closing struct {
	member, entry string
	at            time.Time
	reopens       bool
}

// Close closes or reopens tasks, and returns the entries that record it: one for each entry that last mentioned any.
func Close(list []Task, reopen bool, now time.Time) (closings []*entry.Entry) {
	at := now.Truncate(time.Millisecond)
	for _, t := range list {
		if !at.After(t.decided) { // another machine's clock was ahead
			at = t.decided.Add(time.Millisecond)
		}
	}
	ids, byEntry := lists.Group(list, func(t Task) string { return t.lastMention().entry })
	for _, id := range ids {
		e := &entry.Entry{
			Kind: entry.KindClosing, Time: byEntry[id][0].lastMention().began, Title: "Close tasks", Categories: []string{},
			Fields: map[string]any{
				orders.OfField: id, atField: at.UTC().Format(timestampLayout),
				refsField: lists.Map(byEntry[id], func(t Task) any { return t.lastMention().ref }),
			},
		}
		if reopen {
			e.Title, e.Fields[reopenField] = "Reopen tasks", true
		}
		closings = append(closings, e)
	}
	for i := range list {
		list[i].take(closing{at: at.Local(), reopens: reopen})
	}
	return closings
}

func (t Task) lastMention() mention { return t.mentions[len(t.mentions)-1] }

func (t *Task) take(c closing) {
	t.Status, t.Closed, t.decided, t.Stale, t.Waiting = Closed, c.at, c.at, false, nil
	if c.reopens {
		t.Status, t.Closed = t.left, time.Time{}
	}
}

// readClosings returns those that may be about some events, by the ref that they name.
func readClosings(ctx context.Context, x *index.Index, f index.Filter, events []Event) (map[string][]closing, error) {
	if len(events) == 0 {
		return nil, nil
	}
	first, last := events[0].mention.began, events[len(events)-1].mention.began
	f = index.Filter{Kinds: []entry.Kind{entry.KindClosing}, Diary: f.Diary, From: first, To: last.Add(time.Second)}
	closings := map[string][]closing{}
	for item, err := range x.Entries(ctx, f) {
		if err != nil {
			return nil, err
		}
		written, _ := item.Fields[atField].(string)
		at, err := time.Parse(time.RFC3339, written)
		if err != nil {
			continue // a damaged one closes nothing
		}
		refs, _ := item.Fields[refsField].([]any)
		for _, value := range refs {
			ref, _ := value.(string)
			closings[ref] = append(closings[ref], closing{item.Member, orders.ClosedIn(item.Entry), at.Local(), item.Fields[reopenField] == true})
		}
	}
	return closings, nil
}

// closingsAt returns the closings that name some of a task's mentions. Only its own member can close it.
func (t Task) closingsAt(mentions []mention, closings map[string][]closing) (found []closing) {
	for _, m := range mentions {
		for _, c := range closings[m.ref] {
			if c.member == t.Member && c.entry == m.entry {
				found = append(found, c)
			}
		}
	}
	return found
}

// obey applies the closings that still hold.
func (b *board) obey(closings map[string][]closing) {
	for _, t := range b.tasks {
		t.left = t.Status
		if !t.Open() {
			continue
		}
		// An echo has no place among the mentions, so there the clocks must tell what came first.
		wentOn := later(t.Time, t.mentions[t.idleSince].began)
		holding := slices.DeleteFunc(t.closingsAt(t.echoes, closings), func(c closing) bool { return c.at.Before(wentOn) })
		holding = append(holding, t.closingsAt(t.mentions[t.idleSince:], closings)...)
		slices.SortStableFunc(holding, func(a, b closing) int { return a.at.Compare(b.at) })
		for _, c := range holding {
			was := t.Status
			t.take(c)
			if t.Status != was {
				change := entry.Task{ID: t.ID, Subject: t.Subject, Status: t.Status, Time: later(c.at, t.Time), Tool: closeTool}
				b.events = append(b.events, Event{Task: change, Place: t.Place, Ref: t.Ref, task: t})
			}
		}
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

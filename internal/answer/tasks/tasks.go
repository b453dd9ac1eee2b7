// Package tasks folds the task events of entries into the present state of each
// task, and keeps todo-log's files up to date.
package tasks

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// The statuses that agents use. Others are kept as they come.
const (
	Pending    = "pending"
	InProgress = "in_progress"
	Completed  = "completed"
	Cancelled  = "cancelled"
	Deleted    = "deleted"
)

const (
	// Closed is the status of a task that the user has closed.
	Closed = "closed"
	// Stale is what lists call an open task that no session is likely to finish.
	Stale = "stale"
)

// Place says where something happened. A task's id is unique only in its session.
type Place struct {
	Entry   string `json:"entry"`
	Member  string `json:"member,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Session string `json:"session,omitempty"`
	Project string `json:"project,omitempty"`
	Cwd     string `json:"cwd,omitempty"`
}

// Event is one change to a task, with the task's subject and status after it.
type Event struct {
	entry.Task
	Place
	Ref string `json:"ref"` // that of its task

	mention  mention
	imported bool
	task     *Task
}

// Task is the sum of its events. Its Time, Tool and Place are those of its session's last,
// and Blocks and BlockedBy are whole, whichever side declared them.
type Task struct {
	entry.Task
	Place
	Ref     string    `json:"ref"` // names it among the tasks of all sessions
	Created time.Time `json:"created"`
	Closed  time.Time `json:"closed,omitzero"`
	Stale   bool      `json:"stale,omitempty"`

	// Waiting holds the ids in BlockedBy that are still open, while the task is too.
	Waiting []string `json:"waiting_for,omitempty"`

	mentions  []mention
	echoes    []mention // by imported events that its transcript has replaced
	idleSince int       // the mention by which its session last went on with it
	left      string    // the status that its session gave it
	decided   time.Time // of its last closing or reopening
}

// WithIDs gives its ref as an id to each task that has none, so that a script can close any by its id.
func WithIDs(list []Task) []Task {
	return lists.Map(list, func(t Task) Task {
		t.ID = cmp.Or(t.ID, t.Ref)
		return t
	})
}

// Open reports whether the task is still to be done.
func (t Task) Open() bool {
	return t.Status != Completed && t.Status != Cancelled && t.Status != Deleted && t.Status != Closed
}

// Current returns the present state of each task that has an event among
// [Events], deleted ones too. The session that was last active comes first, and
// within a session the task that was created first. Order and paging in f are ignored.
func Current(ctx context.Context, x *index.Index, f index.Filter, now time.Time) ([]Task, error) {
	events, err := Events(ctx, x, f)
	if err != nil {
		return nil, err
	}
	var current []Task
	met, lastEvent := map[*Task]bool{}, map[listKey]int{}
	for i, event := range events {
		if _, known := lastEvent[event.list()]; !known || event.Tool != closeTool {
			lastEvent[event.list()] = i
		}
		if !met[event.task] {
			met[event.task], current = true, append(current, *event.task)
		}
	}
	slices.SortStableFunc(current, func(a, b Task) int {
		if a.list() == b.list() {
			return a.Created.Compare(b.Created)
		}
		return lastEvent[b.list()] - lastEvent[a.list()]
	})
	return current, markStale(ctx, x, f, current, now)
}

// Events returns the events of the entries that a filter chooses, oldest first.
// The period is held against each event's own time. Order and paging in f are ignored.
func Events(ctx context.Context, x *index.Index, f index.Filter) ([]Event, error) {
	from, to := f.From, f.To
	f.Tasks, f.Oldest, f.Offset, f.Limit, f.From, f.To = true, true, 0, 0, time.Time{}, time.Time{}
	chosen := map[[2]string]bool{}
	for row, err := range x.Rows(ctx, f) {
		if err != nil {
			return nil, err
		}
		chosen[[2]string{row.Member, row.ID}] = true
	}
	// An event means little without those before it, on whichever branch.
	f.Category, f.Branch, f.IDs = "", "", nil
	events, err := readEvents(ctx, x, f)
	if err != nil {
		return nil, err
	}
	closings, err := readClosings(ctx, x, f, events)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(fold(events, closings), func(e Event) bool {
		return !chosen[[2]string{e.Member, e.Entry}] || e.Time.Before(from) || !to.IsZero() && !e.Time.Before(to)
	}), nil
}

func readEvents(ctx context.Context, x *index.Index, f index.Filter) (events []Event, err error) {
	whole := f
	whole.HandedOn, whole.Wary = false, f.Wary || f.Scoped()
	items, err := index.Collect(x.Entries(ctx, whole))
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		events = append(events, eventsOf(item)...)
	}
	if !f.Scoped() {
		return events, nil
	}
	// A scope leaves events out, and the others must keep the refs that they have in the whole entry.
	_, byEntry := lists.Group(events, func(e Event) [2]string { return [2]string{e.Member, e.Entry} })
	items, err = index.Collect(x.Entries(ctx, f))
	events = nil
	for _, item := range items {
		rest := byEntry[[2]string{item.Member, item.ID}]
		for _, event := range eventsOf(item) {
			if i := slices.IndexFunc(rest, func(e Event) bool { return reflect.DeepEqual(e.Task, event.Task) }); i >= 0 {
				event.mention, rest = rest[i].mention, rest[i+1:]
			}
			events = append(events, event)
		}
	}
	return events, err
}

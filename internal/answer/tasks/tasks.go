// Package tasks folds the task events of entries into the present state of each
// task, and keeps todo-log's files up to date.
package tasks

import (
	"context"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

// The statuses that agents use. Others are kept as they come.
const (
	Pending    = "pending"
	InProgress = "in_progress"
	Completed  = "completed"
	Cancelled  = "cancelled"
	Deleted    = "deleted"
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

	imported bool
	task     *Task
}

// Task is the sum of its events. Its Time, Tool and Place are those of the last,
// and Blocks and BlockedBy are whole, whichever side declared them.
type Task struct {
	entry.Task
	Place
	Created time.Time `json:"created"`

	// Waiting holds the ids in BlockedBy that are still open, while the task is too.
	Waiting []string `json:"waiting_for,omitempty"`
}

// Open reports whether the task is still to be done.
func (t Task) Open() bool {
	return t.Status != Completed && t.Status != Cancelled && t.Status != Deleted
}

// Current returns the present state of each task that has an event among
// [Events], deleted ones too. The session that was last active comes first, and
// within a session the task that was created first. Order and paging in f are ignored.
func Current(ctx context.Context, x *index.Index, f index.Filter) ([]Task, error) {
	events, err := Events(ctx, x, f)
	if err != nil {
		return nil, err
	}
	var current []Task
	met, lastEvent := map[*Task]bool{}, map[listKey]int{}
	for i, event := range events {
		lastEvent[event.list()] = i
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
	return current, nil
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
	f.Category, f.Branch = "", ""
	var events []Event
	for item, err := range x.Entries(ctx, f) {
		if err != nil {
			return nil, err
		}
		events = append(events, eventsOf(item)...)
	}
	return slices.DeleteFunc(fold(events), func(e Event) bool {
		return !chosen[[2]string{e.Member, e.Entry}] || e.Time.Before(from) || !to.IsZero() && !e.Time.Before(to)
	}), nil
}

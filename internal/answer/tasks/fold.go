package tasks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// The tools that change tasks.
const (
	CreateTool = "TaskCreate"
	updateTool = "TaskUpdate"
	ListTool   = "TodoWrite"
)

const (
	refPrefix = "t" // tells a ref from the id of an entry or a session
	refDigits = 7
)

// mention is one row among an entry's tasks. A task has the ref of its first.
type mention struct {
	ref, entry string
	began      time.Time // of the entry
}

// note adds a mention. Only repeating a waiting task in a list is not going on with it.
func (t *Task) note(m mention, goesOn bool) {
	if goesOn {
		t.idleSince = len(t.mentions)
	}
	t.mentions = append(t.mentions, m)
}

// listKey names the tasks of one session.
type listKey struct{ member, session, project string }

func (p Place) list() listKey {
	if p.Session == "" || p.Session == "unknown" {
		return listKey{member: p.Member, project: p.Project}
	}
	return listKey{member: p.Member, session: p.Session}
}

// listed reports whether an event comes from a tool that writes whole lists.
func listed(t entry.Task) bool {
	return t.ID == "" && t.Tool != CreateTool && t.Tool != updateTool
}

func eventsOf(item index.Item) (events []Event) {
	place := Place{Entry: item.ID, Member: item.Member, Agent: item.Agent, Session: item.Session, Project: item.Project, Cwd: item.Cwd}
	alike := map[string]int{}
	for _, task := range item.Tasks {
		if task.Time.IsZero() {
			task.Time = item.Time
		}
		task.Time = task.Time.Local()
		// A ref takes nothing from the task's words, which a scrub may change and a hash would keep.
		key := fmt.Sprintf("%s %d %q", item.ID, task.Time.UnixMilli(), task.ID)
		alike[key]++
		ref := refPrefix + entry.DeriveID("task", fmt.Sprint(key, alike[key]))[:refDigits]
		events = append(events, Event{Task: task, Place: place, mention: mention{ref, item.ID, item.Time}, imported: item.Kind == entry.KindTask})
	}
	return events
}

// fold sorts and completes events, and gives each its task. It drops those that
// only repeat what is known, and adds those that a list or a closing implies.
func fold(events []Event, closings map[string][]closing) (folded []Event) {
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	order, bySession := lists.Group(events, Event.list)
	for _, key := range order {
		b := board{byID: map[string]*Task{}, listedIn: map[string]bool{}}
		rest, dropped := withoutEchoes(bySession[key])
		for len(rest) > 0 {
			rest = rest[b.take(rest):]
		}
		b.noteEchoes(dropped)
		b.obey(closings)
		b.link()
		folded = append(folded, b.events...)
	}
	slices.SortStableFunc(folded, func(a, b Event) int { return a.Time.Compare(b.Time) })
	return folded
}

// echoWithin is how far todo-log's clock may be from the transcript's for one call.
const echoWithin = 30 * time.Second

// echoes reports whether a record of todo-log's may tell of the same call as an event of its session.
func echoes(record, event entry.Task) bool {
	sameTask := record.ID == "" || record.Tool == CreateTool || record.ID == event.ID
	sameStatus := record.Status == "" || record.Status == event.Status
	return record.Time.Sub(event.Time).Abs() <= echoWithin && record.Tool == event.Tool && sameTask && sameStatus
}

// withoutEchoes drops the imported events that a transcript has given as well.
func withoutEchoes(events []Event) (kept, dropped []Event) {
	recorded := slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.imported })
	unpaired := slices.Clone(recorded)
	for _, event := range events {
		switch {
		case !event.imported:
		case listed(event.Task):
			if slices.ContainsFunc(recorded, func(e Event) bool { return listed(e.Task) && e.Time.Sub(event.Time).Abs() <= echoWithin }) {
				dropped = append(dropped, event)
				continue
			}
		default:
			if i := slices.IndexFunc(unpaired, func(e Event) bool { return echoes(event.Task, e.Task) }); i >= 0 {
				unpaired, dropped = slices.Delete(unpaired, i, i+1), append(dropped, event)
				continue
			}
		}
		kept = append(kept, event)
	}
	return kept, dropped
}

// noteEchoes lets a task keep the refs, and so the closings, that it had before its transcript was read.
func (b *board) noteEchoes(dropped []Event) {
	for _, echo := range dropped {
		for _, t := range slices.Backward(b.tasks) {
			same := echo.ID != "" && t.ID == echo.ID || echo.ID == "" && t.Subject == echo.Subject
			if same && t.Created.Sub(echo.Time) <= echoWithin {
				t.echoes = append(t.echoes, echo.mention)
				break
			}
		}
	}
}

// board is the state of one session's tasks.
type board struct {
	tasks    []*Task
	byID     map[string]*Task
	items    []*Task         // of the present list, which have no ids
	listedIn map[string]bool // the entries whose whole list has been read
	events   []Event
}

// take applies the first event, or the whole list that it begins, and returns how many that were.
func (b *board) take(events []Event) int {
	first := events[0]
	switch {
	case !listed(first.Task):
		task := b.byID[first.ID]
		if task == nil || first.Tool == CreateTool { // ids start again once a list is cleared
			task = b.create(first)
		}
		b.apply(task, first)
	case b.listedIn[first.Entry]:
		b.change(first)
	default:
		b.listedIn[first.Entry] = true
		size := 1
		for size < len(events) && events[size].Entry == first.Entry && events[size].Time.Equal(first.Time) && listed(events[size].Task) {
			size++
		}
		b.replace(events[:size])
		return size
	}
	return 1
}

func (b *board) create(event Event) *Task {
	task := &Task{Ref: event.mention.ref, Created: event.Time}
	b.tasks = append(b.tasks, task)
	if event.ID != "" {
		b.byID[event.ID] = task
	}
	return task
}

// change applies an event to the item of its subject. Of namesakes, it prefers one that is open and would change.
func (b *board) change(event Event) {
	i := slices.IndexFunc(b.items, func(t *Task) bool { return t.Subject == event.Subject && t.Open() && t.Status != event.Status })
	if i < 0 {
		i = slices.IndexFunc(b.items, func(t *Task) bool { return t.Subject == event.Subject })
	}
	if i < 0 {
		i, b.items = len(b.items), append(b.items, b.create(event))
	}
	b.apply(b.items[i], event)
}

func (b *board) replace(list []Event) {
	old := b.items
	b.items = nil
	for _, event := range list {
		var task *Task
		if i := slices.IndexFunc(old, func(t *Task) bool { return t.Subject == event.Subject }); i >= 0 {
			task = old[i]
			old = slices.Delete(old, i, i+1)
		} else {
			task = b.create(event)
		}
		b.items = append(b.items, task)
		if task.Status != event.Status || task.ActiveForm != event.ActiveForm || task.Time.IsZero() {
			b.apply(task, event)
		} else {
			task.note(event.mention, event.Status == InProgress)
		}
	}
	for _, gone := range old {
		if gone.Open() {
			b.apply(gone, Event{Task: entry.Task{Status: Deleted, Time: list[0].Time, Tool: list[0].Tool}, Place: list[0].Place})
		}
	}
}

func (b *board) apply(t *Task, event Event) {
	event.Subject, event.Status = cmp.Or(event.Subject, t.Subject), cmp.Or(event.Status, t.Status, Pending)
	t.ID, t.Subject, t.Status, t.Time, t.Tool, t.Place = event.ID, event.Subject, event.Status, event.Time, event.Tool, event.Place
	t.Description = cmp.Or(event.Description, t.Description)
	t.ActiveForm = cmp.Or(event.ActiveForm, t.ActiveForm)
	t.Owner = cmp.Or(event.Owner, t.Owner)
	t.Blocks = lists.Union(t.Blocks, event.Blocks...)
	for _, id := range event.Blocks {
		if other := b.byID[id]; other != nil {
			other.BlockedBy = lists.Union(other.BlockedBy, t.ID)
		}
	}
	t.BlockedBy = lists.Union(t.BlockedBy, event.BlockedBy...)
	for _, id := range event.BlockedBy {
		if other := b.byID[id]; other != nil {
			other.Blocks = lists.Union(other.Blocks, t.ID)
		}
	}
	if t.Metadata == nil && len(event.Metadata) > 0 {
		t.Metadata = map[string]any{}
	}
	maps.Copy(t.Metadata, event.Metadata)
	maps.DeleteFunc(t.Metadata, func(_ string, value any) bool { return value == nil }) // null removes a key
	t.note(event.mention, true)
	event.task, event.Ref = t, t.Ref
	b.events = append(b.events, event)
}

// link works out what each open task still waits for.
func (b *board) link() {
	for _, t := range b.tasks {
		for _, id := range t.BlockedBy {
			if blocker := b.byID[id]; blocker != nil && blocker.Open() && t.Open() {
				t.Waiting = append(t.Waiting, id)
			}
		}
	}
}

package tasks

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
)

func at(second int) time.Time { return time.Date(2026, 7, 1, 9, 0, second, 0, time.UTC) }

func events(kind entry.Kind, id, session string, tasks ...entry.Task) []Event {
	return eventsOf(index.Item{Entry: &entry.Entry{ID: id, Kind: kind, Time: tasks[0].Time, Session: session, Tasks: tasks}})
}

func told(events []Event) (lines []string) {
	for _, e := range events {
		lines = append(lines, strings.TrimSpace(view.TaskName(e.Task)+" "+e.Status))
	}
	return lines
}

func TestUpdatesFoldIntoState(t *testing.T) {
	folded := fold(slices.Concat(
		events(entry.KindTurn, "e1", "s",
			entry.Task{Tool: CreateTool, ID: "1", Subject: "Table", Status: Pending, Time: at(1), Metadata: map[string]any{"a": 1.0, "b": 2.0}},
			entry.Task{Tool: CreateTool, ID: "2", Subject: "Form", Status: Pending, Time: at(2)},
			entry.Task{Tool: CreateTool, ID: "3", Subject: "Docs", Status: Pending, Time: at(3)},
			entry.Task{Tool: updateTool, ID: "1", Owner: "main", Blocks: []string{"3"}, Time: at(4), Metadata: map[string]any{"a": nil}},
			entry.Task{Tool: updateTool, ID: "3", BlockedBy: []string{"2", "1"}, Time: at(5)}),
		events(entry.KindTurn, "e2", "other", entry.Task{Tool: CreateTool, ID: "1", Subject: "Elsewhere", Status: Pending, Time: at(6)}),
		events(entry.KindTurn, "e3", "s",
			entry.Task{Tool: updateTool, ID: "1", Status: Completed, Time: at(7)},
			entry.Task{Tool: CreateTool, ID: "1", Subject: "Anew", Status: Pending, Time: at(8)},
			entry.Task{Tool: updateTool, ID: "1", Status: Completed, Time: at(9)}),
	), nil)
	require.Equal(t, []string{
		"#1 Table pending", "#2 Form pending", "#3 Docs pending", "#1 Table pending", "#3 Docs pending", "#1 Elsewhere pending",
		"#1 Table completed", "#1 Anew pending", "#1 Anew completed",
	}, told(folded))
	table, form, docs := folded[0].task, folded[1].task, folded[2].task
	assert.Equal(t, []any{"Table", Completed, "main", map[string]any{"b": 2.0}}, []any{table.Subject, table.Status, table.Owner, table.Metadata})
	assert.Equal(t, []string{"3"}, form.Blocks)
	assert.Equal(t, []string{"1", "2"}, docs.BlockedBy)
	assert.Equal(t, []string{"2"}, docs.Waiting)
	assert.True(t, folded[5].task.Open())
}

func TestAWholeListReplacesTheLast(t *testing.T) {
	item := func(subject, status string, second int) entry.Task {
		return entry.Task{Tool: "update_plan", Subject: subject, Status: status, Time: at(second)}
	}
	assert.Equal(t, []string{
		"Read in_progress", "Write pending", "Ship pending", "Read completed", "Test pending", "Ship deleted", "Write completed",
	}, told(fold(slices.Concat(
		events(entry.KindTurn, "e1", "s", item("Read", InProgress, 1), item("Write", Pending, 1), item("Ship", Pending, 1), item("Read", Completed, 2)),
		events(entry.KindTurn, "e2", "s", item("Write", Pending, 3), item("Test", Pending, 3), item("Write", Completed, 4)),
	), nil)))
}

func TestAnImportedEventThatWasAlsoRecordedCountsOnce(t *testing.T) {
	assert.Equal(t, []string{"#1 Table pending", "#1 Table in_progress", "#1 Table completed"}, told(fold(slices.Concat(
		events(entry.KindTurn, "e1", "s",
			entry.Task{Tool: CreateTool, ID: "1", Subject: "Table", Status: Pending, Time: at(1)},
			entry.Task{Tool: updateTool, ID: "1", Subject: "Table", Status: InProgress, Time: at(2)}),
		events(entry.KindTask, "i1", "s",
			entry.Task{Tool: CreateTool, Subject: "Table", Status: Pending, Time: at(3)},
			entry.Task{Tool: updateTool, ID: "1", Status: InProgress, Time: at(4)},
			entry.Task{Tool: updateTool, ID: "1", Status: Completed, Time: at(5)}),
	), nil)))
}

func TestATeammateCannotCloseATask(t *testing.T) {
	created := events(entry.KindTurn, "e1", "s", entry.Task{Tool: CreateTool, ID: "1", Subject: "Table", Status: Pending, Time: at(1)})
	by := func(member string) []string {
		return told(fold(slices.Clone(created), map[string][]closing{created[0].mention.ref: {{member: member, entry: "e1", at: at(0)}}}))
	}
	assert.Equal(t, []string{"#1 Table pending", "#1 Table closed"}, by(""))
	assert.Equal(t, []string{"#1 Table pending"}, by("bo"))
}

func TestReopeningOutdoesAClockThatWasAhead(t *testing.T) {
	created := events(entry.KindTurn, "e1", "s", entry.Task{Tool: CreateTool, ID: "1", Subject: "Table", Status: Pending, Time: at(1)})
	task := fold(created, map[string][]closing{created[0].mention.ref: {{entry: "e1", at: at(50)}}})[0].task
	assert.Equal(t, "2026-07-01T09:00:50.001Z", Close([]Task{*task}, true, at(2))[0].Fields[atField])
}

func TestAnImportedTaskStaysClosedOnceItsTranscriptIsRead(t *testing.T) {
	for _, task := range []entry.Task{{Tool: CreateTool, ID: "1"}, {Tool: ListTool}} {
		task.Subject, task.Status, task.Time = "Table", InProgress, at(1)
		imported, recorded := events(entry.KindTask, "i1", "s", task), events(entry.KindTurn, "e1", "s", task)
		closings := map[string][]closing{imported[0].mention.ref: {{entry: "i1", at: at(100)}}}
		state := func(more ...Event) *Task { return fold(slices.Concat(imported, recorded, more), closings)[0].task }
		assert.Equal(t, Closed, state().Status, task.Tool)
		assert.True(t, state().isCalled(imported[0].mention.ref), "by the ref that it had")

		if task.ID != "" {
			task.Tool = updateTool
		}
		task.Time = at(90)
		assert.Equal(t, Closed, state(events(entry.KindTurn, "e2", "s", task)...).Status, "todo-log missed what came before the closing")
		task.Time = at(200)
		assert.Equal(t, InProgress, state(events(entry.KindTurn, "e2", "s", task)...).Status, "the session went on")
	}
}

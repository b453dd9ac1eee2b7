package copilot

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// todos replays the SQL in which the model keeps its tasks. The session's own
// database shows only how they stand now, and not which turn changed them.
type todos struct {
	header
	path    string
	read    int64             // how far the transcript is replayed
	queries map[string]string // of the calls that have no result yet
	db      *scratch
}

// trackTodos adds the tasks that the call which has just ended has changed.
func (p *parser) trackTodos(d *transcript.Draft, call *transcript.Call, input jsonl.Value, failed bool) {
	if !strings.Contains(strings.ToLower(input.Get("query").Text()), "todo") {
		return // it can change none, and a replay reads the whole transcript
	}
	if !failed {
		call.Step = entry.Step{}
	}
	p.todos.replay(p.Line.At)
	before := p.todos.db.tasks()
	p.todos.replay(p.Line.End)
	for _, task := range changed(before, p.todos.db.tasks()) {
		task.Time, task.Tool = d.End.Truncate(time.Millisecond), call.Name
		d.Tasks = append(d.Tasks, task)
	}
}

// replay runs the queries whose results begin before an offset.
func (t *todos) replay(end int64) {
	if t.db == nil {
		t.db, t.queries = newScratch(), map[string]string{}
	}
	_ = jsonl.Scan(t.path, t.read, func(line *jsonl.Line) bool { // the pass reports a failure
		if line.At >= end {
			return false
		}
		t.read = line.End
		data := line.Get("data")
		switch kind, id := line.Get("type"), data.Get("toolCallId").Text(); {
		case t.copied(line.Value): // a fork begins without tasks
		case kind.Is("tool.execution_start") && data.Get("toolName").Is("sql"):
			if input := argumentsOf(data); !input.Get("database").Is("session_store") {
				t.queries[id] = input.Get("query").Text()
			}
		case kind.Is("tool.execution_complete") && t.queries[id] != "":
			t.db.run(t.queries[id], statementsRun(data))
			delete(t.queries, id)
		}
		return true
	})
}

// statementsRun counts those of a query that took effect: a failure does not undo the ones before it.
func statementsRun(result jsonl.Value) (count int) {
	if result.Get("success").Bool() {
		return math.MaxInt
	}
	_, report, _ := strings.Cut(result.Get("error").Get("message").Text(), "\nCompleted ")
	_, _ = fmt.Sscanf(report, "%d statement", &count) // else none did
	return count
}

func (t *todos) close() {
	if t.db != nil {
		t.db.close()
	}
}

// changed returns the events that lead from one list to another, by the rules of [entry.Task].
func changed(before, after []entry.Task) (events []entry.Task) {
	if after == nil { // it could not be read
		return nil
	}
	old := map[string]entry.Task{}
	for _, task := range before {
		old[task.ID] = task
	}
	for _, task := range after {
		was, known := old[task.ID]
		delete(old, task.ID)
		task.BlockedBy = slices.DeleteFunc(task.BlockedBy, func(id string) bool { return slices.Contains(was.BlockedBy, id) })
		if len(task.BlockedBy) == 0 {
			task.BlockedBy = nil
		}
		if task.Description == was.Description {
			task.Description = ""
		}
		isSame := known && task.Subject == was.Subject && task.Status == was.Status && task.Description == "" && task.BlockedBy == nil
		if !isSame {
			events = append(events, task)
		}
	}
	for _, task := range before {
		if _, isGone := old[task.ID]; isGone && task.Status != "done" {
			events = append(events, entry.Task{ID: task.ID, Subject: task.Subject, Status: "deleted"})
		}
	}
	return events
}

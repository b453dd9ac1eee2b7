package claude

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// maxTaskNotes bounds the cursor. An update to a task older than that lacks its subject.
const maxTaskNotes = 100

var statuses = []string{"", "pending", "in_progress", "completed", "deleted"}

// taskNote lets an update, which names only an id, tell the task's subject and status.
type taskNote struct {
	ID     uint64 `json:"id"`
	Line   int64  `json:"line"` // of the call that set the subject
	Call   uint64 `json:"call"`
	Status int    `json:"status"` // in statuses
}

func (p *parser) task(d *transcript.Draft, call *transcript.Call, detail jsonl.Value, text string) {
	if success := detail.Get("success"); success.Exists() && !success.Bool() {
		problem := cmp.Or(detail.Get("error").Text(), text)
		d.Fail(problem)
		d.Returned(call, problem, true)
		return
	}
	input := call.Input
	task := entry.Task{
		ID:          idOf(input.Get("taskId")),
		Subject:     input.Get("subject").Text(),
		Status:      input.Get("status").Text(),
		Time:        p.now.Truncate(time.Millisecond),
		Tool:        call.Name,
		Description: input.Get("description").Text(),
		ActiveForm:  input.Get("activeForm").Text(),
		Owner:       input.Get("owner").Text(),
		Blocks:      input.Get("addBlocks").Texts(),
		BlockedBy:   input.Get("addBlockedBy").Texts(),
	}
	if json.Unmarshal(input.Get("metadata").Raw(), &task.Metadata) != nil || len(task.Metadata) == 0 {
		task.Metadata = nil
	}
	if call.Name == "TaskCreate" {
		task.ID = cmp.Or(idOf(detail.Get("task").Get("id")), announcedID(text))
		task.Status = cmp.Or(task.Status, "pending")
	}
	p.complete(&task, call)
	d.Tasks = append(d.Tasks, task)
}

// complete fills in what an event left unchanged, and notes what it set.
func (p *parser) complete(task *entry.Task, call *transcript.Call) {
	note := taskNote{ID: transcript.Hash(task.ID)}
	notes := slices.Clone(p.State.Tasks)
	if i := slices.IndexFunc(notes, func(n taskNote) bool { return n.ID == note.ID }); i >= 0 {
		note = notes[i]
		notes = slices.Delete(notes, i, i+1)
	}
	if task.Subject != "" {
		note.Line, note.Call = call.Line, transcript.Hash(call.ID)
	} else if note.Call != 0 {
		for _, block := range spoken(jsonl.At(p.Path, note.Line)).Get("message").Get("content").Items() {
			if transcript.Hash(block.Get("id").Text()) == note.Call {
				task.Subject = block.Get("input").Get("subject").Text()
			}
		}
	}
	task.Status = cmp.Or(task.Status, statuses[note.Status])
	note.Status = max(0, slices.Index(statuses, task.Status))
	p.State.Tasks = noted(notes, note, maxTaskNotes)
}

// idOf reads an id, which models also send as a number.
func idOf(id jsonl.Value) string {
	if id.Int() != 0 {
		return string(id.Raw())
	}
	return id.Text()
}

// announcedID reads "Task #7 created successfully", which is all that a subagent's result has.
func announcedID(text string) string {
	rest, ok := strings.CutPrefix(text, "Task #")
	if !ok {
		return ""
	}
	id, _, _ := strings.Cut(rest, " ")
	return id
}

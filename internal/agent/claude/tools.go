package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

func (p *parser) call(d *transcript.Draft, line, block jsonl.Value) {
	call, first := d.Call(block.Get("id").Text(), p.now)
	if !first {
		return
	}
	p.pending++
	call.Name, call.Line = block.Get("name").Text(), p.Line.At
	switch input := block.Get("input"); call.Name {
	case "Bash", "PowerShell":
		dir := cmp.Or(line.Get("cwd").Text(), d.Cwd)
		call.Command = &agent.Command{Text: input.Get("command").Text(), Dir: dir, Start: p.now, End: p.now}
	case "Write", "Edit", "MultiEdit", "NotebookEdit", "TodoWrite", "TaskCreate", "TaskUpdate":
		call.Input = input.Clone()
	case "Agent", "Task":
		d.Awaited++
	}
}

func (p *parser) result(line, block jsonl.Value) {
	d := p.Turn()
	call := d.Called(block.Get("tool_use_id").Text())
	if call == nil || call.Settled {
		return
	}
	d.Touch(p.now)
	p.pending--
	if call.Name == "Agent" || call.Name == "Task" {
		d.Awaited--
	}
	if call.Command != nil && !p.now.IsZero() {
		call.Command.End = p.now
	}
	if content := block.Get("content"); block.Get("is_error").Bool() {
		failed(d, call, line, transcript.Text(content))
	} else {
		p.succeeded(d, call, line, content)
	}
	call.Settled, call.Input = true, jsonl.Value{}
}

func (p *parser) succeeded(d *transcript.Draft, call *transcript.Call, line, content jsonl.Value) {
	detail := line.Get("toolUseResult")
	switch call.Name {
	case "Bash", "PowerShell":
		var output string
		if bytes.Contains(content.Raw(), []byte("] ")) { // only a commit's announcement matters
			output = transcript.Text(content)
		}
		d.Conclude(call.Command, successCode(detail, content), output)
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		if problem := detail.Get("error").Text(); problem != "" {
			d.Fail(problem)
		} else if edit := editOf(call, line, content); edit.Path != "" {
			edit.Path = transcript.Resolve(cmp.Or(line.Get("cwd").Text(), d.Cwd), edit.Path)
			call.Edits = []agent.Edit{edit}
		}
	case "TodoWrite":
		if !p.isAside(line) {
			d.WriteList(call.Name, p.now, call.Input.Get("todos"), "content")
		}
	case "TaskCreate", "TaskUpdate":
		p.task(d, call, detail, transcript.Text(content))
	}
}

// successCode is 0, unless the command was left running or its failure was judged harmless.
func successCode(detail, content jsonl.Value) *int {
	running := detail.Get("backgroundTaskId").Exists() || bytes.HasPrefix(content.Raw(), []byte(`"Command running in background`))
	if running || detail.Get("interrupted").Bool() || detail.Get("returnCodeInterpretation").Exists() {
		return nil
	}
	return new(0)
}

func failed(d *transcript.Draft, call *transcript.Call, line jsonl.Value, text string) {
	status, output, _ := strings.Cut(text, "\n")
	if code, err := strconv.Atoi(strings.TrimPrefix(status, "Exit code ")); err == nil && call.Command != nil {
		d.Conclude(call.Command, &code, output)
		return
	}
	foreign := strings.HasPrefix(call.Name, "mcp__") || strings.Contains(call.Name, "Mcp")
	byUser := strings.HasPrefix(text, "The user doesn't want to")
	refused := byUser || line.Get("toolDenialKind").Exists() || line.Get("permissionDecision").Get("decision").Is("reject")
	_, words, spoke := strings.Cut(text, "the user said:")
	spoke = spoke && (refused || !foreign)
	// The line of a command that was stopped reads like a refusal.
	if (refused || spoke || strings.HasPrefix(text, "<tool_use_error>")) && !line.Get("toolCallEnded").Exists() {
		call.Command = nil
	}
	words = strings.TrimSpace(words)
	switch {
	case spoke && words != "":
		d.Prompt(words)
	case byUser, isInterrupt(text):
	case foreign: // its message may quote its arguments
		d.Fail(call.Name + " failed")
	default:
		d.Fail(strings.TrimSuffix(strings.TrimPrefix(text, "<tool_use_error>"), "</tool_use_error>"))
	}
}

func editOf(call *transcript.Call, line, content jsonl.Value) agent.Edit {
	input, detail := call.Input, line.Get("toolUseResult")
	edit := agent.Edit{Path: cmp.Or(input.Get("file_path").Text(), input.Get("notebook_path").Text()), Change: entry.Modified}
	if detail.Get("type").Is("create") || line.Get("toolResultWriteKind").Is("create") ||
		strings.HasPrefix(transcript.Text(content), "File created") {
		edit.Change = entry.Created
	}
	patched := false
	for _, hunk := range detail.Get("structuredPatch").Items() {
		patched = true
		for _, row := range hunk.Get("lines").Items() {
			if !bytes.HasPrefix(row.Raw(), []byte(`" `)) {
				transcript.PatchLine(&edit, row.Text())
			}
		}
	}
	if patched {
		return edit
	}
	// A subagent's results have no patch.
	switch call.Name {
	case "Write":
		transcript.Replace(&edit, detail.Get("originalFile").Text(), input.Get("content").Text())
	case "NotebookEdit":
		edit.Added = transcript.Lines(input.Get("new_source").Text())
	case "Edit":
		transcript.Replace(&edit, input.Get("old_string").Text(), input.Get("new_string").Text())
	default:
		for _, part := range input.Get("edits").Items() {
			transcript.Replace(&edit, part.Get("old_string").Text(), part.Get("new_string").Text())
		}
	}
	return edit
}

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
		d.Fail(cmp.Or(detail.Get("error").Text(), text))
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
		for _, block := range jsonl.At(p.Path, note.Line).Get("message").Get("content").Items() {
			if transcript.Hash(block.Get("id").Text()) == note.Call {
				task.Subject = block.Get("input").Get("subject").Text()
			}
		}
	}
	task.Status = cmp.Or(task.Status, statuses[note.Status])
	note.Status = max(0, slices.Index(statuses, task.Status))
	notes = append(notes, note)
	p.State.Tasks = notes[max(0, len(notes)-maxTaskNotes):]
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

package droid

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	shellTool    = "Execute"
	patchTool    = "ApplyPatch"
	todoTool     = "TodoWrite"
	questionTool = "AskUser"
	exitStart    = "[Process exited with code "
)

var tools = sync.OnceValue(func() transcript.Toolbox {
	box := transcript.Toolbox{}
	for names, tool := range map[string]transcript.Tool{
		shellTool:        {Does: transcript.Runs, Text: "command"},
		"Create":         {Does: transcript.Writes, Path: "file_path", Text: "content"},
		"Edit MultiEdit": {Does: transcript.Replaces, Path: "file_path", Old: "old_str", New: "new_str", All: "change_all", List: "changes edits"},
		patchTool:        {Does: transcript.Patches, Text: "input patch"},
		todoTool:         {Does: transcript.ListsTasks, List: "todos", Text: "content"},
		"Task":           {Does: transcript.Delegates, Name: "subagent_type", Text: "prompt"},
		"Skill":          {Does: transcript.Loads},

		"ExitSpecMode ProposeMission":           {Does: transcript.Plans, Text: "plan proposal"},
		"Read LS Grep Glob WebSearch FetchUrl":  {Does: transcript.Reads, Path: "file_path directory_path path folder", Text: "pattern patterns query url"},
		questionTool + " ToolSearch TaskOutput": {Does: transcript.KeepsHouse},

		"Script Loop TaskStop GenerateDroid GenerateImage StartMissionRun EndFeatureRun DismissHandoffItems UpgradeSessionModel": {Does: transcript.Acts},
	} {
		for name := range strings.FieldsSeq(names) {
			box[name] = tool
		}
	}
	return box
})

func called(d *transcript.Draft, block jsonl.Value, at time.Time) {
	tool, input := block.Get("name").Text(), block.Get("input")
	switch patterns := input.Get("patterns"); {
	case strings.Contains(tool, "___"):
		tool = "mcp__" + strings.Replace(tool, "___", "__", 1)
	case tool == todoTool && input.Get("todos").IsText():
		input = valueOf(agent.Object{"todos": todosIn(input.Get("todos").Text())})
	case tool == "Glob" && patterns.IsList():
		input = valueOf(agent.Object{"patterns": strings.Join(patterns.Texts(), "\n"), "folder": input.Get("folder").Text()})
	case tool == patchTool && transcript.StartsWith(input.Get("input"), "{"): // from a model without free-form calls
		input = jsonl.Parse([]byte(input.Get("input").Text()))
	}
	tools().Call(d, block.Get("id").Text(), tool, input, at)
}

func valueOf(object agent.Object) jsonl.Value {
	text, _ := json.Marshal(object) // it holds only texts
	return jsonl.Parse(text)
}

// todosIn reads lines such as "1. [in_progress] Write it".
func todosIn(list string) []agent.Object {
	todos := []agent.Object{}
	for _, line := range transcript.Lines(list) {
		status, subject := "pending", strings.TrimLeft(line, "0123456789.)-* \t")
		if rest, marked := strings.CutPrefix(subject, "["); marked {
			if mark, words, _ := strings.Cut(rest, "]"); mark == "pending" || mark == "in_progress" || mark == "completed" {
				status, subject = mark, words
			}
		}
		todos = append(todos, agent.Object{"content": subject, "status": status})
	}
	return todos
}

func (p *parser) returned(d *transcript.Draft, block jsonl.Value) {
	call := d.Called(block.Get("tool_use_id").Text())
	if call == nil || call.Settled {
		return
	}
	r := transcript.Result{Output: transcript.Text(block.Get("content")), Failed: block.Get("is_error").Bool()}
	for r.Failed && strings.HasPrefix(r.Output, "Error: ") {
		r.Output = strings.TrimPrefix(r.Output, "Error: ")
	}
	r.Declined = r.Failed && transcript.HasPrefix(r.Output, "Tool execution cancelled", "Tool cancelled:", "Tool execution was interrupted", "Plan not approved")
	switch {
	case call.Name == shellTool:
		commandEnded(&r)
	case call.Name == questionTool:
		answered(d, call.Input.Get("questionnaire").Text(), r.Output)
	case r.Failed:
	case call.Name == "Read":
		noteRead(d, call, r.Output)
	case call.Name == patchTool:
		r.Edits = patched(d, call, jsonl.Parse([]byte(r.Output)))
	}
	path := call.Input.Get("file_path").Text()
	if p.State.Files.Has(transcript.Resolve(d.Cwd, path)) {
		r.Change = entry.Modified
	}
	tools().Settle(d, call, r)
	if !r.Failed {
		p.recall(path)
	}
	switch {
	case len(call.Edits) != 1, call.Name == patchTool:
	case call.Name == "Create":
		call.Edits[0].Guessed = true
	default:
		place(&call.Edits[0], rowsOfLines(jsonl.Parse([]byte(r.Output)).Get("diffLines")))
	}
}

// commandEnded finds the status, and the output without Droid's remarks.
func commandEnded(r *transcript.Result) {
	if strings.HasPrefix(r.Output, "Command terminated by signal") || strings.HasPrefix(r.Output, "Command timed out") {
		r.Failed = false // it ran
	}
	at := strings.LastIndex(r.Output, exitStart)
	if at < 0 {
		return
	}
	status, _, _ := strings.Cut(r.Output[at+len(exitStart):], "]")
	code, err := strconv.Atoi(status)
	if err != nil {
		return
	}
	r.Exit, r.Output = &code, r.Output[:at]
	if transcript.HasPrefix(r.Output, "Command failed (exit code: ", "Command completed successfully\n") {
		_, r.Output, _ = strings.Cut(r.Output, "\n")
	}
}

// answered reads lines such as "1. [question] Which?" and "[answer] This". Without answers, the questions are as they were asked.
func answered(d *transcript.Draft, questionnaire, output string) {
	if !strings.Contains(output, "[answer] ") {
		output = questionnaire
	}
	for _, item := range strings.Split(output, "[question] ")[1:] {
		question, _, _ := strings.Cut(item, "\n")
		_, answer, _ := strings.Cut(item, "\n[answer] ")
		if end := strings.LastIndex(answer, "\n\n"); end >= 0 && strings.Trim(answer[end:], "\n0123456789. ") == "" {
			answer = answer[:end] // the next one's number
		}
		d.Answer(question, answer)
	}
}

// noteRead remembers a file that was read whole, since Droid does not say what a new text has replaced.
func noteRead(d *transcript.Draft, call *transcript.Call, text string) {
	isPart := cmp.Or(call.Input.Get("offset"), call.Input.Get("limit")).Exists() || strings.Contains(text, "<system-reminder>")
	if !isPart {
		d.Saw(call, call.Step.Path, text)
	}
}

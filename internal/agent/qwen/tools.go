package qwen

import (
	"cmp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	shellTool    = "run_shell_command"
	questionTool = "ask_user_question"
	pathKeys     = "file_path absolute_path path notebook_path filePath"
)

var tools = sync.OnceValue(func() transcript.Toolbox {
	box := transcript.Toolbox{}
	for names, tool := range map[string]transcript.Tool{
		shellTool + " monitor": {Does: transcript.Runs, Text: "command", Path: "directory"},
		"write_file":           {Does: transcript.Writes, Path: pathKeys, Text: "content"},
		"edit replace":         {Does: transcript.Replaces, Path: pathKeys, Old: "old_string", New: "new_string", All: "replace_all"},
		"notebook_edit":        {Does: transcript.Replaces, Path: pathKeys, New: "new_source"},
		"todo_write":           {Does: transcript.ListsTasks, List: "todos", Text: "content"},
		"agent task":           {Does: transcript.Delegates, Name: "subagent_type", Text: "prompt"},
		"exit_plan_mode":       {Does: transcript.Plans, Text: "plan"},
		"skill":                {Does: transcript.Loads},

		"read_file read_many_files list_directory glob grep_search search_file_content lsp web_fetch web_search read_mcp_resource " +
			"zoom_image display_image omni_transcribe_audio omni_caption_image omni_caption_audio omni_ocr_image " +
			"omni_understand_video_segments omni_recall_media_memory": {Does: transcript.Reads, Path: pathKeys, Text: "pattern url query uri"},

		questionTool + " tool_search enter_plan_mode task_list cron_list list_agents get_goal": {Does: transcript.KeepsHouse},

		"exec save_memory image_gen cron_create cron_delete loop_wakeup create_sub_session task_stop task_create task_update " +
			"team_create team_delete team_plan_approval request_shutdown send_message structured_output enter_worktree exit_worktree " +
			"workflow artifact record_artifact record_source report_findings update_goal propose_goal": {Does: transcript.Acts},
	} {
		for name := range strings.FieldsSeq(names) {
			box[name] = tool
		}
	}
	return box
})

func called(d *transcript.Draft, function jsonl.Value, at time.Time) {
	tool, input := function.Get("name").Text(), function.Get("args")
	if tool == "tool_call" { // it stands for a tool that was looked up
		tool, input = cmp.Or(input.Get("name").Text(), tool), input.Get("arguments")
	}
	tools().Call(d, function.Get("id").Text(), tool, input, at)
}

// returned takes a call's result. In a subagent's transcript the detail has neither a status nor a display.
func returned(d *transcript.Draft, call *transcript.Call, response, detail jsonl.Value) {
	if call == nil || call.Settled {
		return
	}
	problem, shown := response.Get("error"), detail.Get("resultDisplay")
	r := transcript.Result{Output: cmp.Or(problem, response.Get("output")).Text(), Failed: problem.Exists()}
	r.Declined = detail.Get("status").Is("cancelled") || transcript.StartsWith(problem, "[Operation Cancelled]")
	switch does := tools()[call.Name].Does; {
	case does == transcript.Runs:
		commandEnded(&r, shown)
	case call.Name == questionTool:
		answered(d, call.Input.Get("questions"), shown, r.Output)
	case r.Failed || r.Declined:
	case call.Name == "read_file":
		noteRead(d, call, r.Output)
	case call.Name == "task_create", call.Name == "task_update":
		noteTask(d, call, r.Output)
	case does == transcript.Writes, does == transcript.Replaces:
		edited(d, call, &r, shown)
	}
	tools().Settle(d, call, r)
}

// noteRead remembers a file that was read whole, since a subagent's edits do not say what they have replaced.
func noteRead(d *transcript.Draft, call *transcript.Call, text string) {
	isPart := cmp.Or(call.Input.Get("offset"), call.Input.Get("limit")).Exists()
	if !isPart && text != "" && !transcript.HasPrefix(text, "Showing lines ", "[File ", "Tool output was too large", "<persisted-output>") {
		d.Saw(call, call.Step.Path, text)
	}
}

func edited(d *transcript.Draft, call *transcript.Call, r *transcript.Result, shown jsonl.Value) {
	r.Change = entry.Modified
	if transcript.HasPrefix(r.Output, "Successfully created", "Created new file") {
		r.Change = entry.Created
	}
	path, before, after := cmp.Or(shown.Get("filePath"), call.Input.Get("file_path")).Text(), shown.Get("originalContent"), shown.Get("newContent")
	isWhole := after.IsText() && !shown.Get("truncatedForSession").Bool()
	switch {
	case path == "":
	case isWhole:
		r.Edits = []agent.Edit{d.Rewrite(call, transcript.Resolve(d.Cwd, path), r.Change, before.Text(), after.Text())}
	case r.Change == entry.Created && call.Input.Get("new_string").IsText(): // an edit of nothing
		r.Edits = []agent.Edit{d.Rewrite(call, transcript.Resolve(d.Cwd, path), r.Change, "", call.Input.Get("new_string").Text())}
	case hasExactDiff(shown): // a long file's texts are cut
		edit := agent.Edit{Path: transcript.Resolve(d.Cwd, path), Change: r.Change, Diff: transcript.Hunks(shown.Get("fileDiff").Text())}
		transcript.Patch(&edit, edit.Diff)
		r.Edits = []agent.Edit{edit}
	}
}

// hasExactDiff checks a diff against the lengths of the two texts, since Qwen Code's may leave out changes of white space.
func hasExactDiff(shown jsonl.Value) bool {
	hunks := transcript.Hunks(shown.Get("fileDiff").Text())
	if hunks == "" || jsonl.IsCut(hunks) || shown.Get("fileDiffTruncated").Bool() {
		return false
	}
	growth, sign := 0, 0
	for line := range strings.Lines(hunks) {
		if line[0] == '\\' { // the line before has no break
			growth -= sign
			continue
		}
		sign = map[byte]int{'+': 1, '-': -1}[line[0]]
		growth += sign * len(utf16.Encode([]rune(line[1:])))
	}
	return int64(growth) == shown.Get("newContentLength").Int()-shown.Get("originalContentLength").Int()
}

// commandEnded finds the status, and the output without the report around it.
func commandEnded(r *transcript.Result, shown jsonl.Value) {
	end := strings.LastIndex(r.Output, "\nExit Code: ")
	switch {
	case shown.Get("type").Is("shell_result"):
		r.Output = cmp.Or(shown.Get("output").Text(), shown.Get("error").Text())
		if code := shown.Get("exitCode"); code.Exists() {
			r.Exit = new(int(code.Int()))
		}
	case end >= 0:
		status, _, _ := strings.Cut(r.Output[end+len("\nExit Code: "):], "\n")
		if code, err := strconv.Atoi(status); err == nil {
			r.Exit = &code
		}
		r.Output = strings.TrimSuffix(r.Output[:end], "\nError: (none)")
		if _, output, found := strings.Cut(r.Output, "\nOutput: "); found {
			r.Output = strings.TrimSuffix(output, "(empty)")
		}
	case shown.Get("ansiOutput").IsList(): // it was stopped
		r.Output = screen(shown.Get("ansiOutput"))
	default:
		return
	}
	r.Failed, r.Declined = false, false // it ran
}

func screen(rows jsonl.Value) string {
	var lines []string
	for _, row := range rows.Items() {
		lines = append(lines, strings.Join(transcript.Parts(row), ""))
	}
	return strings.Join(lines, "\n")
}

// answered finds an answer by its question, or in older transcripts by that one's header.
func answered(d *transcript.Draft, questions, shown jsonl.Value, output string) {
	for _, item := range questions.Items() {
		question := item.Get("question").Text()
		_, answer, _ := strings.Cut(output, "\n**"+item.Get("header").Text()+"**: ")
		answer, _, _ = strings.Cut(answer, "\n**")
		for _, given := range shown.Get("answers").Items() {
			if given.Get("question").Text() == question {
				answer = given.Get("answer").Text()
			}
		}
		d.Answer(question, answer)
	}
}

// noteTask takes a change to a team's list of tasks.
func noteTask(d *transcript.Draft, call *transcript.Call, output string) {
	input := call.Input
	task := entry.Task{
		ID: input.Get("taskId").Text(), Subject: input.Get("subject").Text(), Status: input.Get("status").Text(),
		Description: input.Get("description").Text(), ActiveForm: input.Get("activeForm").Text(), Owner: input.Get("owner").Text(),
		Time: d.End.Truncate(time.Millisecond), Tool: call.Name,
	}
	if call.Name == "task_create" {
		task.ID, _, _ = strings.Cut(strings.TrimPrefix(output, "Task #"), " ")
		task.Status = "pending"
	}
	for i := len(d.Tasks) - 1; i >= 0; i-- {
		if earlier := d.Tasks[i]; earlier.ID == task.ID {
			task.Subject, task.Status = cmp.Or(task.Subject, earlier.Subject), cmp.Or(task.Status, earlier.Status)
		}
	}
	d.Tasks = append(d.Tasks, task)
}

package copilot

import (
	"cmp"
	"encoding/json"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// tools are those of the CLI and of VS Code, whose names do not clash.
var tools = sync.OnceValue(toolbox)

func toolbox() transcript.Toolbox {
	box := transcript.Toolbox{}
	add := func(names string, tool transcript.Tool) {
		for name := range strings.FieldsSeq(names) {
			box[name] = tool
		}
	}
	add("bash powershell run_in_terminal", transcript.Tool{Does: transcript.Runs, Text: "command"})
	add("create create_file", transcript.Tool{Does: transcript.Writes, Path: "path filePath", Text: "file_text content"})
	add("edit str_replace insert replace_string_in_file multi_replace_string_in_file insert_edit_into_file edit_notebook_file",
		transcript.Tool{Does: transcript.Replaces, Path: "path filePath", Old: "old_str oldString", New: "new_str newString code newCode"})
	add("apply_patch", transcript.Tool{Does: transcript.Patches, Text: "input patch"})
	add(`view show_file grep rg glob lsp web_fetch web_search session_store_sql session_history lexical_code_search semantic_code_search
		read_file view_image list_dir file_search grep_search semantic_search test_search search_workspace_symbols list_code_usages
		vscode_listCodeUsages fetch_webpage github_repo github_text_search get_errors get_changed_files read_project_structure
		get_search_view_results copilot_getNotebookSummary read_notebook_cell_output terminal_selection terminal_last_command get_vscode_api`,
		transcript.Tool{Does: transcript.Reads, Path: "path filePath paths file", Text: "pattern query url symbol symbolName"})
	add("task runSubagent search_subagent search_code_subagent execution_subagent explore_subagent",
		transcript.Tool{Does: transcript.Delegates, Name: "agent_type agentName", Text: "prompt query"})
	add("manage_todo_list update_todo", transcript.Tool{Does: transcript.ListsTasks, List: "todoList", Text: "title"})
	add("exit_plan_mode", transcript.Tool{Does: transcript.Plans, Text: "summary"})
	add("ask_user", transcript.Tool{Does: transcript.Asks, Text: "question message"})
	add("skill fetch_copilot_cli_documentation", transcript.Tool{Does: transcript.Loads})
	add(`sql write_agent store_memory memory create_directory runTests run_task create_and_run_task run_notebook_cell
		run_vscode_command install_extension vscode_askQuestions vscode_renameSymbol`, transcript.Tool{Does: transcript.Acts})
	add(`read_bash write_bash stop_bash list_bash read_powershell write_powershell stop_powershell list_powershell
		read_agent list_agents report_intent task_complete get_context_remaining tool_search tool_search_tool tool_search_tool_regex
		get_terminal_output await_terminal send_to_terminal kill_terminal get_task_output`, transcript.Tool{Does: transcript.KeepsHouse})
	return box
}

// argumentsOf reads a call's input, which may be JSON in a string.
func argumentsOf(data jsonl.Value) jsonl.Value {
	input := data.Get("arguments")
	if transcript.StartsWith(input, "{") {
		return cmp.Or(jsonl.Parse([]byte(input.Text())), input)
	}
	return input
}

func toolName(data, input jsonl.Value) string {
	name := data.Get("toolName").Text()
	if server := data.Get("mcpServerName").Text(); server != "" {
		return "mcp__" + server + "__" + cmp.Or(data.Get("mcpToolName").Text(), strings.TrimPrefix(name, server+"-"))
	}
	if rest, isEditors := strings.CutPrefix(name, "mcp_"); isEditors && !strings.HasPrefix(rest, "_") {
		return "mcp__" + strings.Replace(rest, "_", "__", 1)
	}
	if name == "str_replace_editor" {
		return input.Get("command").Text()
	}
	return name
}

func (p *parser) call(d *transcript.Draft, data jsonl.Value) {
	input := argumentsOf(data)
	name := toolName(data, input)
	if name == "update_todo" {
		input = checklist(input.Get("todos").Text())
	}
	call := tools().Call(d, data.Get("toolCallId").Text(), name, input, d.End)
	switch {
	case call.Command != nil && p.State.Context != 0: // the user may change folders within a turn
		call.Command.Dir = cmp.Or(p.context().Get("cwd").Text(), d.Cwd)
	case call.Step.Type == entry.StepAgent:
		p.delegated = append(p.delegated, call)
	}
}

// checklist turns a list in Markdown into the input of a tool that lists tasks.
func checklist(text string) jsonl.Value {
	items := []agent.Object{}
	for line := range strings.Lines(text) {
		_, box, _ := strings.Cut(line, "[")
		if mark, title, found := strings.Cut(box, "] "); found && len(mark) == 1 {
			status := map[string]string{"x": "completed", "X": "completed", "~": "in_progress", "/": "in_progress", "-": "cancelled"}[mark]
			items = append(items, agent.Object{"title": title, "status": status})
		}
	}
	input, _ := json.Marshal(agent.Object{"todoList": items}) // it holds only texts
	return jsonl.Parse(input)
}

func (p *parser) result(line, data jsonl.Value) {
	if !p.Begun() || p.State.Restarted {
		return
	}
	d := p.speaker(line)
	call := d.Called(data.Get("toolCallId").Text())
	if call == nil || call.Settled {
		return
	}
	d.Touch(p.now)
	input, problem := call.Input, data.Get("error")
	r := transcript.Result{
		Output: cmp.Or(data.Get("result").Get("content").Text(), problem.Get("message").Text(), problem.Text()),
		Failed: !data.Get("success").Bool(), Change: entry.Created, // it overwrites no file
	}
	r.Declined = r.Failed && (problem.Get("code").Is("rejected") || strings.HasPrefix(r.Output, "The user rejected"))
	switch tool := tools()[call.Name]; {
	case r.Failed && tool.Does == transcript.Patches:
		call = failedPart(d, call, data.Get("fileEdits"))
	case r.Failed:
	case tool.Does == transcript.Runs:
		p.ran(d, call, data, r.Output)
		return
	case input.Get("shellId").Exists() && tool.Does == transcript.KeepsHouse:
		p.ranOn(d, input.Get("shellId").Text(), data, r.Output)
	case tool.Does == transcript.Replaces, tool.Does == transcript.Patches:
		r.Edits = editsOf(d, call, data.Get("result").Get("detailedContent").Text())
	case tool.Does == transcript.Asks:
		r.Output = answerIn(r.Output)
	case call.Name == "task_complete":
		d.Reply("", input.Get("summary").Text())
		d.Done = true
	}
	listed := len(d.Tasks)
	tools().Settle(d, call, r)
	if call.Name == "sql" {
		p.trackTodos(d, call, input, r.Failed)
	}
	for i := listed; i < len(d.Tasks); i++ {
		d.Tasks[i].Status = statusOf(d.Tasks[i].Status)
	}
}

// answerIn returns nothing if the user declined, or was not there.
func answerIn(output string) string {
	for _, lead := range []string{"User responded:", "User selected:"} {
		if answer, found := strings.CutPrefix(output, lead); found {
			return answer
		}
	}
	return ""
}

func statusOf(status string) string {
	switch status {
	case "done":
		return "completed"
	case "not-started", "":
		return "pending"
	case "in-progress":
		return "in_progress"
	}
	return status
}

package codex

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// responseItem takes calls and their output. Where an event with the same id
// tells the outcome, that settles the call first.
func (p *parser) responseItem(item jsonl.Value) {
	switch kind := item.Get("type"); {
	case kind.Is("function_call"), kind.Is("custom_tool_call"), kind.Is("local_shell_call"):
		p.call(item)
	case kind.Is("function_call_output") && item.Get("name").Is("goal_objective"):
		p.State.Goal.At = p.Line.At
	case kind.Is("function_call_output"), kind.Is("custom_tool_call_output"):
		d := p.turn(item)
		if call := d.Called(item.Get("call_id").Text()); call != nil {
			d.Touch(p.now)
			if !call.Settled {
				p.output(d, call, item.Get("output"))
			}
			running := call.Command != nil && call.Command.Exit == nil
			call.Settled, call.Input = !running, jsonl.Value{}
		}
	case kind.Is("web_search_call"):
		p.searched(item, item, false)
	case kind.Is("tool_search_call"), kind.Is("image_generation_call"):
		d := p.active(item)
		call, _ := d.Call("", p.now)
		call.Name = strings.TrimSuffix(kind.Text(), "_call")
		d.Tool(call, cmp.Or(item.Get("arguments"), item.Get("revised_prompt")))
	case kind.Is("message") && !item.Get("role").Is("assistant"):
		p.context(item)
	}
}

func (p *parser) call(item jsonl.Value) {
	d := p.active(item)
	d.Done = false
	call, first := d.Call(cmp.Or(item.Get("call_id"), item.Get("id")).Text(), p.now)
	if !first {
		return
	}
	call.Name = toolName(item.Get("namespace").Text(), item.Get("name").Text())
	input := cmp.Or(item.Get("input"), item.Get("action")).Clone()
	if !input.Exists() {
		input = jsonl.Parse([]byte(item.Get("arguments").Text()))
	}
	switch call.Name {
	case "exec":
		p.work.scripts[call] = p.newScript(call, input.Text())
	case "exec_command", "shell", "shell_command", "container.exec", "":
		if command := p.commandOf(input); isPatch(command.Text) {
			call.Name, call.Input = shellPatch, input
		} else {
			call.Command = command
		}
	case "apply_patch", "update_plan", "write_stdin", "wait", "request_user_input", "request_user_input_async":
		call.Input = input
	default:
		call.Input = input
		p.describe(d, call, input)
	}
}

// toolName gives an MCP tool the name that other agents give it. Old versions leave out its "mcp__".
func toolName(namespace, name string) string {
	switch {
	case strings.HasPrefix(namespace, "mcp"):
		return strings.TrimSuffix(namespace, "__") + "__" + strings.TrimLeft(name, "_")
	case namespace == "web":
		return "web_" + name
	case strings.Contains(name, "__") && !isMCP(name):
		return "mcp__" + name
	}
	return name
}

func isMCP(name string) bool { return strings.HasPrefix(name, "mcp__") }

// describe gives a step to a call that is no command, patch, list or question.
func (p *parser) describe(d *transcript.Draft, call *transcript.Call, input jsonl.Value) {
	switch call.Name {
	case "view_image", "read_file", "list_dir", "grep_files":
		path := cmp.Or(input.Get("path"), input.Get("file_path"), input.Get("dir_path")).Text()
		if path != "" {
			path = transcript.Resolve(p.cwd, path)
		}
		read(d, call, path, input.Get("pattern").Text())
	case "read_mcp_resource":
		read(d, call, "", input.Get("uri").Text())
	case "web_run":
		d.Tool(call, input)
		call.Step.Type, call.Step.Name = entry.StepRead, ""
	case "spawn_agent", "send_input", "followup_task", "assign_task":
		name := cmp.Or(input.Get("task_name"), input.Get("agent_type"), input.Get("target")).Text()
		call.Step = entry.Step{Type: entry.StepAgent, Name: name}
		if !isEncrypted(input) {
			call.Step.Text = cmp.Or(input.Get("message").Text(), transcript.Text(input.Get("items")))
		}
	default:
		call.Step = entry.Step{Type: entry.StepTool, Name: call.Name}
		if !isMCP(call.Name) && !isEncrypted(input) && !mayCallMCP(input) {
			d.Tool(call, input)
		}
	}
}

// isEncrypted reports whether a message to a subagent is one that only OpenAI can read.
func isEncrypted(input jsonl.Value) bool { return transcript.StartsWith(input.Get("message"), "gAAAA") }

// mayCallMCP reports whether a tool is given code that names an MCP tool.
func mayCallMCP(input jsonl.Value) bool { return bytes.Contains(input.Raw(), []byte("mcp__")) }

func read(d *transcript.Draft, call *transcript.Call, path, query string) {
	call.Step = entry.Step{Type: entry.StepRead, Path: path}
	call.Step.Input, call.Step.Flaw = d.Output(query)
}

// hasFailed knows the ways in which Codex tells the model that a call came to nothing.
func hasFailed(output jsonl.Value) bool {
	starts := []string{"unsupported call", "unsupported custom tool call", "failed to ", "unable to ", "aborted", "tool call error", "err: "}
	return slices.ContainsFunc(starts, func(start string) bool { return transcript.StartsWith(output, start) })
}

func (p *parser) output(d *transcript.Draft, call *transcript.Call, output jsonl.Value) {
	if !output.IsList() && !output.IsText() {
		output = output.Get("content")
	}
	failed := hasFailed(output)
	if call.Step.Type == entry.StepRead && !failed {
		return
	}
	if running := p.scriptOf(d, call); running != nil {
		p.scriptReturned(d, running, output)
		return
	}
	switch text := transcript.Text(output); {
	case call.Command != nil:
		p.commandReturned(d, call, text)
	case call.Name == "apply_patch", call.Name == shellPatch:
		p.patchReturned(d, call, text)
	case call.Name == "write_stdin":
		p.polled(d, call, call.Input, parseOutput(text))
	case call.Name == "update_plan" && strings.HasPrefix(text, "Plan updated"):
		d.WriteList(call.Name, p.now, call.Input.Get("plan"), "step")
	case call.Name == "request_user_input" && strings.HasPrefix(text, "{"), call.Name == "request_user_input" && strings.HasPrefix(text, "aborted"):
		answered(d, call.Input.Get("questions"), jsonl.Parse([]byte(text)).Get("answers"))
	case call.Name == "request_user_input_async" && !failed:
		p.asked(d, call.Input.Get("questions"))
	case slices.Contains([]string{"update_plan", "request_user_input", "request_user_input_async"}, call.Name):
		d.Tool(call, call.Input)
		d.Returned(call, text, true)
	case isMCP(call.Name):
		d.MCP(call, call.Input, p.cwd, mcpText(text), failed)
	case call.Step.Type == entry.StepAgent:
		delegated(d, call, text)
	case call.Name == "wait", call.Name == "wait_agent", call.Name == "close_agent":
		subagentsAnswered(d, jsonl.Parse([]byte(text)).Get("status"))
	case mayCallMCP(call.Input):
	default:
		p.State.Goal.ByAgent = p.State.Goal.ByAgent || call.Name == "create_goal" && strings.HasPrefix(text, "{")
		d.Returned(call, text, failed)
	}
}

// delegated takes what came of giving a subagent a task. Success is told in JSON, or not at all.
func delegated(d *transcript.Draft, call *transcript.Call, text string) {
	result := jsonl.Parse([]byte(text))
	if thread := result.Get("agent_id").Text(); thread != "" {
		d.Began(call, thread)
	} else if !result.Exists() && text != "" {
		d.Returned(call, text, true)
	}
}

// subagentsAnswered keeps each answer with the call that asked for it, lest the subagent's own rollout be gone.
func subagentsAnswered(d *transcript.Draft, statuses jsonl.Value) {
	for thread, status := range statuses.Members() {
		answer := cmp.Or(status.Get("completed"), status.Get("errored"))
		if call := d.Called(thread.Text()); call != nil && call.Step.Type == entry.StepAgent && answer.Exists() {
			d.Returned(call, answer.Text(), status.Get("errored").Exists())
		}
	}
}

// usedMCP takes the event for a call of an MCP tool.
func (p *parser) usedMCP(event jsonl.Value, id string, use, result, problem jsonl.Value) {
	d := p.active(event)
	call, _ := d.Call(id, p.now)
	if call.Settled {
		return
	}
	tool := use.Get("tool").Text()
	call.Name, call.Settled = "mcp__"+use.Get("server").Text()+"__"+tool, true
	failed := use.Get("status").Is("failed") || problem.Exists() || result.Get("isError").Bool()
	if failed { // its message may quote its arguments
		d.Fail(call.Name + " failed")
	}
	if tool == "read_mcp_resource" {
		read(d, call, "", use.Get("arguments").Get("uri").Text())
		call.Step.Failed = failed
		return
	}
	output := cmp.Or(transcript.Text(result.Get("content")), problem.Text(), string(result.Get("structuredContent").Raw()))
	d.MCP(call, use.Get("arguments"), p.cwd, output, failed)
}

// mcpText unwraps an MCP tool's result, which the model may get as a list in JSON.
func mcpText(text string) string {
	if strings.HasPrefix(text, "Wall time") {
		text = parseOutput(text).text
	}
	if strings.HasPrefix(text, `[{"`) {
		parts := parseJSON(text)
		for _, part := range parts.Items() {
			if part.Get("type").Is("text") || part.Get("type").Is("image") {
				return transcript.Text(parts)
			}
		}
	}
	return text
}

// parseJSON reads a value of any type.
func parseJSON(text string) jsonl.Value { return jsonl.Parse([]byte(`{"":` + text + "}")).Get("") }

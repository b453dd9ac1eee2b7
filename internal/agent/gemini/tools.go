package gemini

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// builtIn lists the tools whose errors are kept. Older versions do not mark an
// MCP tool's name, and its message may quote its arguments.
var builtIn = []string{
	"glob", "google_web_search", "grep_search", "invoke_agent", "list_directory", "read_file", "read_many_files",
	"replace", "search_file_content", "web_fetch", "write_file", "write_todos",
}

// call takes a tool call, which began after the given time.
func (p *parser) call(d *transcript.Draft, record jsonl.Value, began time.Time) {
	call, first := d.Call(record.Get("id").Text(), began)
	if call.Settled {
		return
	}
	d.Touch(record.Get("timestamp").Time())
	if first {
		p.describe(d, call, record)
	}
	if call.Command != nil {
		call.Command.End = d.End
	}
	if id := record.Get("agentId").Text(); id != "" {
		d.Began(call, id)
	}
	status := record.Get("status")
	call.Settled = status.Is("success") || status.Is("error") || status.Is("cancelled")
	if !call.Settled {
		return
	}
	if call.Step.Type == entry.StepAgent {
		d.Awaited--
	}
	switch {
	case call.Command != nil:
		commandEnded(d, call, record)
	case status.Is("success"):
		p.succeeded(d, call, record)
	default:
		p.failed(d, call, record)
	}
}

// describe notes what a call is, before anything has come of it.
func (p *parser) describe(d *transcript.Draft, call *transcript.Call, record jsonl.Value) {
	name, args := record.Get("name").Text(), record.Get("args")
	call.Name = cmp.Or(mcpName(name, record.Get("displayName").Text()), name)
	read := func(path string, query ...string) {
		call.Step = entry.Step{Type: entry.StepRead}
		if path != "" {
			call.Step.Path = transcript.Resolve(p.root, path)
		}
		call.Step.Input, call.Step.Flaw = d.Output(strings.Join(query, "\n"))
	}
	switch call.Name {
	case "run_shell_command":
		dir := transcript.Resolve(p.root, firstText(args, "dir_path", "directory"))
		call.Command = &agent.Command{Text: args.Get("command").Text(), Dir: dir, Start: call.Time}
	case "read_file", "list_directory", "glob", "grep_search", "search_file_content":
		read(firstText(args, "file_path", "absolute_path", "dir_path", "path"), args.Get("pattern").Text())
	case "read_many_files":
		read("", append(args.Get("paths").Texts(), args.Get("include").Texts()...)...)
	case "google_web_search", "web_fetch", "get_internal_docs", "read_mcp_resource":
		read("", firstText(args, "query", "url", "prompt", "path", "uri"))
	case "write_file", "replace", "write_todos", "ask_user", "exit_plan_mode", "complete_task":
	default:
		call.Step = entry.Step{Type: entry.StepTool, Name: call.Name}
		if isDelegation(call.Name, record) {
			d.Awaited++
			call.Step = entry.Step{
				Type: entry.StepAgent, Name: cmp.Or(args.Get("agent_name").Text(), name),
				Text: firstText(args, "prompt", "objective", "request", "question", "task", "query"),
			}
		}
	}
}

// isDelegation allows for the versions in which each subagent is a tool of its own.
func isDelegation(name string, record jsonl.Value) bool {
	known := []string{"invoke_agent", "delegate_to_agent", "codebase_investigator", "cli_help", "generalist"}
	return slices.Contains(known, name) || record.Get("resultDisplay").Get("isSubagentProgress").Bool()
}

// mcpName returns "mcp__SERVER__TOOL", or "" if nothing names a server.
func mcpName(name, displayName string) string {
	shown, isMCP := strings.CutSuffix(displayName, " MCP Server)")
	if tool, server, found := strings.Cut(shown, " ("); isMCP && found {
		return "mcp__" + server + "__" + tool
	}
	rest, isMCP := strings.CutPrefix(name, "mcp_")
	if server, tool, found := strings.Cut(rest, "_"); isMCP && found && server != "" {
		return "mcp__" + server + "__" + tool
	}
	if !isMCP && strings.Contains(name, "__") {
		return "mcp__" + name
	}
	return ""
}

func firstText(object jsonl.Value, keys ...string) string {
	for _, key := range keys {
		if text := object.Get(key).Text(); text != "" {
			return text
		}
	}
	return ""
}

// response returns what the model was told of a call. Some versions list the results of its neighbours too.
func response(record jsonl.Value) (first jsonl.Value) {
	id := record.Get("id").Text()
	for _, part := range record.Get("result").Items() {
		result := part.Get("functionResponse")
		if result.Exists() && result.Get("id").Is(id) {
			return result.Get("response")
		}
		first = cmp.Or(first, result.Get("response"))
	}
	return first
}

func outputOf(record jsonl.Value) string {
	output := cmp.Or(response(record).Get("output"), record.Get("resultDisplay")).Text()
	if inner, wrapped := transcript.Inside(output, "untrusted_context"); wrapped && strings.HasPrefix(output, "<untrusted_context>") {
		return inner
	}
	return output
}

func (p *parser) succeeded(d *transcript.Draft, call *transcript.Call, record jsonl.Value) {
	switch args := record.Get("args"); {
	case call.Step.Type == entry.StepRead:
	case call.Step.Type == entry.StepAgent:
		d.Returned(call, outputOf(record), false)
	case call.Name == "write_todos":
		d.WriteList(call.Name, d.End, args.Get("todos"), "description")
	case call.Name == "write_file", call.Name == "replace":
		p.edited(d, call, record)
	case call.Name == "ask_user":
		answered(d, args.Get("questions"), outputOf(record))
	case call.Name == "exit_plan_mode":
		p.offerPlan(d, args, outputOf(record))
	case call.Name == "complete_task":
		d.Reply("", verdict(d, args))
	case call.Name == "activate_skill", call.Name == "update_topic": // these return a file, and their own input
		d.Tool(call, args)
	default:
		d.MCP(call, args, p.root, outputOf(record), false)
	}
}

// verdict is the text of a subagent's answer, which comes in fields of the subagent's choosing.
func verdict(d *transcript.Draft, answer jsonl.Value) string {
	var fields []jsonl.Value
	for _, field := range answer.Members() {
		fields = append(fields, field)
	}
	if len(fields) == 1 {
		return verdict(d, fields[0])
	}
	var call transcript.Call
	d.Tool(&call, answer)
	return call.Step.Input
}

func (p *parser) failed(d *transcript.Draft, call *transcript.Call, record jsonl.Value) {
	args := record.Get("args")
	problem := cmp.Or(response(record).Get("error").Text(), record.Get("resultDisplay").Text())
	switch {
	case record.Get("status").Is("cancelled"):
	case slices.Contains(builtIn, call.Name):
		d.Fail(problem)
	default:
		d.Fail(record.Get("name").Text() + " failed")
	}
	switch {
	case call.Name == "write_file", call.Name == "replace":
		d.NotEdited(call, p.target(record), problem)
	case call.Name == "ask_user":
		answered(d, args.Get("questions"), "")
	case call.Name == "exit_plan_mode":
		p.offerPlan(d, args, "")
	case call.Step.Type == entry.StepRead, call.Step.Type == entry.StepAgent:
		d.Returned(call, problem, true)
	default:
		d.MCP(call, args, p.root, problem, true)
	}
}

package claude

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// kind is what a tool does.
type kind int

const (
	other kind = iota
	runs
	reads
	edits
	delegates
	plans
	asks
	tracks // tasks, which the turn has apart from its steps
	serves // through MCP
)

func kindOf(tool string) kind {
	switch tool {
	case "Bash", "PowerShell":
		return runs
	case "Read", "NotebookRead", "Grep", "Glob", "LS", "LSP", "WebFetch", "WebSearch", "ReadMcpResourceTool":
		return reads
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		return edits
	case "Agent", "Task":
		return delegates
	case "ExitPlanMode", "exit_plan_mode":
		return plans
	case "AskUserQuestion":
		return asks
	case "TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet":
		return tracks
	}
	if strings.HasPrefix(tool, "mcp__") {
		return serves
	}
	return other
}

func (p *parser) call(t *thread, block, message jsonl.Value) {
	call, first := t.Call(block.Get("id").Text(), p.now)
	if !first {
		return
	}
	t.pending++
	call.Name, call.Line = block.Get("name").Text(), p.Line.At
	switch input := block.Get("input"); kindOf(call.Name) {
	case runs:
		call.Command = &agent.Command{Text: input.Get("command").Text(), Dir: p.dir(t), Start: p.now, End: p.now}
	case reads:
		call.Step = entry.Step{Type: entry.StepRead, Path: p.pathOf(t, input)}
		query := cmp.Or(input.Get("pattern"), input.Get("query"), input.Get("url"), input.Get("uri"))
		call.Step.Input, call.Step.Flaw = t.Output(query.Text())
		if call.Name == "WebSearch" {
			t.Spend(searchKey(call), entry.Usage{Tokens: entry.Tokens{Model: message.Get("model").Text()}})
		} else if call.Name == "Read" && !input.Get("offset").Exists() && !input.Get("limit").Exists() {
			call.Input = input.Clone() // it asks for the whole file
		}
	case delegates:
		t.Awaited++
		call.Step = entry.Step{Type: entry.StepAgent, Name: input.Get("subagent_type").Text(), Text: strings.TrimSpace(input.Get("prompt").Text())}
		if !t.aside {
			p.State.Agents = noted(p.State.Agents, agentNote{transcript.Hash(call.ID), p.KeyHash()}, maxAgentNotes)
		}
	case plans:
		t.Plan(planOf(t, input))
	case edits, asks:
		call.Input = input.Clone()
	case tracks, serves:
		call.Step, call.Input = entry.Step{Type: entry.StepTool, Name: call.Name}, input.Clone()
	case other:
		t.Tool(call, input)
	}
}

func (p *parser) pathOf(t *thread, input jsonl.Value) string {
	path := cmp.Or(input.Get("file_path"), input.Get("notebook_path"), input.Get("filePath"), input.Get("path")).Text()
	if path == "" {
		return ""
	}
	return transcript.Resolve(p.dir(t), path)
}

func hasResults(line jsonl.Value) bool {
	for _, block := range line.Get("message").Get("content").Items() {
		if block.Get("type").Is("tool_result") {
			return true
		}
	}
	return false
}

// results takes a line of results. A text beside them is what the user typed while approving the call.
func (p *parser) results(t *thread, line jsonl.Value) {
	content, mayHaveWords := line.Get("message").Get("content"), false
	for _, block := range content.Items() {
		call := t.Called(block.Get("tool_use_id").Text())
		if call != nil && !call.Settled && block.Get("type").Is("tool_result") {
			p.result(t, call, line, block)
			mayHaveWords = call.Name != "ToolSearch"
		}
	}
	if !mayHaveWords || !isTyped(line) || line.Get("permissionDecision").Get("source").Is("config") {
		return
	}
	words := typedIn(content)
	if words != "" && !isInterrupt(words) && !isNotice(line, words) && !strings.HasPrefix(words, "<fork-") {
		t.Interject(words)
	}
}

func (p *parser) result(t *thread, call *transcript.Call, line, block jsonl.Value) {
	t.Touch(p.now)
	t.pending, t.results = t.pending-1, t.results+1
	if kindOf(call.Name) == delegates {
		t.Awaited--
	}
	if call.Command != nil && !p.now.IsZero() {
		call.Command.End = p.now
	}
	if content := block.Get("content"); block.Get("is_error").Bool() {
		p.failed(t, call, line, textOf(content))
	} else {
		p.succeeded(t, call, line, content)
	}
	call.Settled, call.Input = true, jsonl.Value{}
}

// textOf returns a result without the reminders that Claude Code adds for the model.
func textOf(content jsonl.Value) string {
	text := transcript.Text(content)
	for strings.HasSuffix(strings.TrimRight(text, "\n"), "</system-reminder>") {
		start := strings.LastIndex(text, "<system-reminder>")
		if start < 0 {
			break
		}
		text = strings.TrimRight(text[:start], "\n")
	}
	return text
}

func (p *parser) succeeded(t *thread, call *transcript.Call, line, content jsonl.Value) {
	switch detail := line.Get("toolUseResult"); kindOf(call.Name) {
	case runs:
		conclude(t, call.Command, successCode(detail, content), textOf(content), detail)
	case reads:
		switch call.Name {
		case "WebSearch":
			t.Spend(searchKey(call), entry.Usage{WebSearches: searchesOf(detail, content)})
		case "Read":
			p.read(t, call, content)
		}
	case edits:
		p.edited(t, call, line, textOf(content))
	case delegates:
		t.Returned(call, reportOf(detail, textOf(content)), false)
	case plans:
		approved(t, detail, textOf(content))
	case asks:
		answered(t, call.Input, detail, textOf(content))
	case tracks:
		switch call.Name {
		case "TodoWrite":
			t.WriteList(call.Name, p.now, call.Input.Get("todos"), "content")
		case "TaskCreate", "TaskUpdate":
			p.task(t.Draft, call, detail, textOf(content))
		}
	case serves:
		t.MCP(call, call.Input, p.dir(t), textOf(content), false)
	case other:
		t.Returned(call, textOf(content), false)
	}
}

func conclude(t *thread, command *agent.Command, exit *int, output string, detail jsonl.Value) {
	isPreview := strings.HasPrefix(output, "<persisted-output>")
	if stdout := detail.Get("stdout"); isPreview && len(stdout.Raw()) > len(output) {
		output = stdout.Text() + "\n" + detail.Get("stderr").Text()
	} else if output == "(Bash completed with no output)" {
		output = ""
	}
	t.Conclude(command, exit, output)
	if isPreview {
		command.Flaw = entry.Cut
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

func (p *parser) failed(t *thread, call *transcript.Call, line jsonl.Value, text string) {
	status, output, _ := strings.Cut(text, "\n")
	if code, err := strconv.Atoi(strings.TrimPrefix(status, "Exit code ")); err == nil && call.Command != nil {
		conclude(t, call.Command, &code, output, jsonl.Value{})
		return
	}
	tool, r := kindOf(call.Name), refusalOf(call, line, text)
	message := strings.TrimSuffix(strings.TrimPrefix(text, "<tool_use_error>"), "</tool_use_error>")
	switch {
	case r.byUser || r.words != "":
		message = "" // it only tells the model what to do
		if !strings.HasPrefix(text, "The user doesn't want to") && !strings.Contains(text, "the user said:") {
			t.Surplus++
		}
	case isInterrupt(text):
	case slices.Contains([]kind{plans, asks}, tool) && !strings.HasPrefix(text, "<tool_use_error>"):
		t.Surplus++
	case isForeign(call): // its message may quote its arguments
		t.Fail(call.Name + " failed")
	default:
		t.Fail(message)
	}
	// The line of a command that was stopped reads like a refusal.
	neverRan := (r.refused || strings.HasPrefix(text, "<tool_use_error>")) && !line.Get("toolCallEnded").Exists()
	switch {
	case tool == runs && !neverRan:
		call.Command.Output, call.Command.Flaw = t.Output(message)
	case tool == edits:
		t.NotEdited(call, p.pathOf(t, call.Input), message)
	case tool == serves:
		t.MCP(call, call.Input, p.dir(t), message, true)
	case tool == asks:
		r.words = declined(t, call.Input, r.words)
	default:
		t.Refused(call, message)
	}
	if r.words != "" {
		t.Interject(r.words)
	}
}

func isForeign(call *transcript.Call) bool {
	return kindOf(call.Name) == serves || strings.Contains(call.Name, "Mcp")
}

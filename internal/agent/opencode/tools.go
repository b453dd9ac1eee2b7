package opencode

import (
	"cmp"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

var tools = transcript.Toolbox{
	"bash":        {Does: transcript.Runs, Text: "command", Path: "workdir"},
	"read":        {Does: transcript.Reads, Path: "filePath"},
	"list":        {Does: transcript.Reads, Path: "path"},
	"glob":        {Does: transcript.Reads, Path: "path", Text: "pattern"},
	"grep":        {Does: transcript.Reads, Path: "path", Text: "pattern"},
	"lsp":         {Does: transcript.Reads, Path: "filePath", Text: "operation"},
	"webfetch":    {Does: transcript.Reads, Text: "url"},
	"websearch":   {Does: transcript.Reads, Text: "query"},
	"codesearch":  {Does: transcript.Reads, Text: "query"},
	"write":       {Does: transcript.Writes, Path: "filePath", Text: "content"},
	"edit":        {Does: transcript.Replaces, Path: "filePath", Old: "oldString", New: "newString", All: "replaceAll"},
	"multiedit":   {Does: transcript.Replaces, Path: "filePath", Old: "oldString", New: "newString", All: "replaceAll", List: "edits"},
	"patch":       {Does: transcript.Patches, Text: "patchText"},
	"apply_patch": {Does: transcript.Patches, Text: "patchText"},
	"todowrite":   {Does: transcript.ListsTasks, List: "todos", Text: "content"},
	"task":        {Does: transcript.Delegates, Name: "subagent_type", Text: "prompt"},
	"skill":       {Does: transcript.Loads},
	"execute":     {Does: transcript.Acts},

	"read_mcp_resource":           {Does: transcript.Reads, Text: "uri"},
	"list_mcp_resources":          {Does: transcript.Loads},
	"list_mcp_resource_templates": {Does: transcript.Loads},

	"todoread":   {Does: transcript.KeepsHouse},
	"batch":      {Does: transcript.KeepsHouse}, // its calls have parts of their own
	"plan_enter": {Does: transcript.KeepsHouse},
	// See [teller.converse].
	"plan_exit": {Does: transcript.KeepsHouse},
	"question":  {Does: transcript.KeepsHouse},
	"invalid":   {Does: transcript.KeepsHouse},
}

const (
	refusal     = "The user rejected permission to use this specific tool call"
	correction  = refusal + " with the following feedback: "
	dismissal   = "The user dismissed this question"
	interrupted = "Tool execution aborted"
)

// toolName takes an MCP server's name to end at the first underscore, since nothing says where it does.
func toolName(tool string) string {
	server, rest, joined := strings.Cut(tool, "_")
	if _, own := tools[tool]; own || !joined {
		return tool
	}
	return "mcp__" + server + "__" + rest
}

// use goes by the part's id, since some providers repeat those of calls.
func (t *teller) use(p part, at time.Time) {
	state, tool := p.Get("state"), toolName(p.Get("tool").Text())
	status, input, metadata := state.Get("status"), state.Get("input"), state.Get("metadata")
	if status.Is("pending") { // its input is still being written
		return
	}
	at = cmp.Or(timeIn(state, "start"), at)
	t.Touch(at)
	call := tools.Call(t.Draft, p.id, tool, input, at)
	if child := metadata.Get("sessionId").Text(); tool == "task" && child != "" {
		t.Began(call, child)
	}
	if !status.Is("completed") && !status.Is("error") {
		return
	}
	t.Touch(timeIn(state, "end"))
	result := transcript.Result{Output: state.Get("output").Text()}
	if status.Is("error") {
		result = t.failure(tool, state)
	} else {
		t.success(tool, input, metadata, &result)
	}
	command := call.Command
	tools.Settle(t.Draft, call, result)
	if command != nil && metadata.Get("truncated").Bool() {
		command.Flaw = entry.Cut
	}
	if tool == "read" {
		t.sawFile(call, metadata.Get("display"))
	}
	t.converse(tool, state)
}

func (t *teller) failure(tool string, state jsonl.Value) transcript.Result {
	why, partial := strings.TrimPrefix(state.Get("error").Text(), "Error: "), state.Get("metadata").Get("output")
	switch {
	case tool == "bash" && why == interrupted && partial.Exists():
		return transcript.Result{Output: partial.Text()}
	case strings.HasPrefix(why, correction):
		t.Interject(strings.TrimPrefix(why, correction))
		return transcript.Result{Output: refusal + ".", Declined: true}
	case transcript.HasPrefix(why, refusal, dismissal, interrupted), why == "Cancelled":
		t.stopped = true
		return transcript.Result{Output: why, Declined: true}
	}
	return transcript.Result{Output: why, Failed: true}
}

func (t *teller) success(tool string, input, metadata jsonl.Value, result *transcript.Result) {
	switch tool {
	case "bash":
		if exit := metadata.Get("exit"); exit.Exists() {
			result.Exit = new(int(exit.Int()))
		}
		result.Output = t.printed(result.Output)
	case "write":
		if existed := metadata.Get("exists"); existed.Bool() {
			result.Change = entry.Modified
		} else if existed.Exists() {
			result.Change = entry.Created
		}
		if path := strings.ReplaceAll(input.Get("filePath").Text(), `\`, "/"); strings.Contains(path, name+"/plans/") {
			t.plan = input.Get("content").Text()
		}
	case "edit":
		result.Edits = t.replaced(input, metadata)
	case "apply_patch":
		result.Edits = t.patched(input, metadata)
	case "task":
		if answer, found := transcript.Inside(result.Output, "task_result"); found {
			result.Output = answer
		}
	}
}

// printed takes opencode's remarks off a command's output. One that tells of a timeout is an error.
func (t *teller) printed(output string) string {
	if rest, isCut := strings.CutPrefix(output, "...output truncated...\n\nFull output saved to: "); isCut {
		_, output, _ = strings.Cut(rest, "\n\n")
	}
	const opener = "\n\n<shell_metadata>\n"
	if at := strings.LastIndex(output, opener); at >= 0 && strings.HasSuffix(output, "</shell_metadata>") {
		remark, _, _ := strings.Cut(output[at+len(opener):], ". ")
		if strings.Contains(remark, "timeout") {
			t.Fail(remark)
		}
		output = output[:at]
	}
	return strings.TrimPrefix(output, "(no output)")
}

// converse takes the calls that are no work of their own.
func (t *teller) converse(tool string, state jsonl.Value) {
	switch tool {
	case "question":
		answers := map[int]string{}
		for i, chosen := range state.Get("metadata").Get("answers").Items() {
			answers[i] = strings.Join(chosen.Texts(), ", ")
		}
		for i, question := range state.Get("input").Get("questions").Items() {
			t.Answer(question.Get("question").Text(), answers[i])
		}
	case "plan_exit":
		t.Plan(t.plan)
	case "invalid": // its message may quote the arguments
		t.Fail("The call of " + state.Get("input").Get("tool").Text() + " was not valid")
	}
}

package pi

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

var tools = transcript.Toolbox{
	"bash":       {Does: transcript.Runs, Text: "command"},
	"powershell": {Does: transcript.Runs, Text: "command"},
	"read":       {Does: transcript.Reads, Path: "path"},
	"ls":         {Does: transcript.Reads, Path: "path"},
	"find":       {Does: transcript.Reads, Path: "path", Text: "pattern"},
	"grep":       {Does: transcript.Reads, Path: "path", Text: "pattern"},
	"write":      {Does: transcript.Writes, Path: "path", Text: "content"},
	"edit":       {Does: transcript.Replaces, Path: "path", List: "edits", Old: "oldText", New: "newText"},
	"codemode":   {Does: transcript.Acts},

	"tool_search":                 {Does: transcript.KeepsHouse},
	"list_mcp_resources":          {Does: transcript.KeepsHouse},
	"list_mcp_resource_templates": {Does: transcript.KeepsHouse},
	"read_mcp_resource":           {Does: transcript.Reads, Text: "uri"},
}

func (p *parser) call(d *transcript.Draft, call jsonl.Value, at time.Time) *transcript.Call {
	tool, input := call.Get("name").Text(), call.Get("arguments")
	written := input.Get("path").Text()
	if path := expand(strings.TrimPrefix(written, "@"), p.home); path != written && tools[tool].Path != "" {
		input = withPath(input.Raw(), path)
	}
	return tools.Call(d, call.Get("id").Text(), tool, input, at)
}

// withPath puts a path before the members of an object, where it hides any other.
func withPath(object []byte, path string) jsonl.Value {
	quoted, _ := json.Marshal(path) // it is a text
	return jsonl.Parse(slices.Concat([]byte(`{"path":`), quoted, []byte(","), object[1:]))
}

func (p *parser) result(d *transcript.Draft, message jsonl.Value, at time.Time) {
	call := d.Called(message.Get("toolCallId").Text())
	if call == nil || call.Settled {
		return
	}
	content, details := message.Get("content"), message.Get("details")
	r := outcome(d, call, transcript.Text(content), message.Get("isError").Bool())
	switch {
	case r.Failed:
	case call.Name == "edit" && details.Get("patch").IsText():
		edit := agent.Edit{Path: pathOf(d, call), Change: entry.Modified, Diff: transcript.Hunks(details.Get("patch").Text())}
		transcript.Patch(&edit, edit.Diff)
		r.Edits = []agent.Edit{edit}
	case call.Name == "read" && showsWholeFile(call.Input, details, r.Output):
		d.Saw(call, call.Step.Path, r.Output)
	}
	if hasRead := p.nested(d, message, at); hasRead {
		r.Output = failureOf(r) // a script may print what it has read, from a file or the diary
	}
	command := call.Command
	p.settle(d, call, r)
	if command != nil && details.Get("truncation").Exists() {
		command.Flaw = entry.Cut
	}
}

func pathOf(d *transcript.Draft, call *transcript.Call) string {
	return transcript.Resolve(d.Cwd, call.Input.Get("path").Text())
}

func showsWholeFile(input, details jsonl.Value, output string) bool {
	isPart := input.Get("offset").Int() > 1 || input.Get("limit").Exists() || details.Get("truncation").Exists()
	return !isPart && !strings.HasPrefix(output, "Read image file")
}

// failureOf returns the first line of a result that is a failure.
func failureOf(r transcript.Result) string {
	if !r.Failed {
		return ""
	}
	first, _, _ := strings.Cut(r.Output, "\n")
	return first
}

func isAbort(message string) bool {
	return transcript.HasPrefix(message, "Operation aborted", "This operation was aborted", "Request was aborted", "Script aborted")
}

// outcome reads a command's status from the last line of its output.
func outcome(d *transcript.Draft, call *transcript.Call, output string, failed bool) transcript.Result {
	if call.Command == nil {
		return transcript.Result{Output: output, Failed: failed, Declined: failed && isAbort(output)}
	}
	status := ""
	if failed {
		end := strings.LastIndexByte(output, '\n') + 1
		output, status = output[:end], output[end:]
	}
	if strings.TrimSpace(output) == "(no output)" {
		output = ""
	}
	code, err := strconv.Atoi(strings.TrimPrefix(status, "Command exited with code "))
	switch {
	case !failed:
		return transcript.Result{Output: output, Exit: new(0)}
	case err == nil && strings.HasPrefix(status, "Command"):
		return transcript.Result{Output: output, Exit: &code}
	case transcript.HasPrefix(status, "Command timed out", "Command terminated"):
		d.Fail(status)
		return transcript.Result{Output: output}
	case status == "Command aborted":
		return transcript.Result{Output: output}
	}
	return transcript.Result{Output: output + status, Failed: true, Declined: isAbort(status)}
}

// nested takes the calls that a tool made itself, as a script in codemode does. Of their output Pi keeps only how an error begins.
func (p *parser) nested(d *transcript.Draft, message jsonl.Value, at time.Time) (hasRead bool) {
	record := message.Get("nestedCalls")
	for _, item := range record.Get("calls").Items() {
		call := p.call(d, item, at)
		tool, isOwn := tools[call.Name]
		hasRead = hasRead || !isOwn || tool.Does == transcript.Reads
		status, why := item.Get("status"), item.Get("error").Text()
		switch {
		case status.Is("unfinished"):
		case !item.Get("arguments").Exists():
			p.abridged(d, call, message.Get("details").Get("calls"), status.Is("ok"))
		case status.Is("error") && call.Command != nil && len(why) >= keptOfError:
			d.Fail(why)
			p.settle(d, call, transcript.Result{Output: why})
		default:
			p.settle(d, call, outcome(d, call, why, status.Is("error")))
		}
	}
	return hasRead
}

// keptOfError is where Pi cuts a nested call's error, and with it a command's status.
const keptOfError = 500

// abridged takes a nested call whose input was too long to be kept. The start of it may still name a file.
func (p *parser) abridged(d *transcript.Draft, call *transcript.Call, previews jsonl.Value, succeeded bool) {
	for _, preview := range previews.Items() {
		start := preview.Get("args").Text()
		path := gjson.Get(start, "path")
		isWhole := path.Str != "" && strings.HasSuffix(path.Raw, `"`)
		if preview.Get("id").Text() != call.ID || !isWhole || !succeeded || call.Name != "write" && call.Name != "edit" {
			continue
		}
		call.Input = withPath([]byte(`{"content":""}`), expand(path.Str, p.home))
		p.settle(d, call, transcript.Result{})
		for i := range call.Edits {
			call.Edits[i].Diff, call.Edits[i].Flaw = "", entry.Cut
			d.Forget(call.Edits[i].Path)
		}
	}
}

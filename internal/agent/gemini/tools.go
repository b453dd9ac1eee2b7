package gemini

import (
	"cmp"
	"slices"
	"strconv"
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
	"replace", "run_shell_command", "search_file_content", "web_fetch", "write_file", "write_todos",
}

// call takes a tool call, which began after the given time.
func (p *parser) call(d *transcript.Draft, record jsonl.Value, began time.Time) {
	at, args := record.Get("timestamp").Time(), record.Get("args")
	call, first := d.Call(record.Get("id").Text(), began)
	if call.Settled {
		return
	}
	d.Touch(at)
	if first {
		call.Name = record.Get("name").Text()
		switch call.Name {
		case "run_shell_command":
			dir := transcript.Resolve(p.root, cmp.Or(args.Get("dir_path"), args.Get("directory")).Text())
			call.Command = &agent.Command{Text: args.Get("command").Text(), Dir: dir, Start: began}
		case "invoke_agent":
			d.Awaited++
		}
	}
	if call.Command != nil {
		call.Command.End = d.End
	}
	status := record.Get("status")
	call.Settled = status.Is("success") || status.Is("error") || status.Is("cancelled")
	if !call.Settled {
		return
	}
	if call.Name == "invoke_agent" {
		d.Awaited--
	}
	switch {
	case status.Is("success"):
		p.succeeded(d, call, record)
	case status.Is("cancelled"):
	case slices.Contains(builtIn, call.Name):
		call.Command = nil
		d.Fail(cmp.Or(response(record).Get("error").Text(), record.Get("resultDisplay").Text()))
	default:
		d.Fail(call.Name + " failed")
	}
}

func response(record jsonl.Value) jsonl.Value {
	for _, part := range record.Get("result").Items() {
		return part.Get("functionResponse").Get("response")
	}
	return jsonl.Value{}
}

func (p *parser) succeeded(d *transcript.Draft, call *transcript.Call, record jsonl.Value) {
	args, display := record.Get("args"), record.Get("resultDisplay")
	switch call.Name {
	case "run_shell_command":
		exit, output := parseShell(response(record).Get("output").Text(), display.Text())
		if args.Get("is_background").Bool() {
			exit = nil
		}
		d.Conclude(call.Command, exit, output)
	case "write_todos":
		d.WriteList(call.Name, d.End, args.Get("todos"), "description")
	case "write_file", "replace":
		path := cmp.Or(display.Get("filePath").Text(), args.Get("file_path").Text())
		edit := agent.Edit{Path: transcript.Resolve(p.root, path), Change: entry.Modified}
		if display.Get("isNewFile").Bool() || transcript.HasPrefix(response(record).Get("output").Text(), "Successfully created", "Created new file") {
			edit.Change = entry.Created
		}
		if diff := display.Get("fileDiff"); diff.Exists() {
			transcript.Patch(&edit, diff.Text())
		} else {
			transcript.Replace(&edit, args.Get("old_string").Text(), cmp.Or(args.Get("new_string"), args.Get("content")).Text())
		}
		if path != "" {
			call.Edits = []agent.Edit{edit}
		}
	}
}

// parseShell splits a command's result. The status is in the lines after the
// output, where success has none; shown is the output alone, as the user saw it.
func parseShell(result, shown string) (exit *int, output string) {
	_, output, found := strings.Cut("\n"+result, "\nOutput: ")
	if !found { // it was cancelled, timed out or sent to the background
		return nil, shown
	}
	output = strings.TrimSuffix(strings.TrimSpace(output), "</untrusted_context>")
	lines, own := transcript.Lines(output), 1
	shown = strings.TrimSpace(shown)
	if strings.HasPrefix(output, shown) { // it may have printed such lines itself
		own = max(1, len(transcript.Lines(shown)))
	}
	end := len(lines)
	for end > own && transcript.HasPrefix(lines[end-1], "Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)") {
		end--
	}
	exit = new(0)
	for _, line := range lines[end:] {
		if status, found := strings.CutPrefix(line, "Exit Code: "); found {
			exit = nil
			if code, err := strconv.Atoi(status); err == nil {
				exit = &code
			}
		} else if strings.HasPrefix(line, "Signal: ") && line != "Signal: 0" && line != "Signal: (none)" {
			exit = nil
		}
	}
	output = strings.Join(lines[:end], "\n")
	if output == "(empty)" {
		output = ""
	}
	return exit, output
}

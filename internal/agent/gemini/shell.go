package gemini

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// commandEnded takes the outcome of a shell command.
func commandEnded(d *transcript.Draft, call *transcript.Call, record jsonl.Value) {
	status, result, shown := record.Get("status"), response(record), record.Get("resultDisplay").Text()
	problem := cmp.Or(result.Get("error").Text(), shown)
	denied := strings.Contains(problem, "Reason: User denied") || strings.Contains(problem, "Reason: User did not allow")
	switch {
	case status.Is("success"):
		exit, output := parseShell(result.Get("output").Text(), shown)
		if record.Get("args").Get("is_background").Bool() {
			exit = nil
		}
		d.Conclude(call.Command, exit, output)
	case status.Is("error"):
		d.Refused(call, problem)
		d.Fail(problem)
	case denied:
		d.Refused(call, problem)
		d.Surplus++ // diaries may hold it as a command
	default: // it was stopped
		d.Conclude(call.Command, nil, cmp.Or(shown, problem))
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

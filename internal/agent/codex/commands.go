package codex

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// process is a command that was left running, to be polled with write_stdin.
type process struct {
	*transcript.Process
	call *transcript.Call
}

func (p *parser) commandOf(input jsonl.Value) *agent.Command {
	dir := transcript.Resolve(p.cwd, cmp.Or(input.Get("workdir"), input.Get("working_directory")).Text())
	return &agent.Command{Text: commandLine(cmp.Or(input.Get("cmd"), input.Get("command"))), Dir: dir, Start: p.now, End: p.now}
}

// commandReturned takes the output of a call that started a command.
func (p *parser) commandReturned(d *transcript.Draft, call *transcript.Call, text string) {
	result := parseOutput(text)
	if result.exit == nil && result.process == "" && !strings.Contains(text, "aborted") {
		d.Refused(call, text)
		d.Fail(text)
		return
	}
	p.printed(d, process{&transcript.Process{Command: call.Command}, call}, result)
}

func (p *parser) printed(d *transcript.Draft, running process, result outcome) {
	running.Command.End, running.call.Settled = p.now, result.exit != nil
	d.Printed(running.Process, result.exit, result.text)
	if result.process != "" {
		p.work.processes[result.process] = running
	}
}

// polled takes a write_stdin. What it returns is the command's output, and what it types is a step.
func (p *parser) polled(d *transcript.Draft, call *transcript.Call, input jsonl.Value, result outcome) {
	running, known := p.work.processes[string(input.Get("session_id").Raw())]
	if known && !running.call.Settled {
		p.printed(d, running, result)
	}
	// The command may be an earlier turn's.
	isNews := !known && !p.hasCommandItems() && strings.TrimSpace(result.text) != ""
	if isNews || input.Get("chars").Text() != "" {
		d.Tool(call, input)
	}
	if isNews {
		d.Returned(call, result.text, false)
	}
}

func (p *parser) hasCommandItems() bool { return p.header.paginated || p.State.Items }

// executed takes the event for a command that has ended, perhaps after its turn.
func (p *parser) executed(event, item jsonl.Value, id string) {
	if source := item.Get("source"); source.Is("user_shell") || source.Is("unified_exec_interaction") {
		return
	}
	d := p.turn(event)
	if !d.Done {
		d.Touch(p.now)
	}
	start := p.now.Add(-time.Duration(item.Get("duration").Get("secs").Int())*time.Second - time.Duration(item.Get("duration").Get("nanos").Int()))
	if at := event.Get("started_at_ms").Int(); at > 0 {
		start = time.UnixMilli(at).UTC()
	}
	call, first := d.Call(id, start)
	if call.Settled || !first && call.Command == nil {
		return
	}
	p.work.told[commandTool]++
	dir := transcript.Resolve(p.cwd, fromURL(item.Get("cwd").Text()))
	call.Command, call.Settled = &agent.Command{Text: commandLine(item.Get("command")), Dir: dir, Start: call.Time, End: p.now}, true
	output := item.Get("aggregated_output").Text()
	if item.Get("status").Is("declined") {
		p.work.told[refusal]++
		d.Refused(call, output)
	} else {
		d.Conclude(call.Command, exitOf(item), output)
	}
}

// outcome is a tool's output without the wrapping.
type outcome struct {
	text    string
	exit    *int
	process string // set if it is still running
}

func parseOutput(text string) outcome {
	if wrapped := jsonl.Parse([]byte(text)); wrapped.Get("metadata").Exists() {
		return outcome{text: wrapped.Get("output").Text(), exit: exitOf(wrapped.Get("metadata"))}
	}
	head, body, found := strings.Cut(text, "\nOutput:")
	if !found {
		return outcome{text: text}
	}
	result := outcome{text: strings.TrimPrefix(body, "\n")}
	for _, line := range transcript.Lines(head) {
		last := line[strings.LastIndex(line, " ")+1:]
		if code, err := strconv.Atoi(last); err == nil && transcript.HasPrefix(line, "Process exited with code ", "Exit code: ") {
			result.exit = &code
		} else if strings.HasPrefix(line, "Process running with session ID ") {
			result.process = last
		}
	}
	return result
}

func exitOf(result jsonl.Value) *int {
	if code := result.Get("exit_code"); code.Exists() {
		return new(int(code.Int()))
	}
	return nil
}

func fromURL(dir string) string {
	parsed, err := url.Parse(dir)
	switch {
	case err != nil || parsed.Scheme != "file":
		return dir
	case parsed.Host != "":
		return "//" + parsed.Host + parsed.Path
	case len(parsed.Path) > 2 && parsed.Path[2] == ':': // a drive
		return parsed.Path[1:]
	}
	return parsed.Path
}

// commandLine returns the script that a shell was given, or else the words, quoted.
func commandLine(command jsonl.Value) string {
	if command.IsText() {
		return command.Text()
	}
	words := command.Texts()
	if n := len(words); n >= 3 && slices.Contains([]string{"-c", "-lc", "-command", "/c"}, strings.ToLower(words[n-2])) {
		program := strings.TrimSuffix(path.Base(strings.ReplaceAll(strings.ToLower(words[0]), `\`, "/")), ".exe")
		if slices.Contains([]string{"sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd"}, program) {
			return words[n-1]
		}
	}
	if len(words) == 2 && words[0] == "apply_patch" {
		return words[0] + "\n" + words[1]
	}
	for i, word := range words {
		if quoted, err := syntax.Quote(word, syntax.LangBash); err == nil {
			words[i] = quoted
		}
	}
	return strings.Join(words, " ")
}

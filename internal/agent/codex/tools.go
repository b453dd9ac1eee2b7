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

// responseItem takes calls and their output. Where an event with the same id
// tells the outcome, that settles the call first.
func (p *parser) responseItem(item jsonl.Value) {
	switch kind := item.Get("type"); {
	case kind.Is("function_call"), kind.Is("custom_tool_call"), kind.Is("local_shell_call"):
		p.call(item)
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
	}
}

func (p *parser) call(item jsonl.Value) {
	d := p.active(item)
	d.Done = false
	call, first := d.Call(item.Get("call_id").Text(), p.now)
	if !first || strings.HasPrefix(item.Get("namespace").Text(), "mcp") {
		return
	}
	call.Name = item.Get("name").Text()
	arguments := func() jsonl.Value { return jsonl.Parse([]byte(item.Get("arguments").Text())) }
	switch call.Name {
	case "exec":
		call.Input = item.Get("input").Clone()
	case "update_plan", "write_stdin":
		call.Input = arguments()
	case "apply_patch":
		call.Input = cmp.Or(item.Get("input").Clone(), arguments().Get("input"))
	case "exec_command", "shell", "shell_command", "container.exec", "":
		input := cmp.Or(item.Get("action"), arguments())
		text := commandLine(cmp.Or(input.Get("cmd"), input.Get("command")))
		dir := transcript.Resolve(p.cwd, cmp.Or(input.Get("workdir"), input.Get("working_directory")).Text())
		if isPatch(text) {
			call.Name, call.Input = "shell patch", input.Clone()
		} else {
			call.Command = &agent.Command{Text: text, Dir: dir, Start: p.now, End: p.now}
		}
	}
}

func (p *parser) output(d *transcript.Draft, call *transcript.Call, output jsonl.Value) {
	if call.Command == nil && !call.Input.Exists() {
		return
	}
	text := transcript.Text(output)
	switch result := parseOutput(text); call.Name {
	case "exec":
		p.scriptEnded(d, call.Input.Text(), text)
	case "update_plan":
		if strings.HasPrefix(text, "Plan updated") {
			d.WriteList(call.Name, p.now, call.Input.Get("plan"), "step")
		}
	case "apply_patch":
		applyPatch(d, call, call.Input.Text(), p.cwd, result)
	case "shell patch":
		script := commandLine(cmp.Or(call.Input.Get("cmd"), call.Input.Get("command")))
		applyPatch(d, call, script, patchDir(script, transcript.Resolve(p.cwd, call.Input.Get("workdir").Text())), result)
	case "write_stdin": // it polls a command that was left running
		if running := d.Called("process " + string(call.Input.Get("session_id").Raw())); running != nil && !running.Settled {
			running.Command.End, running.Settled = p.now, result.exit != nil
			d.Conclude(running.Command, result.exit, result.text)
		}
	default:
		call.Command.End = p.now
		d.Conclude(call.Command, result.exit, result.text)
		if result.process != "" {
			d.Alias("process "+result.process, call)
		} else if result.exit == nil && !strings.Contains(text, "aborted") { // it never ran
			call.Command = nil
			d.Fail(text)
		}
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
	call.Command, call.Settled = nil, true
	if item.Get("status").Is("declined") {
		return
	}
	dir := transcript.Resolve(p.cwd, fromURL(item.Get("cwd").Text()))
	call.Command = &agent.Command{Text: commandLine(item.Get("command")), Dir: dir, Start: call.Time, End: p.now}
	d.Conclude(call.Command, exitOf(item), item.Get("aggregated_output").Text())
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

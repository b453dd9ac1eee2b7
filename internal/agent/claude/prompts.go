package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

func (p *parser) user(line jsonl.Value) {
	content := line.Get("message").Get("content")
	if hasResults(line) {
		t := p.thread(p.Turn())
		p.results(t, line)
		if command := p.takeCommand(); command.Exists() { // it was typed during the call
			t.Interject(commandOf(typedIn(command.Get("message").Get("content"))))
		}
		return
	}
	if !isTyped(line) {
		if !line.Get("isMeta").Bool() {
			p.State.Command = commandNote{}
		}
		return
	}
	switch text := promptOf(content); {
	case text == "":
		p.local(typedIn(content))
	case isInterrupt(text):
		p.State.Command = commandNote{}
		if !p.Done() {
			p.deliverQueued()
			p.turn(line).Done = true
		}
	case p.Subagent:
		p.briefed(line, text)
	case isNotice(line, text):
		p.notice(line)
	default:
		p.State.Command = commandNote{}
		p.settleQueue(text)
		d := p.begin(line, p.now)
		d.Prompt(text)
		d.Skip = d.Skip || isObservation(line, text)
	}
}

// briefed begins a subagent's run. The user too can write to one.
func (p *parser) briefed(line jsonl.Value, text string) {
	d := p.begin(line, p.now)
	if text == "Warmup" {
		d.Overhead, d.Prepares = true, true
	}
	if isHuman(line) && !p.isInSession(d.Key) {
		d.Interject(text)
	} else {
		d.Prompt(text)
	}
}

// notice takes a message that is not the user's. The work on it belongs to the user's turn before.
func (p *parser) notice(line jsonl.Value) {
	p.State.Command, p.State.Dequeued = commandNote{}, false
	isKnown := p.session.known != nil && p.session.known(entry.DeriveID(name, p.keyOf(line)), p.now)
	if isKnown || !p.Begun() || p.leavesCopy(p.Turn(), line) {
		p.begin(line, p.now).Surplus++
	}
}

// commandNote is a command to Claude Code itself, which is a prompt if the model answers it.
type commandNote struct {
	Line   int64 `json:"line"`
	End    int64 `json:"end"`              // 0 if there is no command
	Output int64 `json:"output,omitempty"` // the line with that of a shell command
}

// local takes a message that was not meant for the model.
func (p *parser) local(text string) {
	switch {
	case commandOf(text) != "" && !p.Subagent:
		p.State.Command = commandNote{Line: p.Line.At, End: p.Line.End}
	case transcript.HasPrefix(text, "<bash-stdout>", "<bash-stderr>") && p.State.Command.End > 0:
		p.State.Command.Output = p.Line.At
	case transcript.HasPrefix(text, "<command-name>", "<task-notification>"):
		p.State.Command = commandNote{}
	}
}

// commandOf returns as it was typed a command that can set the model to work, or else "".
func commandOf(text string) string {
	if strings.HasPrefix(text, "<bash-input>") {
		return "!" + element(text, "bash-input")
	}
	command, words := element(text, "command-name"), element(text, "command-args")
	isRequest := !slices.Contains([]string{"", "clear", "stop", "off", "reset", "none", "cancel", "open"}, words)
	if strings.HasPrefix(text, "<command-name>") && (command == "/goal" || command == "/plan") && isRequest {
		return command + " " + words
	}
	return ""
}

// takeCommand returns the line of the command that waits for an answer, if there is one.
func (p *parser) takeCommand() jsonl.Value {
	note := p.State.Command
	if note.End == 0 {
		return jsonl.Value{}
	}
	p.State.Command = commandNote{}
	return jsonl.At(p.Path, note.Line)
}

// beginCommand begins a turn if a response answers a command. The turn has the response's key,
// and if it is the first also its time, as any work has that no prompt began.
func (p *parser) beginCommand(response jsonl.Value) {
	note, follows := p.State.Command, p.Begun()
	command := p.takeCommand()
	text := commandOf(typedIn(command.Get("message").Get("content")))
	if text == "" {
		return
	}
	at := p.now
	if follows {
		at = cmp.Or(command.Get("timestamp").Time(), at)
	}
	d := p.begin(response, at)
	d.Prompt(text)
	d.SplitOff, d.Offset = follows, note.End
	if note.Output > 0 {
		printed := typedIn(jsonl.At(p.Path, note.Output).Get("message").Get("content"))
		call, _ := d.Call("", at)
		call.Step = entry.Step{Type: entry.StepCommand, Command: text[1:]}
		d.Returned(call, unescaped(element(printed, "bash-stdout")+"\n"+element(printed, "bash-stderr")), false)
	}
}

func unescaped(text string) string {
	return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(text)
}

// isTyped reports whether a message in the user's name may be the user's own.
func isTyped(message jsonl.Value) bool {
	return !message.Get("isMeta").Bool() && !message.Get("isCompactSummary").Bool() &&
		!message.Get("origin").Get("kind").Is("task-notification")
}

func isHuman(message jsonl.Value) bool { return message.Get("origin").Get("kind").Is("human") }

// isNotice reports whether a message in the user's name comes from another agent, a hook or Claude Code itself.
func isNotice(message jsonl.Value, text string) bool {
	if isHuman(message) {
		return false
	}
	senders := []string{"peer", "coordinator", "teammate", "observer", "observer-activity", "hook", "auto-continuation"}
	first, _, _ := strings.Cut(text, "\n")
	event, _, isFeedback := strings.Cut(first, " hook feedback:")
	return slices.ContainsFunc(senders, message.Get("origin").Get("kind").Is) ||
		isFeedback && slices.Contains([]string{"Stop", "SubagentStop", "TeammateIdle", "TaskCreated", "TaskCompleted"}, event) ||
		strings.HasSuffix(first, ":") && transcript.HasPrefix(first, "Another Claude session sent a message", "A peer session sent a message",
			"Activity was observed in the bound conversation", "UserPromptSubmit operation blocked by hook") ||
		transcript.HasPrefix(text, "<teammate-message", "<cross-session-message", "<agent-message", "<agent-notification>", "<bash-notification>",
			"<session-start-hook>", "<post-tool-use-hook>", "Operation stopped by hook", `{"task_id":`,
			"This session is being continued from a previous conversation that ran out of context.")
}

// isObservation knows the sessions in which the plugin claude-mem digests the user's.
func isObservation(message jsonl.Value, text string) bool {
	const tag = "<observed_from_primary_session>"
	isOpening := transcript.HasPrefix(text, tag, "You are a Claude-Mem", "Hello memory agent") && strings.Contains(text, tag)
	return !isHuman(message) && (isOpening || transcript.HasPrefix(text, "--- MODE SWITCH: PROGRESS SUMMARY", "PROGRESS SUMMARY CHECKPOINT"))
}

func isInterrupt(text string) bool {
	return strings.HasPrefix(text, "[Request interrupted by user")
}

func typedIn(content jsonl.Value) string {
	return transcript.Typed(content, "system-reminder", "ide_opened_file", "ide_selection", "user-prompt-submit-hook")
}

// promptOf returns a prompt as it was typed, or "" for what was not meant for the model.
func promptOf(content jsonl.Value) string {
	text := typedIn(content)
	switch {
	case text == "":
		for _, block := range content.Items() {
			if kind := block.Get("type"); kind.Is("image") || kind.Is("document") {
				return "[" + kind.Text() + "]"
			}
		}
	case strings.HasPrefix(text, "<command-message>"): // a built-in command has its name first
		if command := element(text, "command-name"); command != "" {
			return strings.TrimSpace("/" + strings.TrimPrefix(command, "/") + " " + element(text, "command-args"))
		}
	case transcript.HasPrefix(text, "<command-name>", "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<task-notification>"):
		return ""
	}
	return text
}

func element(text, tag string) string {
	_, inner, _ := strings.Cut(text, "<"+tag+">")
	if end := strings.LastIndex(inner, "</"+tag+">"); end >= 0 {
		return strings.TrimSpace(inner[:end])
	}
	return ""
}

package codex

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// tellCalls makes steps of a script's calls that have no events.
func (p *parser) tellCalls(d *transcript.Draft, s *script, calls []invocation, failed bool) {
	if len(s.calls) == 0 {
		s.tellItself(d, s.call)
		if !s.mayQuoteOthers() {
			d.Returned(s.call, strings.Join(s.output, "\n"), false)
		}
		return
	}
	shell := slices.DeleteFunc(slices.Clone(calls), func(c invocation) bool { return !c.isShell() })
	results := s.results(shell)
	for _, c := range calls {
		switch {
		case c.isShell() && results == nil:
		case c.isShell():
			p.tellShell(d, s, c, results[0])
			results = results[1:]
		case c.name == "request_user_input":
			answered(d, c.input().Get("questions"), s.answers())
		case c.name == "request_user_input_async":
			p.asked(d, c.input().Get("questions"))
		default:
			p.State.Goal.ByAgent = p.State.Goal.ByAgent || c.name == "create_goal" && !failed
			p.describe(d, s.step(d, c, p.now), c.input())
		}
	}
	if len(shell) > 0 && results == nil {
		p.tellTogether(d, s, shell)
	}
}

func (c invocation) isShell() bool {
	return c.name == "exec_command" || c.name == "shell_command" || c.name == "write_stdin"
}

// tellItself makes a script's source a step, unless it holds what belongs to other steps, or to none.
func (s *script) tellItself(d *transcript.Draft, call *transcript.Call) {
	call.Step = entry.Step{Type: entry.StepTool, Name: "exec"}
	if !s.mayQuoteOthers() && !s.uses("apply_patch") && !strings.Contains(s.source, "diary") {
		call.Step.Input, call.Step.Flaw = d.Output(s.source)
	}
}

// results returns what each call of the shell gave, or nil if the script's output cannot be shared out among them.
func (s *script) results(calls []invocation) []outcome {
	var results []outcome
	for _, part := range s.output {
		if result := jsonl.Parse([]byte(part)); result.Get("output").IsText() && result.Get("wall_time_seconds").Exists() {
			results = append(results, outcome{result.Get("output").Text(), exitOf(result), string(result.Get("session_id").Raw())})
		}
	}
	isComputed := slices.ContainsFunc(calls, func(c invocation) bool { return !c.input().Exists() })
	switch {
	case isComputed:
		return nil
	case s.mayQuoteOthers() && len(results) != len(calls):
		return make([]outcome, len(calls))
	case len(results) == len(calls):
		return results
	case len(calls) == 1:
		return []outcome{parseOutput(strings.Join(s.output, "\n"))}
	}
	return nil
}

func (p *parser) tellShell(d *transcript.Draft, s *script, c invocation, result outcome) {
	call := s.step(d, c, p.now)
	if c.name == "write_stdin" {
		p.polled(d, call, c.input(), result)
		return
	}
	call.Command = p.commandOf(c.input())
	call.Command.Start = s.call.Time
	p.printed(d, process{&transcript.Process{Command: call.Command}, call}, result)
}

// tellTogether makes one step of several commands. Their output is kept only if all
// are known, since the privacy rules judge output by its command.
func (p *parser) tellTogether(d *transcript.Draft, s *script, calls []invocation) {
	var lines []string
	var command *agent.Command
	for _, c := range calls {
		if c.name == "write_stdin" {
			continue
		}
		command = p.commandOf(c.input())
		if command.Text == "" {
			s.tellItself(d, s.step(d, calls[0], p.now))
			return
		}
		lines = append(lines, command.Text)
	}
	if command == nil {
		return
	}
	command.Text, command.Start = strings.Join(lines, "\n"), s.call.Time
	s.step(d, calls[0], p.now).Command = command
	if !s.mayQuoteOthers() {
		d.Conclude(command, nil, strings.Join(s.output, "\n"))
	}
}

// answers returns the user's, if the script printed them.
func (s *script) answers() jsonl.Value {
	for _, part := range s.output {
		if answers := jsonl.Parse([]byte(part)).Get("answers"); answers.Exists() {
			return answers
		}
	}
	return jsonl.Value{}
}

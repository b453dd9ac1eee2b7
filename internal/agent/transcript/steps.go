package transcript

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/term"
)

// The limits that bound a turn's steps while it is read. The store cuts again, after masking.
const (
	maxOutput = 32 << 10 // one output or input: twice what is stored
	maxDiff   = 288 << 10
	// maxHeld is the outputs and diffs of one draft. Past it, each new one gets maxSqueezed.
	maxHeld     = 16 << 20
	maxSqueezed = 2 << 10
	maxDepth    = 8
)

// moment is what makes one or more steps: a text, a call or a subagent's run.
type moment struct {
	step   entry.Step
	reply  int // the number in Replies of the step's text, which may still change
	call   *Call
	run    *Draft
	byUser bool // a prompt that is the user's even in a run
}

func (m moment) time() time.Time {
	switch {
	case m.call != nil:
		return m.call.Time
	case m.run != nil:
		return m.run.Start
	}
	return m.step.Time
}

// gained makes the extent grow for a gain that only the steps show. Later tokens
// take its place, so that the extent of an answered turn does not depend on steps.
func (d *Draft) gained() { d.unpaid++ }

func (d *Draft) tell(step entry.Step, reply int) {
	step.Time = d.latest
	d.story = append(d.story, moment{step: step, reply: reply})
}

// Plan adds a plan that the agent laid out. It counts as a reply too, so that it is kept without steps.
func (d *Draft) Plan(text string) {
	text = strings.TrimSpace(text)
	if text == "" || slices.Contains(d.Replies, text) || slices.ContainsFunc(d.Prompts, func(p string) bool { return strings.Contains(p, text) }) {
		return
	}
	d.Replies = append(d.Replies, text)
	d.tell(entry.Step{Type: entry.StepPlan}, len(d.Replies))
}

// Answer adds a question that the agent asked. What the user typed or chose, if anything, is a prompt.
func (d *Draft) Answer(question, answer string) {
	answer = strings.TrimSpace(answer)
	if answer != "" {
		d.addPrompt(answer)
		d.interjected = true
	} else {
		d.gained()
	}
	d.tell(entry.Step{Type: entry.StepQuestion, Text: strings.TrimSpace(question), Answer: answer}, 0)
}

// Output returns what a step may keep of a tool's output or input: text as a
// terminal would have shown it, with its middle cut if it is long.
func (d *Draft) Output(text string) (string, entry.Flaw) {
	d.gained()
	if isBinary(text) {
		return fmt.Sprintf("[cut: %d bytes that are not text]", len(text)), entry.Cut
	}
	text = agent.OutputWithoutHandovers(text)
	kept := clip.Ends(text, d.room(len(text), maxOutput))
	var flaw entry.Flaw
	if len(kept) < len(text) || jsonl.IsCut(text) {
		flaw = entry.Cut
	}
	return strings.Clone(strings.TrimRight(strings.TrimLeft(asShown(kept), "\n"), " \t\n")), flaw
}

// room returns how long a text may be, and counts it as held.
func (d *Draft) room(size, limit int) int {
	if d.held > maxHeld {
		limit = maxSqueezed
	}
	d.held += min(size, limit)
	return limit
}

// Tool makes a call's step that of a tool, with its input.
func (d *Draft) Tool(call *Call, input jsonl.Value) {
	call.Step = entry.Step{Type: entry.StepTool, Name: call.Name}
	call.Step.Input, call.Step.Flaw = d.Output(Arguments(input))
}

// Arguments returns a tool's input as a step has it.
func Arguments(input jsonl.Value) string { return string(appendArguments(nil, "", input)) }

// appendArguments writes a line "key: value" for each value. Masks, scrubs and searches would miss text that JSON has escaped.
func appendArguments(b []byte, key string, value jsonl.Value) []byte {
	switch {
	case value.IsList():
		for _, item := range value.Items() {
			b = appendArguments(b, key, item)
		}
		return b
	case !value.Exists():
		return b
	case value.Raw()[0] == '{':
		for name, member := range value.Members() {
			b = appendArguments(b, strings.TrimPrefix(key+"."+name.Text(), "."), member)
		}
		return b
	case key != "":
		b = append(b, key+": "...)
	}
	if value.IsText() {
		return append(append(b, value.Text()...), '\n')
	}
	return append(append(b, value.Raw()...), '\n')
}

// Returned adds to a call's step what came of it.
func (d *Draft) Returned(call *Call, output string, failed bool) {
	text, flaw := d.Output(output)
	call.Step.Output, call.Step.Failed = text, failed
	call.Step.Mark(flaw)
}

// Refused makes a command that never ran a failed step, which is not among the turn's commands.
func (d *Draft) Refused(call *Call, why string) {
	if call.Command != nil {
		call.Step, call.Command = entry.Step{Type: entry.StepCommand, Command: call.Command.Text}, nil
		d.gained() // in place of the command
	}
	d.Returned(call, why, true)
}

// Edited notes what a call did to files.
func (d *Draft) Edited(call *Call, edits ...agent.Edit) {
	for i := range edits {
		edit := &edits[i]
		if isBinary(edit.Diff) {
			edit.Diff, edit.Flaw = "", entry.Cut
		} else if limit := d.room(len(edit.Diff), maxDiff); len(edit.Diff) > limit {
			edit.Diff, edit.Flaw = strings.Clone(clip.Start(edit.Diff, limit)), entry.Cut
		}
	}
	call.Edits = edits
}

// NotEdited makes an edit that failed a step. A message may go on to quote the file, so only its first line is kept.
func (d *Draft) NotEdited(call *Call, path, why string) {
	call.Step = entry.Step{Type: entry.StepEdit, Path: path}
	first, _, _ := strings.Cut(strings.TrimSpace(why), "\n")
	d.Returned(call, first, true)
}

// isBinary looks at the start of a text, as git does. JSON has no bytes that are not UTF-8, only their replacement.
func isBinary(text string) bool {
	start := clip.Bytes(text, 8000)
	odd := strings.Count(start, "\x00") + strings.Count(start, string(utf8.RuneError))
	return odd > 8 && odd*20 > utf8.RuneCountInString(start)
}

// asShown drops colours, and what a carriage return has overwritten. Either could part a secret from its name.
func asShown(text string) string {
	if !strings.ContainsAny(text, "\x00\x1b\r") {
		return text
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		b.WriteString(term.Clean(line[strings.LastIndexByte(line, '\r')+1:]))
		b.WriteByte('\n')
	}
	return b.String()
}

// steps returns the story of a turn or of one of its runs, with each run inside the call that began it.
func (d *Draft) steps(of *Draft, depth int) (steps []entry.Step) {
	for _, m := range of.story {
		switch {
		case d.placed[m.call] != nil:
			m.step = m.call.Step
			m.step.Time = m.call.Time
			steps = append(steps, d.agentStep(m.step, d.placed[m.call], depth)...)
		case m.call != nil:
			steps = append(steps, m.call.steps()...)
		case m.run != nil:
			steps = append(steps, d.agentStep(entry.Step{Type: entry.StepAgent, Time: m.run.Start}, m.run, depth)...)
		case m.reply > 0:
			m.step.Text = of.Replies[m.reply-1]
			steps = append(steps, m.step)
		case m.step.Type == entry.StepPrompt && of != d && !m.byUser: // what a subagent was told
			m.step.Type = entry.StepAgent
			steps = append(steps, m.step)
		default:
			steps = append(steps, m.step)
		}
	}
	return steps
}

func (c *Call) steps() (steps []entry.Step) {
	switch {
	case len(c.Edits) > 0:
		for i, edit := range c.Edits {
			isMove := i+1 < len(c.Edits) && c.Edits[i+1].From == edit.Path
			if !isMove {
				steps = append(steps, entry.Step{
					Type: entry.StepEdit, Time: c.Time, Path: edit.Path, From: edit.From, Change: edit.Change, Diff: edit.Diff, Flaw: edit.Flaw,
				})
			}
		}
	case c.Command != nil && strings.TrimSpace(c.Command.Text) != "":
		command := c.Command
		return []entry.Step{{
			Type: entry.StepCommand, Time: c.Time, Command: command.Text, Exit: command.Exit, Failed: command.Failed, Output: command.Output, Flaw: command.Flaw,
		}}
	case c.Step.Type != "":
		step := c.Step
		step.Time = c.Time
		return []entry.Step{step}
	}
	return steps
}

// promptsIn returns the user's words, in the order of the steps.
func promptsIn(steps []entry.Step) (prompts []string) {
	for step := range entry.Walk(steps) {
		if step.Type == entry.StepPrompt {
			prompts = append(prompts, step.Text)
		} else if step.Answer != "" {
			prompts = append(prompts, step.Answer)
		}
	}
	return prompts
}

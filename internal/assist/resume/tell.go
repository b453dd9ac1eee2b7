package resume

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// detail is how much of a turn is told.
type detail int

const (
	omitted detail = iota
	gist           // the start of its prompt and of its last reply
	words          // its prompts and last reply, with a list of what it did
	trimmed        // every step, with long output and diffs cut
	whole
)

// The most bytes of one text, at the lesser details.
const (
	gistBytes    = 240
	wordsBytes   = 3000
	trimmedBytes = 600
)

// telling collects the messages of one turn.
type telling struct {
	detail   detail
	calls    bool // commands are the agent's own tool calls, and not text
	messages []agent.Message
}

// tell returns a turn as messages, of which the first is the user's and the last the assistant's.
func tell(turn Turn, d detail, calls bool) []agent.Message {
	t := &telling{detail: d, calls: calls}
	if d >= trimmed && len(turn.Steps) > 0 {
		for _, step := range turn.Steps {
			t.step(step)
		}
	} else {
		t.summary(turn.Entry)
	}
	if len(t.messages) == 0 || t.messages[0].Role != agent.User {
		t.messages = slices.Insert(t.messages, 0, agent.Message{Text: "[The prompt was not kept. The turn's title: " + gistOf(turn.Title) + "]"})
	}
	if t.messages[len(t.messages)-1].Role != agent.Assistant {
		t.say(agent.Assistant, "[No reply was recorded.]")
	}
	return t.messages
}

func (t *telling) say(role agent.Role, text string) {
	if strings.TrimSpace(text) != "" {
		t.messages = append(t.messages, agent.Message{Role: role, Text: text})
	}
}

// did tells an action as text, with what it showed.
func (t *telling) did(what string, blocks ...string) {
	text := "[" + what + "]"
	for _, block := range blocks {
		if strings.TrimSpace(block) != "" {
			text += "\n" + fenced(t.cut(block))
		}
	}
	t.say(agent.Assistant, text)
}

func (t *telling) cut(text string) string {
	if t.detail == trimmed {
		return clip.Ends(text, trimmedBytes)
	}
	return text
}

func (t *telling) step(s entry.Step) {
	switch s.Type {
	case entry.StepPrompt:
		t.say(agent.User, s.Text)
	case entry.StepReply, entry.StepPlan:
		t.say(agent.Assistant, s.Text)
	case entry.StepQuestion:
		t.say(agent.Assistant, s.Text)
		t.say(agent.User, s.Answer)
	case entry.StepRead:
		t.did("Looked at " + gistOf(s.Path+" "+s.Input) + outcome(s))
	case entry.StepEdit:
		what := "File " + cmp.Or(string(s.Change), "edited") + ": " + term.Line(s.Path)
		if s.From != "" {
			what += ", moved from " + term.Line(s.From)
		}
		t.did(what+outcome(s), s.Diff)
	case entry.StepCommand:
		t.command(s)
	case entry.StepAgent:
		t.subagent(s)
	case entry.StepCut:
		t.did(term.Line(s.Text))
	default:
		t.did("Used the tool "+term.Line(s.Name)+outcome(s), s.Input, s.Output)
	}
}

// command makes a call only of one that is known to have ended, since a result must say how.
func (t *telling) command(s entry.Step) {
	if !t.calls || s.Exit == nil || s.Command == "" {
		t.did("Ran a command"+outcome(s), s.Command, s.Output)
		return
	}
	output := cmp.Or(t.cut(s.Output), "(no output)")
	if s.Flaw == entry.Withheld {
		output = "(withheld by a privacy rule)"
	}
	t.messages = append(t.messages, agent.Message{Role: agent.Shell, Text: t.cut(s.Command), Output: output, Exit: *s.Exit})
}

// subagent tells what the session's own model knew of one, its task and its answer, and what it changed.
func (t *telling) subagent(s entry.Step) {
	answer := s.Output
	var changed []string
	for step := range entry.Walk(s.Steps) {
		if step.Type == entry.StepReply {
			answer = step.Text
		} else if step.Type == entry.StepEdit && !step.Failed {
			changed = lists.Union(changed, step.Path)
		}
	}
	what := "Gave a subagent a task"
	if len(changed) > 0 {
		what += ", which changed " + some(changed)
	}
	t.did(what+outcome(s), s.Text, answer)
}

func outcome(s entry.Step) (text string) {
	switch {
	case s.Exit != nil:
		text = fmt.Sprintf(", exit %d", *s.Exit)
	case s.Failed:
		text = ", which failed or was refused"
	}
	if s.Flaw == entry.Withheld {
		text += "; a privacy rule withholds what it showed"
	}
	return text
}

// gistOf returns the start of a text, on one line.
func gistOf(text string) string { return clip.Cut(term.Line(text), gistBytes, clip.Bytes, "…") }

// fenced returns a text in a code block that it cannot close.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

// some names the first few of a list.
func some(names []string) string {
	const most, longest = 5, 120
	shown := lists.Map(names[:min(len(names), most)], func(name string) string { return clip.Bytes(term.Line(name), longest) })
	if len(names) > most {
		shown = append(shown, fmt.Sprint(len(names)-most, " more"))
	}
	return agent.And(shown)
}

// joined makes one message of texts in a row that have one role.
func joined(messages []agent.Message) (out []agent.Message) {
	for len(messages) > 0 {
		m, n := messages[0], 1
		for m.Role != agent.Shell && n < len(messages) && messages[n].Role == m.Role {
			n++
		}
		m.Text = strings.Join(lists.Map(messages[:n], func(m agent.Message) string { return m.Text }), "\n\n")
		out, messages = append(out, m), messages[n:]
	}
	return out
}

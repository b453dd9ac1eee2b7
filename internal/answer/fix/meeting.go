package fix

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/failure"
)

// meeting is a step at which the error showed.
type meeting struct {
	*turn
	at   int // among its steps
	spot *spot
	run  *command // nil if the user pasted the error
}

// meetingsIn returns the commands that failed with the error or, if none did, the prompt that holds it.
func (f *finder) meetingsIn(t *turn) (meetings []meeting) {
	for i, step := range t.steps {
		if step.Type != entry.StepCommand || !f.sought.mayBeIn(step.Output) {
			continue
		}
		run := newCommand(step, t)
		if at := f.errorOf(run); at != nil {
			meetings = append(meetings, meeting{turn: t, at: i, spot: at, run: run})
		}
	}
	for i, step := range t.steps {
		if len(meetings) > 0 || step.Type != entry.StepPrompt || !f.sought.mayBeIn(step.Text) {
			continue
		}
		text, asked := withoutQuestion(unframed(step.Text))
		at := f.spotIn(text, f.sought, failure.Hint)
		isPasted := func(i int) bool { return at.lines[i].Kind >= failure.Test || strings.Contains(at.lines[i].Text, ": ") }
		if at != nil && slices.ContainsFunc(at.matched, isPasted) && (!asked || len(t.Files) > 0) {
			meetings = append(meetings, meeting{turn: t, at: i, spot: at})
		}
	}
	return meetings
}

// errorOf returns where a command failed with the error, or nil.
func (f *finder) errorOf(run *command) *spot {
	if !f.sought.mayBeIn(run.Output) || !run.mayHaveFailed() {
		return nil
	}
	if run.blind { // it has only the lines that say what went wrong
		return f.spotIn(run.Output, f.sought, failure.Plain)
	}
	at := f.spotIn(run.Output, f.sought, failure.Hint)
	if at == nil && run.failedOpenly() && !failure.Read(run.Output).Shown() { // a program with words of its own
		return f.spotIn(run.Output, f.sought, failure.Plain)
	}
	return at
}

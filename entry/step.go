package entry

import (
	"iter"
	"slices"
	"time"
)

// StepType says what a step is.
type StepType string

// The types of step, each with the fields that it uses.
const (
	StepPrompt   StepType = "prompt"   // Text
	StepReply    StepType = "reply"    // Text
	StepPlan     StepType = "plan"     // Text
	StepQuestion StepType = "question" // Text, Answer
	StepRead     StepType = "read"     // Path; Input, for a search's query or a page's address
	StepEdit     StepType = "edit"     // Path, Change, From, Diff
	StepCommand  StepType = "command"  // Command, Exit, Output
	StepTool     StepType = "tool"     // Name, Input, Output
	StepAgent    StepType = "agent"    // Name, Text (its task), Steps; Output, if only its answer is known
	StepCut      StepType = "cut"      // Text, which says how many steps are left out here
)

// Flaw says why a step's diff, input or output is not the whole of it.
type Flaw string

// The flaws.
const (
	Excerpt  Flaw = "excerpt"  // the transcript has the changed text, but not its place in the file
	Masked   Flaw = "masked"   // a privacy rule replaced some of a diff
	Cut      Flaw = "cut"      // it was too long, or not text
	Withheld Flaw = "withheld" // a privacy rule keeps all of it out
)

// Step is one thing that happened in a turn, in one form for all agents.
type Step struct {
	Type StepType  `json:"type"`
	Time time.Time `json:"time,omitzero"` // to the second

	Text   string `json:"text,omitempty"`
	Answer string `json:"answer,omitempty"`
	Name   string `json:"name,omitempty"`

	// Path and From are written like [File.Path]. From is set if the edit moved the file.
	Path   string `json:"path,omitempty"`
	From   string `json:"from,omitempty"`
	Change Change `json:"change,omitempty"`
	// Diff holds the hunks of a unified diff, from the first "@@" on.
	Diff string `json:"diff,omitempty"`

	Command string `json:"command,omitempty"`
	Exit    *int   `json:"exit,omitempty"`
	Input   string `json:"input,omitempty"`
	Output  string `json:"output,omitempty"`

	// Failed marks a call that failed or was refused, and has no exit status to say so.
	Failed bool `json:"failed,omitempty"`
	Flaw   Flaw `json:"flaw,omitempty"`

	Steps []Step `json:"steps,omitempty"`
}

// Mark notes a flaw, unless the step has a graver one.
func (s *Step) Mark(flaw Flaw) {
	order := []Flaw{Excerpt, Masked, Cut, Withheld}
	if slices.Index(order, flaw) > slices.Index(order, s.Flaw) {
		s.Flaw = flaw
	}
}

// Walk yields each step, and after it those that are nested in it.
func Walk(steps []Step) iter.Seq[*Step] {
	return func(yield func(*Step) bool) { walk(steps, yield) }
}

func walk(steps []Step, yield func(*Step) bool) bool {
	for i := range steps {
		if !yield(&steps[i]) || !walk(steps[i].Steps, yield) {
			return false
		}
	}
	return true
}

// stepsField is where Fields has steps that this version cannot read.
const stepsField = sectionPrefix + "Steps"

// HasSteps reports whether e holds steps in any form.
func (e *Entry) HasSteps() bool { return len(e.Steps) > 0 || e.Fields[stepsField] != nil }

// WithoutSteps returns e, or if it has steps a copy that has none and shares all else with e.
func (e *Entry) WithoutSteps() *Entry {
	if !e.HasSteps() {
		return e
	}
	c := *e
	c.Steps, c.Fields = nil, cloneObject(e.Fields)
	delete(c.Fields, stepsField)
	return &c
}

func cloneSteps(steps []Step) []Step {
	clone := slices.Clone(steps)
	for i, step := range steps {
		clone[i].Steps = cloneSteps(step.Steps)
		if step.Exit != nil {
			clone[i].Exit = new(*step.Exit)
		}
	}
	return clone
}

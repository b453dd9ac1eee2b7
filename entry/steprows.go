package entry

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A step is a list item: its type, then notes that commas part, then a fenced
// block for each longer text, then its own steps. All but the fold is
// indented or a list item, so a reader that knows no steps finds the section's end.
const (
	stepsStart = "<details><summary>"
	// maxStepDepth bounds the nesting of agents' steps.
	maxStepDepth = 16
	maxNoteBytes = 120
)

// stepText is one of the texts of a step.
type stepText struct {
	key      string
	language string // of its block; without one it is always a note
	field    func(*Step) *string
}

var stepTexts = []stepText{
	{"name", "", func(s *Step) *string { return &s.Name }},
	{"path", "", func(s *Step) *string { return &s.Path }},
	{"command", "sh", func(s *Step) *string { return &s.Command }},
	{"text", "text", func(s *Step) *string { return &s.Text }},
	{"from", "", func(s *Step) *string { return &s.From }},
	{"answer", "text", func(s *Step) *string { return &s.Answer }},
	{"input", "text", func(s *Step) *string { return &s.Input }},
	{"diff", "text", func(s *Step) *string { return &s.Diff }},
	{"output", "text", func(s *Step) *string { return &s.Output }},
}

// subjectOf returns the key of the text that follows a step's type without its key.
func subjectOf(kind StepType) string {
	switch kind {
	case StepRead, StepEdit:
		return "path"
	case StepTool, StepAgent:
		return "name"
	case StepCommand:
		return "command"
	}
	return "text"
}

// earlierTexts returns the texts in other sections of e for which a step gives only a number.
func earlierTexts(e *Entry, kind StepType, key string) []string {
	switch {
	case key == "answer", key == "text" && kind == StepPrompt:
		return e.Prompts
	case key == "text" && (kind == StepReply || kind == StepPlan):
		return e.Replies
	case key == "command":
		commands := make([]string, len(e.Commands))
		for i, command := range e.Commands {
			commands[i] = command.Command
		}
		return commands
	}
	return nil
}

// earlier finds the texts of an entry's other sections, by a step's type and key.
type earlier struct {
	entry *Entry
	lists map[[2]string]*numbered
}

type numbered struct {
	texts   []string
	numbers map[string][]int // each text's, from 1, that no step has used yet; the last stays
}

func (in *earlier) list(kind StepType, key string) *numbered {
	name := [2]string{string(kind), key}
	if in.lists[name] == nil {
		in.lists[name] = &numbered{texts: earlierTexts(in.entry, kind, key)}
	}
	return in.lists[name]
}

// take returns the number of a text, or 0.
func (n *numbered) take(text string) int {
	if n.numbers == nil {
		n.numbers = map[string][]int{}
		for i, text := range n.texts {
			n.numbers[text] = append(n.numbers[text], i+1)
		}
	}
	numbers := n.numbers[text]
	if len(numbers) == 0 {
		return 0
	}
	n.numbers[text] = numbers[min(1, len(numbers)-1):]
	return numbers[0]
}

func appendSteps(b []byte, e *Entry) ([]byte, error) {
	count, unit := 0, " steps"
	for range Walk(e.Steps) {
		count++
	}
	switch {
	case count == 0:
		return b, nil
	case e.Fields[stepsField] != nil:
		return nil, errors.New("it has steps, and a field of their name")
	case count == 1:
		unit = " step"
	}
	b = append(b, "\n## Steps\n\n"+stepsStart+strconv.Itoa(count)+unit+"</summary>\n\n"...)
	in := &earlier{e, map[[2]string]*numbered{}}
	b, err := in.appendSteps(b, e.Steps, "")
	return append(b, "\n"+detailsEnd+"\n"...), err
}

func (in *earlier) appendSteps(b []byte, steps []Step, indent string) (_ []byte, err error) {
	for i := range steps {
		step := &steps[i]
		switch {
		case len(indent) >= 2*maxStepDepth:
			return nil, fmt.Errorf("its steps are nested more than %d deep", maxStepDepth)
		case !isLabel(string(step.Type)), !isLabelOrEmpty(string(step.Change)), !isLabelOrEmpty(string(step.Flaw)):
			return nil, errors.New("a step's type, change and flaw must each be one word in small letters")
		}
		b = in.appendStep(b, step, indent)
		if b, err = in.appendSteps(b, step.Steps, indent+"  "); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func isLabel(word string) bool { return word != "" && isLabelOrEmpty(word) }

func isLabelOrEmpty(word string) bool { return strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" }

func (in *earlier) appendStep(b []byte, step *Step, indent string) []byte {
	b = append(b, indent+"- **"+string(step.Type)+"**"...)
	var notes []string
	var blocks []byte
	for _, text := range stepTexts {
		value := *text.field(step)
		if value == "" {
			continue
		}
		switch note := in.note(step.Type, text, value); {
		case note == "":
			blocks = appendBlock(blocks, text, value, indent+"  ")
		case text.key == subjectOf(step.Type):
			notes = slices.Insert(notes, 0, note)
		default:
			notes = append(notes, text.key+" "+note)
		}
	}
	notes = append(notes, outcomeNotes(step, in.entry.Time)...)
	if len(notes) > 0 {
		b = append(append(b, ' '), strings.Join(notes, ", ")...)
	}
	return append(append(b, '\n'), blocks...)
}

// note returns a text as it stands in a step's first line, or "" if it needs a block.
func (in *earlier) note(kind StepType, text stepText, value string) string {
	if number := in.list(kind, text.key).take(value); number > 0 {
		if text.key == "command" {
			return strconv.Itoa(number) + programOf(value)
		}
		return strconv.Itoa(number)
	}
	isShort := len(value) <= maxNoteBytes && !strings.Contains(value, "\n") && text.key != "diff" && text.key != "output"
	if isShort || text.language == "" {
		return string(appendSpan(nil, value))
	}
	return ""
}

// programOf reminds a reader which command a number stands for, as in " (go test)".
func programOf(command string) string {
	var words []string
	for word := range strings.FieldsSeq(command) {
		if len(words) == 2 || len(word) > 12 || !isLabel(strings.TrimRight(word, "0123456789")) {
			break
		}
		words = append(words, word)
	}
	if len(words) == 0 {
		return ""
	}
	return " (" + strings.Join(words, " ") + ")"
}

func appendBlock(b []byte, text stepText, value, indent string) []byte {
	if hunks, whole := strings.CutSuffix(value, "\n"); whole && text.key == "diff" {
		return appendFence(b, hunks, "diff", indent)
	}
	return appendFence(b, value, text.language+" "+text.key, indent)
}

func outcomeNotes(step *Step, start time.Time) (notes []string) {
	if step.Change != "" {
		notes = append(notes, "file "+string(step.Change))
	}
	if step.Exit != nil {
		notes = append(notes, "exit "+strconv.Itoa(*step.Exit))
	}
	if step.Failed {
		notes = append(notes, "failed")
	}
	if step.Flaw != "" {
		notes = append(notes, "*"+string(step.Flaw)+"*")
	}
	if !step.Time.IsZero() {
		notes = append(notes, "at "+step.Time.Truncate(time.Second).Sub(start.Truncate(time.Second)).String())
	}
	return notes
}

package entry

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

var errStep = errors.New("not a step")

// takeSteps reads the steps out of Fields, where they are as an unknown
// section. There they stay if a later version wrote them in another form. If a version
// that knows no steps has rewritten them, it may have masked a diff without saying so.
func takeSteps(e *Entry, rewritten bool) {
	source, _ := e.Fields[stepsField].(string)
	p := &parser{rest: source, entry: e}
	if !strings.HasPrefix(p.next(), stepsStart) {
		return
	}
	steps, err := p.steps(&earlier{e, map[[2]string]*numbered{}}, "")
	if err == nil && len(steps) > 0 && p.expect(detailsEnd) == nil && !p.more() {
		e.Steps = steps
		takeField(e, stepsField)
	}
	for step := range Walk(e.Steps) {
		if rewritten && slices.ContainsFunc([]string{"****", "[MASKED]", "[REDACTED]"}, func(mask string) bool { return strings.Contains(step.Diff, mask) }) {
			step.Mark(Masked)
		}
	}
}

func (p *parser) steps(in *earlier, indent string) (steps []Step, err error) {
	for len(indent) < 2*maxStepDepth && p.at(indent+"- **") {
		kind, notes, _ := strings.Cut(p.next()[len(indent+"- **"):], "**")
		if !isLabel(kind) {
			return nil, errStep
		}
		step := Step{Type: StepType(kind)}
		for notes = strings.TrimPrefix(notes, " "); notes != ""; notes = strings.TrimPrefix(notes, ", ") {
			if notes, err = in.readNote(&step, notes); err != nil {
				return nil, err
			}
		}
		for p.at(indent + "  ```") {
			if err := p.block(&step, indent+"  "); err != nil {
				return nil, err
			}
		}
		if step.Steps, err = p.steps(in, indent+"  "); err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func textOf(step *Step, key string) *string {
	if i := slices.IndexFunc(stepTexts, func(text stepText) bool { return text.key == key }); i >= 0 {
		return stepTexts[i].field(step)
	}
	return nil
}

// readNote reads the first of a step's notes.
func (in *earlier) readNote(step *Step, notes string) (rest string, err error) {
	key, value := subjectOf(step.Type), notes
	if notes[0] != '`' && !isDigit(notes[0]) {
		key, value, _ = strings.Cut(notes, " ")
	}
	field := textOf(step, key)
	if field != nil && strings.HasPrefix(value, "`") {
		*field, rest, err = cutSpan(value)
		return rest, err
	}
	if field == nil {
		note, rest, _ := strings.Cut(notes, ", ")
		return rest, readOutcome(step, note, in.entry.Time)
	}
	value, rest, _ = strings.Cut(value, ", ")
	digits, _, _ := strings.Cut(value, " ")
	texts := in.list(step.Type, key).texts
	number, err := strconv.Atoi(digits)
	if err != nil || number < 1 || number > len(texts) {
		return "", errStep
	}
	*field = texts[number-1]
	return rest, nil
}

// readOutcome undoes outcomeNotes.
func readOutcome(step *Step, note string, start time.Time) error {
	flaw := strings.Trim(note, "*")
	switch key, value, _ := strings.Cut(note, " "); {
	case key == "file" && isLabel(value):
		step.Change = Change(value)
	case key == "exit":
		exit, err := strconv.Atoi(value)
		step.Exit = &exit
		return err
	case note == "failed":
		step.Failed = true
	case note == "*"+flaw+"*" && isLabel(flaw):
		step.Flaw = Flaw(flaw)
	case key == "at":
		since, err := time.ParseDuration(value)
		step.Time = start.Truncate(time.Second).Add(since.Truncate(time.Second))
		return err
	default:
		return errStep
	}
	return nil
}

// block undoes appendBlock.
func (p *parser) block(step *Step, indent string) error {
	opening, _, _ := strings.Cut(p.rest, "\n")
	language, key, _ := strings.Cut(strings.TrimSuffix(strings.TrimLeft(opening, " `"), escapedInfo), " ")
	text, err := p.fence(indent)
	if language == "diff" && key == "" {
		key, text = "diff", text+"\n"
	}
	field := textOf(step, key)
	if field == nil {
		return errStep
	}
	*field = text
	return err
}

package redact

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// withholding takes out of one entry what no mask makes safe: the content of private
// files, the environment, and all that went into or came out of the diary itself.
type withholding struct {
	*masking
	follower
	stored   bool              // the entry has passed the rules before, and may have been cut since
	commands map[string]string // each as it is kept
	removed  []string
	lossy    bool // an output was cut before it was removed
}

func (m *masking) withhold(e *entry.Entry) {
	if len(e.Steps) == 0 && len(e.Commands) == 0 {
		return
	}
	files := &privateFiles{rules: m.paths, diary: m.own, place: m.place, cwd: cleanPath(e.Cwd, m.own.home), copies: map[string]bool{}}
	w := withholding{
		masking: m, follower: follower{privateFiles: files, variables: map[string]exposure{}},
		stored: e.Masked > 0, commands: map[string]string{},
	}
	for step := range entry.Walk(e.Steps) {
		w.step(step)
	}
	for i := range e.Commands {
		command := &e.Commands[i].Command
		if _, known := w.commands[*command]; !known {
			w.judgeOnce(*command)
		}
		*command = w.commands[*command]
	}
	if len(w.removed) > 0 && len(e.Errors) > 0 {
		w.dropErrors(e)
	}
}

// judgeOnce notes the form in which a command is kept, which is the same wherever it stands.
// That is not counted as a mask, or entries that were stored with such commands would seem to break a rule.
func (w *withholding) judgeOnce(command string) verdict {
	v := w.judge(command)
	if _, known := w.commands[command]; !known {
		w.commands[command] = blank(command, v.input)
	}
	return v
}

func (w *withholding) step(step *entry.Step) {
	var v verdict
	switch {
	case step.Type == entry.StepCommand:
		v = w.judgeOnce(step.Command)
		step.Command = w.commands[step.Command]
		for _, text := range v.echoed {
			w.learnFrom(text)
		}
	case isOwnTool(step.Name) && step.Type != entry.StepAgent:
		v.own = true
		w.remove(&step.Input, false)
	case step.Type == entry.StepTool:
		v = w.tool(step)
	case w.hasInProject(step.Path) || w.hasInProject(step.From):
		if step.Type == entry.StepRead && step.Output == "" {
			return
		}
		v.exposure = content
		w.remove(&step.Diff, true)
		if step.Type == entry.StepEdit {
			w.remove(&step.Input, true)
		}
	}
	if v.own || v.exposure == content || listsEnvironment(step.Output) || !w.removeSections(step, v) {
		w.lossy = w.lossy || step.Flaw == entry.Cut && step.Output != ""
		w.remove(&step.Output, !v.own)
		step.Mark(entry.Withheld)
	}
}

// remove empties a text. If it is telling, its secrets are looked for in the rest of the entry.
func (w *withholding) remove(text *string, telling bool) {
	if *text == "" {
		return
	}
	if telling {
		w.learnFrom(*text)
	}
	w.removed, *text = append(w.removed, *text), ""
	w.count++
}

// removeSections takes the parts of private files out of an output. It reports false if one should be there, and cannot be found.
func (w *withholding) removeSections(step *entry.Step, v verdict) (sure bool) {
	w.removeSectionsOf(step, &step.Output, v.searches)
	if v.exposure <= names || step.Output == "" || w.stored {
		return true
	}
	mayHaveLostHeading := step.Flaw == entry.Cut && v.exposure == bySection
	return !mayHaveLostHeading && strings.Contains(step.Output, maskedPath)
}

func (w *withholding) removeSectionsOf(step *entry.Step, text *string, searched bool) {
	whole := *text
	isGone := func(sp span) bool { return strings.TrimSpace(whole[sp.start:sp.end]) == maskedPath }
	parts := slices.DeleteFunc(w.privateSections(whole, searched), isGone)
	for _, part := range parts {
		w.learnFrom(whole[part.start:part.end])
		w.removed = append(w.removed, whole[part.start:part.end])
	}
	kept, count := replace(whole, parts)
	if count > 0 {
		*text, w.count = kept, w.count+count
		step.Mark(entry.Masked)
	}
}

package coderepo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// written is a path without symbolic links as the turn's entry has it.
func (s *survey) written(path string) string {
	if rest, inside := s.inSibling(path); inside {
		return cmp.Or(validText(rest), ".")
	}
	if rest, inside := within(s.own.Root, path); inside {
		return cmp.Or(validText(rest), ".")
	}
	return s.Shorten(path)
}

// placeSteps returns a copy of steps with their paths as an entry has them.
func (s *survey) placeSteps(steps []entry.Step) []entry.Step {
	placed := slices.Clone(steps)
	for i := range placed {
		step := &placed[i]
		s.correct(step)
		step.Path, step.From = s.place(step.Path), s.place(step.From)
		step.Steps = s.placeSteps(step.Steps)
	}
	return placed
}

// correct mends the step that seemed to create a file which was there before the turn. Its diff lacks the old text.
func (s *survey) correct(step *entry.Step) {
	if step.Type != entry.StepEdit || step.Change != entry.Created || step.From != "" {
		return
	}
	t := s.files.byPath[s.real(step.Path)]
	if t == nil || !t.existed || !t.seemedNew {
		return
	}
	t.seemedNew = false
	_, rows, _ := strings.Cut(step.Diff, "\n")
	step.Change, step.Diff, step.Flaw = entry.Modified, "@@\n"+rows, cmp.Or(step.Flaw, entry.Excerpt)
}

func (s *survey) place(named string) string {
	switch named {
	case "":
		return ""
	case s.turn.Cwd: // a search of a folder, which may itself be a link
		return s.written(s.folder(named).path)
	}
	return s.written(s.real(named))
}

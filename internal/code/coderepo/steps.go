package coderepo

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/git-diary/git-diary/entry"
)

// written is a path without symbolic links as the turn's entry has it.
func (s *survey) written(path string) string {
	if rest, inside := within(s.own.Root, path); inside {
		return cmp.Or(validText(rest), ".")
	}
	return s.Shorten(path)
}

// placeSteps returns a copy of steps with their paths as an entry has them, and fills in [Work.Read].
func (s *survey) placeSteps(steps []entry.Step, work *Work) []entry.Step {
	placed := slices.Clone(steps)
	for i := range placed {
		step := &placed[i]
		step.Path, step.From = s.place(step.Path, step.Type, work), s.place(step.From, step.Type, work)
		step.Steps = s.placeSteps(step.Steps, work)
	}
	return placed
}

func (s *survey) place(named string, by entry.StepType, work *Work) string {
	if named == "" {
		return ""
	}
	path := s.real(named)
	if named == s.turn.Cwd { // a search of a folder, which may itself be a link
		path = s.folder(named).path
	}
	listed := by == entry.StepEdit && s.files.hasChanged(path)
	if !listed && !s.isOwn(path) && !s.IsAgentNote(named) {
		work.Read = append(work.Read, path)
	}
	return s.written(path)
}

// isOwn reports whether a path is in the turn's checkout, and in no other repository inside that.
func (s *survey) isOwn(path string) bool {
	return isWithin(s.own.Root, path) && len(s.folder(filepath.Dir(path)).top) <= len(s.own.Root)
}

func (ts *trails) hasChanged(path string) bool {
	t := ts.byPath[path]
	if t == nil {
		return false
	}
	_, changed := t.net()
	return changed
}

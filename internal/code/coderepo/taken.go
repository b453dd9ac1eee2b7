package coderepo

import (
	"context"
	"slices"
)

// maxTaken bounds the deleted files times the added lines.
const maxTaken = 500_000

// noteTaken gives each file that a command deleted those of its lines that the turn added to others.
// No diff shows them going, and once commits are squashed nothing else tells that they were only moved.
func (s *survey) noteTaken(ctx context.Context, root string, dirty map[string]FileDiff, before *earlier) {
	var added []string
	var deleted []*suspect
	for _, t := range s.files.below(root) {
		if t.exists {
			added = append(added, t.lines...)
		} else if t.shell && len(deleted) < maxInferred {
			deleted = append(deleted, &suspect{trail: t, names: []string{t.path}})
		}
	}
	if len(added) == 0 || len(deleted) == 0 {
		return
	}
	added = distinct(added)
	if len(added)*len(deleted) > maxTaken {
		return
	}
	committed := s.commitDiffs(ctx, root, deleted)
	for _, f := range deleted {
		had := plainTexts(append(committed[f.path], dirty[f.path])[0].Before)
		if file, _ := before.file(f.path); file.marked {
			had = markerOf(before.salt, f.path).among(file.marks)
		}
		f.lines = slices.DeleteFunc(slices.Clone(added), func(line string) bool { return !had(line) })
	}
}

func plainTexts(lines []string) (has func(line string) bool) {
	texts := map[string]bool{}
	for _, line := range lines {
		texts[plain(line)] = true
	}
	return func(line string) bool { return texts[plain(line)] }
}

func (m marker) among(marks []byte) (has func(line string) bool) {
	known := map[lineMark]bool{}
	for mark := range slices.Chunk(marks, markSize) {
		known[lineMark(mark)] = true
	}
	return func(line string) bool { return known[m.mark(line)] }
}

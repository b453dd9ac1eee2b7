package coderepo

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/text/lists"
)

const (
	maxCountedSize  = 1 << 20
	maxCountedTotal = 8 << 20
	maxPathspecs    = 16 << 10 // bytes; Windows has short command lines
)

// examine holds the turn's changes against the work tree, and adds what else changed there.
func (s *survey) examine(ctx context.Context, status *status) {
	before := s.live.Baseline.decode(status.root)
	var uncounted []dirtyFile
	for _, file := range status.files {
		_, wasDirty := before.lookup(file.path, s.live.From)
		t := s.files.byPath[file.path]
		if t == nil && s.changedMeanwhile(file, before) {
			t = s.files.infer(file.path, file.committed)
		}
		if t == nil {
			continue
		}
		if t.inferred {
			t.exists = file.info != nil
		}
		if t.committed() {
			continue
		}
		if !t.proven {
			t.existed = file.committed
		}
		allTheTurns := !wasDirty && (before != nil || !file.committed)
		if t.uncounted && (file.info == nil || allTheTurns) {
			uncounted = append(uncounted, file)
		}
	}
	s.recall(before, status)
	var suspects []*suspect
	if before != nil {
		suspects, s.files.observed = s.suspects(status), true
	}
	diffs := workDiffs(ctx, status.root, slices.Concat(dirtyAmong(suspects, status), uncounted))
	for _, file := range uncounted {
		if diff, known := diffs[file.path]; known {
			t := s.files.byPath[file.path]
			t.added, t.removed = len(diff.added()), len(diff.Removed)
		}
	}
	s.attribute(ctx, status, suspects, diffs, before)
	if before != nil {
		s.noteTaken(ctx, status.root, diffs, before)
	}
}

// recall corrects the guesses at which files were there when the turn began.
func (s *survey) recall(before *earlier, status *status) {
	dirty := map[string]bool{}
	for _, file := range status.files {
		dirty[file.path] = true
	}
	for _, t := range s.files.below(status.root) {
		modified, wasDirty := before.lookup(t.path, s.live.From)
		switch {
		case wasDirty:
			t.existed = !modified.IsZero()
		case t.touched && !dirty[t.path] && !t.committed() && exists(t.path):
			t.existed = true // git sees no change, so it was tracked
		}
	}
}

// changedMeanwhile reports whether a dirty file changed while the turn ran.
func (s *survey) changedMeanwhile(file dirtyFile, before *earlier) bool {
	modified, wasDirty := before.lookup(file.path, s.live.From)
	if file.info == nil {
		if before == nil {
			return s.files.isSwept(file.path)
		}
		return !wasDirty || !modified.IsZero()
	}
	now, from := file.info.ModTime(), s.live.From
	if wasDirty && now.Sub(modified).Abs() <= time.Nanosecond {
		return false
	}
	if before != nil {
		from = from.Add(-slack)
	}
	// A file that was moved keeps its time.
	return !now.After(s.live.To) && (!now.Before(from) || s.files.isSwept(file.path))
}

// allContext makes a diff hold the whole of both versions.
const allContext = "--unified=2000000"

// workDiffs returns how dirty files differ from the last commit, by their absolute paths.
func workDiffs(ctx context.Context, root string, files []dirtyFile) map[string]FileDiff {
	diffs, met := map[string]FileDiff{}, map[string]bool{}
	var tracked []string
	var size int64
	for _, file := range files {
		if met[file.path] || len(met) >= maxInferred {
			continue
		}
		met[file.path] = true
		if file.info != nil {
			size += min(file.info.Size(), maxCountedSize)
			if file.info.Size() > maxCountedSize || size > maxCountedTotal {
				continue
			}
		}
		if file.committed {
			tracked = append(tracked, file.path)
		} else if file.info != nil && file.info.Mode().IsRegular() {
			diffs[file.path] = FileDiff{After: lists.Map(readLines(file.path), func(text string) Line { return Line{Text: text, Added: true} })}
		}
	}
	for _, diff := range wholeDiffs(ctx, root, tracked, nil, "diff-index", "--no-ext-diff", "--no-textconv", allContext, "HEAD") {
		diffs[filepath.Join(root, diff.Path)] = diff
	}
	return diffs
}

// wholeDiffs runs a git command that prints the diffs of some files.
func wholeDiffs(ctx context.Context, root string, paths, input []string, command ...string) []FileDiff {
	if len(paths) == 0 {
		return nil
	}
	args, length := slices.Concat([]string{"-c", "core.bigFileThreshold=1m"}, command, []string{"--"}), 0
	for _, path := range paths {
		if name, _ := within(root, path); length < maxPathspecs {
			args, length = append(args, name), length+len(name)
		}
	}
	patch, whole := askLong(ctx, root, input, args...)
	if !whole {
		return nil
	}
	return parsePatch(patch)
}

// readLines reads a file as git does: a binary one has no lines.
func readLines(path string) []string {
	content, _ := os.ReadFile(path)
	if len(content) == 0 || bytes.IndexByte(content, 0) >= 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(validText(string(content)), "\n"), "\n")
}

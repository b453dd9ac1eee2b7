package coderepo

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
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
	s.count(ctx, status.root, uncounted, before != nil)
	if before != nil {
		s.readCommitted(ctx, status.root, before)
	}
}

// rewritten reports whether a command wrote lines that the transcript may not spell out.
func (t *trail) rewritten() bool {
	return t.shell && t.uncounted && !t.inferred && !t.copied
}

// readCommitted takes from the turn's commits what its commands wrote to files that were clean.
func (s *survey) readCommitted(ctx context.Context, root string, before *earlier) {
	var files []*trail
	var commits []string
	for _, t := range s.files.below(root) {
		if _, wasDirty := before.lookup(t.path, s.live.From); t.rewritten() && t.committed() && t.exists && !wasDirty {
			files, commits = append(files, t), append(commits, t.commits...)
		}
	}
	if len(files) == 0 {
		return
	}
	added := addedLines(ctx, root, distinct(commits)...)
	for _, t := range files {
		name, _ := within(root, t.path)
		t.lines = append(t.lines, added[name]...)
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

// count fills in the line counts of files whose whole difference from the last
// commit is the turn's. If they are known to have been clean, so are the lines.
func (s *survey) count(ctx context.Context, root string, files []dirtyFile, clean bool) {
	fill := func(t *trail, added []string, removed int) {
		t.added, t.removed = len(added), removed
		if clean && t.rewritten() {
			t.lines = added
		}
	}
	var tracked []string
	var size int64
	length := 0
	for _, file := range files[:min(len(files), maxInferred)] {
		if file.info != nil {
			size += min(file.info.Size(), maxCountedSize)
			if file.info.Size() > maxCountedSize || size > maxCountedTotal {
				continue
			}
		}
		switch name, _ := within(root, file.path); {
		case file.committed && length < maxPathspecs:
			tracked, length = append(tracked, name), length+len(name)
		case !file.committed && file.info != nil && file.info.Mode().IsRegular():
			fill(s.files.byPath[file.path], readLines(file.path), 0)
		}
	}
	if len(tracked) == 0 {
		return
	}
	args := []string{"-c", "core.bigFileThreshold=1m", "diff-index", "--unified=0", "--no-ext-diff", "--no-textconv", "HEAD", "--"}
	patch, whole := askLong(ctx, root, nil, append(args, tracked...)...)
	if !whole {
		return
	}
	for _, file := range parsePatch(patch) {
		if slices.Contains(tracked, file.Path) {
			fill(s.files.byPath[filepath.Join(root, file.Path)], file.added(), len(file.Removed))
		}
	}
}

// readLines reads a file as git does: a binary one has no lines.
func readLines(path string) []string {
	content, _ := os.ReadFile(path)
	if len(content) == 0 || bytes.IndexByte(content, 0) >= 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(validText(string(content)), "\n"), "\n")
}

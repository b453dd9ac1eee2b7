package coderepo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/shell"
	"github.com/git-diary/git-diary/internal/text/source"
)

// attribute replaces the lines that commands spell out with those that they are seen to have added.
func (s *survey) attribute(ctx context.Context, status *status, suspects []*suspect, dirty map[string]FileDiff, before *earlier) {
	committed := s.commitDiffs(ctx, status.root, suspects)
	for _, f := range suspects {
		var diffs []FileDiff // oldest first, for each of its names
		c := comparison{suspect: f, table: source.NewTable(source.Style{}), left: maxExplaining}
		for _, name := range slices.Backward(f.names) {
			diffs = committed[name]
			if diff, isDirty := dirty[name]; isDirty {
				diffs = append(slices.Clone(diffs), diff)
			}
			c.addStart(s, before, name, diffs)
		}
		_, wasDirty := before.file(f.path)
		switch {
		case s.isUntouched(f, before):
			f.dropCommands()
			continue
		case len(diffs) > 0:
			c.after = c.lines(lists.Map(diffs[len(diffs)-1].After, func(line Line) string { return line.Text }))
		case wasDirty || f.committed() || slices.ContainsFunc(status.files, func(file dirtyFile) bool { return file.path == f.path }):
			c.unsure = true
			text, known := readScript(f.path)
			if !known {
				f.lines = slices.Concat(f.lines[:f.byTools], spelledLines(withoutWhole(f.rewrites, true)))
				continue
			}
			c.after = c.table.Split(text)
		default:
			continue // git does not see it, or its change has been put aside
		}
		c.shown = c.lines(s.files.shown[f.path])
		c.alone = !s.writtenSince(f)
		c.settle()
	}
}

// commitDiffs returns what the turn's commits did to suspects, oldest first, by absolute path.
func (s *survey) commitDiffs(ctx context.Context, root string, suspects []*suspect) map[string][]FileDiff {
	var paths, commits []string
	for _, f := range suspects {
		for _, name := range f.names {
			if t := s.files.byPath[name]; t != nil && t.committed() && isWithin(root, name) {
				paths, commits = append(paths, name), append(commits, t.commits...)
			}
		}
	}
	commits = distinct(commits)
	slices.SortFunc(commits, func(a, b string) int { return slices.Index(s.files.commits, a) - slices.Index(s.files.commits, b) })
	diffs := map[string][]FileDiff{}
	for _, diff := range wholeDiffs(ctx, root, distinct(paths), commits, diffTree("--no-renames", allContext)...) {
		path := filepath.Join(root, diff.Path)
		diffs[path] = append(diffs[path], diff)
	}
	return diffs
}

// isUntouched reports whether a file that commands should have changed in place was not even saved during the turn.
func (s *survey) isUntouched(f *suspect, before *earlier) bool {
	info, err := os.Lstat(f.path)
	if err != nil || f.edited || f.copied || f.inferred || f.committed() || len(f.names) > 1 || !f.existed {
		return false
	}
	if modified, wasDirty := before.lookup(f.path, s.live.From); wasDirty {
		return info.ModTime().UnixNano()|1 == modified.UnixNano() && modified.Before(s.live.From.Add(-slack))
	}
	return info.ModTime().Before(s.live.From.Add(-slack))
}

func (t *trail) dropCommands() {
	t.empty()
	t.touched = true
}

// comparison holds a file as a live turn found it and as it left it.
type comparison struct {
	*suspect
	table *source.Table
	base  []*source.Line // in git, before the turn's commits
	start []version      // under each of its names
	shown []*source.Line // later, but before a command wrote it whole
	after []*source.Line

	unsure bool // what it held at the start is not known
	alone  bool // nothing says that anyone else has written to it
	left   int  // of maxExplaining
}

// version is a file's lines, or if it was dirty their marks.
type version struct {
	lines  []*source.Line
	marker marker
	marks  []byte
}

func (c *comparison) lines(texts []string) []*source.Line { return lists.Map(texts, c.table.Line) }

func (c *comparison) addStart(s *survey, before *earlier, name string, diffs []FileDiff) {
	var base []*source.Line
	if len(diffs) > 0 {
		base = c.lines(diffs[0].Before)
	}
	c.base = append(c.base, base...)
	file, listed := before.file(name)
	_, inTime := before.lookup(name, s.live.From)
	t := s.files.byPath[name]
	wasCommitted := t != nil && t.committed() && slices.ContainsFunc(s.files.commits, func(commit string) bool { return before.follows(strings.Fields(commit)[0]) })
	c.unsure = c.unsure || wasCommitted || listed && (!inTime || !file.marked)
	if listed {
		c.start = append(c.start, version{marker: markerOf(before.salt, name), marks: file.marks})
	} else {
		c.start = append(c.start, version{lines: base})
	}
}

// settle gives the file's trail the new lines that are the commands'.
func (c *comparison) settle() {
	if c.unsure {
		// A line that a command merely repeats may be anyone's.
		c.start, c.rewrites, c.computed, c.appended, c.texts = []version{{lines: c.base}}, withoutWhole(c.rewrites, false), false, false, nil
	}
	before, hidden := c.recall()
	origins := source.Align(before, c.after)
	isNew := c.newLines(before, hidden, origins)
	explained, telling := c.explain(before, hidden, origins, isNew)
	byTools := source.KeysOf(c.lines(c.trail.lines[:c.byTools]))
	var claimed []string
	for i, line := range c.after {
		atTheEnd := c.appended && !slices.Contains(isNew[i:], false)
		if isNew[i] && !byTools.Has(line.Key) && (explained[i] || c.alone && (c.computed || atTheEnd)) {
			claimed = append(claimed, line.Text)
		}
	}
	if !c.named && !telling || c.seen && len(claimed) == 0 {
		return
	}
	t := c.trail
	if !t.edited && t.existed && !c.unsure && len(c.names) == 1 && slices.Equal(before, c.after) {
		t.dropCommands()
		return
	}
	t.lines, t.shell, t.seen = slices.Concat(t.lines[:t.byTools], claimed), !t.edited, false
	wasDirty := slices.ContainsFunc(c.start, func(v version) bool { return v.marker != nil })
	if wasDirty && t.uncounted && !t.committed() && len(c.names) == 1 {
		t.added, t.removed = len(fresh(c.after, origins)), len(lost(before, origins))
	}
	t.added = max(t.added, len(t.lines))
}

// withoutWhole drops the rewrites that give all of a file, and if asked those that may be for other files.
func withoutWhole(rewrites []shell.Rewrite, onlyNamed bool) []shell.Rewrite {
	return slices.DeleteFunc(slices.Clone(rewrites), func(r shell.Rewrite) bool {
		return r.Whole || r.Path == "" && (onlyNamed || !r.Replaces())
	})
}

// newLines says for each line at the end whether neither the start nor git had its text, in any layout.
func (c *comparison) newLines(before []*source.Line, hidden map[*source.Line]hiddenLine, origins []source.Origin) []bool {
	notInGit := source.KeysOf(c.after)
	if !slices.Equal(before, c.base) {
		notInGit = source.KeysOf(fresh(c.after, source.Align(c.base, c.after)))
	}
	isNew := make([]bool, len(c.after))
	shown := source.Align(c.shown, c.after)
	for i, line := range c.after {
		isNew[i] = !origins[i].Kept() && !shown[i].Kept() && notInGit.Has(line.Key)
	}
	for _, v := range c.start {
		c.dropRewrapped(v.marker, lost(before, origins), hidden, isNew)
	}
	return isNew
}

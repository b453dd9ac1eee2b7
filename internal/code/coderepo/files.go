package coderepo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// maxInferred bounds the files that the transcript does not name.
const maxInferred = 300

// trail follows one file through a turn.
type trail struct {
	path            string
	existed, exists bool // before the turn, and after it
	proven          bool // existed is a fact, not a guess
	seemedNew       bool // its first edit passed for a creation
	added, removed  int
	lines           []string
	byTools         int        // how many of the lines, from the first, are an editing tool's
	spelled         []spelling // the others, as commands spell them out
	carried         []string   // those that a copy or move brought from a file that the turn had written
	commits         []string   // the comparisons of the turn's commits that hold it

	edited    bool // by an editing tool
	shell     bool
	seen      bool
	inferred  bool // from git alone
	copied    bool // its content came from another file
	touched   bool // and nothing more
	uncounted bool // the transcript does not tell its line counts
}

// net returns the sum of what happened to the file, if anything did.
func (t *trail) net() (entry.File, bool) {
	file := entry.File{Change: entry.Modified, Added: t.added, Removed: t.removed, Shell: t.shell, Seen: t.seen}
	switch {
	case !t.exists:
		file.Change, file.Added = entry.Deleted, 0
		return file, t.existed
	case !t.existed:
		file.Change, file.Added, file.Removed = entry.Created, max(t.added-t.removed, 0), 0
	}
	return file, !t.existed || !t.touched
}

func (t *trail) committed() bool {
	return len(t.commits) > 0
}

// empty forgets what the turn has put in the file.
func (t *trail) empty() {
	t.added, t.removed, t.lines, t.byTools = 0, max(t.removed-t.added, 0), nil, 0
}

func (t *trail) add(lines []string) {
	t.exists = true
	t.added += len(lines)
	t.lines = append(t.lines, lines...)
}

// trails holds the files of a turn by absolute path, in first-touched order.
type trails struct {
	inOrder []*trail
	byPath  map[string]*trail
	shown   map[string][]string // the lines that a file was printed with, before it was written whole
	swept   []string            // paths at or below which a command removed, moved or copied whatever was there

	commits  []string // the comparisons of the turn's commits, oldest first
	observed bool     // the work tree was compared with a baseline
}

// at returns a file's trail. If it is the first, existed is taken as a guess.
func (ts *trails) at(path string, existed bool) (t *trail, first bool) {
	if t := ts.byPath[path]; t != nil {
		return t, false
	}
	t = &trail{path: path, existed: existed, exists: existed}
	ts.inOrder, ts.byPath[path] = append(ts.inOrder, t), t
	return t, true
}

func (ts *trails) edit(path string, edit agent.Edit) {
	t, first := ts.at(path, edit.Change != entry.Created)
	t.edited = true
	if first {
		t.proven = t.existed && !edit.Guessed
		t.seemedNew = edit.Change == entry.Created
	}
	switch edit.Change {
	case entry.Created:
		if !first {
			t.empty()
		}
		t.add(edit.Added)
	case entry.Deleted:
		t.removed += edit.Removed
		t.empty()
		t.exists = false
	default:
		t.removed += edit.Removed
		t.add(edit.Added)
		t.lines = append(t.lines[:len(t.lines)-len(edit.Added)], withoutRespaced(edit)...)
	}
	t.byTools = len(t.lines)
}

// withoutRespaced returns an edit's added lines, but for those that it only indented anew or moved.
func withoutRespaced(edit agent.Edit) []string {
	removed := map[string]int{}
	for row := range strings.Lines(edit.Diff) {
		if text, isRemoved := strings.CutPrefix(row, "-"); isRemoved && strings.IndexFunc(text, unicode.IsLetter) >= 0 {
			removed[plain(text)]++
		}
	}
	if len(removed) == 0 {
		return edit.Added
	}
	return slices.DeleteFunc(slices.Clone(edit.Added), func(line string) bool {
		removed[plain(line)]--
		return removed[plain(line)] >= 0
	})
}

// readWrite enters what a command wrote. A turn does not say how its commands
// and edits interleave, so the edits are taken to have come first unless the
// write makes sense only the other way round.
func (s *survey) readWrite(ctx context.Context, write shell.Write, ended time.Time) {
	switch moved := write.Op == shell.Move; {
	case moved && s.IsAgentNote(write.From):
		write.Op = shell.Copy
	case moved && s.IsAgentNote(write.Path):
		write = shell.Write{Op: shell.Remove, Path: write.From}
	}
	if s.IsAgentNote(write.Path) {
		return
	}
	path := s.real(write.Path)
	s.visit(ctx, filepath.Dir(path))
	switch write.Op {
	case shell.Remove:
		s.files.remove(path)
	case shell.Clear:
		s.files.swept = append(s.files.swept, path)
		for _, t := range s.files.below(path) {
			t.remove()
		}
	case shell.Copy, shell.Move:
		s.files.transfer(write, s.real(write.From), path, ended)
	default:
		s.files.write(path, write, ended)
	}
}

func (ts *trails) write(path string, write shell.Write, ended time.Time) {
	op, lines := write.Op, write.Lines
	t, first := ts.at(path, op == shell.Append || op == shell.Edit)
	t.touched = op == shell.Touch && (first || t.touched)
	switch {
	case first:
		t.proven = op == shell.Edit
	case op == shell.Touch:
		t.proven = t.proven && !t.edited
	case op == shell.Replace && !t.edited:
		t.empty()
	case op == shell.Replace && !t.shell && t.exists:
		t.existed, t.proven = false, false // it was written first, then edited
	}
	t.shell = !t.edited
	t.uncounted = !t.edited && (t.uncounted || lines == nil || op == shell.Replace)
	if lines == nil {
		lines = spelledLines(write.Rewrites)
	}
	t.add(lines)
	t.spelled = append(t.spelled, spelling{ended, lines})
}

// remove enters the removal of a file that must have been there.
func (ts *trails) remove(path string) {
	t, first := ts.at(path, true)
	t.proven = t.proven || first
	t.remove()
}

func (t *trail) remove() {
	if t.edited && t.exists && exists(t.path) {
		return // it was removed first, then written anew
	}
	t.empty()
	t.exists, t.shell, t.uncounted = false, true, true
}

func (ts *trails) below(dir string) []*trail {
	var found []*trail
	for _, t := range ts.inOrder {
		if isWithin(dir, t.path) {
			found = append(found, t)
		}
	}
	return found
}

func (ts *trails) transfer(write shell.Write, from, to string, ended time.Time) {
	to = destination(from, to)
	contents := slices.DeleteFunc(ts.below(from), func(t *trail) bool { return t.path == from })
	if len(contents) == 0 && !isDir(to) && (!write.Tree || exists(to)) {
		ts.transferFile(write.Op, from, to, ended)
		return
	}
	ts.swept = append(ts.swept, to)
	if write.Op == shell.Move {
		ts.swept = append(ts.swept, from)
	}
	for _, t := range contents {
		if t.exists && len(ts.inOrder) < maxDirty { // copies of copies multiply
			ts.transferFile(write.Op, t.path, to+t.path[len(from):], ended)
		}
	}
}

// destination returns where a copy or move has put something: at to, or inside it.
func destination(from, to string) string {
	inside := filepath.Join(to, filepath.Base(from))
	named := filepath.Ext(from) != "" && filepath.Base(from) != filepath.Base(to)
	wasFolder := isDir(to) || !exists(to) && filepath.Ext(to) == ""
	if exists(inside) || named && wasFolder {
		return inside
	}
	return to
}

func (ts *trails) transferFile(op shell.Op, from, to string, ended time.Time) {
	if from == to {
		return
	}
	var source trail
	if known := ts.byPath[from]; known != nil {
		source = *known
	}
	if op == shell.Move {
		ts.remove(from)
	}
	// A command's scratch file is mostly moved over the file that it was made from.
	scratch := source.shell && !source.existed
	t, first := ts.at(to, scratch)
	if !first && t.edited && t.exists {
		t.existed, t.proven = t.existed && scratch, false
	}
	if !t.edited {
		t.empty()
	}
	t.shell, t.uncounted, t.touched, t.copied = !t.edited, !t.edited, false, !scratch
	source.lines = without(source.lines, ts.shown[to])
	t.add(source.lines)
	t.carried, t.spelled = source.lines, append(slices.Clip(t.spelled), spelling{ended, source.lines})
}

// infer enters a file that only git knows to have changed.
func (ts *trails) infer(path string, existed bool) *trail {
	t, _ := ts.at(path, existed)
	t.inferred, t.uncounted = true, true
	t.shell = ts.isSwept(path)
	t.seen = !t.shell
	return t
}

func (ts *trails) isSwept(path string) bool {
	return slices.ContainsFunc(ts.swept, func(dir string) bool { return isWithin(dir, path) })
}

// commit enters a file of one of the turn's commits, which come oldest first.
func (ts *trails) commit(path string, file entry.File, commit revision) {
	existed := file.Change != entry.Created
	t := ts.byPath[path]
	if t == nil {
		t = ts.infer(path, existed)
	}
	if !t.committed() && !t.proven {
		t.existed = existed
	}
	if t.inferred {
		t.exists = file.Change != entry.Deleted
	}
	if t.uncounted {
		if !t.committed() {
			t.added, t.removed = 0, 0
		}
		t.added, t.removed = t.added+file.Added, t.removed+file.Removed
	}
	t.commits = append(t.commits, commit.comparison())
	ts.commits = slices.Compact(append(ts.commits, commit.comparison()))
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

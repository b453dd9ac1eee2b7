package coderepo

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// maxInferred bounds the files that the transcript does not name.
const maxInferred = 300

// change follows one file through a turn.
type change struct {
	path            string
	existed, exists bool // before the turn, and after it
	proven          bool // existed is a fact, not a guess
	added, removed  int
	lines           []string
	commits         []string // the comparisons of the turn's commits that hold it

	edited    bool // by an editing tool
	shell     bool
	seen      bool
	inferred  bool // from git alone
	copied    bool // its content came from another file
	touched   bool // and nothing more
	uncounted bool // the transcript does not tell its line counts
}

// net returns the sum of what happened to the file, if anything did.
func (c *change) net() (entry.File, bool) {
	file := entry.File{Change: entry.Modified, Added: c.added, Removed: c.removed, Shell: c.shell, Seen: c.seen}
	switch {
	case !c.exists:
		file.Change, file.Added = entry.Deleted, 0
		return file, c.existed
	case !c.existed:
		file.Change, file.Added, file.Removed = entry.Created, max(c.added-c.removed, 0), 0
	}
	return file, !c.existed || !c.touched
}

func (c *change) committed() bool {
	return len(c.commits) > 0
}

// empty forgets what the turn has put in the file.
func (c *change) empty() {
	c.added, c.removed, c.lines = 0, max(c.removed-c.added, 0), nil
}

func (c *change) add(lines []string) {
	c.exists = true
	c.added += len(lines)
	c.lines = append(c.lines, lines...)
}

// ledger holds the changes of a turn by absolute path, in first-touched order.
type ledger struct {
	changes []*change
	byPath  map[string]*change
	swept   []string // paths at or below which a command removed, moved or copied whatever was there
}

// at returns a file's change. If it is the first, existed is taken as a guess.
func (l *ledger) at(path string, existed bool) (c *change, first bool) {
	if c = l.byPath[path]; c != nil {
		return c, false
	}
	if l.byPath == nil {
		l.byPath = map[string]*change{}
	}
	c = &change{path: path, existed: existed, exists: existed}
	l.changes, l.byPath[path] = append(l.changes, c), c
	return c, true
}

func (l *ledger) edit(path string, edit agent.Edit) {
	c, first := l.at(path, edit.Change != entry.Created)
	if c.edited = true; first {
		c.proven = c.existed
	}
	switch edit.Change {
	case entry.Created:
		if !first {
			c.empty()
		}
		c.add(edit.Added)
	case entry.Deleted:
		c.removed += edit.Removed
		c.empty()
		c.exists = false
	default:
		c.removed += edit.Removed
		c.add(edit.Added)
	}
}

// readWrite enters what a command wrote. A turn does not say how its commands
// and edits interleave, so the edits are taken to have come first unless the
// write makes sense only the other way round.
func (s *survey) readWrite(ctx context.Context, write shell.Write) {
	path := s.real(write.Path)
	s.visit(ctx, filepath.Dir(path))
	switch write.Op {
	case shell.Remove:
		c, first := s.files.at(path, true)
		c.proven = c.proven || first
		c.remove()
	case shell.Clear:
		s.files.swept = append(s.files.swept, path)
		for _, c := range s.files.below(path) {
			c.remove()
		}
	case shell.Copy, shell.Move:
		s.files.transfer(write, s.real(write.From), path)
	default:
		s.files.write(path, write.Op, write.Lines)
	}
}

func (l *ledger) write(path string, op shell.Op, lines []string) *change {
	c, first := l.at(path, op == shell.Append || op == shell.Edit)
	c.touched = op == shell.Touch && (first || c.touched)
	switch {
	case first:
		c.proven = op == shell.Edit
	case op == shell.Touch:
		c.proven = c.proven && !c.edited
	case op == shell.Replace && !c.edited:
		c.empty()
	case op == shell.Replace && !c.shell && c.exists:
		c.existed, c.proven = false, false // it was written first, then edited
	}
	c.shell = !c.edited
	c.uncounted = !c.edited && (c.uncounted || lines == nil || op == shell.Replace)
	c.add(lines)
	return c
}

func (c *change) remove() {
	if c.edited && c.exists && exists(c.path) {
		return // it was removed first, then written anew
	}
	c.empty()
	c.exists, c.shell, c.uncounted = false, true, true
}

func (l *ledger) below(dir string) []*change {
	var found []*change
	for _, c := range l.changes {
		if _, inside := within(dir, c.path); inside {
			found = append(found, c)
		}
	}
	return found
}

func (l *ledger) transfer(write shell.Write, from, to string) {
	inside := filepath.Join(to, filepath.Base(from))
	named := filepath.Ext(from) != "" && filepath.Base(from) != filepath.Base(to)
	if exists(inside) || named && (isDir(to) || !exists(to) && filepath.Ext(to) == "") {
		to = inside
	}
	contents := slices.DeleteFunc(l.below(from), func(c *change) bool { return c.path == from })
	if len(contents) == 0 && !isDir(to) && (!write.Tree || exists(to)) {
		l.transferFile(write.Op, from, to)
		return
	}
	if l.swept = append(l.swept, to); write.Op == shell.Move {
		l.swept = append(l.swept, from)
	}
	for _, c := range contents {
		if c.exists && len(l.changes) < maxDirty { // copies of copies multiply
			l.transferFile(write.Op, c.path, to+c.path[len(from):])
		}
	}
}

func (l *ledger) transferFile(op shell.Op, from, to string) {
	if from == to {
		return
	}
	var source change
	if known := l.byPath[from]; known != nil {
		source = *known
	}
	if op == shell.Move {
		c, first := l.at(from, true)
		c.proven = c.proven || first
		c.remove()
	}
	// A command's scratch file is mostly moved over the file that it was made from.
	scratch := source.shell && !source.existed
	c, first := l.at(to, scratch)
	if !first && c.edited && c.exists {
		c.existed, c.proven = c.existed && scratch, false
	}
	if !c.edited {
		c.empty()
	}
	c.shell, c.uncounted, c.touched, c.copied = !c.edited, !c.edited, false, !scratch
	c.add(source.lines)
}

// infer enters a file that only git knows to have changed.
func (l *ledger) infer(path string, existed bool) *change {
	c, _ := l.at(path, existed)
	c.inferred, c.uncounted = true, true
	c.shell = l.isSwept(path)
	c.seen = !c.shell
	return c
}

func (l *ledger) isSwept(path string) bool {
	return slices.ContainsFunc(l.swept, func(dir string) bool {
		_, inside := within(dir, path)
		return inside
	})
}

// commit enters a file of one of the turn's commits, which come oldest first.
func (l *ledger) commit(path string, file entry.File, commit revision) {
	existed := file.Change != entry.Created
	c := l.byPath[path]
	if c == nil {
		c = l.infer(path, existed)
	}
	if !c.committed() && !c.proven {
		c.existed = existed
	}
	if c.inferred {
		c.exists = file.Change != entry.Deleted
	}
	if c.uncounted {
		if !c.committed() {
			c.added, c.removed = 0, 0
		}
		c.added, c.removed = c.added+file.Added, c.removed+file.Removed
	}
	c.commits = append(c.commits, commit.comparison())
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

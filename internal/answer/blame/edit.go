package blame

import (
	"cmp"
	"maps"
	"path"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/text/shell"
	"github.com/git-diary/git-diary/internal/text/source"
)

// edit is what one turn did to one file.
type edit struct {
	turn *turn
	file entry.File
	path string // from the repository's root

	hunks          []*hunk        // in the order in which they were made
	added, removed []*source.Line // those of the hunks
	hasDiff        bool

	// What commands did that depends on what the file, or another, held.
	swaps  []shell.Rewrite
	copies []string // the paths that it was copied from

	hashes   map[string]bool // of all its added lines
	unplaced map[string]bool // of those that no hunk has
}

type editKey struct {
	turn *turn
	path string
}

// editsOf returns what a turn did to the file at a path from the root: in one worktree, or seldom in several.
func (x *texts) editsOf(turn *turn, name string) (edits []*edit) {
	for _, file := range turn.Files {
		if actual, here := x.Repository.Path(turn.Entry, file); !here || actual != name {
			continue
		}
		key := editKey{turn, file.Path}
		if x.edits[key] == nil {
			x.edits[key] = x.readEdit(turn, file, name)
		}
		edits = append(edits, x.edits[key])
	}
	return edits
}

func (x *texts) readEdit(turn *turn, file entry.File, name string) *edit {
	e := &edit{turn: turn, file: file, path: name, hashes: map[string]bool{}}
	if !file.Seen && file.Change != entry.Deleted {
		for _, hash := range file.LineHashes {
			e.hashes[hash] = true
		}
	}
	for _, a := range turn.acts {
		switch {
		case a.Type == entry.StepEdit && a.Path == file.Path:
			e.hasDiff = e.hasDiff || a.Diff != ""
			x.readDiff(e, a)
		case a.Type == entry.StepCommand && (file.Shell || file.Seen || strings.Contains(a.Command, path.Base(name))):
			x.readCommand(e, a.parsed(), name)
		}
	}
	e.unplaced = maps.Clone(e.hashes)
	for _, h := range e.hunks {
		for _, b := range h.blocks {
			e.added, e.removed = append(e.added, h.after[b.from:b.to]...), append(e.removed, b.removed...)
		}
	}
	for _, line := range e.added {
		for _, hash := range line.Hashes() {
			delete(e.unplaced, hash)
		}
	}
	return e
}

func (x *texts) readDiff(e *edit, a *act) {
	isExcerpt := a.Flaw == entry.Excerpt
	isCell := isExcerpt && strings.HasSuffix(e.path, ".ipynb") && !strings.Contains(a.Diff, "\n-")
	for _, h := range x.parseDiff(a.Diff, isCell || a.Change == entry.Created && a.From == "") {
		if isExcerpt && len(h.after) == 1 && len(h.blocks) == 1 && h.added[0] && len(h.blocks[0].removed) == 1 {
			h.isPartial = true
			e.swaps = append(e.swaps, shell.Rewrite{Old: cmp.Or(h.blocks[0].removed[0].Text, "\n"), New: h.after[0].Text, All: true, Some: true})
		}
		e.hunks = append(e.hunks, h)
	}
}

// readCommand makes hunks of the changes that a command spells out.
func (x *texts) readCommand(e *edit, script *shell.Script, name string) {
	for _, rewrite := range script.Rewrites {
		replaces := rewrite.Pattern != nil || rewrite.Old != ""
		switch {
		case rewrite.Path != "" && !means(rewrite.Path, name):
		case rewrite.Pattern != nil || replaces && !strings.Contains(rewrite.Old+rewrite.New, "\n"):
			e.swaps = append(e.swaps, rewrite)
		case replaces:
			for _, h := range x.parseDiff(transcript.Excerpt(name, transcript.Swap{Old: rewrite.Old, New: rewrite.New}).Diff, false) {
				h.byCommand, e.hunks = true, append(e.hunks, h)
			}
		case rewrite.Whole && e.file.Added < strings.Count(rewrite.New, "\n") && e.file.Change != entry.Created:
			// The file had some of it, and only the hashes say which.
		default:
			e.hunks = append(e.hunks, written(x.table.Split(rewrite.New), rewrite.Whole, e.has))
		}
	}
	for _, write := range script.Writes {
		from, isRelative := strings.CutPrefix(write.From, anywhere+"/")
		if write.Op == shell.Copy && isRelative && means(write.Path, name) && len(e.hashes) == 0 && !e.file.Seen {
			e.copies = append(e.copies, from)
		}
	}
}

// has reports whether the entry knows a line as one that the turn added.
func (e *edit) has(line *source.Line) bool {
	hashes := line.Hashes()
	return e.hashes[hashes[0]] || e.hashes[hashes[1]]
}

// written is the hunk of a command that wrote some lines, of which only some may be new.
func written(lines []*source.Line, whole bool, isNew func(*source.Line) bool) *hunk {
	h := &hunk{near: -1, whole: whole, byCommand: true}
	for i, line := range lines {
		followsNew := i == 0 || h.added[i-1]
		if isNew(line) || line.Blank() && followsNew {
			h.add(line)
		} else {
			h.keep(line)
		}
	}
	return h
}

package blame

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/source"
)

// trial undoes one edit, and gathers the evidence that the file holds it. Without enough, all is put back.
type trial struct {
	*change
	edit     *edit
	isOldest bool
	nodes    []*node
	removes  source.Set // the keys of the edit's removed lines

	marked   []*node        // that it has given a fate
	written  []*node        // those of them whose text it made
	restored []*node        // the lines that it had removed
	made     map[*node]bool // by the trial, so that they are no evidence

	evidence
}

// evidence counts only lines that could name their writer, but for strays.
type evidence struct {
	found, missing int // letters and digits
	tellingLines   int
	inWholeHunks   int // lines
	longestRun     int // lines
	strays         int // lines of any kind that are not there
	byHashes       bool
	rearranged     bool // it moved or re-indented lines, and they are just so
}

func (t *trial) run(derived []*hunk) {
	t.made, t.removes = map[*node]bool{}, source.KeysOf(t.edit.removed)
	// What a replacement made is known with the line that it was made of, which is more than a hash says.
	for _, h := range slices.Backward(derived) {
		t.undo(h)
	}
	if t.hits[t.edit] > 0 {
		t.undoHashes()
	}
	for _, h := range slices.Backward(t.edit.hunks) {
		t.undo(h)
		if !h.continues {
			t.findMoves()
		}
	}
}

func (t *trial) mark(n *node, f fate) {
	n.fate, t.marked = f, append(t.marked, n)
	if f.by != nil && (f.deed == Wrote || f.deed == Changed) {
		t.written = append(t.written, n)
	}
}

// holds decides whether the commit has the edit in it. One line of many does not
// show that: a person, or a turn on another branch, may have needed it too.
func (t *trial) holds(ctx context.Context) (bool, error) {
	const several, run = 2, 3
	share := t.found > 0 && t.missing == 0 || t.tellingLines >= several && 2*t.found >= t.missing
	much := share || t.inWholeHunks >= several || t.longestRun >= run
	switch {
	case len(t.marked) == 0:
		return t.onlyRemovesHere(t.edit), nil
	case much, t.byHashes, t.rearranged, t.edit.turn.authored(t.commit), t.madeAllOfIt():
		return true, nil
	case t.strays > 0 || len(t.written) == 0:
		return false, nil
	}
	return t.showsElsewhere(ctx)
}

// madeAllOfIt reports whether the file is new, and just as the edit created it.
func (t *trial) madeAllOfIt() bool {
	isNew := t.edit.file.Change == entry.Created && t.edit.path == t.path && len(t.base.lines) == 0
	return isNew && t.strays == 0 && len(t.written) == len(t.change.nodes)
}

// showsElsewhere reports whether the commit brings a telling line of the turn's to another file.
func (t *trial) showsElsewhere(ctx context.Context) (bool, error) {
	const mostFiles = 10
	turn := t.edit.turn
	for _, file := range turn.Files[:min(len(turn.Files), mostFiles)] {
		path, here := t.Repository.Path(turn.Entry, file)
		if !here || file.Seen || file.Change == entry.Deleted || len(file.LineHashes) == 0 || slices.Contains(t.record.names, path) {
			continue
		}
		added, _, err := t.difference(ctx, path)
		isTheTurns := func(l *source.Line) bool { return !l.Everyday() && slices.Contains(file.LineHashes, l.Hashes()[1]) }
		if err != nil || slices.ContainsFunc(added, isTheTurns) {
			return err == nil, err
		}
	}
	return false, nil
}

// difference returns the texts that the commit brings to another file, and those that it takes from it.
func (c *change) difference(ctx context.Context, path string) (added, lost []*source.Line, err error) {
	before, badBefore := c.linesAt(ctx, c.parent(), path)
	after, badAfter := c.linesAt(ctx, c.commit.Hash, path)
	had, has := source.KeysOf(before), source.KeysOf(after)
	added = slices.DeleteFunc(after, func(l *source.Line) bool { return had.Has(l.Key) })
	lost = slices.DeleteFunc(before, func(l *source.Line) bool { return has.Has(l.Key) && !l.Trivial() })
	return added, lost, cmp.Or(badBefore, badAfter)
}

func (t *trial) accept(ctx context.Context) error {
	t.change.nodes = t.nodes
	for _, n := range t.nodes {
		if _, isNew := t.made[n]; isNew {
			t.notice(n)
		}
	}
	return t.findMovesBetweenFiles(ctx)
}

func (t *trial) reject() {
	for _, n := range t.marked {
		n.fate = fate{}
	}
}

package blame

import (
	"context"
	"maps"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/source"
)

// findMoves gives back the lines that an edit only took from another place in the file.
func (t *trial) findMoves() {
	spoken := map[*node]bool{}
	for _, n := range t.marked {
		for _, earlier := range n.from {
			spoken[earlier] = spoken[earlier] || n.deed != Changed
		}
	}
	taken := slices.DeleteFunc(slices.Clone(t.restored), func(n *node) bool { return n.deed != "" || spoken[n] })
	if len(taken) == 0 || len(t.written) == 0 {
		return
	}
	// A line that the file has elsewhere too is as likely written anew.
	rare := func(l *source.Line) bool {
		return !repeats(t.base.lines, l) && !repeats(linesOf(t.nodes), l)
	}
	origins := source.Moves(linesOf(taken), linesOf(t.written), source.MovedWithin, rare)
	// Where the file no longer has the place that a line was taken from, any will do.
	for _, o := range origins {
		for _, n := range taken[o.From:o.To] {
			if !slices.Contains(t.nodes, n) {
				t.nodes = append(t.nodes, n)
			}
		}
	}
	t.giveBack(taken, origins)
}

func repeats(lines []*source.Line, l *source.Line) bool {
	is := func(other *source.Line) bool { return other.Key == l.Key }
	return slices.ContainsFunc(lines[slices.IndexFunc(lines, is)+1:], is)
}

func (t *trial) giveBack(taken []*node, origins []source.Origin) {
	for i, o := range origins {
		if n := t.written[i]; o.To > 0 {
			n.deed, n.from, n.unless = Moved, taken[o.From:o.To], nil
			for _, earlier := range n.from {
				earlier.old = earlier.old || n.old
			}
		}
	}
	t.written = slices.DeleteFunc(t.written, func(n *node) bool { return n.deed == Moved })
}

// findMovesBetweenFiles gives back the lines that a turn took from its other files, and explains them there.
func (t *trial) findMovesBetweenFiles(ctx context.Context) error {
	turn := t.edit.turn
	for _, file := range turn.Files {
		path, here := t.Repository.Path(turn.Entry, file)
		// A file that the turn moved counts as created, whatever it then took from it.
		mayHaveLost := file.Removed > 0 || file.Change == entry.Deleted || file.Shell || turn.hasRemoval(file)
		if !here || !mayHaveLost || len(t.written) == 0 || path == t.edit.path {
			continue
		}
		lost, err := t.takenFrom(ctx, path)
		if err != nil {
			return err
		}
		origins := source.Moves(lost, linesOf(t.written), source.MovedBetween, nil)
		if !slices.ContainsFunc(origins, source.Origin.Kept) {
			continue
		}
		taken, err := t.explainTaken(ctx, editKey{turn, path}, lost)
		if err != nil {
			return err
		}
		t.giveBack(taken, origins)
	}
	return nil
}

// explainTaken explains the lines that a turn took from a file, and only once:
// where turns move lines to and fro, the ways to an early turn double with each later one.
func (c *change) explainTaken(ctx context.Context, from editKey, lost []*source.Line) ([]*node, error) {
	if slices.Equal(linesOf(c.taken[from]), lost) {
		return c.taken[from], nil
	}
	other, err := c.changeAt(ctx, c.commit, from.path)
	if err != nil {
		return nil, err
	}
	if c.taken == nil {
		c.taken = map[editKey][]*node{}
	}
	other.until, other.taken = from.turn, c.taken
	nodes, err := other.explain(ctx, lost)
	taken := make([]*node, len(nodes))
	for i := range nodes {
		taken[i] = &nodes[i]
	}
	c.taken[from] = taken
	return taken, err
}

// takenFrom returns the lines that the turn removed from another file, as its entry tells them.
// Failing that, they are those that the file had, from its base or from earlier turns, and that the commit lacks.
func (t *trial) takenFrom(ctx context.Context, path string) ([]*source.Line, error) {
	e := t.editsOf(t.edit.turn, path)[0]
	if isTold := e.hasDiff && !e.file.Shell || e.file.Change == entry.Created || len(e.removed) >= max(e.file.Removed, 1); isTold {
		own := source.KeysOf(e.added)
		return slices.DeleteFunc(slices.Clone(e.removed), func(l *source.Line) bool { return own.Has(l.Key) && !l.Everyday() }), nil
	}
	other, err := t.changeAt(ctx, t.commit, path)
	if err != nil {
		return nil, err
	}
	other.until = e.turn
	had, hashes := other.base.lines, map[string]bool{}
	for _, earlier := range slices.Backward(other.candidates()) {
		if other.isRecent(earlier) {
			had = earlier.redo(had)
			maps.Copy(hashes, earlier.unplaced)
		}
	}
	if e.file.Change == entry.Deleted {
		for _, hash := range e.file.LineHashes {
			hashes[hash] = true
		}
	}
	had = slices.Concat(had, t.onlyHashed(hashes, source.KeysOf(had)))
	if e.file.Change == entry.Deleted {
		return had, nil
	}
	after, err := t.linesAt(ctx, t.commit.Hash, path)
	var lost []*source.Line
	for i, isKept := range source.Used(source.Align(had, after), len(had)) {
		if !isKept {
			lost = append(lost, had[i])
		}
	}
	return lost, err
}

// onlyHashed returns the written lines that another file is known to have had only by their hashes, with the everyday ones that follow them.
func (t *trial) onlyHashed(hashes map[string]bool, known source.Set) (lines []*source.Line) {
	follows := false
	for _, n := range t.written {
		if n.Everyday() {
			follows = follows && (n.Blank() || hashes[n.Hashes()[1]])
		} else {
			follows = hashes[n.Hashes()[1]] && (follows || !known.Has(n.Key))
		}
		if follows {
			lines = append(lines, n.Line)
		}
	}
	return lines
}

// redo makes an edit's changes in some lines, as far as their places can be found. The rest goes to the end.
func (e *edit) redo(lines []*source.Line) []*source.Line {
	for _, h := range e.hunks {
		before := h.before()
		at := indexOf(lines, before)
		switch {
		case h.whole:
			lines = h.after
		case at >= 0 && len(before) > 0:
			lines = slices.Concat(lines[:at], h.after, lines[at+len(before):])
		default:
			for _, b := range h.blocks {
				lines = slices.Concat(lines, h.after[b.from:b.to])
			}
		}
	}
	return lines
}

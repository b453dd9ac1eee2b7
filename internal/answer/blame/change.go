package blame

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/source"
)

// change is what one commit did to one file. To explain it, the turns before the commit
// are undone on the file's lines, the newest first. What is then left was there before, or is a person's.
type change struct {
	*texts
	commit coderepo.Logged // without a hash for the work tree
	path   string
	record *record
	base   base

	nodes []*node // the file, with the turns undone so far

	had   source.Set // the keys of the base's lines
	lost  []*source.Line
	gone  source.Set // the keys of those
	fresh source.Set // the keys of the lines that are not settled
	words source.Set // the words of those that are new
	hit   map[*edit]bool
}

// base is the file before a commit.
type base struct {
	path  string // "" if there was none
	lines []*source.Line
	// time returns when it was last changed.
	time func() time.Time
}

// node is one form of a line within a change.
type node struct {
	*source.Line
	old     bool // a plain comparison finds its text in the base
	settled bool // and in the same place and layout

	fate
	// If it has no fate, it comes from the base of a change, or else from nowhere that is known.
	change *change
	origin source.Origin
}

// fate is how a line came to be.
type fate struct {
	deed      Deed
	by        *edit // nil if it was no turn
	byCommand bool
	from      []*node
	// unless is the same line before the whole file was written anew: a turn that wrote that comes first.
	unless *node
}

// explain returns a node for each of some lines of the file. Only turns that began before a time count.
func (c *change) explain(ctx context.Context, lines []*source.Line, until *turn) ([]*node, error) {
	origins := source.Align(c.base.lines, lines)
	c.prepare(lines, origins)
	all := c.nodes
	if len(c.fresh) > 0 {
		if err := c.undoTurns(ctx, until); err != nil {
			return nil, err
		}
	}
	if !slices.Equal(all, c.nodes) {
		lines = linesOf(c.nodes)
		origins = source.Align(c.base.lines, lines)
	}
	source.Resemble(c.base.lines, lines, origins)
	for i, n := range c.nodes {
		n.origin = origins[i]
	}
	return all, nil
}

func linesOf(nodes []*node) []*source.Line {
	return lists.Map(nodes, func(n *node) *source.Line { return n.Line })
}

func (c *change) prepare(lines []*source.Line, origins []source.Origin) {
	c.had, c.hit, c.nodes = source.KeysOf(c.base.lines), map[*edit]bool{}, make([]*node, len(lines))
	room, kept := make([]node, len(lines)), make([]bool, len(c.base.lines))
	for i, o := range origins {
		n := &room[i]
		n.Line, n.change, n.old, c.nodes[i] = lines[i], c, o.To > 0, n
		n.settled = n.old && !o.Moved && !o.Rewrap && c.base.lines[o.From] == n.Line
		for at := o.From; at < o.To; at++ {
			kept[at] = true
		}
		c.notice(n)
	}
	for i, line := range c.base.lines {
		if !kept[i] {
			c.lost = append(c.lost, line)
		}
	}
	c.gone = source.KeysOf(c.lost)
}

// notice lets a line call up the turns that may have written it.
func (c *change) notice(n *node) {
	if n.settled {
		return
	}
	c.fresh.Add(n.Key)
	if n.old {
		return
	}
	for _, word := range n.Words() {
		c.words.Add(word)
	}
	if len(c.record.byHash) > 0 {
		for _, hash := range n.Hashes() {
			for _, e := range c.record.byHash[hash] {
				c.hit[e] = true
			}
		}
	}
}

func (c *change) undoTurns(ctx context.Context, until *turn) error {
	edits := c.candidates(until)
	derived, err := c.derive(ctx, edits)
	for i, e := range edits {
		if err != nil {
			break
		}
		if len(derived[e]) == 0 && !c.mayShow(e) {
			continue
		}
		t := &trial{change: c, edit: e, nodes: c.nodes, isOldest: i == len(edits)-1}
		t.run(derived[e])
		var holds bool
		if holds, err = t.holds(ctx); holds {
			err = t.accept(ctx)
		} else {
			t.reject()
		}
	}
	return cmp.Or(err, ctx.Err())
}

// candidates returns the edits that the commit can hold, newest first: none after the turn that made it.
func (c *change) candidates(until *turn) []*edit {
	edits := c.record.edits
	first := slices.IndexFunc(edits, func(e *edit) bool { return e.turn.made(c.commit) })
	if first >= 0 { // another session may have begun later and written sooner
		ended := edits[first].turn.ended()
		first = slices.IndexFunc(edits, func(e *edit) bool { return !e.turn.Time.After(ended) })
	} else {
		first = slices.IndexFunc(edits, func(e *edit) bool { return c.commit.Hash == "" || !e.turn.Time.After(c.commit.Time) })
	}
	if first < 0 {
		return nil
	}
	edits = edits[first:]
	for len(edits) > 0 && until != nil && (edits[0].turn == until || edits[0].turn.Time.After(until.Time)) {
		edits = edits[1:]
	}
	return edits
}

// mayShow is a cheap look at an edit. If it says no, a trial would find too little of it.
func (c *change) mayShow(e *edit) bool {
	if c.hit[e] || e.turn.authored(c.commit) || c.onlyRemovesHere(e) {
		return true
	}
	all := len(e.added) > 0
	for _, line := range e.added {
		isFresh := c.fresh.Has(line.Key)
		all = all && (isFresh || line.Blank())
		if !c.had.Has(line.Key) && !line.Everyday() && (isFresh || c.hasWordsOf(line)) {
			return true
		}
	}
	return all
}

// onlyRemovesHere reports whether an edit adds no text, and may have removed its lines since the base.
// Undoing it credits nobody, but shows the turns before it the file as they left it.
func (c *change) onlyRemovesHere(e *edit) bool {
	hasText := func(l *source.Line) bool { return !l.Blank() }
	if len(e.removed) == 0 || slices.ContainsFunc(e.added, hasText) {
		return false
	}
	return c.isRecent(e) || slices.ContainsFunc(e.removed, func(l *source.Line) bool { return !l.Everyday() && c.gone.Has(l.Key) })
}

// isRecent reports whether an edit came after the base, or else in the commit's first form.
func (c *change) isRecent(e *edit) bool {
	return !e.turn.ended().Before(c.base.time()) || e.turn.authored(c.commit)
}

func (c *change) hasWordsOf(line *source.Line) bool {
	return !slices.ContainsFunc(line.Words(), func(word *source.Key) bool { return !c.words.Has(word) })
}

// parent names the commit before, as git does.
func (c *change) parent() string {
	if c.commit.Hash == "" {
		return "HEAD"
	}
	return c.commit.Hash + "^"
}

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
	commit  coderepo.Logged // without a hash for the work tree
	path    string
	record  *record
	base    base
	sources []string // other files, of which it may hold parts
	until   *turn    // if it is set, only the turns before it count
	// taken has the lines that turns took from other files, explained. The changes of those files share it.
	taken map[editKey][]*node

	nodes []*node // the parts of the file that differ, with the turns undone so far

	had   source.Set // the keys of the base's lines
	lost  []*source.Line
	gone  source.Set       // the keys of those
	fresh source.Set       // the keys of the lines that are not settled
	text  source.Unwrapped // of those that are new
	hits  map[*edit]int    // how many of its unplaced hashes are new here; all of them, if one tells
	met   map[string]bool  // those hashes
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
	skipped int  // the lines above it that are not among the change's nodes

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

// explain returns a node for each of some lines of the file. They last until the next change is explained.
func (c *change) explain(ctx context.Context, lines []*source.Line) ([]node, error) {
	all := c.prepare(lines)
	places := c.narrow(all)
	if len(c.fresh) > 0 {
		if err := c.undoTurns(ctx); err != nil {
			return nil, err
		}
	}
	before, after := lists.Map(places, func(i int) *source.Line { return c.base.lines[i] }), linesOf(c.nodes)
	origins := source.Align(before, after)
	source.DropCoincidences(before, after, origins)
	if c.history {
		source.Resemble(before, after, origins)
	}
	for i, o := range origins {
		if n := c.nodes[i]; c.borrowsBase() && !n.old && n.Everyday() {
			o = source.Origin{}
		}
		if o.To > 0 {
			o.From, o.To = places[o.From], places[o.To-1]+1
		}
		c.nodes[i].origin = o
	}
	return all, nil
}

// narrow takes up only the nodes near a difference, so that the work does not grow with the
// file. It returns the indexes of the base's lines that are not paired with one of the others.
func (c *change) narrow(all []node) (places []int) {
	const reach = 8 // more than a diff's context
	isNear, next := make([]bool, len(all)), 0
	for i := range all {
		n := &all[i]
		endsEarly := i == len(all)-1 && n.origin.To < len(c.base.lines)
		if !n.settled || n.origin.From != next || endsEarly {
			for near := max(i-reach, 0); near < min(i+reach, len(all)); near++ {
				isNear[near] = true
			}
		}
		if n.settled {
			next = n.origin.To
		}
	}
	isFar := make([]bool, len(c.base.lines))
	for i := range all {
		if n := &all[i]; isNear[i] {
			n.skipped, c.nodes = i-len(c.nodes), append(c.nodes, n)
		} else {
			isFar[n.origin.From] = true
		}
	}
	for i, far := range isFar {
		if !far {
			places = append(places, i)
		}
	}
	return places
}

func linesOf(nodes []*node) []*source.Line {
	return lists.Map(nodes, func(n *node) *source.Line { return n.Line })
}

// prepare compares the lines with the base.
func (c *change) prepare(lines []*source.Line) []node {
	c.had, c.hits, c.met = source.KeysOf(c.base.lines), map[*edit]int{}, map[string]bool{}
	all, kept := c.roomFor(len(lines)), make([]bool, len(c.base.lines))
	origins := source.Align(c.base.lines, lines)
	if c.borrowsBase() {
		keepMoves(lines, origins)
	}
	for i, o := range origins {
		n := &all[i]
		n.Line, n.change, n.old, n.origin = lines[i], c, o.To > 0, o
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
	return all
}

// borrowsBase reports whether the base is another file, which gave this one only a part.
func (c *change) borrowsBase() bool { return slices.Contains(c.sources, c.base.path) }

// roomFor returns empty nodes. Those of a file's own change are used again for its next, since most lines only pass through.
func (c *change) roomFor(lines int) []node {
	if c.until != nil {
		return make([]node, lines)
	}
	c.room = slices.Grow(c.room[:0], lines)[:lines]
	clear(c.room)
	return c.room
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
	c.text.Add(n.Line)
	if len(c.record.byHash) == 0 {
		return
	}
	for _, hash := range n.Hashes() {
		if c.met[hash] {
			continue
		}
		c.met[hash] = true
		for _, e := range c.record.byHash[hash] {
			c.hits[e]++
			if c.tells(n.Line) {
				c.hits[e] = max(c.hits[e], len(e.unplaced))
			}
		}
	}
}

// tells reports whether a line could name its writer: it is no everyday one, and the file did not have it.
func (c *change) tells(l *source.Line) bool { return !c.had.Has(l.Key) && !l.Everyday() }

func (c *change) undoTurns(ctx context.Context) error {
	edits := c.candidates()
	derived, err := c.derive(ctx, edits)
	isExplained := false
	for i, e := range edits {
		if err != nil || isExplained {
			break
		}
		if len(derived[e]) == 0 && !c.mayShow(e) {
			continue
		}
		t := &trial{change: c, edit: e, nodes: slices.Clone(c.nodes), isOldest: i == len(edits)-1}
		t.run(derived[e])
		var holds bool
		if holds, err = t.holds(ctx); holds {
			err = t.accept(ctx)
			isExplained = !c.history && !slices.ContainsFunc(c.nodes, func(n *node) bool { return !n.old && !n.Blank() })
		} else {
			t.reject()
		}
	}
	return cmp.Or(err, ctx.Err())
}

// candidates returns the edits that the commit can hold, newest first: none after the turn that made it.
func (c *change) candidates() []*edit {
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
	if c.until == nil {
		return edits[first:]
	}
	// Times cannot say which turns are earlier: several may share a second.
	earlier := len(edits)
	for earlier > 0 && edits[earlier-1].turn != c.until {
		earlier--
	}
	if earlier == 0 {
		return nil
	}
	return edits[max(first, earlier):]
}

// mayShow is a cheap look at an edit. If it says no, a trial would find too little of it.
func (c *change) mayShow(e *edit) bool {
	if c.hits[e] >= max(len(e.unplaced), 1) || e.turn.authored(c.commit) || c.onlyRemovesHere(e) {
		return true
	}
	const fragment, few = 12, 8 // a shorter text may be part of any line, and so calls up only a small edit
	all := len(e.added) > 0
	for _, line := range e.added {
		isFresh := c.fresh.Has(line.Key)
		all = all && (isFresh || line.Blank())
		if c.tells(line) && (isFresh || (line.Weight >= fragment || len(e.added) <= few) && c.text.Has(line)) {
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

func (c *change) parent() string { return parentOf(c.commit) }

// parentOf names the commit before another, as git does.
func parentOf(commit coderepo.Logged) string {
	if commit.Hash == "" {
		return "HEAD"
	}
	return commit.Hash + "^"
}

package source

import (
	"sort"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Origin says which lines of one text, a, a line of another, b, comes from.
type Origin struct {
	From, To int  // a[From:To]; none if To is 0
	Moved    bool // out of their order
	Rewrap   bool // with other line breaks
	Changed  bool // it only resembles them; see [Resemble]
}

// Kept reports whether the line's text was there before.
func (o Origin) Kept() bool { return o.To > 0 && !o.Changed }

// Align returns the origin in a of each line of b.
func Align(a, b []*Line) []Origin {
	c := newComparison(a, b)
	c.compare(gap{a1: len(a), b1: len(b)})
	Slide(a, b, c.origins)
	c.used = Used(c.origins, len(a))
	c.findMoves(MovedWithin, nil)
	c.attachBrackets()
	return c.origins
}

type comparison struct {
	a, b    []*Line
	origins []Origin // of b
	used    []bool   // of a
	near    int
	wary    bool // a chance match would do harm
}

func newComparison(a, b []*Line) *comparison {
	return &comparison{a: a, b: b, origins: make([]Origin, len(b)), used: make([]bool, len(a))}
}

// Used returns for each line of a whether it is an origin.
func Used(origins []Origin, lines int) []bool {
	used := make([]bool, lines)
	for _, o := range origins {
		for i := o.From; i < o.To; i++ {
			used[i] = true
		}
	}
	return used
}

// gap is a[a0:a1] and b[b0:b1]. At an open end, b may go on where a does not.
type gap struct {
	a0, a1, b0, b1     int
	openStart, openEnd bool
}

func (g gap) empty() bool { return g.a0 == g.a1 || g.b0 == g.b1 }

func (c *comparison) pair(i, j int) {
	c.origins[j], c.used[i] = Origin{From: i, To: i + 1}, true
}

// compare pairs the surest lines first, and then looks between them.
func (c *comparison) compare(g gap) {
	for ; !g.openStart && !g.empty() && c.a[g.a0].Key == c.b[g.b0].Key; g.a0, g.b0 = g.a0+1, g.b0+1 {
		c.pair(g.a0, g.b0)
	}
	for ; !g.openEnd && !g.empty() && c.a[g.a1-1].Key == c.b[g.b1-1].Key; g.a1, g.b1 = g.a1-1, g.b1-1 {
		c.pair(g.a1-1, g.b1-1)
	}
	if g.empty() {
		return
	}
	const wrapped = 6 // lines that a formatter may make of one
	switch reach := wrapped * (g.a1 - g.a0 + 1); {
	case g.openStart && !g.openEnd:
		g.b0 = max(g.b0, g.b1-reach)
	case g.openEnd && !g.openStart:
		g.b1 = min(g.b1, g.b0+reach)
	}
	anchors := c.uniqueLines(g)
	if len(anchors) == 0 {
		anchors = inOrder(c.rewraps(g))
	}
	if len(anchors) == 0 && g.openStart && g.openEnd {
		anchors = c.longestRun(g)
	} else if len(anchors) == 0 {
		c.diff(g)
	}
	if len(anchors) > 0 {
		c.around(anchors, g)
	}
}

func (c *comparison) around(anchors []gap, g gap) {
	for _, anchor := range anchors {
		c.compare(gap{a0: g.a0, a1: anchor.a0, b0: g.b0, b1: anchor.b0, openStart: g.openStart})
		c.join(anchor, false)
		g.a0, g.b0, g.openStart = anchor.a1, anchor.b1, false
	}
	c.compare(g)
}

// count fills the tallies of the keys of some lines.
func count(a, b []*Line) {
	if len(a) == 0 {
		return
	}
	table := a[0].table
	table.round++
	for i, line := range a {
		if line.Key.round != table.round {
			line.Key.tally = tally{round: table.round, atA: i}
		}
		line.Key.inA++
	}
	for _, line := range b {
		if line.Key.round != table.round {
			line.Key.tally = tally{round: table.round}
		}
		line.Key.inB++
	}
}

func (k *Key) unique() bool { return k.inA == 1 && k.inB == 1 }

// uniqueLines returns, in order, lines that each side of a gap has just once.
func (c *comparison) uniqueLines(g gap) []gap {
	count(c.a[g.a0:g.a1], c.b[g.b0:g.b1])
	if runs := c.runsInOrder(g); runs != nil {
		return runs
	}
	var found []gap
	for j := g.b0; j < g.b1; j++ {
		if line := c.b[j]; line.Key.unique() && !line.Trivial() {
			i := g.a0 + line.Key.atA
			found = append(found, gap{a0: i, a1: i + 1, b0: j, b1: j + 1})
		}
	}
	return inOrder(found)
}

// runsInOrder is [comparison.uniqueLines] for the usual case that nothing has moved: it gives
// whole runs of equal lines. It returns nil if a line is out of order.
func (c *comparison) runsInOrder(g gap) (runs []gap) {
	for j, next := g.b0, g.a0; j < g.b1; j++ {
		line := c.b[j]
		if !line.Key.unique() || line.Trivial() {
			continue
		}
		i := g.a0 + line.Key.atA
		if i < next {
			return nil
		}
		run := gap{a0: i, a1: i + 1, b0: j, b1: j + 1}
		for n := 1; i+n < g.a1 && j+n < g.b1 && c.a[i+n].Key == c.b[j+n].Key; n++ {
			if c.b[j+n].Key.unique() {
				run.a1, run.b1 = i+n+1, j+n+1
			}
		}
		runs, next, j = append(runs, run), run.a1, run.b1-1
	}
	return runs
}

// inOrder returns the most of some pieces, which rise in b, that rise in a too.
func inOrder(pieces []gap) []gap {
	rising := true
	for i := 1; i < len(pieces); i++ {
		rising = rising && pieces[i-1].a1 <= pieces[i].a0
	}
	if rising {
		return pieces
	}
	var ends []int // of the best sequence of each length
	before := make([]int, len(pieces))
	for i, piece := range pieces {
		length := len(ends)
		if length > 0 && pieces[ends[length-1]].a1 > piece.a0 {
			length = sort.Search(length, func(n int) bool { return pieces[ends[n]].a1 > piece.a0 })
		}
		if length > 0 {
			before[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		} else if piece.a1 < pieces[ends[length]].a1 {
			ends[length] = i
		}
	}
	kept := make([]gap, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		kept[n] = pieces[ends[n]]
		if n > 0 {
			ends[n-1] = before[ends[n]]
		}
	}
	return kept
}

func weigh(lines []*Line) (weight int) {
	for _, line := range lines {
		weight += line.Weight
	}
	return weight
}

// maxDiffed bounds the lines of each side that are compared at once, as the work grows with their square.
const maxDiffed = 2000

// diff pairs what it can of lines that all repeat.
func (c *comparison) diff(g gap) {
	if g.a1-g.a0 > maxDiffed || g.b1-g.b0 > maxDiffed {
		i, j := (g.a0+g.a1)/2, (g.b0+g.b1)/2
		c.diff(gap{a0: g.a0, a1: i, b0: g.b0, b1: j})
		c.diff(gap{a0: i, a1: g.a1, b0: j, b1: g.b1})
		return
	}
	if g.empty() {
		return
	}
	// The library compares letters. Lines that one side lacks would only slow it.
	count(c.a[g.a0:g.a1], c.b[g.b0:g.b1])
	spell := func(lines []*Line, from, to int) (letters []rune, places []int) {
		for i := from; i < to; i++ {
			if key := lines[i].Key; key.inA > 0 && key.inB > 0 {
				letters, places = append(letters, rune(key.atA+1)), append(places, i)
			}
		}
		return letters, places
	}
	a, inA := spell(c.a, g.a0, g.a1)
	b, inB := spell(c.b, g.b0, g.b1)
	for _, part := range new(diffmatchpatch.DiffMatchPatch).DiffMainRunes(a, b, false) {
		for range part.Text {
			if part.Type == diffmatchpatch.DiffEqual {
				c.pair(inA[0], inB[0])
			}
			if part.Type != diffmatchpatch.DiffInsert {
				inA = inA[1:]
			}
			if part.Type != diffmatchpatch.DiffDelete {
				inB = inB[1:]
			}
		}
	}
}

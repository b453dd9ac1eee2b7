package blame

import (
	"math"
	"slices"

	"github.com/git-diary/git-diary/internal/text/source"
)

// placement is where the file has a hunk's lines.
type placement struct {
	start   int             // of the nodes that it spans
	origins []source.Origin // in the hunk, for each of those
	exact   bool
}

func (t *trial) place(h *hunk) (p placement) {
	if start, found := t.placeExactly(h); found {
		p = placement{start: start, origins: make([]source.Origin, len(h.after)), exact: true}
		for i := range p.origins {
			p.origins[i] = source.Origin{From: i, To: i + 1}
		}
		return p
	}
	lines, near := linesOf(t.nodes), 0
	for near < len(t.nodes) && near+t.nodes[near].skipped < h.near {
		near++
	}
	origins := source.Locate(h.after, lines, near)
	if t.isBorrowed() {
		keepMoves(lines, origins)
	}
	end := len(origins)
	for end > 0 && origins[end-1].To == 0 {
		end--
	}
	p.start = max(slices.IndexFunc(origins, source.Origin.Kept), 0)
	if end > 0 { // someone may have changed its first lines, or its last
		p.start, end = max(p.start-origins[p.start].From, 0), min(end+len(h.after)-origins[end-1].To, len(lines))
	}
	p.origins = origins[p.start:end]
	// Where only the lines that a turn took are in view, a missing line says nothing of a change.
	if t.until == nil {
		source.DropCoincidences(h.after, lines[p.start:end], p.origins)
		source.Resemble(h.after, lines[p.start:end], p.origins)
	}
	dropAdrift(h, lines[p.start:end], p.origins)
	dropLooseEnds(h, lines[p.start:end], p.origins)
	return p
}

// dropAdrift takes their origins from a block's lines if they are few, and none is beside the
// hunk's context: the same words in another place are someone else's.
func dropAdrift(h *hunk, lines []*source.Line, origins []source.Origin) {
	const enough = 2
	if !h.hasContext() {
		return
	}
	moored := make([]bool, len(h.after))
	for from, to := 0, 0; from < len(lines); from = max(to, from+1) {
		proof := 0
		for to = from; to < len(lines) && origins[to].To > 0 && (to == from || origins[to].Moved == origins[from].Moved); to++ {
			if !h.added[origins[to].From] && !lines[to].Blank() {
				proof = enough
			} else if !lines[to].Everyday() {
				proof++
			}
		}
		for _, o := range origins[from:to] {
			moored[o.From] = moored[o.From] || proof >= enough
		}
	}
	for _, b := range h.blocks {
		for j := 0; j < len(origins) && !slices.Contains(moored[b.from:b.to], true); j++ {
			if o := origins[j]; o.From >= b.from && o.To <= b.to {
				origins[j] = source.Origin{}
			}
		}
	}
}

// dropLooseEnds takes their origins from the braces and blank lines that follow
// someone else's line in the place of the hunk's own: they are as likely that one's.
func dropLooseEnds(h *hunk, lines []*source.Line, origins []source.Origin) {
	placed := source.Used(origins, len(h.after))
	for j := 1; j < len(lines); j++ {
		o := origins[j]
		if o.From > 0 && lines[j].Weight == 0 && origins[j-1].To == 0 && !placed[o.From-1] && h.added[o.From] {
			origins[j], placed[o.From] = source.Origin{}, false
		}
	}
}

// isBorrowed reports whether the edit is to another file. Its imports and braces are then as likely this file's own.
func (t *trial) isBorrowed() bool { return slices.Contains(t.sources, t.edit.path) }

// keepMoves takes their origins from the runs that are too short for a move, and from the everyday lines that open one.
func keepMoves(lines []*source.Line, origins []source.Origin) {
	for from, to := 0, 0; from < len(lines); from = max(to, from+1) {
		weight := 0
		for to = from; to < len(lines) && origins[to].To > 0; to++ {
			if weight > 0 || !lines[to].Everyday() {
				weight += lines[to].Weight
			} else {
				origins[to] = source.Origin{}
			}
		}
		if weight < source.MovedBetween {
			clear(origins[from:to])
		}
	}
}

// placeExactly prefers, of several places, that where most of the hunk's lines are new, and then the nearest.
func (t *trial) placeExactly(h *hunk) (best int, found bool) {
	if len(h.after) == 0 {
		return 0, true
	}
	most, near := -1, h.near
	if h.below != nil {
		near = indexOf(t.base.lines, []*source.Line{h.below})
	}
	distance := func(start int) int {
		at := start + t.nodes[start].skipped
		if h.below != nil && at < near {
			return math.MaxInt
		}
		return max(at-near, near-at)
	}
	for start := 0; start+len(h.after) <= len(t.nodes); start++ {
		nodes := t.nodes[start : start+len(h.after)]
		if nodes[0].Key != h.after[0].Key || !slices.EqualFunc(nodes, h.after, func(n *node, l *source.Line) bool { return n.Key == l.Key }) {
			continue
		}
		unsettled := 0
		for i, n := range nodes {
			if h.added[i] && !n.settled {
				unsettled++
			}
		}
		if unsettled > most || unsettled == most && distance(start) < distance(best) {
			most, best = unsettled, start
		}
	}
	return best, most >= 0
}

// landedBefore reports whether what is found of a hunk came with an earlier commit.
func (t *trial) landedBefore(h *hunk, p placement) bool {
	if h.whole {
		return false
	}
	brought, there, found, unsettled := 0, 0, false, false
	for i, o := range p.origins {
		n := t.nodes[p.start+i]
		if !o.Kept() || !slices.Contains(h.added[o.From:o.To], true) {
			continue
		}
		found, unsettled = true, unsettled || !n.settled
		switch {
		case !n.old:
			brought += n.Weight + 1
		case !t.removes.Has(n.Key):
			there += n.Weight + 1
		}
	}
	// A comparison may have taken another of two equal lines for the new one.
	isNewHere := p.exact && h.hasContext() && !t.baseHas(h) && t.allFresh(h)
	return found && !isNewHere && (there > brought || !unsettled)
}

func (t *trial) allFresh(h *hunk) bool {
	for i, line := range h.after {
		if h.added[i] && !line.Trivial() && (!t.fresh.Has(line.Key) || t.removes.Has(line.Key)) {
			return false
		}
	}
	return true
}

// baseHas reports whether the file had all of a hunk's lines together before the commit.
func (c *change) baseHas(h *hunk) bool {
	isNew := func(l *source.Line) bool { return !c.had.Has(l.Key) }
	return !slices.ContainsFunc(h.after, isNew) && indexOf(c.base.lines, h.after) >= 0
}

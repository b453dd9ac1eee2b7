package blame

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/source"
)

// stretch is nodes[from:to]: neighbours that are new, and whose texts an edit added.
type stretch struct {
	from, to int
	telling  int // lines that could name their writer
	sole     int // those of them that no other new line repeats
}

// undoHashes takes out the lines that an edit is known by only from their hashes, which do not say where they went.
func (t *trial) undoHashes() {
	const several, fewOthers = 2, 4
	stretches, copies := t.stretches()
	placed, telling := map[*source.Key]bool{}, 0
	take := func(s stretch) {
		telling += s.telling
		for _, n := range t.trim(t.afterNeighbour(s, copies)) {
			t.mark(n, fate{deed: Wrote, by: t.edit, byCommand: t.edit.file.Shell || t.edit.hasDiff})
			placed[n.Key] = true
		}
	}
	isOnlyPlace := func(n *node) bool { return !n.Trivial() && copies[n.Key] == 1 }
	var repeats []stretch
	repeated := 0
	for _, s := range stretches {
		switch {
		case t.isBorrowed() && s.sole < several:
		case slices.ContainsFunc(t.nodes[s.from:s.to], isOnlyPlace):
			take(s)
		case t.isAlone(s):
			repeats, repeated = append(repeats, s), repeated+s.to-s.from
		}
	}
	// If the turn added too few lines for all of these, to choose among them would be to guess.
	if len(t.written)+repeated <= t.edit.file.Added {
		for _, s := range repeats {
			take(s)
		}
	}
	t.byHashes = telling >= several || telling > 0 && len(placed)*fewOthers >= len(t.edit.unplaced)
	t.strays += max(len(t.edit.unplaced)-len(placed), 0)
	t.nodes = slices.DeleteFunc(t.nodes, func(n *node) bool { return n.deed != "" })
}

// stretches also counts the new lines that have each key.
func (t *trial) stretches() (stretches []stretch, copies map[*source.Key]int) {
	copies = map[*source.Key]int{}
	for _, n := range t.nodes {
		if !n.old {
			copies[n.Key]++
		}
	}
	for i := 0; i < len(t.nodes); i++ {
		s, blank := stretch{from: i}, true
		for ; i < len(t.nodes) && t.isHashed(t.nodes[i]); i++ {
			n := t.nodes[i]
			blank = blank && n.Blank()
			if t.tells(n.Line) {
				s.telling++
			}
			if t.isSole(n, copies) {
				s.sole++
			}
		}
		if s.to = i; !blank {
			stretches = append(stretches, s)
		}
	}
	return stretches, copies
}

func (t *trial) isSole(n *node, copies map[*source.Key]int) bool {
	return t.tells(n.Line) && copies[n.Key] == 1
}

func (t *trial) isHashed(n *node) bool {
	if n.old || t.made[n] {
		return false
	}
	hashes := n.Hashes()
	return n.Blank() || t.edit.unplaced[hashes[0]] || t.edit.unplaced[hashes[1]] || n.Trivial() && t.edit.has(n.Line)
}

// isForeign reports whether there is a new line at an index beside a stretch, and so one of someone else's.
func (t *trial) isForeign(i int) bool { return i >= 0 && i < len(t.nodes) && !t.nodes[i].old }

func (t *trial) isAlone(s stretch) bool { return !t.isForeign(s.from-1) && !t.isForeign(s.to) }

// afterNeighbour leaves someone else's block above a stretch its last lines, if the stretch only repeats them further down.
func (t *trial) afterNeighbour(s stretch, copies map[*source.Key]int) stretch {
	nodes := t.nodes[s.from:s.to]
	sole := slices.IndexFunc(nodes, func(n *node) bool { return t.isSole(n, copies) })
	if !t.isForeign(s.from-1) || sole < 0 {
		return s
	}
	// The first line of its own is in the block that begins with the least indented line above it.
	first := sole
	for i, n := range slices.Backward(nodes[:sole]) {
		if !n.Trivial() && n.Indent() <= nodes[first].Indent() {
			first = i
		}
	}
	for i, n := range slices.Backward(nodes[:first]) {
		if !n.Trivial() {
			s.from += i + 1
			break
		}
	}
	return s
}

// trim leaves a neighbour the lines that close its block, and those that may open its next.
func (t *trial) trim(s stretch) []*node {
	nodes := t.nodes[s.from:s.to]
	first := slices.IndexFunc(nodes, func(n *node) bool { return !n.Trivial() })
	if first < 0 {
		return nodes
	}
	last, indent := first, nodes[first].Indent()
	for i, n := range nodes {
		if !n.Trivial() {
			last, indent = i, min(indent, n.Indent())
		}
	}
	opens := func(n *node) bool {
		return n.Weight > 0 && n.Indent() <= indent && strings.ContainsAny(n.Text, "{:")
	}
	for first > 0 && (!t.isForeign(s.from-1) || opens(nodes[first-1])) {
		first--
		if !nodes[first].Blank() {
			indent = min(indent, nodes[first].Indent())
		}
	}
	open := 0
	for _, n := range nodes[first : last+1] {
		open = max(open+n.Depth(), 0)
	}
	closes := func(n *node) bool { return !n.Blank() && n.Indent() >= indent && open+n.Depth() >= 0 }
	for last+1 < len(nodes) && (!t.isForeign(s.to) || closes(nodes[last+1])) {
		last++
		open += nodes[last].Depth()
	}
	return nodes[first : last+1]
}

package source

import (
	"cmp"
	"slices"
)

// The letters and digits that make equal text a move, as they do for git.
const (
	MovedWithin  = 20 // a file
	MovedBetween = 40 // files
)

// Moves returns the origins of those lines of b that were taken from a, in any order. A run of
// lines counts if it weighs enough, or if it has one that rare, which may be nil, vouches for.
func Moves(a, b []*Line, least int, rare func(*Line) bool) []Origin {
	c := newComparison(a, b)
	if rare == nil {
		rare = func(l *Line) bool { return l.Weight >= least }
	}
	c.findMoves(least, rare)
	c.attachBrackets()
	return c.origins
}

// findMoves pairs the runs that are left on both sides, the heaviest first.
func (c *comparison) findMoves(least int, rare func(*Line) bool) {
	if !c.hasLeftovers() {
		return
	}
	whole := gap{a1: len(c.a), b1: len(c.b)}
	runs := c.runs(whole)
	slices.SortStableFunc(runs, func(x, y gap) int { return cmp.Compare(weigh(c.b[y.b0:y.b1]), weigh(c.b[x.b0:x.b1])) })
	if rare == nil && len(runs) > 0 {
		count(c.a, c.b)
		rare = func(l *Line) bool { return l.Key.unique() }
	}
	for _, run := range runs {
		run = c.unpaired(run)
		lines, telling, vouched := c.b[run.b0:run.b1], 0, false
		for _, line := range lines {
			if c.counts(line) {
				telling, vouched = telling+1, vouched || !line.Trivial() && rare(line)
			}
		}
		if vouched || telling > 1 && weigh(lines) >= least {
			c.join(run, true)
		}
	}
	for _, piece := range c.rewraps(whole) {
		follows := piece.b0 > 0 && c.origins[piece.b0-1].Moved && c.origins[piece.b0-1].To == piece.a0
		leads := piece.b1 < len(c.b) && c.origins[piece.b1].Moved && c.origins[piece.b1].From == piece.a1
		if (follows || leads || weigh(c.b[piece.b0:piece.b1]) >= least) && !slices.Contains(c.used[piece.a0:piece.a1], true) {
			c.join(piece, true)
		}
	}
}

// counts reports whether a line is worth looking for elsewhere.
func (c *comparison) counts(l *Line) bool { return l.Weight > 0 && (!c.wary || !l.Trivial()) }

// hasLeftovers reports whether each side has a line without a partner that is worth one.
func (c *comparison) hasLeftovers() bool {
	inA := false
	for i, used := range c.used {
		inA = inA || !used && c.counts(c.a[i])
	}
	for j := 0; inA && j < len(c.b); j++ {
		if c.origins[j].To == 0 && c.counts(c.b[j]) {
			return true
		}
	}
	return false
}

func (c *comparison) free(i, j int) bool { return !c.used[i] && c.origins[j].To == 0 }

// unpaired returns the first stretch of a run that no other has taken.
func (c *comparison) unpaired(run gap) gap {
	for !run.empty() && !c.free(run.a0, run.b0) {
		run.a0, run.b0 = run.a0+1, run.b0+1
	}
	n := 0
	for run.a0+n < run.a1 && c.free(run.a0+n, run.b0+n) {
		n++
	}
	return gap{a0: run.a0, a1: run.a0 + n, b0: run.b0, b1: run.b0 + n}
}

// maxTwins bounds the places at which one text is tried.
const maxTwins = 16

// runs returns the stretches of free lines in a gap that are equal on both sides, and have a line that counts.
func (c *comparison) runs(g gap) (runs []gap) {
	places := map[*Key][]int{}
	for i := g.a0; i < g.a1; i++ {
		if line := c.a[i]; !c.used[i] && c.counts(line) && len(places[line.Key]) < maxTwins {
			places[line.Key] = append(places[line.Key], i)
		}
	}
	equal := func(i, j int) bool {
		return i >= g.a0 && j >= g.b0 && i < g.a1 && j < g.b1 && c.free(i, j) && c.a[i].Key == c.b[j].Key
	}
	reached := map[int]int{} // in b, by the distance between the sides
	for j := g.b0; j < g.b1 && len(places) > 0; j++ {
		if c.origins[j].To > 0 {
			continue
		}
		for _, i := range places[c.b[j].Key] {
			if reached[j-i] > j {
				continue
			}
			run := gap{a0: i, a1: i, b0: j, b1: j}
			for equal(run.a0-1, run.b0-1) {
				run.a0, run.b0 = run.a0-1, run.b0-1
			}
			for equal(run.a1, run.b1) {
				run.a1, run.b1 = run.a1+1, run.b1+1
			}
			runs, reached[j-i] = append(runs, run), run.b1
		}
	}
	return runs
}

// Resemble gives the lines of b that have no origin one that they were changed
// from, where a has lost a line with mostly the same words in the same place.
func Resemble(a, b []*Line, origins []Origin) {
	used := Used(origins, len(a))
	const reach = 50 // lines that are tried for each
	next := 0
	for j, o := range origins {
		if o.To > 0 && !o.Moved {
			next = o.To
		}
		if o.To > 0 || b[j].Trivial() {
			continue
		}
		best, most := -1, 0.5
		for i := next; i < min(len(a), next+reach) && (!used[i] || a[i].Trivial()); i++ {
			if share := likeness(a[i], b[j]); !used[i] && (share > most || share == most && best < 0) {
				best, most = i, share
			}
		}
		if best >= 0 {
			origins[j], used[best], next = Origin{From: best, To: best + 1, Changed: true}, true, best+1
		}
	}
}

// likeness is the share of two lines' letters that are in words that both have.
func likeness(a, b *Line) float64 {
	shared := func(one, other *Line) (letters int) {
		for _, word := range one.words() {
			if slices.Contains(other.words(), word) {
				letters += len(word.text)
			}
		}
		return letters
	}
	const longest = 1000 // the work grows with its square
	if max(a.Weight, b.Weight) > longest {
		return 0
	}
	return float64(shared(a, b)+shared(b, a)) / float64(max(shared(a, a)+shared(b, b), 1))
}

package source

import "slices"

// Locate is [Align] where a is a part of a text that b once was, near a line of b or, with -1, anywhere.
func Locate(a, b []*Line, near int) []Origin {
	c := newComparison(a, b)
	c.near, c.wary = near, true
	c.compare(gap{a1: len(a), b1: len(b), openStart: true, openEnd: true})
	c.dropChance()
	c.findMoves(MovedWithin, nil)
	c.attachBrackets()
	return c.origins
}

// longestRun anchors a part that has no line of its own: at the most text that agrees, and then the nearest.
func (c *comparison) longestRun(g gap) (best []gap) {
	most := 0
	distance := func(run gap) int { return max(run.b0-run.a0-c.near, c.near-run.b0+run.a0) }
	for _, run := range c.runs(g) {
		weight := weigh(c.b[run.b0:run.b1])
		if weight > most || weight == most && best != nil && distance(run) < distance(best[0]) {
			most, best = weight, []gap{run}
		}
	}
	return best
}

// dropChance undoes the pairs that may be chance: those of a short run of
// common lines, unless it lies just where a surer run puts it.
func (c *comparison) dropChance() {
	const long = 3
	count(c.a, c.b)
	var runs []gap
	for j, o := range c.origins {
		if last := len(runs) - 1; o.To > 0 && last >= 0 && runs[last].b1 == j && o.From <= runs[last].a1 {
			runs[last].a1, runs[last].b1 = o.To, j+1
		} else if o.To > 0 {
			runs = append(runs, gap{a0: o.From, a1: o.To, b0: j, b1: j + 1})
		}
	}
	sure := func(run gap) bool {
		lines := c.b[run.b0:run.b1]
		return slices.ContainsFunc(lines, func(l *Line) bool { return !l.Trivial() && (l.Key.inB == 1 || len(lines) >= long) })
	}
	for n, run := range runs {
		follows := n > 0 && sure(runs[n-1]) && run.a0-runs[n-1].a1 == run.b0-runs[n-1].b1
		leads := n+1 < len(runs) && sure(runs[n+1]) && runs[n+1].a0-run.a1 == runs[n+1].b0-run.b1
		if !sure(run) && !follows && !leads {
			clear(c.origins[run.b0:run.b1])
			clear(c.used[run.a0:run.a1])
		}
	}
}

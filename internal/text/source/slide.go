package source

import (
	"slices"
	"strings"
)

// Slide moves each run of lines that only one side has to where a person would put it. Where
// its last lines repeat those before it, a comparison may have begun it in the middle of a block.
func Slide(a, b []*Line, origins []Origin) {
	const none, fixed = -1, -2
	if len(a) == 0 {
		return
	}
	table := a[0].table
	table.room = slices.Grow(table.room[:0], len(a)+len(b))
	inA, inB := table.room[:len(b)], table.room[len(b):len(a)+len(b)]
	for i := range inB {
		inB[i] = none
	}
	for j, o := range origins {
		switch {
		case o.To == 0:
			inA[j] = none
		case o.Rewrap || o.Moved:
			inA[j] = fixed
			for i := o.From; i < o.To; i++ {
				inB[i] = fixed
			}
		default:
			inA[j], inB[o.From] = o.From, j
		}
	}
	slideSide(a, inB, inA)
	slideSide(b, inA, inB)
	for j, i := range inA {
		if i >= 0 {
			origins[j] = Origin{From: i, To: i + 1}
		} else if i == none {
			origins[j] = Origin{}
		}
	}
}

// slideSide takes the partner of each line, which is -1 if it has none, and the same for the other side.
func slideSide(lines []*Line, partners, others []int) {
	swap := func(alone, paired int) {
		partners[alone], partners[paired], others[partners[paired]] = partners[paired], -1, alone
	}
	for from := 0; from < len(lines); from++ {
		to := from
		for to < len(lines) && partners[to] == -1 {
			to++
		}
		if to == from || replaces(partners, len(others), from, to) {
			from = to
			continue
		}
		size, first, last := to-from, from, from
		for first > 0 && partners[first-1] >= 0 && lines[first-1] == lines[first-1+size] {
			first--
		}
		for last+size < len(lines) && partners[last+size] >= 0 && lines[last] == lines[last+size] {
			last++
		}
		best := last
		for start := last - 1; start >= first; start-- {
			if awkwardness(lines, start) < awkwardness(lines, best) {
				best = start
			}
		}
		for ; from > best; from-- {
			swap(from+size-1, from-1)
		}
		for ; from < best; from++ {
			swap(from, from+size)
		}
		from += size - 1
	}
}

// replaces reports whether the other side has lines of its own in the place of a run.
func replaces(partners []int, others, from, to int) bool {
	before, after := -1, others
	if from > 0 {
		before = partners[from-1]
	}
	if to < len(partners) {
		after = partners[to]
	}
	return after != before+1
}

// awkwardness is low where a block begins: little indented, and after a blank line.
func awkwardness(lines []*Line, start int) int {
	at := start
	for at+1 < len(lines) && lines[at].Blank() {
		at++
	}
	score := 4 * lines[at].Indent()
	if strings.IndexAny(lines[at].Key.text, ")]}") == 0 {
		score += 64
	}
	if start > 0 && !lines[start-1].Blank() && at == start {
		score += 2
	}
	return score
}

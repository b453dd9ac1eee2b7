package source

import (
	"slices"
	"sync"
)

// DropCoincidences takes their origins from the lines that a rewrite is likely to have by chance.
func DropCoincidences(a, b []*Line, origins []Origin) {
	alike := sync.OnceValue(func() []Origin {
		alike := slices.Clone(origins)
		Resemble(a, b, alike)
		return alike
	})
	isNew := func(j int) bool { return origins[j].To == 0 && alike()[j].To == 0 }
	used := sync.OnceValue(func() []bool { return Used(alike(), len(a)) })
	isLost := func(i int) bool { return i >= 0 && i < len(a) && !used()[i] }

	// A run that is too short for a move, where the lines on both sides were replaced by unlike ones.
	for from, to := 0, 0; from < len(b); from = to + 1 {
		for to = from; to < len(b) && origins[to].Kept(); {
			to++
		}
		isShort := from > 0 && from < to && to < len(b) && weigh(b[from:to]) < MovedWithin
		if isShort && isNew(from-1) && isNew(to) && isLost(origins[from].From-1) && isLost(origins[to-1].To) {
			clear(origins[from:to])
		}
	}

	// The end of a block that a new line opens, and the blank line after it.
	for j, line := range b {
		if origins[j].To > 0 || line.Depth() <= 0 {
			continue
		}
		end := j + 1
		for end < len(b) && (b[end].Blank() || b[end].Indent() > line.Indent()) {
			end++
		}
		if end < len(b) && origins[end].Kept() && b[end].Weight == 0 && b[end].Depth() < 0 && isNew(j) {
			origins[end] = Origin{}
			if end+1 < len(b) && b[end+1].Blank() {
				origins[end+1] = Origin{}
			}
		}
	}
}

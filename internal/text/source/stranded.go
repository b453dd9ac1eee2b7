package source

import "slices"

// DropStranded takes their origins from the runs that are too short for a move, where
// the lines on both sides were replaced by unlike ones. A rewrite has such lines by chance.
func DropStranded(a, b []*Line, origins []Origin) {
	var alike []Origin
	var used []bool
	for from, to := 0, 0; from < len(b); from = to + 1 {
		for to = from; to < len(b) && origins[to].Kept(); {
			to++
		}
		if from == 0 || to == from || to == len(b) || weigh(b[from:to]) >= MovedWithin {
			continue
		}
		if alike == nil {
			alike = slices.Clone(origins)
			Resemble(a, b, alike)
			used = Used(alike, len(a))
		}
		above, below := origins[from].From-1, origins[to-1].To
		isReplaced := above >= 0 && below < len(a) && !used[above] && !used[below]
		if isReplaced && alike[from-1].To == 0 && alike[to].To == 0 {
			clear(origins[from:to])
		}
	}
}

package replay

import (
	"slices"
	"strings"
)

// parts divides a commit into pieces of a turn's size. Files between which lines move stay together.
// It also returns the files that have a share in any move.
func (t *truth) parts(changes []change) (parts [][]change, moving map[string]bool) {
	const mostFiles, mostLines = 12, 500
	moving = map[string]bool{}
	group, added := make([]int, len(changes)), make([]int, len(changes))
	for i := range group {
		group[i] = i
	}
	for i, origins := range t.origins(changes) {
		for _, o := range origins {
			if o == nil {
				added[i]++
			} else if o.isMoved {
				moving[changes[i].path()], moving[changes[o.change].path()] = true, true
				unite(group, group[i], group[o.change])
			}
		}
	}
	size := 0
	for leader := range changes {
		if group[leader] != leader {
			continue
		}
		if len(parts) == 0 || len(parts[len(parts)-1]) >= mostFiles || size >= mostLines {
			parts, size = append(parts, nil), 0
		}
		for i, c := range changes {
			if group[i] == leader {
				parts[len(parts)-1], size = append(parts[len(parts)-1], c), size+added[i]
			}
		}
	}
	return parts, moving
}

func unite(group []int, a, b int) {
	for i := range group {
		if group[i] == max(a, b) {
			group[i] = min(a, b)
		}
	}
}

// divide shares out changes between two writers, one after the other. Of a file that is neither renamed nor
// part of a move, each hunk and each added paragraph goes to the person by chance. The rest is the turn's.
func (s *stage) divide(changes []change, moving map[string]bool, isPersonFirst bool) (person, turn []change) {
	const personsShare = 0.3
	for _, c := range changes {
		canShare := !moving[c.path()] && (c.from == c.to || c.from == "") && c.after != ""
		if !canShare {
			turn = append(turn, c)
			continue
		}
		between := partly(c, func() bool { return s.chance(personsShare) == isPersonFirst })
		first, second := []change{{c.from, c.to, c.before, between}}, []change{{c.to, c.to, between, c.after}}
		switch between {
		case c.before:
			first, second = nil, []change{c}
		case c.after:
			second = nil
		}
		if !isPersonFirst {
			first, second = second, first
		}
		person, turn = append(person, first...), append(turn, second...)
	}
	return person, turn
}

// partly returns a file with those pieces of a change that are taken.
func partly(c change, isTaken func() bool) string {
	const near = 2
	before, after := lines(c.before), lines(c.after)
	var result []string
	at := 0
	for _, h := range hunks(before, after, near) {
		result, at = append(result, before[at:h.start]...), h.end
		added := after[h.newStart:h.newEnd]
		switch {
		case h.start == h.end:
			paragraphs := strings.SplitAfter(join(added), "\n\n")
			result = append(result, slices.DeleteFunc(paragraphs, func(string) bool { return !isTaken() })...)
		case isTaken():
			result = append(result, added...)
		default:
			result = append(result, before[h.start:h.end]...)
		}
	}
	return join(result, before[at:])
}

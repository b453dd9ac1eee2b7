package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// favourCloseWords looks at where the weightiest words stand in the best documents.
func (a *asking) favourCloseWords() {
	const candidates, mostWords = 200, 12
	words := lists.Keep(a.found, func(w foundWord) bool { return !w.made })
	slices.SortStableFunc(words, func(v, w foundWord) int { return cmp.Compare(w.worth, v.worth) })
	words = words[:min(len(words), mostWords)]
	slices.SortStableFunc(words, func(v, w foundWord) int { return v.at - w.at })
	if len(words) < 2 {
		return
	}
	best := a.take(a.total, candidates, nil)
	positions := lists.Map(words, func(w foundWord) [][]int {
		forms := lists.Keep(w.forms, func(form alike) bool { return form.corpus == ofEntries && form.isItself() })
		return a.positions(lists.Map(forms, func(form alike) headword { return form.headword }), best)
	})
	for i, doc := range best {
		a.total.of[doc] += a.timely(doc) * a.worth[doc] * closeness(words, lists.Map(positions, func(ofWord [][]int) []int { return ofWord[i] }))
	}
}

// closeness is highest where rare words stand side by side, as they did in the question.
func closeness(words []foundWord, positions [][]int) (sum float32) {
	const sideBySide, inOnePhrase = 3, 4
	for i := range words {
		for j := i + 1; j < len(words); j++ {
			forwards := leastDistance(positions[i], positions[j])
			distance := min(forwards, leastDistance(positions[j], positions[i]))
			if distance >= apart {
				continue
			}
			near := 0.4 / (1 + float32(distance)/8)
			if j == i+1 && distance <= sideBySide {
				near += 0.3
			}
			if asked := words[j].at - words[i].at; asked <= inOnePhrase && forwards <= asked+1 {
				near += 0.5
			}
			sum += near * min(words[i].worth, words[j].worth)
		}
	}
	return sum
}

// leastDistance is how soon one of some positions is followed by one of others.
func leastDistance(first, then []int) int {
	least := math.MaxInt
	for _, at := range first {
		for len(then) > 0 && then[0] <= at {
			then = then[1:]
		}
		if len(then) > 0 {
			least = min(least, then[0]-at)
		}
	}
	return least
}

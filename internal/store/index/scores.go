package index

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// scores has a number for each document, and lists those whose number is not 0.
type scores struct {
	of   []float32
	docs []int32
}

// newScores uses again what was released, as fresh memory costs more than the work in it.
func (c *contest) newScores() *scores {
	if last := len(c.released) - 1; last >= 0 {
		s := c.released[last]
		c.released = c.released[:last]
		s.clear()
		return s
	}
	return &scores{of: make([]float32, len(c.docs)), docs: make([]int32, 0, len(c.docs))}
}

func (c *contest) release(s *scores) { c.released = append(c.released, s) }

// add takes a positive number.
func (s *scores) add(doc int32, more float32) {
	if s.of[doc] == 0 {
		s.docs = append(s.docs, doc)
	}
	s.of[doc] += more
}

// narrow keeps the documents that both have, with the numbers that join makes.
func (s *scores) narrow(other *scores, join func(own, others float32) float32) {
	s.docs = slices.DeleteFunc(s.docs, func(doc int32) bool {
		if other.of[doc] == 0 {
			s.of[doc] = 0
			return true
		}
		s.of[doc] = join(s.of[doc], other.of[doc])
		return false
	})
}

func (s *scores) clear() {
	for _, doc := range s.docs {
		s.of[doc] = 0
	}
	s.docs = s.docs[:0]
}

// rarity and [saturated] are the two halves of BM25.
func rarity(holders, all float32) float32 {
	return float32(math.Log(float64(1 + (max(all-holders, 0)+0.5)/(holders+0.5))))
}

// saturated says what a word's weight counts for in a text whose length is some part of the mean.
func saturated(weight, length float32) float32 {
	const k, b = 0.5, 0.45
	return weight * (k + 1) / (weight + k*(1-b+b*length))
}

func (c *contest) lengthOf(doc int32) float32 { return float32(c.docs[doc].length) / c.meanLength }

// next returns in order so many of the documents that come after one, by their scores and among equals the newest first.
func (c *contest) next(s *scores, after int32, size int) (docs []int32) {
	order := func(a, b int32) int {
		if s.of[a] != s.of[b] {
			return cmp.Compare(s.of[b], s.of[a])
		}
		return cmp.Compare(c.docs[b].key, c.docs[a].key)
	}
	var floor float32
	trim := func() {
		slices.SortFunc(docs, order)
		if len(docs) > size {
			docs, floor = docs[:size], s.of[docs[size-1]]
		}
	}
	for _, doc := range s.docs {
		if s.of[doc] >= floor && (after == none || order(after, doc) < 0) {
			docs = append(docs, doc)
		}
		if len(docs) == 4*size {
			trim()
		}
	}
	trim()
	return docs
}

const none = -1

// best yields, from the best, the documents that the whole filter chooses and that a check keeps, unless that is nil.
// A check costs about as much for many as for one, so they go to it in batches that grow.
func (c *contest) best(s *scores, keep func([]int32) []int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for size, left, last := 256, len(s.docs), int32(none); left > 0; size, left = size*8, left-size {
			docs := c.next(s, last, size)
			last = docs[len(docs)-1]
			if keep != nil {
				docs = keep(docs)
			}
			for _, doc := range docs {
				if c.chooses(doc) && !yield(doc) {
					return
				}
			}
		}
	}
}

func (c *contest) chooses(doc int32) bool {
	if c.further == nil {
		return true
	}
	one := *c.further
	one.first, one.last = c.docs[doc].key, c.docs[doc].key
	where, args := one.where()
	return c.number("SELECT 1 FROM entries"+where, args...) != 0
}

// fairShare is how many of a session's documents come before those of any worse session.
const fairShare = 3

// take returns so many of the best documents, and keeps one long session from crowding out the others.
func (c *contest) take(s *scores, wanted int, keep func([]int32) []int32) []int32 {
	var taken, later []int32
	shown := map[int32]int{}
	for doc := range c.best(s, keep) {
		if session := c.docs[doc].session; shown[session] == fairShare {
			later = append(later, doc)
		} else {
			shown[session]++
			taken = append(taken, doc)
		}
		if len(taken) == wanted {
			break
		}
	}
	taken = append(taken, later...)
	return taken[:min(len(taken), wanted)]
}

package index

import (
	"container/heap"
	"iter"
	"math"
	"slices"

	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// contest ranks all the documents that a filter admits.
type contest struct {
	reader
	filter   Filter
	segments []segment

	docs       []document // those that the filter's places or period leave out are gone
	count      float32    // of the others
	meanLength float32
	worth      []float32 // see [contest.appraise]
	stepsFor   []int32   // the document for which another copy's steps count

	further *selection     // the rest of the filter, which only the table of entries can answer; or nil
	asked   int            // how often it was
	chosen  map[int64]bool // all the keys that it chooses, once it was asked too often
}

func (r reader) newContest(f Filter) *contest {
	c := &contest{reader: r, filter: f, docs: r.allDocuments(), segments: r.segments(ofEntries)}
	if f.form().steps {
		c.segments = r.segments(ofSteps)
	}
	s := r.selection(f)
	admitted := make([]bool, len(r.places))
	places, _ := r.placesFor(f)
	for _, place := range places {
		admitted[place] = true
	}
	isIn := func(d document) bool { return !d.isGone() && admitted[d.place] && s.first <= d.key && d.key <= s.last }
	if s.steps && s.anyCopy {
		c.lendSteps(isIn)
	}
	var length float64
	for i, d := range c.docs {
		if isIn(d) {
			c.count, length = c.count+1, length+float64(d.length)
		} else {
			c.docs[i].place = gone
		}
	}
	c.meanLength = max(float32(length)/max(c.count, 1), 1)
	c.appraise()
	if s.byEntry {
		c.further = s
	}
	return c
}

// appraise says what each document's matches count for. People come back for a decision or a fix, and
// not for the commit or the rename that followed. A turn is also known by the session that it is in.
func (c *contest) appraise() {
	type count struct{ all, chores, settling uint8 }
	sessions := make([]count, len(c.docs))
	for _, d := range c.docs {
		if s := &sessions[d.session]; !d.isGone() && s.all < math.MaxUint8 {
			s.all++
			switch d.importance {
			case describe.Chore:
				s.chores++
			case describe.Settles:
				s.settling++
			}
		}
	}
	c.worth = make([]float32, len(c.docs))
	for i, d := range c.docs {
		c.worth[i] = [...]float32{describe.Chore: 0.6, describe.Ordinary: 1, describe.Settles: 1.2}[d.importance]
		s := sessions[d.session]
		mostlyChores := s.chores >= s.all-s.chores || c.docs[d.session].importance == describe.Chore
		if s.settling == 0 && mostlyChores {
			c.worth[i] *= 0.7
		}
	}
}

// lendSteps lets the steps that the user has kept at home count for the copy that stands in a team's diary.
func (c *contest) lendSteps(isIn func(document) bool) {
	if !slices.ContainsFunc(c.places, func(p place) bool { return p.own && p.spare && p.entries > 0 }) {
		return
	}
	standing := make([]int32, len(c.docs)) // by entry, and counted from 1
	for i, d := range c.docs {
		if isIn(d) && c.places[d.place].own {
			standing[d.entry] = int32(i) + 1
		}
	}
	c.stepsFor = make([]int32, len(c.docs))
	for i, d := range c.docs {
		c.stepsFor[i] = int32(i)
		if !d.isGone() && c.places[d.place].own && standing[d.entry] != 0 {
			c.stepsFor[i] = standing[d.entry] - 1
		}
	}
}

// each yields a headword's postings in the documents that compete.
func (c *contest) each(h headword, withPositions bool, yield func(posting)) {
	for p := range c.postings(h, withPositions) {
		if h.corpus == ofSteps && c.stepsFor != nil {
			p.doc = c.stepsFor[p.doc]
		}
		if !c.docs[p.doc].isGone() {
			yield(p)
		}
	}
}

// scores has a number for each document, and lists those whose number is not 0.
type scores struct {
	of   []float32
	docs []int32
}

func (c *contest) newScores() *scores {
	return &scores{of: make([]float32, len(c.docs)), docs: make([]int32, 0, len(c.docs))}
}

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

// queue gives documents by their scores, and among equals the newest first. It sorts no further than it is read.
type queue struct {
	docs  []int32
	score []float32
	all   []document
}

func (c *contest) newQueue(s *scores) *queue {
	q := &queue{slices.Clone(s.docs), s.of, c.docs}
	heap.Init(q)
	return q
}

func (q *queue) Len() int      { return len(q.docs) }
func (q *queue) Swap(i, j int) { q.docs[i], q.docs[j] = q.docs[j], q.docs[i] }
func (q *queue) Push(doc any)  { q.docs = append(q.docs, doc.(int32)) }

func (q *queue) Less(i, j int) bool {
	a, b := q.docs[i], q.docs[j]
	return q.score[a] > q.score[b] || q.score[a] == q.score[b] && q.all[a].key > q.all[b].key
}

func (q *queue) Pop() any {
	last := q.docs[len(q.docs)-1]
	q.docs = q.docs[:len(q.docs)-1]
	return last
}

// best yields the documents that the whole filter chooses, from the best.
func (c *contest) best(s *scores) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for q := c.newQueue(s); q.Len() > 0; {
			if doc := heap.Pop(q).(int32); c.chooses(doc) && !yield(doc) {
				return
			}
		}
	}
}

// chooses asks about one entry at a time, until it seems that the filter chooses few.
func (c *contest) chooses(doc int32) bool {
	const often = 500
	if c.further == nil {
		return true
	}
	key := c.docs[doc].key
	c.asked++
	if c.asked < often {
		one := *c.further
		one.first, one.last = key, key
		where, args := one.where()
		return c.number("SELECT 1 FROM entries"+where, args...) != 0
	}
	if c.chosen == nil {
		c.chosen = map[int64]bool{}
		where, args := c.further.where()
		for row := range c.query("SELECT n FROM entries"+where, args...) {
			c.chosen[row.ColumnInt64(0)] = true
		}
	}
	return c.chosen[key]
}

// fairShare is how many of a session's documents come before those of any worse session.
const fairShare = 3

// take returns so many of the best documents, of those that hold unless that is nil. It keeps one long session from crowding out the others.
func (c *contest) take(s *scores, wanted int, holds func(doc int32) bool) []int32 {
	var taken, later []int32
	shown := map[int32]int{}
	for doc := range c.best(s) {
		session := c.docs[doc].session
		if shown[session] == fairShare && len(later) >= wanted || holds != nil && !holds(doc) {
			continue
		}
		if shown[session] == fairShare {
			later = append(later, doc)
			continue
		}
		shown[session]++
		taken = append(taken, doc)
		if len(taken) == wanted {
			break
		}
	}
	taken = append(taken, later...)
	return taken[:min(len(taken), wanted)]
}

// wanted is how many results reach to the end of a filter's page.
func (f Filter) wanted() int {
	if f.Limit <= 0 {
		return math.MaxInt
	}
	return max(f.Offset, 0) + f.Limit
}

func pageOf[T any](all []T, f Filter) []T { return all[min(max(f.Offset, 0), len(all)):] }

// BySession groups hits. The session with the best hit comes first, and an entry without a session is a group of its own.
func BySession(hits []Hit) [][]Hit {
	keys, groups := lists.Group(hits, func(hit Hit) [2]string {
		if !IsSession(hit.Item.Session) {
			return [2]string{hit.Item.Member, hit.Item.ID}
		}
		return [2]string{hit.Item.Member, hit.Item.Session}
	})
	return lists.Map(keys, func(key [2]string) []Hit { return groups[key] })
}

// IsSession reports whether an entry's session is one. Some imported entries have a stand-in, which joins unrelated work.
func IsSession(id string) bool { return id != "" && id != "manual" && id != "unknown" }

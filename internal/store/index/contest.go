package index

import (
	"fmt"
	"slices"
)

// contest ranks all the documents that a filter admits.
type contest struct {
	reader
	filter   Filter
	segments []segment

	*field // nil until [contest.admit]

	list     []uint64 // these are only space to work in
	slot     []int32
	released []*scores
}

// field is the documents that a filter admits. It does not change, and serves one search after another.
type field struct {
	chosenBy string

	docs       []document // those that the filter's places or period leave out are gone
	count      float32    // of the others
	meanLength float32
	worth      []float32 // see [field.appraise]; 0 for those that are gone
	stepsFor   []int32   // the document for which another copy's steps count

	further *selection // what only the table of entries can say of the filter, unless that has been asked; or nil
}

func (r reader) newContest(f Filter) *contest {
	if f.form().steps {
		return &contest{reader: r, filter: f, segments: r.segments(ofSteps)}
	}
	return &contest{reader: r, filter: f, segments: r.segments(ofEntries)}
}

// admit is put off for as long as may be: a search for a word that the lexicon lacks can do without.
func (c *contest) admit() {
	if c.field != nil {
		return
	}
	s := c.selection(c.filter)
	chosenBy := fmt.Sprintf("%#v", []any{s.first, s.last, s.sql, s.args, s.steps && s.anyCopy})
	if c.lastField != nil && c.lastField.chosenBy == chosenBy {
		c.field = c.lastField
		return
	}
	c.field = &field{chosenBy: chosenBy, docs: c.allDocuments()}
	c.choose(s)
	c.appraise()
	if c.err == nil {
		c.lastField = c.field
	}
}

func (c *contest) choose(s *selection) {
	admitted := make([]bool, len(c.places))
	places, _ := c.placesFor(c.filter)
	for _, place := range places {
		admitted[place] = true
	}
	isIn := func(d document) bool { return !d.isGone() && admitted[d.place] && s.first <= d.key && d.key <= s.last }
	if s.steps && s.anyCopy {
		c.lendSteps(isIn)
	}
	few := c.fewChosen(s)
	var length float64
	for i, d := range c.docs {
		if isIn(d) && (few == nil || few[i]) {
			c.count, length = c.count+1, length+float64(d.length)
		} else {
			c.docs[i].place = gone
		}
	}
	c.meanLength = max(float32(length)/max(c.count, 1), 1)
}

// fewChosen asks the table of entries about the rest of a filter. If that
// chooses many it returns nil, since it then costs less to ask about the best alone.
func (c *contest) fewChosen(s *selection) []bool {
	const many = 2000
	if !s.byEntry {
		return nil
	}
	chosen, count := make([]bool, len(c.docs)), 0
	where, args := s.where(many)
	for row := range c.query("SELECT doc FROM entries"+where+" LIMIT ?", args...) {
		chosen[row.ColumnInt(0)] = true
		count++
	}
	if count == many {
		c.further, chosen = s, nil
	}
	return chosen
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

// addWeights adds a word's weights, times a factor, for the documents that compete.
func (c *contest) addWeights(to *scores, h headword, factor float32) {
	for block := range c.query("SELECT lists FROM blocks WHERE block = ?", h.block) {
		c.list = appendVarints(c.list[:0], block.ColumnRawBlob(0)[h.list[0]:h.list[1]])
		var listed int32
		for list := c.list; len(list) >= 2; list = list[2:] {
			listed += int32(signed(list[0]))
			if doc := c.countsFor(listed, h.corpus); c.worth[doc] > 0 {
				to.add(doc, factor*unpackWeight(list[1]))
			}
		}
	}
}

func (c *contest) countsFor(doc int32, in corpus) int32 {
	if in == ofSteps && c.stepsFor != nil {
		return c.stepsFor[doc]
	}
	return doc
}

// positions says, in order, where any of some words stands in each of some documents. The steps come last.
func (c *contest) positions(words []headword, docs []int32) [][]int {
	const stepsBegin = 1 << 30
	if c.slot == nil {
		c.slot = make([]int32, len(c.docs))
	}
	for i, doc := range docs {
		c.slot[doc] = int32(i) + 1
	}
	all := make([][]int, len(docs))
	var distances []uint64
	for _, h := range words {
		for block := range c.query("SELECT lists, positions FROM blocks WHERE block = ?", h.block) {
			c.list = appendVarints(c.list[:0], block.ColumnRawBlob(0)[h.list[0]:h.list[1]])
			var listed int32
			var own []byte
			for list, rest := c.list, block.ColumnRawBlob(1)[h.positions[0]:]; len(list) >= 2; list = list[2:] {
				listed += int32(signed(list[0]))
				own, rest = cutPositions(rest)
				slot := c.slot[c.countsFor(listed, h.corpus)] - 1
				if slot < 0 {
					continue
				}
				at := int(h.corpus) * stepsBegin
				distances = appendVarints(distances[:0], own)
				for _, distance := range distances {
					at += int(distance)
					all[slot] = append(all[slot], at)
				}
			}
		}
	}
	for i, doc := range docs {
		c.slot[doc] = 0
		slices.Sort(all[i])
	}
	return all
}

package index

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sort"
	"strings"

	"github.com/klauspost/compress/s2"
	"golang.org/x/text/unicode/norm"

	"github.com/git-diary/git-diary/entry"
)

// Hit is an entry that a search found. It has no steps.
type Hit struct {
	Item    Item
	Excerpt Excerpt
}

// Search returns the entries that hold every word of a query, best first. Any
// text is a query: "…" is a phrase, and a final * a prefix. If nothing holds
// the words whole they are taken as prefixes. A query without any word, such
// as "=>", is looked for as it stands. The filter should have a Limit. With
// [Filter.Steps], entries that need their steps to match come last.
func (x *Index) Search(ctx context.Context, text string, f Filter) ([]Hit, error) {
	q, err := parseQuery(text)
	text = strings.TrimSpace(norm.NFC.String(text))
	if err != nil || text == "" {
		return nil, err
	}
	if len(q) == 0 {
		return read(ctx, x, func(r reader) (hits []Hit) {
			for _, key := range pageOf(r.scan(text, f, f.wanted()), f) {
				hits = r.addHit(hits, key, f, sought{literalMatches(text), []float32{1}}, false)
			}
			return hits
		})
	}
	if err := x.catchUpSteps(ctx, f); err != nil {
		return nil, err
	}
	return read(ctx, x, func(r reader) (hits []Hit) {
		c := r.newContest(f)
		docs, withoutSteps := c.holdersOf(q)
		if len(docs) == 0 && q.widen() {
			docs, withoutSteps = c.holdersOf(q)
		}
		for i, doc := range pageOf(docs, f) {
			hits = r.addHit(hits, c.docs[doc].key, f, q.sought(), f.Offset+i >= withoutSteps)
		}
		return hits
	})
}

// addHit takes the excerpt from the steps, if they matter, and there from a text that has what the rest of the entry lacks.
func (r reader) addHit(hits []Hit, key int64, f Filter, s sought, stepsMatter bool) []Hit {
	row := r.rowAt(key, f)
	bare := row
	bare.form.steps = false
	item := r.item(bare)
	best, met := s.excerpt(passages(item.Entry), nil)
	if stepsMatter {
		if inSteps, _ := s.excerpt(passages(&entry.Entry{Steps: r.stepsOf(row)}), met); inSteps.Text != "" {
			best = inSteps
		}
	}
	if f.Scoped() && len(best.Matches) == 0 { // the words were in what is left out
		return hits
	}
	return append(hits, Hit{item, best})
}

// holdersOf returns the best documents that meet a query, and how many of them do so without their steps.
func (c *contest) holdersOf(q query) (docs []int32, withoutSteps int) {
	wanted, bare := c.filter.wanted(), entriesAmong(c.segments)
	docs = c.holdersIn(bare, q, nil, wanted)
	if len(docs) == wanted || len(bare) == len(c.segments) {
		return docs, len(docs)
	}
	return append(docs, c.holdersIn(c.segments, q, docs, wanted-len(docs))...), len(docs)
}

// holdersIn scores the documents that have all words, and looks at the order of the words only in the best.
func (c *contest) holdersIn(segments []segment, q query, known []int32, wanted int) []int32 {
	total, ofDemand, ofPhrase, ofWord := c.newScores(), c.newScores(), c.newScores(), c.newScores()
	for i, d := range q {
		ofDemand.clear()
		for _, p := range d.phrases {
			c.weighPhrase(segments, p, ofPhrase, ofWord)
			for _, doc := range ofPhrase.docs {
				ofDemand.add(doc, max(ofPhrase.of[doc]-ofDemand.of[doc], 0))
			}
		}
		rare := rarity(float32(len(ofDemand.docs)), c.count)
		for _, doc := range ofDemand.docs {
			ofDemand.of[doc] = rare * saturated(ofDemand.of[doc], c.lengthOf(doc)) * c.worth[doc]
		}
		if i == 0 {
			total, ofDemand = ofDemand, total
		} else {
			total.narrow(ofDemand, func(a, b float32) float32 { return a + b })
		}
		if len(total.docs) == 0 {
			return nil
		}
	}
	for _, doc := range known {
		total.of[doc] = 0
	}
	order := wordOrder{contest: c, segments: segments, among: total, read: map[wordKey][]located{}}
	return c.take(total, wanted, func(doc int32) bool { return total.of[doc] > 0 && order.meets(q, doc) })
}

// weighPhrase gives each document that has all of a phrase's words the least of their weights.
func (c *contest) weighPhrase(segments []segment, p phrase, into, spare *scores) {
	for i := range p.words {
		ofWord := spare
		if i == 0 {
			ofWord = into
		}
		ofWord.clear()
		for h := range c.headwords(segments, p.words[i], p.goesOnAt(i)) {
			c.each(h, false, func(p posting) { ofWord.add(p.doc, p.weight) })
		}
		if i > 0 {
			into.narrow(ofWord, func(a, b float32) float32 { return min(a, b) })
		}
		if len(into.docs) == 0 {
			return
		}
	}
}

// wordOrder knows where words stand in some documents. It reads a word when it is first asked for.
type wordOrder struct {
	*contest
	segments []segment
	among    *scores
	read     map[wordKey][]located // by document
	data     []byte
}

type wordKey struct {
	word string
	open bool
}

// located points into [wordOrder.data].
type located struct {
	doc      int32
	from, to uint32
	corpus   uint8
}

func (o *wordOrder) meets(q query, doc int32) bool {
	return !slices.ContainsFunc(q, func(d demand) bool {
		isPlain := len(d.phrases) == 1 && len(d.phrases[0].words) == 1
		return !isPlain && !slices.ContainsFunc(d.phrases, func(p phrase) bool { return o.has(p, doc) })
	})
}

func (o *wordOrder) has(p phrase, doc int32) bool {
	var starts []int
	for i, word := range p.words {
		at := o.positions(wordKey{word, p.goesOnAt(i)}, doc)
		if i == 0 {
			starts = at
		}
		starts = slices.DeleteFunc(starts, func(start int) bool {
			_, follows := slices.BinarySearch(at, start+i)
			return i > 0 && !follows
		})
		if len(starts) == 0 {
			return false
		}
	}
	return true
}

// positions are in order, those in the steps last.
func (o *wordOrder) positions(key wordKey, doc int32) (all []int) {
	list, known := o.read[key]
	if !known {
		for h := range o.headwords(o.segments, key.word, key.open) {
			o.each(h, true, func(p posting) {
				if o.among.of[p.doc] > 0 {
					list = append(list, located{p.doc, uint32(len(o.data)), uint32(len(o.data) + len(p.positions)), uint8(h.corpus)})
					o.data = append(o.data, p.positions...)
				}
			})
		}
		slices.SortFunc(list, func(a, b located) int { return cmp.Compare(a.doc, b.doc) })
		o.read[key] = list
	}
	const stepsBegin = 1 << 30
	for i := sort.Search(len(list), func(i int) bool { return list[i].doc >= doc }); i < len(list) && list[i].doc == doc; i++ {
		for at := range positionsIn(o.data[list[i].from:list[i].to]) {
			all = append(all, int(list[i].corpus)*stepsBegin+at)
		}
	}
	slices.Sort(all)
	return all
}

// scan reads entry after entry, newest first, for signs that the words leave out.
func (r reader) scan(signs string, f Filter, wanted int) (keys []int64) {
	// Decoding costs most, so first look for the signs as JSON spells them.
	spelled, _ := json.Marshal(signs)
	spelled = spelled[1 : len(spelled)-1]

	where, args := r.selection(f).where()
	for row := range r.query("SELECT n, body FROM entries JOIN bodies USING (n)"+where+" ORDER BY n DESC", args...) {
		if data, err := s2.Decode(nil, row.ColumnRawBlob(1)); err == nil && !bytes.Contains(data, spelled) && norm.NFC.IsNormal(data) {
			continue
		}
		e, err := unpack(row.ColumnRawBlob(1))
		r.fail(err)
		if err == nil && slices.ContainsFunc(passages(e), func(p passage) bool { return strings.Contains(p.text, signs) }) {
			keys = append(keys, row.ColumnInt64(0))
			if len(keys) == wanted {
				break
			}
		}
	}
	return keys
}

package index

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"
	"golang.org/x/text/unicode/norm"

	"github.com/git-diary/git-diary/internal/text/lists"
)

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
		return read(ctx, x, func(r reader) []Hit {
			winners := lists.Map(r.scan(text, f, f.wanted()), func(key int64) winner { return winner{key: key} })
			return r.hits(winners, f, sought{literalMatches(text), []float32{1}, true})
		})
	}
	if err := x.catchUpSteps(ctx, f); err != nil {
		return nil, err
	}
	return read(ctx, x, func(r reader) []Hit {
		c := r.newContest(f)
		winners := c.holdersOf(q)
		if len(winners) == 0 && q.widen() {
			winners = c.holdersOf(q)
		}
		return r.hits(winners, f, q.sought())
	})
}

// holdersOf returns the best entries that meet a query: first those that do so without their steps.
func (c *contest) holdersOf(q query) []winner {
	wanted, bare := c.filter.wanted(), entriesAmong(c.segments)
	docs := c.holdersIn(bare, q, nil, wanted)
	winners := lists.Map(docs, func(doc int32) winner { return winner{key: c.docs[doc].key} })
	if len(docs) < wanted && len(bare) < len(c.segments) {
		for _, doc := range c.holdersIn(c.segments, q, docs, wanted-len(docs)) {
			winners = append(winners, winner{c.docs[doc].key, true})
		}
	}
	return winners
}

// listedPhrase is each word of a phrase as the lexicon has it.
type listedPhrase [][]headword

// listedDemand is the phrases of a demand, all of whose words the lexicon has.
type listedDemand struct {
	phrases []listedPhrase
	size    int // of the lists of their rarest words
}

// lookUp returns a query's demands, the rarest first, or none if one cannot be met.
func (c *contest) lookUp(segments []segment, q query) (demands []listedDemand) {
	type wanted struct {
		word string
		open bool
	}
	known := map[wanted][]headword{}
	for _, d := range q {
		var listed listedDemand
		for _, p := range d.phrases {
			words, least := listedPhrase{}, math.MaxInt
			for i := 0; i < len(p.words) && least > 0; i++ {
				w := wanted{p.words[i], p.goesOnAt(i)}
				if known[w] == nil {
					known[w] = slices.Collect(c.headwords(segments, w.word, w.open))
				}
				words = append(words, known[w])
				size := 0
				for _, h := range words[i] {
					size += h.list[1] - h.list[0]
				}
				least = min(least, size)
			}
			if least > 0 {
				listed.phrases, listed.size = append(listed.phrases, words), listed.size+least
			}
		}
		if listed.size == 0 {
			return nil
		}
		demands = append(demands, listed)
	}
	slices.SortStableFunc(demands, func(a, b listedDemand) int { return a.size - b.size })
	return demands
}

// holdersIn scores the documents that have all words and are not yet known, and looks at the order of the words only in the best.
func (c *contest) holdersIn(segments []segment, q query, known []int32, wanted int) []int32 {
	demands := c.lookUp(segments, q)
	if demands == nil {
		return nil
	}
	total := c.weighAll(demands)
	defer c.release(total)
	for _, doc := range known {
		total.of[doc] = 0
	}
	total.docs = slices.DeleteFunc(total.docs, func(doc int32) bool { return total.of[doc] == 0 })
	return c.take(total, wanted, c.orderCheck(demands))
}

// weighAll scores the documents that have the words of all demands, in any order.
func (c *contest) weighAll(demands []listedDemand) (total *scores) {
	c.admit()
	for i, d := range demands {
		weights := c.weighDemand(d)
		rare := rarity(float32(len(weights.docs)), c.count)
		for _, doc := range weights.docs {
			weights.of[doc] = rare * saturated(weights.of[doc], c.lengthOf(doc)) * c.worth[doc]
		}
		if i == 0 {
			total = weights
		} else {
			total.narrow(weights, func(a, b float32) float32 { return a + b })
			c.release(weights)
		}
		if len(total.docs) == 0 {
			break
		}
	}
	return total
}

func (c *contest) orderCheck(demands []listedDemand) func([]int32) []int32 {
	return func(docs []int32) []int32 {
		for _, d := range demands {
			docs = c.inOrder(d, docs)
		}
		return docs
	}
}

// wordsWeighed is how many of a phrase's words choose the documents in which to look for all of it.
const wordsWeighed = 8

// weighDemand gives each document that has the first words of a phrase the least of their weights.
func (c *contest) weighDemand(d listedDemand) (best *scores) {
	for _, p := range d.phrases {
		weights := c.weighWord(p[0])
		for _, word := range p[1:min(len(p), wordsWeighed)] {
			next := c.weighWord(word)
			weights.narrow(next, func(a, b float32) float32 { return min(a, b) })
			c.release(next)
		}
		if best == nil {
			best = weights
			continue
		}
		for _, doc := range weights.docs {
			best.add(doc, max(weights.of[doc]-best.of[doc], 0))
		}
		c.release(weights)
	}
	return best
}

func (c *contest) weighWord(word []headword) *scores {
	weights := c.newScores()
	for _, h := range word {
		c.addWeights(weights, h, 1)
	}
	return weights
}

// inOrder keeps the documents in which the words of one of a demand's phrases stand in a row.
func (c *contest) inOrder(d listedDemand, docs []int32) (kept []int32) {
	if len(docs) == 0 || len(d.phrases) == 1 && len(d.phrases[0]) == 1 {
		return docs
	}
	has := make([]bool, len(docs))
	for _, p := range d.phrases {
		starts := c.positions(p[0], docs)
		for distance := 1; distance < len(p) && slices.ContainsFunc(starts, func(at []int) bool { return len(at) > 0 }); distance++ {
			for i, at := range c.positions(p[distance], docs) {
				starts[i] = slices.DeleteFunc(starts[i], func(start int) bool {
					_, follows := slices.BinarySearch(at, start+distance)
					return !follows
				})
			}
		}
		for i := range docs {
			has[i] = has[i] || len(starts[i]) > 0
		}
	}
	for i, doc := range docs {
		if has[i] {
			kept = append(kept, doc)
		}
	}
	return kept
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

package index

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/wordform"
)

// Ask returns the best answers to a question, or to half-remembered words: the entries that have any of its
// words in any form, or that are of a time that it names. An entry's whole session speaks for it.
func (x *Index) Ask(ctx context.Context, text string, now time.Time, f Filter) ([]Hit, error) {
	q, err := parseQuestion(text, now)
	if err != nil || len(q.keywords)+len(q.periods) == 0 {
		return x.Search(ctx, text, f)
	}
	if err := x.catchUpSteps(ctx, f); err != nil {
		return nil, err
	}
	return read(ctx, x, func(r reader) []Hit {
		a := r.ask(q, f)
		return r.hits(lists.Map(a.take(a.total, f.wanted(), nil), func(doc int32) winner {
			return winner{a.docs[doc].key, a.bySteps[doc] > a.own.of[doc]/2}
		}), f, a.sought())
	})
}

// ask scores the documents. Its numbers were set against the questions of the benchmark, on which each is flat around its value.
func (r reader) ask(q question, f Filter) *asking {
	c := r.newContest(f)
	c.admit()
	a := newAsking(c, q)
	a.measureSessions()
	a.measureNearness()
	a.temperWorth()
	for _, k := range q.keywords {
		a.weigh(k)
	}
	a.release(a.weights)
	a.release(a.sessionWeights)
	a.favourQuotes()
	a.addUp()
	a.favourCloseWords()
	a.favourBestOfSession()
	return a
}

// asking is the work on one question.
type asking struct {
	*contest
	question
	found   []foundWord
	guessed int // how many words were taken for mistyped

	own     *scores   // what a document's own words are worth
	bySteps []float32 // how much of that only its steps have
	context *scores   // the same for a session, as one text
	total   *scores

	sessions      float32
	sessionLength []float32 // as a part of the mean
	nearness      []float32 // to the question's dates; nil if no document is near one
	dateWorth     float32

	weights, sessionWeights *scores // of the word in hand
}

// foundWord is a keyword that the diary has.
type foundWord struct {
	keyword
	forms []alike
	worth float32
}

func newAsking(c *contest, q question) *asking {
	return &asking{
		contest: c, question: q, own: c.newScores(), bySteps: make([]float32, len(c.docs)), context: c.newScores(),
		weights: c.newScores(), sessionWeights: c.newScores(),
	}
}

func (a *asking) measureSessions() {
	a.sessionLength = make([]float32, len(a.docs))
	for _, d := range a.docs {
		if d.isGone() {
			continue
		}
		if a.sessionLength[d.session] == 0 {
			a.sessions++
		}
		a.sessionLength[d.session] += max(float32(d.length), 1)
	}
	mean := a.meanLength * a.count / max(a.sessions, 1)
	for i := range a.sessionLength {
		a.sessionLength[i] /= mean
	}
}

// measureNearness lets a date count as much as four words that are as rare as it is.
func (a *asking) measureNearness() {
	if len(a.periods) == 0 {
		return
	}
	nearness := make([]float32, len(a.docs))
	var sum, most float32
	for doc, d := range a.docs {
		if !d.isGone() {
			nearness[doc] = a.nearnessAt(d.key >> tieBits)
			sum, most = sum+nearness[doc], max(most, nearness[doc])
		}
	}
	if most > 0.1 {
		a.nearness, a.dateWorth = nearness, 4*rarity(max(sum, a.count/a.sessions), a.count)
	}
}

// timely is the factor for a document's words. Without any, one of the right time still has a.dateWorth.
func (a *asking) timely(doc int32) float32 {
	if a.nearness == nil {
		return 1
	}
	return 1 + 3*a.nearness[doc]
}

// temperWorth lets a long question speak for itself: it is of a word or two that chores have as many as decisions do.
func (a *asking) temperWorth() {
	var words float32
	for _, k := range a.keywords {
		if !k.made {
			words += k.weight
		}
	}
	strength := min(1, 2/words)
	if a.ofChore {
		strength = 0
	}
	a.field = new(*a.field) // the next search may use the one that was
	a.worth = slices.Clone(a.worth)
	for i, worth := range a.worth {
		if worth > 0 {
			a.worth[i] = 1 + (worth-1)*strength
		}
	}
}

// weigh adds what one word is worth to each document and session.
func (a *asking) weigh(k keyword) {
	if k.dated && a.nearness != nil {
		k.weight *= 0.3 // it may still be a word of the text
	}
	forms := a.formsOf(k)
	holders, withoutSteps := a.read(forms)
	if holders == 0 && !k.made && !k.fixed && !k.open && !k.dated {
		forms = append(forms, a.nearForms(k.text)...)
		holders, withoutSteps = a.read(forms)
	}
	if len(a.weights.docs) == 0 {
		return
	}
	a.sessionWeights.clear()
	for _, doc := range a.weights.docs {
		a.sessionWeights.add(a.docs[doc].session, a.weights.of[doc]*a.worth[doc])
	}
	all, sessions := float32(len(a.weights.docs)), float32(len(a.sessionWeights.docs))
	holders = max(holders, 0.3*all)
	// A word that names a topic comes again and again in the sessions that have it.
	weight := k.weight * float32(math.Pow(float64(all/sessions), 0.4))

	worth := weight * rarity(holders, a.count)
	for i, doc := range a.weights.docs {
		score := worth * saturated(a.weights.of[doc], a.lengthOf(doc))
		a.own.add(doc, score)
		if i >= withoutSteps {
			a.bySteps[doc] += score
		}
	}
	inSessions := weight * rarity(sessions*holders/all, a.sessions)
	for _, session := range a.sessionWeights.docs {
		a.context.add(session, inSessions*saturated(0.6*a.sessionWeights.of[session], a.sessionLength[session]))
	}
	a.found = append(a.found, foundWord{k, forms, worth})
}

// read fills a.weights. It returns how many documents have the word itself, and how many of the first do without their steps.
func (a *asking) read(forms []alike) (holders float32, withoutSteps int) {
	a.weights.clear()
	added := func(in corpus, itself bool) float32 {
		before := len(a.weights.docs)
		for _, form := range forms {
			if form.corpus == in && form.isItself() == itself {
				a.addWeights(a.weights, form.headword, float32(form.likeness))
			}
		}
		return float32(len(a.weights.docs) - before)
	}
	holders = added(ofEntries, true)
	added(ofEntries, false)
	withoutSteps = len(a.weights.docs)
	holders += inSteps * added(ofSteps, true)
	return holders, withoutSteps
}

// favourQuotes doubles the worth of the documents that have a quotation, a path or a name in code as it stands.
func (a *asking) favourQuotes() {
	const mostQuotes, most = 5, 200
	for _, quote := range a.quotes[:min(len(a.quotes), mostQuotes)] {
		for _, doc := range a.holdersIn(a.segments, query{quote}, nil, most) {
			a.own.add(doc, a.own.of[doc]+1)
			a.bySteps[doc] *= 2
		}
	}
}

// addUp gives a total to each document that has a word, or is of the right time.
func (a *asking) addUp() {
	a.total = a.newScores()
	for _, doc := range a.own.docs {
		worth := a.worth[doc]
		a.total.add(doc, a.timely(doc)*(worth*a.own.of[doc]+(1+worth)/2*a.context.of[a.docs[doc].session]))
	}
	for doc, near := range a.nearness {
		if near >= lessLikely || a.total.of[doc] > 0 {
			a.total.add(int32(doc), a.dateWorth*near+a.worth[doc]/100)
		}
	}
}

// favourBestOfSession lets a session's lesser documents give way to other sessions, unless they are nearly as good as its best.
func (a *asking) favourBestOfSession() {
	best, most := a.newScores().of, make([]float32, len(a.docs))
	for _, doc := range a.total.docs {
		session := a.docs[doc].session
		best[session], most[session] = max(best[session], a.total.of[doc]), max(most[session], a.own.of[doc])
	}
	for _, doc := range a.total.docs {
		if session := a.docs[doc].session; a.total.of[doc] < best[session] {
			a.total.of[doc] *= 0.9 * (a.own.of[doc] + 0.01) / (most[session] + 0.01)
		}
	}
}

func (a *asking) sought() sought {
	s, demandOf := sought{}, map[string]int{}
	for i, w := range a.found {
		s.weights = append(s.weights, w.worth)
		for _, h := range w.forms {
			if _, taken := demandOf[h.text]; !taken || h.likeness >= wordform.Form {
				demandOf[h.text] = i
			}
		}
	}
	s.find = func(text string) (matches []match) {
		for w := range sequence(text) {
			if demand, found := demandOf[w.text]; found {
				matches = append(matches, match{w.start, w.end, demand})
			}
		}
		slices.SortFunc(matches, func(a, b match) int { return a.start - b.start })
		return matches
	}
	return s
}

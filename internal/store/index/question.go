package index

import (
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/when"
	"github.com/git-diary/git-diary/internal/text/wordform"
)

// question is what a loose search looks for.
type question struct {
	keywords []keyword // in the order in which they were said
	quotes   query     // its words that belong in a row
	ofChore  bool
	periods  []period
}

// keyword is a word of a question.
type keyword struct {
	text   string
	weight float32
	at     int  // which word of the question it is, or is part of
	open   bool // any word that begins with it will do
	fixed  bool // it has no other forms
	dated  bool // it is part of a date
	made   bool // it was not said, but made of words that were
}

func parseQuestion(text string, now time.Time) (q question, err error) {
	exact, err := parseQuery(text)
	if err != nil {
		return q, err
	}
	q.quotes = slices.DeleteFunc(exact, func(d demand) bool { return !d.quoted && !d.isCode || len(d.phrases[0].words) < 2 })
	text = norm.NFC.String(text)
	q.ofChore = describe.AsksForChore(text)
	dates := when.Find(text, now)
	q.periods = periodsOf(dates)
	q.addWords(text, dates, wordform.Weight)
	if len(q.keywords)+len(dates) == 0 {
		q.addWords(text, nil, func(string) float32 { return 1 })
	}
	return q, nil
}

func (q *question) addWords(text string, dates []when.Mention, weigh func(string) float32) {
	all := slices.Collect(words(text))
	for i, w := range all {
		k := keyword{text: w.text, weight: weigh(w.text), at: i}
		k.dated = slices.ContainsFunc(dates, func(m when.Mention) bool { return m.Start <= w.start && w.end <= m.End })
		var before word
		if i > 0 {
			before = all[i-1]
		}
		if w.unspaced {
			k.weight, k.fixed, k.open = weigh(spacedAround(text, w)), true, utf8.RuneCountInString(w.text) == 1
			if before.end != w.end { // else the pair before it has this character
				q.add(k)
			}
			continue
		}
		if first, _ := utf8.DecodeRuneInString(text[w.start:]); i > 0 && unicode.IsUpper(first) || wordform.IsDeterminer(before.text) {
			k.weight *= 1.2 // names and nouns are remembered as they were said, and verbs less so
		}
		k.open = strings.HasPrefix(text[w.end:], "*") && !strings.Contains(text[:w.start], "**")
		q.add(k)
		if len(q.keywords) > maxQueryWords { // each costs a search, so of a long text only the words as they were said go on
			continue
		}
		for _, part := range parts(text, w) {
			q.add(keyword{text: part.text, weight: 0.7 * weigh(part.text), at: i})
		}
		// "rate limit" may be written "ratelimit", and "max_retries" "maxRetries".
		if i > 0 && !before.unspaced && w.start-before.end == 1 && weigh(before.text) > 0 {
			q.add(keyword{text: before.text + w.text, weight: 0.8, at: i, made: true})
		}
	}
}

// spacedAround returns the Korean word of which a pair of characters is a part.
func spacedAround(text string, w word) string {
	isGap := func(r rune) bool { return classify(r) != unspaced }
	start := len(strings.TrimRightFunc(text[:w.start], func(r rune) bool { return !isGap(r) }))
	if length := strings.IndexFunc(text[start:], isGap); length >= 0 {
		return text[start : start+length]
	}
	return text[start:]
}

func (q *question) add(k keyword) {
	i := slices.IndexFunc(q.keywords, func(known keyword) bool { return known.text == k.text })
	if i >= 0 {
		q.keywords[i].weight = max(q.keywords[i].weight, k.weight)
	} else if k.weight > 0 {
		q.keywords = append(q.keywords, k)
	}
}

// period is one meaning of a date, in Unix time.
type period struct {
	from, to int64
	likely   float32
}

// lessLikely is the nearness of a date's further meanings, such as the May of an earlier year.
const lessLikely = 0.8

func periodsOf(dates []when.Mention) (all []period) {
	const most = 100 // a pasted text may have many
	for _, date := range dates {
		for i, p := range date.Periods {
			one := period{p.From.Unix(), p.To.Unix(), 1}
			if p.To.IsZero() {
				one.to = math.MaxInt64
			}
			if i > 0 {
				one.likely = lessLikely
			}
			all = append(all, one)
		}
	}
	return all[:min(len(all), most)]
}

// nearnessAt says how well a time suits the question's dates, from 0 to 1. People misremember
// by some days, and work is talked of after it was done more than before.
func (q question) nearnessAt(second int64) (best float32) {
	const day, reach = 24 * 60 * 60, 45 * 24 * 60 * 60
	halved := func(distance, every int64) float32 { return float32(math.Exp2(-float64(distance) / float64(every))) }
	for _, p := range q.periods {
		switch {
		case p.from <= second && second < p.to:
			best = max(best, p.likely)
		case second < p.from && p.from-second < reach:
			best = max(best, p.likely*0.4*halved(p.from-second, 2*day))
		case second >= p.to && second-p.to < reach:
			best = max(best, p.likely*0.7*halved(second-p.to, 6*day))
		}
	}
	return best
}

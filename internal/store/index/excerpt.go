package index

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-diary/git-diary/internal/text/clip"
)

// Excerpt is the stretch of an entry that matches a query best, on one line.
// It is as untrusted as the entry.
type Excerpt struct {
	Field   string   `json:"field"` // such as "prompt", "reply", "file" or "command"
	Text    string   `json:"text"`
	Matches [][2]int `json:"marks"` // the matches in Text, as ranges of bytes, in order
}

// Paint returns the text with one function applied to the matches, and another to the rest.
func (e Excerpt) Paint(matched, rest func(string) string) string {
	var b strings.Builder
	at := 0
	for _, m := range e.Matches {
		b.WriteString(rest(e.Text[at:m[0]]) + matched(e.Text[m[0]:m[1]]))
		at = m[1]
	}
	return b.String() + rest(e.Text[at:])
}

// The size of an excerpt, in characters.
const (
	leadIn        = 30
	excerptLength = 160
)

// match is where a text meets one of a query's demands.
type match struct{ start, end, demand int }

func (q query) sought() sought {
	return sought{q.matches, slices.Repeat([]float32{1}, len(q)), true}
}

func (q query) matches(text string) (matches []match) {
	found := slices.Collect(sequence(text))
	for i, first := range found {
		for number, d := range q {
			for _, p := range d.phrases {
				if !p.startsAt(found[i:]) {
					continue
				}
				last := found[i+len(p.words)-1]
				if wanted := p.words[len(p.words)-1]; last.unspaced && last.text != wanted {
					last.end = last.start + len(clip.Runes(text[last.start:], 1))
				}
				matches = append(matches, match{first.start, last.end, number})
			}
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Compare(a.start, b.start) })
	return matches
}

func literalMatches(signs string) func(string) []match {
	signs = oneLine(signs)
	return func(text string) []match {
		if at := strings.Index(text, signs); at >= 0 {
			return []match{{start: at, end: at + len(signs)}}
		}
		return nil
	}
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

// sought is what a search looks for in a text.
type sought struct {
	find     func(text string) []match
	weights  []float32 // of its demands
	wantsAll bool
}

// excerpt picks the stretch that meets the weightiest demands, and says which are met anywhere. Given
// those that are met elsewhere, it passes over the texts that add nothing to them.
func (s sought) excerpt(passages []passage, elsewhere []bool) (best Excerpt, met []bool) {
	met = make([]bool, len(s.weights))
	var most float32
	for _, p := range passages {
		text := oneLine(p.text)
		matches := s.find(text)
		if elsewhere != nil && !slices.ContainsFunc(matches, func(m match) bool { return !elsewhere[m.demand] }) {
			continue
		}
		for i, first := range matches {
			met[first.demand] = true
			demands, weight := s.inReach(matches[i:])
			if weight > most {
				most, best = weight, cut(text, matches[i:])
				best.Field = p.field
			}
			if demands == len(s.weights) {
				return best, slices.Repeat([]bool{true}, demands)
			}
		}
	}
	return best, met
}

// inReach counts and weighs the demands that an excerpt meets if it begins with the first of some matches.
func (s sought) inReach(matches []match) (demands int, weight float32) {
	var met []int
	for _, m := range matches {
		if m.start-matches[0].start > excerptLength-leadIn {
			break
		}
		if !slices.Contains(met, m.demand) {
			met, weight = append(met, m.demand), weight+s.weights[m.demand]
		}
	}
	return len(met), weight
}

// cut returns the surroundings of the first match, with whole words where there are spaces.
func cut(text string, matches []match) Excerpt {
	first := matches[0]
	from := first.start
	for range leadIn {
		_, size := utf8.DecodeLastRuneInString(text[:from])
		from -= size
	}
	if space := strings.IndexByte(text[from:first.start], ' '); from > 0 && space >= 0 {
		from += space + 1
	}
	to := from + len(clip.Runes(text[from:], excerptLength))
	if space := strings.LastIndexFunc(text[:to], unicode.IsSpace); to < len(text) && space >= first.end {
		to = space
	}
	var e Excerpt
	if from > 0 {
		e.Text = "…"
	}
	shift := len(e.Text) - from
	e.Text += text[from:to]
	if to < len(text) {
		e.Text += "…"
	}
	for _, m := range matches {
		start, end := m.start+shift, min(m.end, to)+shift
		switch last := len(e.Matches) - 1; {
		case m.start >= to:
		case last >= 0 && start <= e.Matches[last][1]:
			e.Matches[last][1] = max(e.Matches[last][1], end)
		default:
			e.Matches = append(e.Matches, [2]int{start, end})
		}
	}
	return e
}

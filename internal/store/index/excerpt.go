package index

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
)

// Excerpt is the stretch of an entry that matches a query best, on one line.
// It is as untrusted as the entry.
type Excerpt struct {
	Field string   `json:"field"` // such as "prompt", "reply", "file" or "command"
	Text  string   `json:"text"`
	Marks [][2]int `json:"marks"` // the matches in Text, as ranges of bytes, in order
}

// Paint returns the text with one function applied to the matches, and another to the rest.
func (e Excerpt) Paint(match, rest func(string) string) string {
	var b strings.Builder
	at := 0
	for _, m := range e.Marks {
		b.WriteString(rest(e.Text[at:m[0]]) + match(e.Text[m[0]:m[1]]))
		at = m[1]
	}
	return b.String() + rest(e.Text[at:])
}

// The size of an excerpt, in characters.
const (
	leadIn        = 30
	excerptLength = 160
)

// mark is where a text meets one of a query's demands.
type mark struct{ start, end, demand int }

func (q query) marks(text string) (marks []mark) {
	found := slices.Collect(sequence(text))
	for i, first := range found {
		for number, d := range q {
			for _, p := range d.phrases {
				if !p.startsAt(found[i:]) {
					continue
				}
				last := found[i+len(p.words)-1]
				if wanted := p.words[len(p.words)-1]; last.unspaced && last.text != wanted {
					last.end = forward(text, last.start, 1)
				}
				marks = append(marks, mark{first.start, last.end, number})
			}
		}
	}
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Compare(a.start, b.start) })
	return marks
}

func literalMarks(signs string) func(string) []mark {
	signs = oneLine(signs)
	return func(text string) []mark {
		if at := strings.Index(text, signs); at >= 0 {
			return []mark{{start: at, end: at + len(signs)}}
		}
		return nil
	}
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

// excerpt picks the stretch that meets the most demands.
func excerpt(e *entry.Entry, find func(string) []mark, demands int) (best Excerpt) {
	most := 0
	for _, p := range passages(e) {
		if most == demands {
			break
		}
		text := oneLine(p.text)
		marks := find(text)
		for i, first := range marks {
			var met []int
			for _, m := range marks[i:] {
				if m.start-first.start > excerptLength-leadIn {
					break
				}
				if !slices.Contains(met, m.demand) {
					met = append(met, m.demand)
				}
			}
			if len(met) > most {
				most, best = len(met), cut(text, marks[i:])
				best.Field = p.field
			}
		}
	}
	return best
}

// cut returns the surroundings of the first mark, with whole words where there are spaces.
func cut(text string, marks []mark) Excerpt {
	first := marks[0]
	from := first.start
	for range leadIn {
		_, size := utf8.DecodeLastRuneInString(text[:from])
		from -= size
	}
	if space := strings.IndexByte(text[from:first.start], ' '); from > 0 && space >= 0 {
		from += space + 1
	}
	to := forward(text, from, excerptLength)
	if space := strings.LastIndexFunc(text[:to], unicode.IsSpace); to < len(text) && space >= first.end {
		to = space
	}
	var e Excerpt
	if from > 0 {
		e.Text = "…"
	}
	shift := len(e.Text) - from
	if e.Text += text[from:to]; to < len(text) {
		e.Text += "…"
	}
	for _, m := range marks {
		start, end := m.start+shift, min(m.end, to)+shift
		switch last := len(e.Marks) - 1; {
		case m.start >= to:
		case last >= 0 && start <= e.Marks[last][1]:
			e.Marks[last][1] = max(e.Marks[last][1], end)
		default:
			e.Marks = append(e.Marks, [2]int{start, end})
		}
	}
	return e
}

// forward returns the place that is some characters further on.
func forward(text string, at, characters int) int {
	for range characters {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
	}
	return at
}

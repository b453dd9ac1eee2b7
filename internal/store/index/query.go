package index

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxQueryWords is the most words that a query may have.
const maxQueryWords = 1000

// ErrLongQuery is a query past [maxQueryWords].
var ErrLongQuery = fmt.Errorf("a query has at most %d words: search for a part of it", maxQueryWords)

// phrase is words in a row.
type phrase struct {
	words []string
	open  bool // the last word may go on
}

func (p phrase) goesOnAt(word int) bool { return p.open && word == len(p.words)-1 }

// demand is a word or quotation of a query. An entry must hold one of its phrases.
type demand struct {
	phrases []phrase
	quoted  bool
	isCode  bool // signs such as those of a path join its words
}

func (d demand) equal(other demand) bool {
	same := func(a, b phrase) bool { return a.open == b.open && slices.Equal(a.words, b.words) }
	return d.quoted == other.quoted && slices.EqualFunc(d.phrases, other.phrases, same)
}

type query []demand

// parseQuery reads any text. Only quotes and a final * have a meaning.
func parseQuery(text string) (q query, err error) {
	sections := strings.Split(strings.NewReplacer("“", `"`, "”", `"`).Replace(norm.NFC.String(text)), `"`)
	size := 0
	for i, section := range sections {
		quoted := i%2 == 1 && i < len(sections)-1
		pieces := strings.Fields(section)
		if quoted {
			pieces = []string{section}
		}
		for _, piece := range pieces {
			open := strings.HasSuffix(piece, "*") && !strings.HasPrefix(piece, "**") || quoted && strings.HasPrefix(sections[i+1], "*")
			d := demand{spellings(piece, open), quoted, strings.ContainsAny(piece, `_./\:=`)}
			if d.phrases == nil {
				continue
			}
			if !slices.ContainsFunc(q, d.equal) {
				q = append(q, d)
			}
			size += len(d.phrases[0].words)
			if size > maxQueryWords {
				return nil, ErrLongQuery
			}
		}
	}
	return q, nil
}

// spellings returns a piece as it stands and, if it holds identifiers, in their parts.
func spellings(piece string, open bool) []phrase {
	found := slices.Collect(words(piece))
	if len(found) == 0 {
		return nil
	}
	// An entry may go on where the piece ends, and then pairs the last character with its next.
	if last := len(found) - 1; found[last].unspaced {
		if last > 0 && found[last-1].end == found[last].end {
			found = found[:last]
		} else {
			open = true
		}
	}
	whole, split := phrase{open: open}, phrase{open: open}
	for _, w := range found {
		whole.words = append(whole.words, w.text)
		pieces := parts(piece, w)
		if pieces == nil {
			pieces = []word{w}
		}
		for _, part := range pieces {
			split.words = append(split.words, part.text)
		}
	}
	if len(split.words) == len(whole.words) {
		return []phrase{whole}
	}
	return []phrase{whole, split}
}

// shortestStem keeps a stray letter from matching half the words.
const shortestStem = 3

// widen lets the words outside quotes go on, and reports whether that is news.
func (q query) widen() (changed bool) {
	for _, d := range q {
		for i, p := range d.phrases {
			if !d.quoted && !p.open && utf8.RuneCountInString(strings.Join(p.words, "")) >= shortestStem {
				d.phrases[i].open, changed = true, true
			}
		}
	}
	return changed
}

// startsAt reports whether the words begin with the phrase.
func (p phrase) startsAt(found []word) bool {
	if len(found) < len(p.words) {
		return false
	}
	for i, text := range p.words {
		if found[i].text != text && (!p.goesOnAt(i) || !strings.HasPrefix(found[i].text, text)) {
			return false
		}
	}
	return true
}

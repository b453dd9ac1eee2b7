package scope

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// names finds projects in a text. Its keys are in lower case and hold only
// letters and digits, so "big-bank" is found in "BigBank" and in "big bank".
type names map[string]meaning

type meaning int

const (
	beginning meaning = iota // of a longer name
	ours
	theirs
	theirFolder // a word that stands for their project only in a path that leads to it
)

// commonNames are those of folders everywhere. In a sentence they give nobody away.
const commonNames = ` admin api app apps backend bin build cli client code config core data demo desktop dev doc docs documents
	downloads example examples frontend git home infra lib main mobile notes private project projects repo repos scratch script scripts
	server site src temp test tests tmp tools users web website work workspace www `

const shortestName = 3 // bytes

func (n names) add(p Project, m meaning) {
	for _, name := range p.Names {
		n.put(name, m)
	}
	for _, origin := range p.Origins {
		// With its owner, it is told from a namesake.
		owner, name := path.Split(origin)
		n.put(name, m)
		if key(owner) != "" {
			n.put(path.Base(owner)+"/"+name, m)
		}
	}
}

func (n names) put(name string, m meaning) {
	whole := key(name)
	if whole == "" {
		return
	}
	if m == theirs && (len(whole) < shortestName || slices.Contains(strings.Fields(commonNames), whole)) {
		m = theirFolder
	}
	for i := range whole {
		if _, known := n[whole[:i]]; !known {
			n[whole[:i]] = beginning
		}
	}
	n[whole] = m
}

func key(name string) (joined string) {
	name = norm.NFC.String(name)
	for start, end := range words(name) {
		joined += strings.ToLower(name[start:end])
	}
	return joined
}

func (n names) isOurs(name string) bool { return n[key(name)] == ours }

// in reports whether a text names another project.
func (n names) in(text string) bool {
	for range n.find(norm.NFC.String(text)) {
		return true
	}
	return false
}

// within is [names.in] for the texts in a value of JSON.
func (n names) within(value any) bool {
	switch value := value.(type) {
	case string:
		return n.in(value)
	case []any:
		return slices.ContainsFunc(value, n.within)
	case map[string]any:
		for name, item := range value {
			if n.in(name) || n.within(item) {
				return true
			}
		}
	}
	return false
}

const masked = "[other project]"

// mask replaces the names of other projects, each with the address or path that it is part of.
func (n names) mask(text string) string {
	whole, kept, from := norm.NFC.String(text), "", 0
	for start, end := range n.find(whole) {
		if start >= from {
			kept += whole[from:from+strings.LastIndexAny(whole[from:start], delimiters)+1] + masked
		}
		from = end + strings.IndexAny(whole[end:]+" ", delimiters)
	}
	if from == 0 {
		return text
	}
	return kept + whole[from:]
}

const delimiters = " \t\n'\"`(),"

// find yields where a text names another project. Of the names that begin at one word the longest counts.
func (n names) find(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		past := 0
		for start, end := range words(text) {
			_, begins := n[strings.ToLower(text[start:end])]
			if !begins || start < past {
				continue
			}
			m, size := n.longest(text[start:])
			past = start + size
			leadsThere := m == theirFolder && (strings.HasSuffix(text[:start], "../") || strings.HasSuffix(text[:start], "~/"))
			if (m == theirs || leadsThere) && !yield(start, past) {
				return
			}
		}
	}
}

// longest returns the name that a text begins with, and its size.
func (n names) longest(text string) (found meaning, size int) {
	joined := ""
	for start, end := range words(text) {
		joined += strings.ToLower(text[start:end])
		m, known := n[joined]
		if !known {
			break
		}
		if m != beginning {
			found, size = m, end
		}
	}
	return found, size
}

// words yields the bounds of a text's words. A capital or a digit begins a new one.
func words(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start, last := 0, gap
		for i, r := range text {
			class := classOf(r)
			goesOn := class == last && class != syllable || last == capital && class == letter
			if !goesOn {
				if last != gap && !yield(start, i) {
					return
				}
				start = i
			}
			last = class
		}
		if last != gap {
			yield(start, len(text))
		}
	}
}

type class int

const (
	gap class = iota
	letter
	capital
	digit
	syllable // of a script that sets no space after a name
)

func classOf(r rune) class {
	switch {
	case unicode.IsLower(r):
		return letter
	case unicode.IsUpper(r):
		return capital
	case unicode.IsDigit(r):
		return digit
	case r <= unicode.MaxASCII:
		return gap
	case unicode.In(r, unicode.Hangul, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return syllable
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return letter
	}
	return gap
}

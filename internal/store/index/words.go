package index

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// word is a unit of search, folded, with its place in a text.
type word struct {
	text       string
	start, end int
	unspaced   bool // it is of a script that is searched by pairs of characters
}

type class int

const (
	gap class = iota
	spaced
	unspaced
)

func classify(r rune) class {
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
		return spaced
	case r < utf8.RuneSelf, unicode.Is(unicode.Variation_Selector, r), !unicode.In(r, unicode.L, unicode.Nd, unicode.Mn, unicode.Mc):
		return gap
	case r == 'ー', r == 'ｰ', unicode.In(r, unicode.Hangul, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return unspaced
	}
	return spaced
}

// words splits a text that is in NFC. Korean, Japanese and Chinese give a word
// for each character, which holds the next one too: "abc" is "ab", "bc" and "c".
func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		for at := 0; at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			w := word{start: at, end: at + size}
			at += size
			switch classify(r) {
			case gap:
				continue
			case spaced:
				at = endOfWord(text, w.start)
				w.end = at
			case unspaced:
				if next, size := utf8.DecodeRuneInString(text[at:]); classify(next) == unspaced {
					w.end += size
				}
				w.unspaced = true
			}
			w.text = fold(text[w.start:w.end])
			if w.text != "" && !yield(w) {
				return
			}
		}
	}
}

func endOfWord(text string, start int) int {
	end := len(text)
	for i, r := range text[start:] {
		if classify(r) != spaced {
			end = start + i
			break
		}
	}
	if end == start+1 && text[start] > '9' { // C++ and F# are not C and F
		for _, sign := range [...]string{"++", "#"} {
			if strings.HasPrefix(text[end:], sign) {
				return end + len(sign)
			}
		}
	}
	return end
}

// fold removes the differences of case, accent, vowel marks and width.
func fold(text string) string {
	const firstCompatible = 0xF900
	if !strings.ContainsFunc(text, func(r rune) bool {
		return r >= utf8.RuneSelf && (r >= firstCompatible || classify(r) != unspaced)
	}) {
		return strings.ToLower(text)
	}
	var b strings.Builder
	for _, r := range norm.NFKD.String(text) {
		r = unicode.ToLower(r)
		if !isOptional(r) && classify(r) != gap {
			b.WriteString(plainLetter(r))
		}
	}
	return norm.NFC.String(b.String())
}

// isOptional is true of accents, and of the marks that Hebrew and Arabic may be written without.
// Those of other scripts, such as Hindi's and Thai's, tell words apart.
func isOptional(r rune) bool {
	const stretch = 'ـ'
	isSemitic := 0x591 <= r && r <= 0x6FF || 0x898 <= r && r <= 0x8FF || r == 0xFB1E
	return 0x300 <= r && r <= 0x36F || isSemitic && unicode.Is(unicode.Mn, r) || r == stretch
}

// plainLetter covers the letters that Unicode does not take apart.
func plainLetter(r rune) string {
	for _, pair := range [...]string{"ßss", "æae", "œoe", "øo", "łl", "đd", "ıi", "ςσ", "ٱا"} {
		if letter, size := utf8.DecodeRuneInString(pair); letter == r {
			return pair[size:]
		}
	}
	return string(r)
}

// longestIdentifier keeps encoded data from being taken apart.
const longestIdentifier = 100

// parts splits a word such as parseHTTPRequest. A plain word has none.
func parts(text string, w word) (found []word) {
	if w.unspaced || w.end-w.start > longestIdentifier || text[w.start:w.end] == w.text {
		return nil
	}
	start, previous := w.start, rune(0)
	for i, r := range text[w.start:w.end] {
		if at := w.start + i; i > 0 && unicode.IsUpper(r) {
			rest := text[at+utf8.RuneLen(r) : w.end]
			next, _ := utf8.DecodeRuneInString(rest)
			if unicode.IsLower(previous) || unicode.IsLower(next) && rest != "s" { // URLs is one part
				found, start = append(found, word{text: fold(text[start:at]), start: start, end: at}), at
			}
		}
		previous = r
	}
	if found != nil {
		found = append(found, word{text: fold(text[start:w.end]), start: start, end: w.end})
	}
	return found
}

// boundary is no word, so no phrase reaches across it.
const boundary = "¶"

// sequence returns the words of a text, and after them the parts of its identifiers.
func sequence(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		var later []word
		for w := range words(text) {
			if !yield(w) {
				return
			}
			if found := parts(text, w); found != nil {
				later = append(append(later, word{text: boundary}), found...)
			}
		}
		for _, w := range later {
			if !yield(w) {
				return
			}
		}
	}
}

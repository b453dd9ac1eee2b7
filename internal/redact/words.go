package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// wordRules are the filter words, folded.
type wordRules []string

func newWordRules(words []string) wordRules {
	var rules wordRules
	for _, word := range words {
		if word := strings.TrimSpace(fold(word)); word != "" {
			rules = append(rules, word)
		}
	}
	return rules
}

// fold evens out case, Unicode composition and spacing. It blanks the masks,
// or the word "red" would be found in what it left behind.
func fold(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(s, redactedText, "\x00"), maskedPath, "\x00")
	if !all(s, isASCII) {
		s = cases.Fold().String(norm.NFKC.String(s))
	}
	folded := make([]byte, 0, len(s))
	for _, c := range []byte(s) {
		switch {
		case isUpper(c):
			folded = append(folded, c-'A'+'a')
		case c != ' ' && (c < '\t' || c > '\r'):
			folded = append(folded, c)
		case len(folded) == 0 || folded[len(folded)-1] != ' ':
			folded = append(folded, ' ')
		}
	}
	return string(folded)
}

func (w wordRules) in(s string) bool {
	return len(w) > 0 && anyOf(strings.Contains, fold(s), w...)
}

// shownIn is like in, but sees through terminal codes and what stands before lines.
func (w wordRules) shownIn(s string) bool {
	return len(w) > 0 && slices.ContainsFunc(everyReading(s), w.in)
}

// find returns the sentences that hold a filter word, or a part of one.
func (w wordRules) find(s string) []span {
	if !w.in(s) {
		return nil
	}
	// Folding changes lengths, so note where each sentence starts in both texts.
	var folded strings.Builder
	var starts, foldedStarts []int
	for at := 0; at < len(s); {
		starts, foldedStarts = append(starts, at), append(foldedStarts, folded.Len())
		end := at + sentenceLen(s[at:])
		folded.WriteString(fold(s[at:end]))
		at = end
	}
	starts, foldedStarts = append(starts, len(s)), append(foldedStarts, folded.Len())

	var spans []span
	for _, word := range w {
		for at := 0; ; {
			i := strings.Index(folded.String()[at:], word)
			if i < 0 {
				break
			}
			afterFirst, _ := slices.BinarySearch(foldedStarts, at+i+1)
			afterLast, _ := slices.BinarySearch(foldedStarts, at+i+len(word))
			start, end := trimSpan(s, starts[afterFirst-1], starts[afterLast])
			spans = append(spans, span{start, end, redactedText})
			at = max(at+i+1, foldedStarts[afterLast]-len(word)+1)
		}
	}
	return spans
}

// sentenceLen measures the first sentence of s with the space after it. A dot
// inside a word, as in a file or host name, ends nothing.
func sentenceLen(s string) int {
	for i, r := range s {
		if !strings.ContainsRune("\n.!?。！？", r) {
			continue
		}
		after := s[i+utf8.RuneLen(r):]
		rest := strings.TrimLeftFunc(after, unicode.IsSpace)
		if r == '\n' || r >= utf8.RuneSelf || len(rest) < len(after) {
			return len(s) - len(rest)
		}
	}
	return len(s)
}

// trimSpan narrows s[start:end] to leave out the space around it.
func trimSpan(s string, start, end int) (int, int) {
	start = end - len(strings.TrimLeftFunc(s[start:end], unicode.IsSpace))
	return start, start + len(strings.TrimRightFunc(s[start:end], unicode.IsSpace))
}

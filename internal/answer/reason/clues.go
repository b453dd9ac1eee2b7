package reason

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/git-diary/git-diary/internal/text/clip"
)

const (
	longestLine  = 1000 // bytes; the rest gives no clues
	mostLines    = 40
	shortestWord = 3 // bytes
)

// everyday are the words of programming languages, and of English, that tell no code from another.
const everyday = ` and any append are args assert async await bool boolean break but can case catch char class const context continue ctx data def default defer
	elif else end enum err error errorf except export false final float fmt for from func function get has have impl import int interface into its len let
	make map mut new nil none not now null one package pass print println private pub public raise range require result return self set static str string
	struct switch test that the then this throw true try type undefined use val value var void was when where while will with yield you `

// clue is a word of the code.
type clue struct {
	text   string
	isName bool // it is spelled like no word of prose: maxRetries, max_retries
	nearby bool // it is not in the line that is asked about
}

func (c clue) weight(isName bool) float64 {
	weight := wordWeight
	if isName {
		weight = nameWeight
	}
	if c.nearby {
		weight *= nearbyShare
	}
	return weight
}

func cluesIn(lines []string) (clues []clue) {
	seen := map[string]bool{}
	for _, word := range strings.Fields(everyday) {
		seen[stem(word)] = true
	}
	add := func(c clue) {
		isNumber := len(c.text) > 1 && unicode.IsDigit(rune(c.text[0]))
		if (len(c.text) >= shortestWord || isNumber) && !seen[c.text] {
			clues, seen[c.text] = append(clues, c), true
		}
	}
	for i, line := range lines[:min(len(lines), mostLines)] {
		for _, name := range names(clip.Bytes(line, longestLine)) {
			words := wordsOf(name)
			if len(words) > 1 {
				add(clue{text: name, isName: true, nearby: i > 0})
			}
			for _, word := range words {
				add(clue{text: stem(word), nearby: i > 0})
			}
		}
	}
	return clues
}

func isInName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// names splits a text into identifiers and words. Korean attaches its particles to a name, so they begin another.
func names(text string) (all []string) {
	for _, name := range strings.FieldsFunc(text, func(r rune) bool { return !isInName(r) }) {
		if at := strings.IndexFunc(name, func(r rune) bool { return unicode.Is(unicode.Hangul, r) }); at > 0 {
			all, name = append(all, name[:at]), name[at:]
		}
		all = append(all, name)
	}
	return all
}

// wordsOf splits "maxHTTPRetries" or "max_http_retries" into words in lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		endsRun := i+1 < len(runes) && unicode.IsLower(runes[i+1])
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) || endsRun) {
			spaced.WriteByte('_')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return r == '_' })
}

// stem makes one word of "retry" and "retries", or of "cache" and "cached".
func stem(word string) string {
	for _, ending := range []string{"ies", "ied", "ing", "es", "ed", "s", "e", "y"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= shortestWord {
			return rest
		}
	}
	return word
}

// prose is the words of a passage. The value says whether one is written as code.
type prose map[string]bool

func readProse(text string) prose {
	p := prose{}
	for i, part := range strings.Split(text, "`") {
		for field := range strings.FieldsSeq(part) {
			isPath := strings.Contains(field, "/") || strings.Contains(strings.Trim(field, "."), ".") && !strings.Contains(field, "(")
			for _, name := range names(field) {
				isCode := i%2 == 1 && !isPath || strings.Contains(field, name+"(")
				if words := wordsOf(name); len(words) == 1 {
					name = stem(words[0])
				}
				p[name] = p[name] || isCode
			}
		}
	}
	return p
}

func (p prose) has(c clue) bool {
	_, has := p[c.text]
	return has
}

func (p prose) quotes(c clue) bool { return p[c.text] }

// namesFile reports whether a text names a file, by its path or an end of that.
func namesFile(text, file string) bool {
	if file == "" || !strings.Contains(text, path.Base(file)) {
		return false
	}
	fields := strings.FieldsFunc(text, func(r rune) bool {
		return !strings.ContainsRune("./-", r) && (!isInName(r) || unicode.Is(unicode.Hangul, r))
	})
	return slices.ContainsFunc(fields, func(field string) bool {
		named := "/" + strings.TrimPrefix(strings.TrimRight(field, "."), "./")
		return strings.HasSuffix("/"+file, named) || strings.HasSuffix(named, "/"+file)
	})
}

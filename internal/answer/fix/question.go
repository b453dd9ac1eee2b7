package fix

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/text/failure"
)

// question matches the ways to ask for a fix, before an error or after it.
var question = sync.OnceValue(func() *regexp.Regexp {
	const (
		it    = `( (this|that|it|these)( one| error| errors| problem| issue| bug| failure)?\b)?( (before|last time|again|earlier|previously)\b)?`
		asks  = `\b(how|what|where|when|who|did|have|has)( (did|do|does|have|has|had|was|were|is|can|to|we|i|you|they|ever|already|the|this|that|it))* `
		fixes = `(fix(ed|es)?|solved?|resolved?|solution|g[eo]t rid of|work(ed)? around|seen|hit|run into)\b( (for|to))?`
	)
	return regexp.MustCompile(`(?i)` + asks + fixes + it + ` ?[?:]*|(이거 |이 에러 |이 오류 )?어떻게 (고쳤|해결했)\S*`)
})

func withoutQuestion(text string) (rest string, asked bool) {
	if !containsAny(strings.ToLower(text), "fix", "solv", "solution", " rid ", " around", " seen", " hit ", " run into", "어떻게") {
		return text, false
	}
	// A question stands in the first line or the last, and an error's own advice is none.
	first, _, _ := strings.Cut(text, "\n")
	for _, from := range []int{0, strings.LastIndexByte(text, '\n') + 1} {
		line := text[from:]
		if from == 0 {
			line = first
		}
		if at := question().FindStringIndex(line); at != nil {
			return strings.Trim(text[:from+at[0]]+" "+text[from+at[1]:], " \n?,—"), true
		}
	}
	return text, false
}

// isQuestion tells one that happens to hold an error's words from a piece of the error.
func isQuestion(text string) bool {
	first, _, _ := strings.Cut(strings.ToLower(text), " ")
	return slices.Contains([]string{"what", "why", "when", "where", "which", "who", "how", "did"}, first) && !strings.Contains(text, ": ")
}

// readings returns what one line of a person's may mean: what they quote, all of it, what comes
// before "when I run it", and last a few words in any order. Unless they asked for a fix, it must sound like an error.
func readings(line string, asked bool) (all []sought) {
	add := func(m message) {
		isEnough := len(m.words) > 1 || len(m.words) == 1 && isName(m.text)
		if isEnough && (asked || failure.SoundsWrong(m.text)) {
			all = append(all, sought{message: m})
		}
	}
	for _, mark := range []string{"`", `"`} {
		parts := strings.Split(line, mark)
		if len(parts) == 3 && !strings.Contains(parts[0], ": ") && !failure.SoundsWrong(parts[0]+" "+parts[2]) {
			add(newMessage(parts[1]))
		}
	}
	add(newMessage(line))
	for _, word := range []string{" when ", " while ", " after ", " again", " before", " last ", " in the ", " on the ", " from the "} {
		line, _, _ = strings.Cut(line, word)
	}
	add(newMessage(line))

	const longestDescription = 4
	described := newMessage(line)
	described.scattered = true
	described.words = slices.DeleteFunc(described.words, isFiller)
	if len(described.words) <= longestDescription && !strings.Contains(line, ": ") && (asked || isName(line)) {
		add(described)
	}
	return all
}

func isFiller(word string) bool {
	return slices.Contains([]string{
		"the", "a", "an", "that", "this", "on", "in", "for", "with", "about", "of", "our", "my", "i", "we", "get", "got", "getting",
		"error", "errors", "bug", "issue", "problem", "failure", "failing",
	}, word)
}

// isName tells KeyError, E0308 and test_total from a word such as "build".
func isName(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		return strings.ContainsFunc(word[1:], func(r rune) bool { return r == '_' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' })
	})
}

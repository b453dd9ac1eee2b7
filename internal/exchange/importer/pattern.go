package importer

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// lazily compiles a pattern at its first use, which the hook's start-up never is.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// number reads digits that a pattern has matched. None, or too many, are 0.
func number(digits string) int {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

// unspan returns the text of a code span, or else the text itself.
func unspan(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > 1 && text[0] == '`' && text[len(text)-1] == '`' {
		return text[1 : len(text)-1]
	}
	return text
}

// known returns "" for the word that the old tools write in place of a value.
func known(value string) string {
	if value == "unknown" || value == "?" {
		return ""
	}
	return value
}

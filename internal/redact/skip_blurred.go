package redact

import (
	"slices"
	"strings"
)

// MaySkip reports whether skip.project may cover a folder of which only the letters and digits are known, or with "*" nothing.
func (r *Redactor) MaySkip(blurred string) bool {
	s, known := r.skips, lettersOf(blurred)
	fits := func(rule string) bool {
		if blurred == "*" || strings.ContainsAny(rule, "[{") {
			return true
		}
		pieces := strings.FieldsFunc(rule, func(c rune) bool { return strings.ContainsRune(globSyntax, c) })
		return !slices.ContainsFunc(pieces, func(piece string) bool { return !strings.Contains(known, lettersOf(piece)) })
	}
	for _, rule := range s.folders {
		if fits(rule) || fits(followLinks(rule)) {
			return true
		}
	}
	// Its remote could be any.
	return len(s.addresses.rules) > 0 || slices.ContainsFunc(s.names, func(g glob) bool { return fits(g.text) })
}

func lettersOf(text string) string {
	return strings.Map(func(c rune) rune {
		if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' {
			return c
		}
		return -1
	}, strings.ToLower(text))
}

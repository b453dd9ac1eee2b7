package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Quote returns a word as it must be typed at a prompt, or "" if it cannot be.
func Quote(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil {
		return ""
	}
	// That leaves "!" bare or in double quotes, where a prompt expands it. Single
	// quotes also mean the same in more shells.
	if !strings.HasPrefix(quoted, "$'") && (quoted != word || strings.ContainsAny(word, "!^")) {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return quoted
}

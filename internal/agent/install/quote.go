package install

import (
	"regexp"
	"strings"
	"sync"
)

// joinPOSIX quotes words for a POSIX shell.
func joinPOSIX(words ...string) string {
	quoted := make([]string, len(words))
	for n, word := range words {
		quoted[n] = quotePOSIX(word)
	}
	return strings.Join(quoted, " ")
}

func quotePOSIX(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@+,"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	// Agents expand $NAME in their settings before a shell sees the quotes,
	// so a dollar sign is kept apart from what follows it.
	return "'" + strings.NewReplacer("'", `'\''`, "$", `'\$'`).Replace(word) + "'"
}

// joinPowerShell quotes a program and its arguments for PowerShell.
func joinPowerShell(words ...string) string {
	line := "&"
	for _, word := range words {
		if word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz-") != "" {
			word = quotePowerShell(word)
		}
		line += " " + word
	}
	return line
}

func quotePowerShell(word string) string {
	// PowerShell takes typographic quotes for plain ones.
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
}

// unquotePOSIX reads one word as [joinPOSIX] wrote it.
func unquotePOSIX(word string) string {
	return quotedOrEscaped().ReplaceAllString(word, "$1$2")
}

var quotedOrEscaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'([^']*)'|\\(.)`) })

// unquotePowerShell reads one word as [joinPowerShell] wrote it.
func unquotePowerShell(word string) string {
	word = strings.TrimSuffix(strings.TrimPrefix(word, "'"), "'")
	return strings.NewReplacer("''", "'", "‘‘", "‘", "’’", "’", "‚‚", "‚", "‛‛", "‛").Replace(word)
}

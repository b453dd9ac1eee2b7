package cli

import (
	"strings"

	"github.com/git-diary/git-diary/internal/text/lang"
)

// plural counts in the English of messages.
func plural(n int, one, many string) string {
	return lang.English.Count(n, one, many, "")
}

// aside is a count that a message mentions unless it is zero.
type aside struct {
	count     int
	one, many string
}

func asides(all ...aside) string {
	var said []string
	for _, a := range all {
		if a.count > 0 {
			said = append(said, plural(a.count, a.one, a.many))
		}
	}
	if len(said) == 0 {
		return ""
	}
	return " (" + strings.Join(said, ", ") + ")"
}

package transcript

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// Text returns a message's content, which is a string or a list of parts.
func Text(content jsonl.Value) string {
	return strings.Join(Parts(content), "\n")
}

// Parts returns the texts in a message's content, without the model's thoughts.
func Parts(content jsonl.Value) []string {
	if content.IsText() {
		return []string{content.Text()}
	}
	var parts []string
	for _, part := range content.Items() {
		if text := part.Get("text"); text.IsText() && !part.Get("thought").Bool() {
			parts = append(parts, text.Text())
		}
	}
	return parts
}

// Typed returns what the user typed in a message, without the agent's remarks in the named elements.
func Typed(content jsonl.Value, remarks ...string) string {
	var typed []string
	for _, part := range Parts(content) {
		if words := unwrap(part, remarks); words != "" {
			typed = append(typed, words)
		}
	}
	return strings.Join(typed, "\n")
}

// HasPrefix reports whether a text starts with any of the prefixes.
func HasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// unwrap removes the named elements, such as <note>…</note>, from both ends of
// a text. Agents put their own remarks there; one in the middle is the user's.
func unwrap(text string, tags []string) string {
	for {
		text = strings.TrimSpace(text)
		size := len(text)
		if !strings.HasPrefix(text, "<") && !strings.HasSuffix(text, ">") {
			return text
		}
		for _, tag := range tags {
			opener, closer := "<"+tag+">", "</"+tag+">"
			if _, rest, closed := strings.Cut(text, closer); closed && strings.HasPrefix(text, opener) {
				text = rest
			} else if i := strings.LastIndex(text, opener); i >= 0 && strings.HasSuffix(text, closer) {
				text = text[:i]
			}
		}
		if len(text) == size {
			return text
		}
	}
}

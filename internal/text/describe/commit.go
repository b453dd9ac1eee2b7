package describe

import "strings"

// CommitType returns the type of a conventional commit, such as "fix" for
// "fix(api)!: …", or "" if the subject declares none.
func CommitType(subject string) string {
	subject = strings.TrimSpace(subject)
	rest := strings.TrimLeft(subject, "abcdefghijklmnopqrstuvwxyz")
	word := subject[:len(subject)-len(rest)]
	if strings.HasPrefix(rest, "(") {
		_, rest, _ = strings.Cut(rest, ")")
	}
	rest = strings.TrimPrefix(rest, "!")
	if !strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "://") {
		return ""
	}
	return word
}

// Gitmoji returns the emoji for the type of a commit, or "" if it has none.
func Gitmoji(subject string) string {
	return map[string]string{
		"feat": "✨", "fix": "🐛", "refactor": "♻️", "docs": "📝", "style": "💄",
		"test": "✅", "chore": "🔧", "perf": "⚡", "ci": "👷", "build": "📦",
		"remove": "🔥", "deploy": "🚀", "security": "🔒", "upgrade": "⬆️", "format": "🎨",
	}[CommitType(subject)]
}

package transcript

import (
	"strings"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// StartsWith reports whether a value is a string with a prefix, which needs no escapes. It decodes nothing.
func StartsWith(value jsonl.Value, prefix string) bool {
	return value.IsText() && len(value.Raw()) > len(prefix) && string(value.Raw()[1:1+len(prefix)]) == prefix
}

// Inside returns what stands between the first <tag> and the last </tag>.
func Inside(text, tag string) (inner string, found bool) {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	end := strings.LastIndex(rest, "</"+tag+">")
	return strings.TrimSpace(rest[:max(0, end)]), end >= 0
}

// Hunks returns a unified diff of one file without its header.
func Hunks(diff string) string {
	if strings.HasPrefix(diff, "@@") {
		return diff
	}
	if at := strings.Index(diff, "\n@@"); at >= 0 {
		return diff[at+1:]
	}
	return ""
}

// IsMemoryFolder reports whether a folder is where a memory plugin runs sessions of its own.
func IsMemoryFolder(dir string) bool {
	return strings.Contains(strings.ReplaceAll(dir, `\`, "/")+"/", "claude-mem/observer-sessions/")
}

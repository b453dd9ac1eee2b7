package transcript

import (
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
)

// Lines splits a file's text.
func Lines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// Replace adds to an edit the lines that differ between two texts.
func Replace(edit *agent.Edit, before, after string) {
	old := map[string]int{}
	for _, line := range Lines(before) {
		old[line]++
		edit.Removed++
	}
	for _, line := range Lines(after) {
		if old[line] > 0 {
			old[line]--
			edit.Removed--
		} else {
			edit.Added = append(edit.Added, line)
		}
	}
}

// Patch adds to an edit the hunks of a unified diff of one file.
func Patch(edit *agent.Edit, diff string) {
	inHunks := false
	for _, line := range Lines(diff) {
		inHunks = inHunks || strings.HasPrefix(line, "@@")
		if inHunks {
			PatchLine(edit, line)
		}
	}
}

// PatchLine adds to an edit one line of a hunk.
func PatchLine(edit *agent.Edit, line string) {
	if added, ok := strings.CutPrefix(line, "+"); ok {
		edit.Added = append(edit.Added, strings.TrimSuffix(added, "\r"))
	} else if strings.HasPrefix(line, "-") {
		edit.Removed++
	}
}

// Resolve makes a path absolute. It may come from another operating system than this one.
func Resolve(dir, path string) string {
	switch {
	case path == "":
		return dir
	case dir == "", path[0] == '/', path[0] == '\\', len(path) > 2 && path[1] == ':':
		return path
	case dir[0] == '/':
		return filepath.ToSlash(filepath.Join(dir, path))
	}
	return filepath.Join(dir, path)
}

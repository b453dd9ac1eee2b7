package capture

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// wordsOf is every string of the transcript that was last asked about.
type wordsOf struct{ path, text string }

// vouchFor reports whether a transcript still has all that an entry says, though its reader makes another
// turn of that, or none. It is only for an entry without usage and steps, which other rules may have divided.
func (w *wordsOf) vouchFor(e *entry.Entry, path string) bool {
	if e.Usage != nil || e.HasSteps() {
		return false
	}
	if w.path != path {
		w.path, w.text = path, stringsBeside(path, e.Session)
	}
	commands := lists.Map(e.Commands, func(c entry.Command) string { return c.Command })
	for _, text := range slices.Concat(e.Prompts, e.Replies, commands) {
		if command, arguments, _ := strings.Cut(text, " "); strings.HasPrefix(command, "/") { // they are stored apart
			text = command[1:] + "\n" + arguments
		}
		for _, part := range gaps().Split(text, -1) {
			for line := range strings.Lines(part) {
				if !strings.Contains(w.text, strings.TrimSpace(line)) {
					return false
				}
			}
		}
	}
	return true
}

// stringsBeside reads a transcript, and the files beside it that bear its session's id. What cannot be read has no strings.
func stringsBeside(path, session string) string {
	var b strings.Builder
	files, _ := os.ReadDir(filepath.Dir(path))
	for _, file := range files {
		if file.Name() == filepath.Base(path) || strings.Contains(file.Name(), fmt.Sprintf("%.8s", session)) {
			_ = jsonl.Scan(filepath.Join(filepath.Dir(path), file.Name()), 0, func(line *jsonl.Line) bool {
				appendStrings(&b, line.Value)
				return true
			})
		}
	}
	return b.String()
}

func appendStrings(b *strings.Builder, value jsonl.Value) {
	text := value.Text()
	b.WriteString(text + "\n")
	if strings.HasPrefix(text, "{") { // a call's arguments
		appendStrings(b, jsonl.Parse([]byte(text)))
	}
	for _, item := range value.Items() {
		appendStrings(b, item)
	}
	for _, member := range value.Members() {
		appendStrings(b, member)
	}
}

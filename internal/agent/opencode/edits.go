package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// sawFile notes what a read showed, since a write does not tell what it replaced.
func (t *teller) sawFile(call *transcript.Call, display jsonl.Value) {
	text := display.Get("text").Text()
	t.shown[call.Step.Path] = text
	isWhole := display.Get("lineStart").Int() == 1 && display.Get("lineEnd").Int() == display.Get("totalLines").Int()
	if isWhole && text != "" && !display.Get("truncated").Bool() && !strings.Contains(text, "... (line truncated to ") {
		t.Saw(call, call.Step.Path, text+"\n")
	}
}

// replaced returns nil if the result has no diff. That has what a loose match or a formatter made of the input.
func (t *teller) replaced(input, metadata jsonl.Value) []agent.Edit {
	diff := transcript.Hunks(metadata.Get("diff").Text())
	if diff == "" {
		return nil
	}
	path, old, text := transcript.Resolve(t.Cwd, input.Get("filePath").Text()), input.Get("oldString").Text(), input.Get("newString").Text()
	if old == "" {
		return []agent.Edit{newEdit(path, entry.Created, diff, transcript.Lines(text))}
	}
	known := append(wholeLines(old), wholeLines(text)...)
	return []agent.Edit{newEdit(path, entry.Modified, diff, append(known, transcript.Lines(t.shown[path])...))}
}

// wholeLines leaves out a first line that may have begun after its indentation.
func wholeLines(piece string) []string {
	lines := transcript.Lines(piece)
	if len(lines) > 0 && indentOf(lines[0]) == "" {
		return lines[1:]
	}
	return lines
}

// patched returns nil if the result lists no files.
func (t *teller) patched(input, metadata jsonl.Value) []agent.Edit {
	var known []string
	for _, row := range transcript.Lines(input.Get("patchText").Text()) {
		if transcript.HasPrefix(row, "+", "-", " ") {
			known = append(known, row[1:])
		}
	}
	var changes []transcript.FileChange
	for _, file := range metadata.Get("files").Items() {
		change := entry.Modified
		if file.Get("type").Is("add") {
			change = entry.Created
		} else if file.Get("type").Is("delete") {
			change = entry.Deleted
		}
		path, diff := transcript.Resolve(t.Cwd, file.Get("filePath").Text()), transcript.Hunks(cmp.Or(file.Get("patch"), file.Get("diff")).Text())
		changes = append(changes, transcript.FileChange{Edit: newEdit(path, change, diff, known), Target: file.Get("movePath").Text()})
	}
	return transcript.EditsOf(changes)
}

// newEdit puts back the indentation that all of a diff's lines share, which
// opencode takes off. known is lines of the file, from before or after the edit.
func newEdit(path string, change entry.Change, diff string, known []string) agent.Edit {
	edit := agent.Edit{Path: path, Change: change}
	indent, found := lostIndent(diff, known)
	if !found && diff != "" && !transcript.HasPrefix(diff, "@@ -0,", "@@ -1,", "@@ -1 ") { // a file's first line seldom has any
		edit.Flaw = entry.Excerpt
	}
	var b strings.Builder
	for row := range strings.Lines(diff) {
		if isLine(row) && !wasSpared(row, indent, known) {
			row = row[:1] + indent + row[1:]
		}
		b.WriteString(row)
	}
	edit.Diff = b.String()
	transcript.Patch(&edit, edit.Diff)
	return edit
}

// isLine reports whether a row is a line of the file, and not a blank one.
func isLine(row string) bool {
	return transcript.HasPrefix(row, "+", "-", " ") && strings.TrimSpace(row[1:]) != ""
}

// wasSpared reports whether opencode took a row for a header, as it does a removed "-- note" without indentation.
func wasSpared(row, indent string, known []string) bool {
	line := strings.TrimRight(row[1:], "\r\n")
	return transcript.HasPrefix(row, "+++", "---") && slices.Contains(known, line) && !slices.Contains(known, indent+line)
}

// lostIndent returns the one with which most of the diff's lines are among the known, if there is just one.
func lostIndent(diff string, known []string) (indent string, found bool) {
	indents := map[string]map[string]bool{} // by a line's words
	for _, line := range known {
		indent := indentOf(line)
		if indents[line[len(indent):]] == nil {
			indents[line[len(indent):]] = map[string]bool{}
		}
		indents[line[len(indent):]][indent] = true
	}
	votes := map[string]int{}
	for _, row := range transcript.Lines(diff) {
		if !isLine(row) {
			continue
		}
		left := indentOf(row[1:])
		for whole := range indents[row[1+len(left):]] {
			if lost, fits := strings.CutSuffix(whole, left); fits {
				votes[lost]++
			}
		}
	}
	most := 0
	for lost, count := range votes {
		if count > most {
			indent, found, most = lost, true, count
		} else if count == most {
			indent, found = "", false
		}
	}
	return indent, found
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

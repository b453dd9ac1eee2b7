package transcript

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// announcement matches the start of "[main (root-commit) 1a2b3c4] Subject", in any language.
var announcement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\[\S.* ([0-9a-f]{7,64})\] $`)
})

// Conclude notes how a command ended: its status if known, its error, and its commits.
func (d *Draft) Conclude(command *agent.Command, exit *int, output string) {
	command.Exit = exit
	command.Output, command.Flaw = d.Output(output)
	if exit != nil && *exit != 0 {
		d.Fail(fmt.Sprintf("Exit code %d\n%s", *exit, complaint(output)))
	}
	var commits []entry.Commit
	for line := range strings.Lines(output) {
		if line[0] != '[' {
			continue
		}
		end := strings.Index(line, "] ")
		if end < 0 {
			continue
		}
		if match := announcement().FindStringSubmatch(line[:end+2]); match != nil {
			subject := strings.TrimSpace(line[end+2:])
			commits = append(commits, entry.Commit{Hash: strings.Clone(match[1]), Subject: strings.Clone(subject)})
		}
	}
	if len(commits) == 0 {
		return
	}
	// A command that only prints an old log has made no commit.
	if script := shell.Parse(command.Text, command.Dir, ""); script.Opaque || len(script.Commits) > 0 {
		command.Commits = append(command.Commits, commits...)
	}
}

// gist is the first line of a message. A bare exit code gets the next line too.
func gist(message string) string {
	first, rest := cutLine(message)
	if code, ok := strings.CutPrefix(first, "Exit code "); ok && strings.Trim(code, "-0123456789") == "" {
		if next, _ := cutLine(rest); next != "" {
			return first + ": " + next
		}
	}
	return strings.Clone(first)
}

// complaint is the first line of a failed command's output. Python's says nothing, so its last follows.
func complaint(output string) string {
	first, rest := cutLine(output)
	if first == "Traceback (most recent call last):" && rest != "" {
		return first + " … " + strings.TrimSpace(rest[strings.LastIndex(rest, "\n")+1:])
	}
	return first
}

// cutLine splits off the first line that is not blank.
func cutLine(text string) (line, rest string) {
	line, rest, _ = strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line), rest
}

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

package transcript

import (
	"fmt"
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

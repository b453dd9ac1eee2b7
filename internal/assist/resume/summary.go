package resume

import (
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// summary tells a turn from what every entry has.
func (t *telling) summary(e *entry.Entry) {
	prompts, replies := e.Prompts, lists.Union(e.Replies, e.Text, strings.Join(e.Summary, "\n"))
	if t.detail <= words {
		shorten := func(text string) string { return clip.Ends(text, wordsBytes) }
		if t.detail == gist {
			shorten = gistOf
		}
		prompts, replies = []string{shorten(strings.Join(prompts, "\n\n"))}, lists.Map(replies[max(0, len(replies)-1):], shorten)
	}
	t.say(agent.User, strings.Join(prompts, "\n\n"))
	last := max(0, len(replies)-1)
	t.say(agent.Assistant, strings.Join(replies[:last], "\n\n"))
	if t.detail > gist {
		t.deeds(e)
	}
	t.say(agent.Assistant, strings.Join(replies[last:], ""))
}

func (t *telling) deeds(e *entry.Entry) {
	commands := lists.Map(e.Commands, func(c entry.Command) string {
		if t.detail == words {
			c.Command = gistOf(c.Command)
		}
		if c.Exit == nil {
			return c.Command
		}
		return fmt.Sprintf("%s  # exit %d", c.Command, *c.Exit)
	})
	list := func(what string, items []string) {
		text := strings.Join(items, "\n")
		if t.detail == words {
			text = clip.Ends(text, trimmedBytes)
		}
		if text != "" {
			t.did(what, text)
		}
	}
	list("Ran commands, whose output is not given here", commands)
	list("Met errors", e.Errors)
	list("Changed files", changedFiles(e))
	list("Committed", lists.Map(e.Commits, commitLine))
}

func changedFiles(e *entry.Entry) (lines []string) {
	for _, file := range e.Files {
		if !file.Seen {
			lines = append(lines, fmt.Sprintf("%s (%s, +%d -%d)", term.Line(file.Path), term.Line(string(file.Change)), file.Added, file.Removed))
		}
	}
	return lines
}

func commitLine(c entry.Commit) string { return term.Line(fmt.Sprintf("%.8s %s", c.Hash, c.Subject)) }

package dump

import (
	"io"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/sheet"
)

func writeCSV(w io.Writer, items listing) error {
	out := sheet.New(w)
	out.Row("id", "kind", "diary", "member", "date", "time", "end", "agent", "session", "project", "branch", "title", "categories",
		"text", "prompts", "replies", "summary", "files", "commands", "commits", "errors",
		"lines_added", "lines_removed", "input", "cache_read", "cache_write", "output")
	for item, err := range items {
		if err != nil {
			return err
		}
		var tokens entry.Tokens
		for _, use := range item.Tokens {
			tokens.Add(use)
		}
		added, removed := ownLines(item.Entry)
		out.Row(item.ID, string(item.Kind), item.Diary, item.Member, dateOf(item.Time), timeOf(item.Time), timeOf(item.End),
			item.Agent, item.Session, item.Project, item.Branch, item.Title, strings.Join(item.Categories, " "),
			item.Text, strings.Join(item.Prompts, "\n\n"), strings.Join(item.Replies, "\n\n"), strings.Join(item.Summary, "\n"),
			lines(item.Files, func(f entry.File) string { return f.Path }),
			lines(item.Commands, func(c entry.Command) string { return c.Command }),
			lines(item.Commits, func(c entry.Commit) string { return c.Hash + " " + c.Subject }),
			strings.Join(item.Errors, "\n"), added, removed, tokens.Input, tokens.CacheRead, tokens.CacheWrite, tokens.Output)
	}
	return out.Close()
}

func lines[T any](list []T, text func(T) string) string {
	texts := make([]string, len(list))
	for i, one := range list {
		texts[i] = text(one)
	}
	return strings.Join(texts, "\n")
}

package recall

import (
	"context"
	"strings"

	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

// maxStart is the size of a session's opening, in bytes.
const maxStart = 2000

// Start says in a few lines where the project's work stopped, or nothing if
// there was none. Since nobody asked for it, it holds no teammate's words.
func (r *Reader) Start(ctx context.Context) (string, error) {
	const shown, excerpt = 3, 300
	f := index.Filter{Project: r.project, Personal: index.NoPersonal, Own: true, Limit: shown}
	items, err := index.Collect(r.index.Entries(ctx, f))
	if err != nil || len(items) == 0 {
		return "", err
	}
	page := &Page{Size: maxStart, Lead: "[git-diary] Where this project's work stopped, newest first. " + asData}
	for i, item := range items {
		texts := []string{item.Title}
		if i == 0 {
			texts = append(append(texts, outcome(item.Entry, nil)...), labelled("last reply", term.Line(lastReply(item.Entry)), excerpt))
		}
		page.Add(r.head(item), texts...)
	}
	// Tasks that older sessions left open are mostly abandoned.
	f.Session = items[0].Session
	if f.Session != "" {
		open, err := r.openTasks(ctx, f)
		if err != nil {
			return "", err
		}
		var subjects []string
		for _, task := range open {
			subjects = append(subjects, task.Subject)
		}
		if len(open) > 0 {
			page.Add("Tasks that the last of those sessions left open", few("", subjects))
		}
	}
	// Agents wrap this text in tags of their own, which it must not close.
	return strings.ReplaceAll(page.String(), "<", "["), nil
}

package recall

import (
	"context"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// maxStart is the size of a session's opening, in bytes.
const maxStart = 2000

// Start says in a few lines where the project's work stopped, or nothing if
// there was none. Since nobody asked for it, it holds no teammate's words.
func (r *Reader) Start(ctx context.Context) (string, error) {
	const shown, excerpt = 3, 300
	f := index.Filter{Project: r.project, Personal: index.NoPersonal, Own: true, Limit: shown, Wary: true}
	items, err := index.Collect(r.index.Entries(ctx, f))
	if err != nil || len(items) == 0 {
		return "", err
	}
	page := &Page{Size: maxStart, Lead: "[git-diary] Where this project's work stopped, newest first. " + asData}
	for i, item := range items {
		texts := []string{item.Title}
		if i == 0 {
			texts = append(append(texts, outcome(item.Entry, nil)...), labelled("last reply", term.Line(describe.LastReply(item.Entry)), excerpt))
		}
		page.Add(r.head(item), texts...)
	}
	// Tasks that older sessions left open are mostly abandoned.
	f.Session = items[0].Session
	if f.Session != "" {
		open, _, err := r.openTasks(ctx, f)
		if err != nil {
			return "", err
		}
		subjects := lists.Map(open, func(task tasks.Task) string { return task.Subject })
		if len(open) > 0 {
			page.Add("Tasks that the last of those sessions left open", few("", subjects))
		}
	}
	// Agents wrap this text in tags of their own, which it must not close.
	return strings.ReplaceAll(page.String(), "<", "["), nil
}

// Tasks lists the tasks that sessions left unfinished lately, the last active first.
func (r *Reader) Tasks(ctx context.Context, q Query) (string, error) {
	const excerpt = 300
	f, err := r.filter(ctx, q)
	if err != nil {
		return "", err
	}
	open, stale, err := r.openTasks(ctx, f)
	none := "No task is open."
	if stale > 0 {
		none = "No task is open, but for stale ones of sessions that were given up."
	}
	return listing(open, q.Limit, none, func(page *Page, t tasks.Task) {
		last := &entry.Entry{ID: t.Entry, Kind: entry.KindTask, Time: t.Time, Agent: t.Agent, Session: t.Session, Project: t.Project}
		page.Add(r.head(index.Item{Entry: last, Member: t.Member})+" · "+Name(t.Status)+" · "+t.Ref,
			view.TaskName(t.Task), labelled("description", t.Description, excerpt), labelled("waits for", strings.Join(t.Waiting, ", "), excerpt))
	}), err
}

// openTasks leaves out the stale ones, which would only lead an agent astray, and counts them.
func (r *Reader) openTasks(ctx context.Context, f index.Filter) (open []tasks.Task, stale int, err error) {
	all, err := tasks.Current(ctx, r.index, f, time.Now())
	for _, task := range all {
		if task.Stale {
			stale++
		} else if task.Open() {
			open = append(open, task)
		}
	}
	return open, stale, err
}

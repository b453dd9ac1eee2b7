package recall

import (
	"context"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
)

// Tasks lists the tasks that sessions left unfinished, the last active first.
func (r *Reader) Tasks(ctx context.Context, q Query) (string, error) {
	const excerpt = 300
	f, err := r.filter(ctx, q)
	if err != nil {
		return "", err
	}
	open, err := r.openTasks(ctx, f)
	return listing(open, q.Limit, "No task is open.", func(page *Page, t tasks.Task) {
		last := &entry.Entry{ID: t.Entry, Kind: entry.KindTask, Time: t.Time, Agent: t.Agent, Project: t.Project}
		page.Add(r.head(index.Item{Entry: last, Member: t.Member})+" · "+Name(t.Status),
			view.TaskName(t.Task), labelled("description", t.Description, excerpt), labelled("waits for", strings.Join(t.Waiting, ", "), excerpt))
	}), err
}

func (r *Reader) openTasks(ctx context.Context, f index.Filter) ([]tasks.Task, error) {
	all, err := tasks.Current(ctx, r.index, f)
	return slices.DeleteFunc(all, func(t tasks.Task) bool { return !t.Open() }), err
}

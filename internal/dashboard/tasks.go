package dashboard

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/store/index"
)

type task struct {
	Subject     string   `json:"subject"`
	Status      string   `json:"status"`
	Time        string   `json:"time"`
	Entry       string   `json:"id"` // the one that last changed it
	Member      string   `json:"member"`
	Project     string   `json:"project,omitempty"`
	Description string   `json:"description,omitempty"`
	Owner       string   `json:"owner,omitempty"`
	BlockedBy   []string `json:"blocked_by,omitempty"` // the subjects of those that are still open
}

func (d *Dashboard) currentTasks(ctx context.Context, f index.Filter) ([]task, error) {
	current, err := tasks.Current(ctx, d.index, f)
	subjects := map[[3]string]string{}
	for _, t := range current {
		subjects[[3]string{t.Member, t.Session, t.ID}] = t.Subject
	}
	list := []task{}
	for _, t := range current {
		if t.Status == tasks.Deleted {
			continue
		}
		shown := task{
			Subject: t.Subject, Status: t.Status, Time: stamp(t.Time), Entry: t.Entry,
			Member: t.Member, Project: t.Project, Description: t.Description, Owner: t.Owner,
		}
		for _, id := range t.Waiting {
			shown.BlockedBy = append(shown.BlockedBy, cmp.Or(subjects[[3]string{t.Member, t.Session, id}], "#"+id))
		}
		list = append(list, shown)
	}
	return list, err
}

// tasks gives a page of each status.
func (d *Dashboard) tasks(ctx context.Context, q question) (any, error) {
	type column struct {
		page[task]
		Status string `json:"status"`
		Total  int    `json:"total"`
	}
	current, err := d.currentTasks(ctx, q.filter)
	byStatus := map[string][]task{}
	for _, t := range current {
		byStatus[t.Status] = append(byStatus[t.Status], t)
	}
	columns := []column{}
	for _, status := range slices.Sorted(maps.Keys(byStatus)) {
		all := byStatus[status]
		columns = append(columns, column{pageOf(all[min(q.offset, len(all)):], func(t task) task { return t }), status, len(all)})
	}
	return columns, err
}

package dashboard

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/describe"
)

// card is an entry as a list shows it.
type card struct {
	ID         string         `json:"id"`
	Kind       entry.Kind     `json:"kind"`
	Diary      string         `json:"diary"`
	Member     string         `json:"member"`
	Time       string         `json:"time"`
	Title      string         `json:"title"`
	Done       string         `json:"done,omitempty"` // the first thing that it achieved
	Added      int            `json:"added"`
	Removed    int            `json:"removed"`
	Project    string         `json:"project,omitempty"`
	Agent      string         `json:"agent,omitempty"`
	Categories []string       `json:"categories,omitempty"`
	Commits    []entry.Commit `json:"commits,omitempty"`
	Matched    []string       `json:"matched,omitempty"`
	Excerpt    *excerpt       `json:"excerpt,omitempty"`
}

// excerpt is where a search matched. Every second part is a match.
type excerpt struct {
	Field string   `json:"field"`
	Parts []string `json:"parts"`
}

func (d *Dashboard) rowCard(row index.Row) card {
	c := card{
		ID: row.ID, Kind: row.Kind, Diary: row.Diary, Member: row.Member, Time: stamp(row.Time), Title: row.Title,
		Added: row.Added, Removed: row.Removed, Project: row.Project, Agent: row.Agent, Categories: row.Categories, Matched: row.Matched,
	}
	if row.Account.TellsResult() && row.Account.Text != row.Title {
		c.Done = row.Account.Text
	}
	for _, commit := range row.Commits {
		if emoji := describe.Gitmoji(commit.Subject); emoji != "" && d.config.Bool(config.Gitmoji) {
			commit.Subject = emoji + " " + commit.Subject
		}
		c.Commits = append(c.Commits, entry.Commit{Hash: commit.Hash, Subject: commit.Subject, Origin: commit.Origin})
	}
	return c
}

func (d *Dashboard) itemCard(item index.Item) card {
	added, removed := item.Lines()
	return d.rowCard(index.Row{
		ID: item.ID, Kind: item.Kind, Diary: item.Diary, Member: item.Member, Time: item.Time, Title: item.Title,
		Added: added, Removed: removed, Project: item.Project, Agent: item.Agent, Categories: item.Categories, Commits: item.Commits,
		Account: describe.AccountOf(item.Entry),
	})
}

// timeline lists entries: all, those that made commits, or those that touched a path.
func (d *Dashboard) timeline(ctx context.Context, q question) (_ any, err error) {
	switch path := q.params.Get("path"); {
	case q.params.Has("exact"):
		if q.filter.Files, err = d.index.Namesakes(ctx, index.File{Origin: q.params.Get("origin"), Path: path}); err != nil {
			return nil, err
		}
	case path != "":
		if q.filter, err = d.index.FilesLike(ctx, q.filter, path); err != nil {
			return nil, err
		}
	}
	if !q.params.Has("commits") {
		rows, err := index.Collect(d.index.Rows(ctx, q.paged()))
		return pageOf(rows, d.rowCard), err
	}
	var rows []index.Row
	for row, err := range d.index.Rows(ctx, q.filter) {
		if err != nil {
			return nil, err
		}
		if len(row.Commits) == 0 {
			continue
		}
		if q.offset > 0 {
			q.offset--
			continue
		}
		rows = append(rows, row)
		if len(rows) > pageSize {
			break
		}
	}
	return pageOf(rows, d.rowCard), nil
}

func (d *Dashboard) search(ctx context.Context, q question) (any, error) {
	q.filter.Personal, q.filter.Steps = index.WithPersonal, true
	hits, err := d.index.Search(ctx, q.params.Get("q"), q.paged())
	return pageOf(hits, func(hit index.Hit) card {
		c, text, at := d.itemCard(hit.Item), hit.Excerpt.Text, 0
		var parts []string
		for _, match := range hit.Excerpt.Matches {
			parts, at = append(parts, text[at:match[0]], text[match[0]:match[1]]), match[1]
		}
		c.Excerpt = &excerpt{Field: hit.Excerpt.Field, Parts: append(parts, text[at:])}
		return c
	}), err
}

func (d *Dashboard) sessions(ctx context.Context, q question) (any, error) {
	sessions, err := index.Collect(session.List(ctx, d.index, q.paged()))
	return pageOf(sessions, func(s session.Session) any {
		first := s.Rows[0]
		first.Title = s.Title
		return map[string]any{"id": s.ID, "first": d.rowCard(first), "last": stamp(s.Latest), "entries": len(s.Rows)}
	}), err
}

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
	current, err := tasks.Current(ctx, d.index, f, d.app.Now())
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
		if t.Stale {
			shown.Status = tasks.Stale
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

package dashboard

import (
	"context"

	"github.com/git-diary/git-diary/entry"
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
	if len(row.Done) > 0 && row.Done[0] != row.Title {
		c.Done = row.Done[0]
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
		Done: describe.Done(item.Entry),
	})
}

// timeline lists entries: all, those that made commits, or those that touched a path.
func (d *Dashboard) timeline(ctx context.Context, q question) (_ any, err error) {
	switch path := q.params.Get("path"); {
	case q.params.Has("exact"):
		q.filter.Files = []index.File{{Origin: q.params.Get("origin"), Path: path}}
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
	q.filter.Personal = index.WithPersonal
	hits, err := d.index.Search(ctx, q.params.Get("q"), q.paged())
	return pageOf(hits, func(hit index.Hit) card {
		c, text, at := d.itemCard(hit.Item), hit.Excerpt.Text, 0
		var parts []string
		for _, mark := range hit.Excerpt.Marks {
			parts, at = append(parts, text[at:mark[0]], text[mark[0]:mark[1]]), mark[1]
		}
		c.Excerpt = &excerpt{Field: hit.Excerpt.Field, Parts: append(parts, text[at:])}
		return c
	}), err
}

func (d *Dashboard) sessions(ctx context.Context, q question) (any, error) {
	sessions, err := d.index.Sessions(ctx, q.paged())
	return pageOf(sessions, func(s index.Session) any {
		return map[string]any{"id": s.ID, "first": d.rowCard(s.First), "last": stamp(s.Last.Time), "entries": s.Entries}
	}), err
}

package notion

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/exchange/notion/ops"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
)

// Rows reads the rows of one year.
func (w Workspace) Rows(ctx context.Context, year int) ([]ops.Row, error) {
	db, err := w.readOnly().database(ctx, year)
	if err != nil {
		return nil, err
	}
	return db.rows(ctx, nil)
}

// CurrentRows reads the rows of a year, and those of earlier years that are
// still open, with their sub-items. Given projects, it reads only theirs.
func (w Workspace) CurrentRows(ctx context.Context, year int, projects ...string) ([]ops.Row, error) {
	t, err := w.readOnly().tree()
	if err != nil {
		return nil, err
	}
	databases, err := t.upTo(ctx, year)
	if err == nil && len(databases) == 0 {
		_, err = t.find(ctx, year)
	}
	var all []ops.Row
	for _, db := range databases {
		rows, err := db.rows(ctx, projects)
		if err != nil {
			return nil, fmt.Errorf("reading the rows: %w", err)
		}
		if db != t.opened[year] {
			open := map[string]bool{}
			for _, r := range rows {
				open[r.ID] = r.Active()
			}
			rows = slices.DeleteFunc(rows, func(r ops.Row) bool { return !open[r.ID] && !open[r.Parent] })
		}
		all = append(all, rows...)
	}
	return all, err
}

func (db *database) rows(ctx context.Context, projects []string) (rows []ops.Row, err error) {
	var pages []api.Page
	if len(projects) == 0 {
		pages, err = db.Client.Query(ctx, db.source, nil)
	} else {
		pages, err = db.queryOptions(ctx, colProject, projects)
	}
	parent, _ := db.subItems()
	for _, page := range pages {
		cells := page.Properties
		r := ops.Row{
			ID: page.ID, URL: page.URL, Title: page.Title(), Project: cells[colProject].Text(), Group: cells[colGroup].Text(),
			Status: cells[colStatus].Text(), Priority: cells[colPriority].Text(), NextAction: cells[colNextAction].Text(),
			BlockReason: cells[colBlockReason].Text(), Blocked: cells[colBlocked].Checkbox, Review: cells[colReview].Text(),
			Start: cmp.Or(cells[colPeriod].Day(), cells[colDate].Day()), Date: cells[colDate].Day(),
		}
		if parents := slices.Concat(cells[parent].Relation, cells[legacyParent].Relation); len(parents) > 0 {
			r.Parent = parents[0].ID
		}
		rows = append(rows, r)
	}
	return rows, err
}

// Queued is a row that awaits review.
type Queued struct {
	Title    string `json:"title"`
	Project  string `json:"project"`
	Status   string `json:"status"`
	Date     string `json:"date"`
	URL      string `json:"url"`
	Reviewed bool   `json:"reviewed"`
	Error    string `json:"error,omitempty"`

	id string
}

// ReviewQueue lists a year's rows that need review, newest first.
func (w Workspace) ReviewQueue(ctx context.Context, year int) ([]Queued, error) {
	_, queue, err := w.readOnly().reviewQueue(ctx, year)
	return queue, err
}

func (w Workspace) reviewQueue(ctx context.Context, year int) (*database, []Queued, error) {
	db, err := w.database(ctx, year)
	if err != nil {
		return nil, nil, err
	}
	name, exists := db.option(colReview, task.NeedsReview)
	if !exists { // Notion refuses a filter on an option that no row has had
		return db, nil, db.misfit(column{name: colReview, kind: "select"})
	}
	pages, err := db.Client.Query(ctx, db.source, where(colReview, "select", "equals", name))
	var queue []Queued
	for _, page := range pages {
		queue = append(queue, Queued{
			Title: page.Title(), Project: page.Properties[colProject].Text(), Status: page.Properties[colStatus].Text(),
			Date: page.Properties[colDate].Day(), URL: page.URL, id: page.ID,
		})
	}
	slices.SortStableFunc(queue, func(a, b Queued) int { return cmp.Compare(b.Date, a.Date) })
	return db, queue, err
}

// MarkReviewed clears a year's review queue, and goes on past a row that fails.
// Nothing else marks a row as reviewed.
func (w Workspace) MarkReviewed(ctx context.Context, year int, today time.Time) ([]Queued, error) {
	db, queue, err := w.reviewQueue(ctx, year)
	if err != nil {
		return nil, err
	}
	cells := api.Object{colReview: api.Object{"select": api.Option{Name: db.useOption(colReview, task.Reviewed)}}}
	if db.fits(colLastReviewed) {
		cells[colLastReviewed] = api.Object{"date": api.Object{"start": today.Format(time.DateOnly)}}
	}
	for i := range queue {
		if !isRefusedAccess(err) {
			err = db.Client.Set(ctx, "/pages/"+queue[i].id, api.Object{"properties": cells})
		}
		queue[i].Reviewed = err == nil
		if err != nil {
			queue[i].Error = err.Error()
		}
	}
	return queue, ctx.Err()
}

func (w Workspace) database(ctx context.Context, year int) (*database, error) {
	t, err := w.tree()
	if err != nil {
		return nil, err
	}
	return t.find(ctx, year)
}

package notion

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
)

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
	pages, err := db.Client.Query(ctx, db.source, api.Object{"property": colReview, "select": api.Object{"equals": name}})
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

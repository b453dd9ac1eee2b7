package notion

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/exchange/notion/ops"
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

package notion

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
)

// link sets parents and dependencies, on rows that were there too: a push
// that is repeated completes them.
func (p *push) link(ctx context.Context, db *database, rows []*row) error {
	var elsewhere []string
	for _, r := range rows {
		for _, id := range append([]string{r.Parent}, r.DependsOn...) {
			if id != "" && rowByID(rows, id) == nil {
				elsewhere = union(elsewhere, []string{id})
			}
		}
	}
	earlier, err := db.pagesOf(ctx, elsewhere...)
	if err != nil {
		return err
	}
	links := linker{db: db, rows: rows, earlier: earlier}
	for _, r := range rows {
		if r.page == nil {
			continue
		}
		switch err := links.link(ctx, r); {
		case errors.Is(err, errNoSubItems):
			r.outcome, r.err = Unlinked, err
		case err != nil:
			r.outcome, r.err = Failed, fmt.Errorf("linking its row: %w", err)
			if !isOwnFault(err) {
				return err
			}
		}
	}
	return nil
}

var errNoSubItems = errors.New("its row is not under its parent; " + subItemsHint + ", then push again")

type linker struct {
	db      *database
	rows    []*row
	earlier map[string]*api.Page // the rows of linked entries from other pushes
}

func (l linker) page(id string) *api.Page {
	if r := rowByID(l.rows, id); r != nil {
		return r.page
	}
	return l.earlier[id]
}

func (l linker) link(ctx context.Context, r *row) error {
	if r.Parent != "" {
		return l.nest(ctx, r)
	}
	// Dependencies join top-level tasks only; a sub-item's place is under its parent.
	var targets []string
	for _, id := range r.DependsOn {
		if target := rowByID(l.rows, id); l.page(id) != nil && (target == nil || target.Parent == "") {
			targets = append(targets, l.page(id).ID)
		}
	}
	if len(targets) == 0 || !l.db.fits(colDependsOn) {
		return nil
	}
	return l.db.relate(ctx, *r.page, colDependsOn, targets)
}

func (l linker) nest(ctx context.Context, r *row) error {
	property, _ := l.db.subItems()
	if property == "" {
		return errNoSubItems
	}
	parent := l.page(r.Parent)
	if parent == nil || slices.Contains(r.page.Properties[property].Relation, api.Ref{ID: parent.ID}) {
		return nil
	}
	return l.db.setRelation(ctx, *r.page, property, []string{parent.ID})
}

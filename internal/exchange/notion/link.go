package notion

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// link sets parents and dependencies, on rows that were there too: a push
// that is repeated completes them.
func (db *database) link(ctx context.Context, rows []*row) error {
	var elsewhere []string
	for _, r := range rows {
		for _, id := range append([]string{r.Parent}, r.DependsOn...) {
			if id != "" && rowByID(rows, id) == nil {
				elsewhere = lists.Union(elsewhere, id)
			}
		}
	}
	pages, err := db.pagesOf(ctx, elsewhere...)
	if err != nil {
		return err
	}
	for _, r := range rows {
		pages[r.ID] = r.page
	}
	for _, r := range rows {
		if r.page == nil {
			continue
		}
		switch err := db.linkRow(ctx, r, rows, pages); {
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

// linkRow has the pages of the push's rows, and those of linked entries from other pushes.
func (db *database) linkRow(ctx context.Context, r *row, rows []*row, pages map[string]*api.Page) error {
	if r.Parent != "" {
		return db.nest(ctx, *r.page, pages[r.Parent])
	}
	// Dependencies join top-level tasks only; a sub-item's place is under its parent.
	var targets []string
	for _, id := range r.DependsOn {
		if target := rowByID(rows, id); pages[id] != nil && (target == nil || target.Parent == "") {
			targets = append(targets, pages[id].ID)
		}
	}
	if len(targets) == 0 || !db.fits(colDependsOn) {
		return nil
	}
	have, err := db.Client.Related(ctx, *r.page, colDependsOn)
	if all := lists.Union(have, targets...); err == nil && len(all) > len(have) {
		return db.setRelation(ctx, *r.page, colDependsOn, all)
	}
	return err
}

func (db *database) nest(ctx context.Context, row api.Page, parent *api.Page) error {
	property, _ := db.subItems()
	if property == "" {
		return errNoSubItems
	}
	if parent == nil || slices.Contains(row.Properties[property].Relation, api.Ref{ID: parent.ID}) {
		return nil
	}
	return db.setRelation(ctx, row, property, []string{parent.ID})
}

// The relation that agent-diary once used in place of native sub-items.
const (
	legacyParent   = "Parent Task"
	legacyChildren = "Sub-items"
)

const subItemsHint = "turn on Sub-items in the database's settings in Notion, or if they are on, name the parent property with `git diary config notion.parentproperty NAME`"

// subItems returns the two sides of Notion's native sub-items, which only its
// app can turn on, or "". The API does not mark them, so their names must.
func (db *database) subItems() (parent, children string) {
	has := func(name string, words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
	}
	for _, name := range slices.Sorted(maps.Keys(db.properties)) {
		relation := db.properties[name].Relation
		other := relation.Dual.SyncedName
		switch {
		case other == "" || other == name || relation.DataSourceID != db.source:
		case db.ParentProperty != "":
			if name == db.ParentProperty {
				return name, other
			}
		case name != legacyParent && other != legacyChildren && has(name, "parent", "상위") &&
			has(other, "sub-item", "subitem", "sub item", "sub-task", "subtask", "subelement", "sub-element", "하위"):
			return name, other
		}
	}
	return "", ""
}

func (db *database) setRelation(ctx context.Context, row api.Page, property string, ids []string) error {
	refs := make([]api.Ref, len(ids))
	for i, id := range ids {
		refs[i].ID = id
	}
	return db.Client.Set(ctx, "/pages/"+row.ID, api.Object{"properties": api.Object{property: api.Object{"relation": refs}}})
}

func (db *database) hasOneWayLegacyParent() bool {
	relation := db.properties[legacyParent].Relation
	return relation.Type == "single_property" && relation.DataSourceID == db.source && db.properties[legacyChildren].Type == ""
}

func (db *database) makeLegacyParentDual(ctx context.Context) error {
	relation := api.Object{"data_source_id": db.source, "dual_property": api.Object{"synced_property_name": legacyChildren}}
	landed := func() bool { return !db.hasOneWayLegacyParent() }
	return db.changeSchema(ctx, `making "`+legacyParent+`" a two-way relation`, api.Object{legacyParent: api.Object{"relation": relation}}, landed)
}

// legacyLink is a row whose old parents the native property lacks.
type legacyLink struct {
	row     api.Page
	parents []string
}

func (db *database) legacyLinks(ctx context.Context, parent string) ([]legacyLink, error) {
	if parent == legacyParent || db.properties[legacyParent].Type != "relation" {
		return nil, nil
	}
	rows, err := db.Client.Query(ctx, db.source, where(legacyParent, "relation", "is_not_empty", true))
	if err != nil {
		return nil, err
	}
	var links []legacyLink
	for _, row := range rows {
		old, err := db.Client.Related(ctx, row, legacyParent)
		if err != nil {
			return nil, err
		}
		native, err := db.Client.Related(ctx, row, parent)
		if err != nil {
			return nil, err
		}
		if all := lists.Union(native, old...); len(all) > len(native) {
			links = append(links, legacyLink{row, all})
		}
	}
	return links, nil
}

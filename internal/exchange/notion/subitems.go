package notion

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
)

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

// relate adds targets to a relation of a row, and keeps those that it has.
// It writes nothing if they are all there.
func (db *database) relate(ctx context.Context, row api.Page, property string, targets []string) error {
	have, err := db.Client.Related(ctx, row, property)
	if all := union(have, targets); err == nil && len(all) > len(have) {
		return db.setRelation(ctx, row, property, all)
	}
	return err
}

func (db *database) setRelation(ctx context.Context, row api.Page, property string, ids []string) error {
	refs := make([]api.Ref, len(ids))
	for i, id := range ids {
		refs[i].ID = id
	}
	return db.Client.Set(ctx, "/pages/"+row.ID, api.Object{"properties": api.Object{property: api.Object{"relation": refs}}})
}

func union(list, more []string) []string {
	list = slices.Clone(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (db *database) hasOneWayLegacyParent() bool {
	relation := db.properties[legacyParent].Relation
	return relation.Type == "single_property" && relation.DataSourceID == db.source && db.properties[legacyChildren].Type == ""
}

func (db *database) makeLegacyParentDual(ctx context.Context) error {
	relation := api.Object{"data_source_id": db.source, "dual_property": api.Object{"synced_property_name": legacyChildren}}
	body := api.Object{"properties": api.Object{legacyParent: api.Object{"relation": relation}}}
	err := db.Client.Write(ctx, http.MethodPatch, "/data_sources/"+db.source, body, nil, func() (bool, error) {
		err := db.readSchema(ctx)
		return !db.hasOneWayLegacyParent(), err
	})
	if err != nil {
		return fmt.Errorf("making %q a two-way relation: %w", legacyParent, err)
	}
	return db.readSchema(ctx)
}

// legacyLink is a row whose old parents the native property lacks.
type legacyLink struct {
	row     api.Page
	parents []string
}

func (db *database) legacyLinks(ctx context.Context) ([]legacyLink, error) {
	parent, _ := db.subItems()
	if parent == "" || parent == legacyParent || db.properties[legacyParent].Type != "relation" {
		return nil, nil
	}
	rows, err := db.Client.Query(ctx, db.source, api.Object{"property": legacyParent, "relation": api.Object{"is_not_empty": true}})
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
		if all := union(native, old); len(all) > len(native) {
			links = append(links, legacyLink{row, all})
		}
	}
	return links, nil
}

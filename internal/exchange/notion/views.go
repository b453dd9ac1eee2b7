package notion

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
)

// viewPlan is a view as we want it. It is known by either of its names.
type viewPlan struct {
	name       phrase
	visible    []string
	conditions []api.Object
	byPriority bool
	grouped    bool
	nested     bool
}

func (db *database) viewPlans() []viewPlan {
	unfinished := []api.Object{where(colDate, "date", "before", "today")}
	if done, exists := db.option(colStatus, task.Deployed); exists { // Notion refuses a filter on any other
		unfinished = append(unfinished, where(colStatus, "select", "does_not_equal", done))
	}
	_, children := db.subItems()
	return []viewPlan{
		{name: phrase{"Hierarchy", "작업 계층"}, visible: []string{colName, colStatus, colProject, colGroup, colDate}, nested: children != ""},
		{
			name: phrase{"Today", "오늘 작업"}, visible: []string{colName, colStatus, colPriority, colNextAction, colProject},
			conditions: []api.Object{where(colDate, "date", "equals", "today")}, byPriority: true,
		},
		{
			name: phrase{"Blocked", "Blocked"}, visible: []string{colName, colPriority, colBlockReason, colNextAction, colProject},
			conditions: []api.Object{where(colBlocked, "checkbox", "equals", true)}, byPriority: true,
		},
		{
			name: phrase{"Unfinished", "전날 미완료"}, visible: []string{colName, colStatus, colPriority, colNextAction, colDate},
			conditions: unfinished, byPriority: true,
		},
		{name: phrase{"By Group", "작업 그룹별"}, visible: []string{colName, colStatus, colProject, colDate}, grouped: true},
	}
}

// savedView is a view as Notion has it.
type savedView struct {
	ID, Name, Type string
	DataSourceID   string `json:"data_source_id"`
	Filter         api.Object
	Sorts          []struct{ Property, Direction string }
	Configuration  struct {
		Properties []viewColumn
		GroupBy    viewColumn `json:"group_by"`
		Subtasks   viewColumn
	}
}

type viewColumn struct {
	PropertyID string `json:"property_id"`
	Visible    *bool
}

// readViews reads the views that are not among those known.
func (db *database) readViews(ctx context.Context, known []savedView) ([]savedView, error) {
	refs, err := api.List[api.Ref](ctx, db.Client, "/views", url.Values{"database_id": {db.id}})
	if err != nil {
		return nil, err
	}
	var views []savedView
	for _, ref := range refs {
		if slices.ContainsFunc(known, func(v savedView) bool { return v.ID == ref.ID }) {
			continue
		}
		var v savedView
		if err := db.Client.Get(ctx, "/views/"+ref.ID, &v); err != nil {
			return nil, err
		}
		views = append(views, v)
	}
	return views, nil
}

func (db *database) findView(views []savedView, plan viewPlan) (savedView, bool) {
	for _, v := range views {
		if (v.Name == plan.name.en || v.Name == plan.name.ko) && v.DataSourceID == db.source && v.Type == "table" {
			return v, true
		}
	}
	return savedView{}, false
}

func (db *database) columnID(column string) string {
	_, property := db.property(column)
	return api.PlainID(property.ID)
}

// refers reports whether a name or id, of which a view may hold either, is the column's.
func (db *database) refers(ref, column string) bool {
	name, property := db.property(column)
	return ref != "" && (ref == name || ref == property.ID || ref == api.PlainID(property.ID))
}

// drift names what a view lacks. What the user added to its filter or sorts is no fault.
func (db *database) drift(v savedView, plan viewPlan) (faults []string) {
	if !db.showsOnly(v, plan.visible) {
		faults = append(faults, "columns")
	}
	if db.lacksCondition(v.Filter, plan.conditions) {
		faults = append(faults, "filter")
	}
	if !slices.ContainsFunc(v.Sorts, func(s struct{ Property, Direction string }) bool { return db.refers(s.Property, colIndex) }) {
		faults = append(faults, "order")
	}
	if plan.grouped && !db.refers(v.Configuration.GroupBy.PropertyID, colGroup) {
		faults = append(faults, "grouping")
	}
	if _, children := db.subItems(); plan.nested && !db.refers(v.Configuration.Subtasks.PropertyID, children) {
		faults = append(faults, "sub-items")
	}
	return faults
}

// showsOnly also wants each other column listed as hidden: Notion shows one that is not.
func (db *database) showsOnly(v savedView, visible []string) bool {
	for name := range db.properties {
		at := slices.IndexFunc(v.Configuration.Properties, func(c viewColumn) bool { return db.refers(c.PropertyID, name) })
		if at < 0 {
			return false
		}
		shown := v.Configuration.Properties[at].Visible
		if wanted := slices.ContainsFunc(visible, func(column string) bool { return db.refers(name, column) }); wanted != (shown == nil || *shown) {
			return false
		}
	}
	return true
}

func (db *database) lacksCondition(filter api.Object, conditions []api.Object) bool {
	return slices.ContainsFunc(conditions, func(condition api.Object) bool { return !db.requires(filter, condition) })
}

func (db *database) requires(filter, condition api.Object) bool {
	parts, _ := filter["and"].([]any)
	if either, _ := filter["or"].([]any); len(either) == 1 {
		parts = either
	}
	for _, part := range parts {
		if part, ok := part.(api.Object); ok && db.requires(part, condition) {
			return true
		}
	}
	ref, _ := filter["property"].(string)
	column, _ := condition["property"].(string)
	kind := db.properties[column].Type
	return db.refers(ref, column) && condition[kind] != nil && reflect.DeepEqual(filter[kind], condition[kind])
}

// viewSettings leaves alone a filter that already does what the plan needs.
func (db *database) viewSettings(plan viewPlan, old savedView) api.Object {
	var listed []api.Object
	var shown []string
	for _, column := range plan.visible {
		shown = append(shown, db.columnID(column))
		listed = append(listed, api.Object{"property_id": db.columnID(column), "visible": true})
	}
	for _, name := range slices.Sorted(maps.Keys(db.properties)) {
		if id := api.PlainID(db.properties[name].ID); !slices.Contains(shown, id) {
			listed = append(listed, api.Object{"property_id": id, "visible": false})
		}
	}
	table := api.Object{"type": "table", "properties": listed, "wrap_cells": false, "frozen_column_index": 1, "show_vertical_lines": true}
	if plan.grouped {
		table["group_by"] = api.Object{"type": "select", "property_id": db.columnID(colGroup), "sort": api.Object{"type": "manual"}, "hide_empty_groups": false}
	}
	if _, children := db.subItems(); plan.nested {
		table["subtasks"] = api.Object{
			"property_id": db.columnID(children), "display_mode": "show",
			"filter_scope": "parents_and_subitems", "toggle_column_id": db.columnID(colName),
		}
	}
	sorts := []api.Object{{"property": colDate, "direction": "descending"}, {"property": colIndex, "direction": "ascending"}}
	if plan.byPriority {
		sorts = slices.Insert(sorts, 0, api.Object{"property": colPriority, "direction": "ascending"})
	}
	settings := api.Object{"sorts": sorts, "configuration": table}
	if db.lacksCondition(old.Filter, plan.conditions) {
		settings["filter"] = api.Object{"and": plan.conditions}
	}
	return settings
}

// writeView repairs the old view, or creates one if it has no id.
func (db *database) writeView(ctx context.Context, plan viewPlan, old savedView, known []savedView) error {
	body := db.viewSettings(plan, old)
	if old.ID != "" {
		return db.Client.Set(ctx, "/views/"+old.ID, body)
	}
	maps.Copy(body, api.Object{"database_id": db.id, "data_source_id": db.source, "name": plan.name.in(db.Lang), "type": "table"})
	return db.Client.Write(ctx, http.MethodPost, "/views", body, nil, func() (bool, error) {
		views, err := db.readViews(ctx, known)
		_, found := db.findView(views, plan)
		return found, err
	})
}

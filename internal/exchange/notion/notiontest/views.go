package notiontest

import (
	"maps"
	"slices"
)

func (s *Server) addView(t *table, view Object) Object {
	i := s.newIdentity()
	view["parent"], view["data_source_id"], view["url"] = Object{"type": "database_id", "database_id": t.id}, t.source.id, i.url()
	s.views = append(s.views, i.object("view", view))
	return view
}

func (s *Server) listViews(c admitted) Object {
	t := s.database(c.URL.Query().Get("database_id"))
	var refs []Object
	for _, view := range s.views {
		if view["data_source_id"] == t.source.id {
			refs = append(refs, Object{"object": "view", "id": view["id"]})
		}
	}
	return c.list("view", refs)
}

func (s *Server) getView(c admitted) Object {
	return find("view", c.PathValue("id"), s.views, func(view Object) string { return view["id"].(string) })
}

func (s *Server) createView(c admitted) Object {
	body := fields(c.body, "body", "database_id", "data_source_id", "name", "type", "filter", "sorts", "configuration")
	t := s.source(as[string](body["data_source_id"], "body.data_source_id"))
	s.database(as[string](body["database_id"], "body.database_id"))
	view := Object{"name": as[string](body["name"], "body.name"), "type": oneOf(body["type"], "body.type", "table", "list")}
	t.setView(view, body)
	return s.addView(t, view)
}

func (s *Server) updateView(c admitted) Object {
	view := s.getView(c)
	s.source(view["data_source_id"].(string)).setView(view, fields(c.body, "body", "filter", "sorts", "configuration"))
	return view
}

func (t *table) setView(view, body Object) {
	editable(t.inTrash())
	changes := Object{}
	if filter, given := body["filter"]; given {
		changes["filter"] = filter
		if filter != nil {
			t.filter(filter, 0)
		}
	}
	if body["sorts"] != nil {
		sorts := []Object{}
		for _, item := range array(body["sorts"], "body.sorts") {
			order := fields(item, "body.sorts", "property", "direction")
			direction := oneOf(order["direction"], "body.sorts.direction", "ascending", "descending")
			sorts = append(sorts, Object{"property": t.referred(order["property"]).id, "direction": direction})
		}
		changes["sorts"] = sorts
	}
	if body["configuration"] != nil {
		old, _ := view["configuration"].(Object)
		changes["configuration"] = t.configuration(old, body["configuration"])
	}
	maps.Copy(view, changes)
}

func (t *table) referred(ref any) *column {
	c := t.column(as[string](ref, "property"))
	if c == nil {
		invalid("Could not find property with name or id: %s", ref)
	}
	return c
}

// configuration merges as Notion does: a setting or column that is left out stays as it was.
func (t *table) configuration(old Object, value any) Object {
	const where = "body.configuration"
	given := fields(value, where, "type", "properties", "group_by", "subtasks", "wrap_cells", "frozen_column_index", "show_vertical_lines")
	oneOf(given["type"], where+".type", "table")
	if given["group_by"] != nil {
		group := fields(given["group_by"], where+".group_by", "type", "property_id", "sort", "hide_empty_groups")
		oneOf(group["type"], where+".group_by.type", t.referred(group["property_id"]).kind)
		fields(group["sort"], where+".group_by.sort", "type")
	}
	if given["subtasks"] != nil {
		nesting := fields(given["subtasks"], where+".subtasks", "property_id", "display_mode", "filter_scope", "toggle_column_id")
		if t.referred(nesting["property_id"]).synced == nil {
			invalid("%s.subtasks.property_id should be a two-way relation.", where)
		}
	}
	merged := Object{}
	maps.Copy(merged, old)
	maps.Copy(merged, given)
	listed := []any{}
	if given["properties"] != nil {
		listed = array(given["properties"], where+".properties")
	}
	for _, item := range listed {
		t.referred(fields(item, where+".properties", "property_id", "visible")["property_id"])
	}
	before, _ := old["properties"].([]any)
	for _, item := range before {
		if !slices.ContainsFunc(listed, func(other any) bool { return other.(Object)["property_id"] == item.(Object)["property_id"] }) {
			listed = append(listed, item)
		}
	}
	merged["properties"] = listed
	return merged
}

package notiontest

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// table is a database and its one data source, which has an id of its own.
type table struct {
	identity
	source  identity
	parent  *page
	title   string
	columns []*column
	trashed bool
}

type column struct {
	id, name, kind string
	options        []string
	synced         *column // the other side of a two-way relation
}

// encodedID is the id as schemas and rows show it. Views take the plain one.
func (c *column) encodedID() string { return url.QueryEscape(c.id) }

func (t *table) inTrash() bool { return t.trashed || t.parent.inTrash() }

// column finds a column by name or plain id, or returns nil.
func (t *table) column(ref string) *column {
	for _, c := range t.columns {
		if c.name == ref || c.id == ref {
			return c
		}
	}
	return nil
}

func (s *Server) database(id string) *table {
	return find("database", id, s.tables, func(t *table) string { return t.id })
}

func (s *Server) source(id string) *table {
	return find("data source", id, s.tables, func(t *table) string { return t.source.id })
}

func (s *Server) createDatabase(c admitted) Object {
	body := fields(c.body, "body", "parent", "title", "is_inline", "initial_data_source")
	parent := fields(body["parent"], "body.parent", "type", "page_id")
	oneOf(parent["type"], "body.parent.type", "page_id")
	t := &table{
		identity: s.newIdentity(), source: s.newIdentity(),
		parent: s.page(as[string](parent["page_id"], "body.parent.page_id")), title: plainText(body["title"], "body.title"),
	}
	editable(t.inTrash())
	s.setSchema(t, fields(body["initial_data_source"], "body.initial_data_source", "properties")["properties"])
	if t.column("title") == nil {
		invalid("Title is not provided.")
	}
	s.tables = append(s.tables, t)
	s.addView(t, Object{"name": "Default view", "type": "table"})
	return t.render()
}

func (s *Server) getDatabase(c admitted) Object { return s.database(c.PathValue("id")).render() }

func (s *Server) updateDatabase(c admitted) Object {
	t, body := s.database(c.PathValue("id")), fields(c.body, "body", "title", "in_trash")
	if body["title"] != nil {
		t.title = plainText(body["title"], "body.title")
	}
	if body["in_trash"] != nil {
		t.trashed = as[bool](body["in_trash"], "body.in_trash")
	}
	return t.render()
}

func (t *table) shared(more Object) Object {
	maps.Copy(more, Object{
		"title": richText(t.title), "description": richText(""), "is_inline": true, "in_trash": t.inTrash(),
		"icon": nil, "cover": nil, "url": t.url(), "public_url": nil,
	})
	return more
}

func (t *table) render() Object {
	sources := []Object{{"id": t.source.id, "name": t.title}}
	return t.object("database", t.shared(Object{"parent": pageParent(t.parent), "is_locked": false, "data_sources": sources}))
}

func (s *Server) getSource(c admitted) Object {
	t, properties := s.source(c.PathValue("id")), Object{}
	for _, c := range t.columns {
		properties[c.name] = Object{"id": c.encodedID(), "name": c.name, "description": nil, "type": c.kind, c.kind: t.settings(c)}
	}
	return t.source.object("data_source", t.shared(Object{
		"parent": Object{"type": "database_id", "database_id": t.id}, "database_parent": pageParent(t.parent),
		"properties": properties, "created_by": bot(), "last_edited_by": bot(),
	}))
}

func (t *table) settings(c *column) Object {
	switch c.kind {
	case "number":
		return Object{"format": "number"}
	case "select", "multi_select":
		options := []Object{}
		for _, name := range c.options {
			option := renderOption(name)
			option["description"] = nil
			options = append(options, option)
		}
		return Object{"options": options}
	case "relation":
		kind, sides := "single_property", Object{}
		if c.synced != nil {
			kind, sides = "dual_property", Object{"synced_property_id": c.synced.encodedID(), "synced_property_name": c.synced.name}
		}
		return Object{"database_id": t.id, "data_source_id": t.source.id, "type": kind, kind: sides}
	}
	return Object{}
}

func renderOption(name string) Object {
	return Object{"id": fmt.Sprintf("%x", name), "name": name, "color": "default"}
}

// withOptions returns the options of a column once it has been given these names.
func withOptions(options, names []string) []string {
	options = slices.Clone(options)
	for _, name := range names {
		at := slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, name) })
		if at < 0 {
			options = append(options, name)
		} else if options[at] != name {
			invalid("Option names must be unique (case-insensitive): %q.", name)
		}
	}
	return options
}

func (s *Server) updateSource(c admitted) Object {
	t := s.source(c.PathValue("id"))
	editable(t.inTrash())
	s.setSchema(t, fields(c.body, "body", "properties")["properties"])
	return s.getSource(c)
}

func (s *Server) setSchema(t *table, value any) {
	properties := as[Object](value, "body.properties")
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		c, where := t.column(name), "body.properties."+name
		if properties[name] == nil {
			t.columns = slices.DeleteFunc(t.columns, func(other *column) bool { return other == c })
			continue
		}
		if rename, ok := as[Object](properties[name], where)["name"]; ok && c != nil {
			c.name = as[string](rename, where+".name")
			continue
		}
		kind, settings := variant(properties[name], where, "type")
		oneOf(kind, where+".type", "title", "rich_text", "number", "checkbox", "date", "select", "multi_select", "relation")
		if c == nil {
			c = s.addColumn(t, name, kind)
		}
		s.configure(t, c, kind, settings)
	}
}

func (s *Server) addColumn(t *table, name, kind string) *column {
	c := &column{id: fmt.Sprintf("{%d?@", s.newIdentity().serial), name: name, kind: kind}
	if kind == "title" {
		c.id = "title"
		if t.column("title") != nil {
			invalid("Cannot create new title property.")
		}
	}
	t.columns = append(t.columns, c)
	return c
}

func (s *Server) configure(t *table, c *column, kind string, settings any) {
	where := "body.properties." + c.name + "." + kind
	if c.kind != kind {
		for _, p := range s.pages {
			delete(p.cells, c)
		}
		c.kind = kind
	}
	switch kind {
	case "select", "multi_select":
		s.setOptions(c, fields(settings, where, "options")["options"], where+".options")
	case "relation":
		if source := as[Object](settings, where)["data_source_id"]; !sameID(as[string](source, where+".data_source_id"), t.source.id) {
			invalid("%s names another data source.", where)
		}
		sides, names := variant(settings, where, "data_source_id", "type")
		if oneOf(sides, where+".type", "single_property", "dual_property") == "dual_property" && c.synced == nil {
			name, _ := fields(names, where, "synced_property_name")["synced_property_name"].(string)
			c.synced = s.addColumn(t, cmp.Or(name, "Related to "+c.name), kind)
			c.synced.synced = c
			for _, p := range t.rows(s) {
				s.mirror(p, c)
			}
		}
	default:
		fields(settings, where)
	}
}

// setOptions drops each option that is not named, from every row too. So a
// select that is sent again without options loses all its values.
func (s *Server) setOptions(c *column, options any, where string) {
	var names []string
	if options != nil {
		for _, option := range array(options, where) {
			names = append(names, optionName(option, where))
		}
	}
	c.options = withOptions(nil, names)
	for _, p := range s.pages {
		if kept := p.list(c); kept != nil {
			p.cells[c] = slices.DeleteFunc(kept, func(name string) bool { return !slices.Contains(names, name) })
		}
	}
}

func (t *table) rows(s *Server) []*page {
	return slices.DeleteFunc(slices.Clone(s.pages), func(p *page) bool { return p.table != t || p.inTrash() })
}

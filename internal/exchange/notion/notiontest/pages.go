package notiontest

import (
	"maps"
	"slices"
)

// page is a plain page, or with a table, a row.
type page struct {
	identity
	parent  *page
	table   *table
	title   string          // of a plain page
	cells   map[*column]any // string, float64, bool, period, or []string for options and relations
	body    []string
	trashed bool
}

type period struct{ start, end string }

func (p *page) inTrash() bool {
	return p.trashed || p.parent != nil && p.parent.inTrash() || p.table != nil && p.table.inTrash()
}

func (p *page) list(c *column) []string {
	names, _ := p.cells[c].([]string)
	return names
}

func (s *Server) addPage(p *page) *page {
	p.identity = s.newIdentity()
	s.pages = append(s.pages, p)
	return p
}

func (s *Server) page(id string) *page {
	return find("page", id, s.pages, func(p *page) string { return p.id })
}

func editable(inTrash bool) {
	if inTrash {
		invalid("Can't edit block that is archived. You must unarchive the block before editing.")
	}
}

func (s *Server) createPage(c admitted) Object {
	body := fields(c.body, "body", "parent", "properties", "children")
	p := &page{cells: map[*column]any{}}
	if body["children"] != nil {
		p.body = blockText(body["children"], 0)
	}
	kind, id := variant(body["parent"], "body.parent", "type")
	if oneOf(kind, "body.parent.type", "page_id", "data_source_id") == "page_id" {
		p.parent = s.page(as[string](id, "body.parent.page_id"))
		editable(p.inTrash())
		_, title := variant(fields(body["properties"], "body.properties", "title")["title"], "body.properties.title")
		p.title = plainText(title, "body.properties.title")
		return s.addPage(p).render()
	}
	p.table = s.source(as[string](id, "body.parent.data_source_id"))
	editable(p.inTrash())
	cells := s.readCells(p.table, body["properties"])
	s.setCells(s.addPage(p), cells)
	return p.render()
}

func (s *Server) getPage(c admitted) Object { return s.page(c.PathValue("id")).render() }

func (s *Server) updatePage(c admitted) Object {
	p, body := s.page(c.PathValue("id")), fields(c.body, "body", "properties", "in_trash")
	if body["in_trash"] != false {
		editable(p.inTrash())
	}
	if body["properties"] != nil && p.table == nil {
		invalid("Only the properties of a row can be changed here.")
	} else if body["properties"] != nil {
		s.setCells(p, s.readCells(p.table, body["properties"]))
	}
	if body["in_trash"] != nil {
		p.trashed = as[bool](body["in_trash"], "body.in_trash")
	}
	return p.render()
}

func (s *Server) readCells(t *table, properties any) map[*column]any {
	cells := map[*column]any{}
	for name, cell := range as[Object](properties, "body.properties") {
		c, where := t.column(name), "body.properties."+name
		if c == nil {
			invalid("%s is not a property that exists.", name)
		}
		kind, value := variant(cell, where, "type")
		if kind != c.kind {
			invalid("%s is expected to be %s.", name, c.kind)
		}
		cells[c] = s.readCell(c, value, where)
	}
	return cells
}

func (s *Server) readCell(c *column, value any, where string) any {
	var list []string
	switch c.kind {
	case "title", "rich_text":
		return plainText(value, where)
	case "number":
		return as[float64](value, where)
	case "checkbox":
		return as[bool](value, where)
	case "date":
		date := fields(value, where, "start", "end")
		p := period{start: day(date["start"], where+".start")}
		if date["end"] != nil {
			p.end = day(date["end"], where+".end")
			if p.end < p.start {
				invalid("Invalid date range: the start is after the end.")
			}
		}
		return p
	case "select":
		if value != nil {
			list = []string{optionName(value, where)}
		}
	case "multi_select":
		for _, option := range array(value, where) {
			list = append(list, optionName(option, where))
		}
	case "relation":
		for _, target := range array(value, where) {
			list = append(list, s.page(as[string](fields(target, where, "id")["id"], where+".id")).id)
		}
		return list
	}
	withOptions(c.options, list) // it may refuse
	return list
}

// setCells also creates options, and keeps the other side of a two-way relation in step.
func (s *Server) setCells(p *page, cells map[*column]any) {
	maps.Copy(p.cells, cells)
	for c := range cells {
		if c.kind == "select" || c.kind == "multi_select" {
			c.options = withOptions(c.options, p.list(c))
		}
		if c.synced != nil {
			s.mirror(p, c)
		}
	}
}

func (s *Server) mirror(p *page, c *column) {
	for _, other := range s.pages {
		if other.table == p.table {
			back := slices.DeleteFunc(other.list(c.synced), func(id string) bool { return id == p.id })
			if slices.Contains(p.list(c), other.id) {
				back = append(back, p.id)
			}
			other.cells[c.synced] = back
		}
	}
}

func pageParent(p *page) Object {
	if p == nil {
		return Object{"type": "workspace", "workspace": true}
	}
	return Object{"type": "page_id", "page_id": p.id}
}

func (p *page) render() Object {
	parent, properties := pageParent(p.parent), Object{"title": Object{"id": "title", "type": "title", "title": richText(p.title)}}
	if p.table != nil {
		parent, properties = Object{"type": "data_source_id", "data_source_id": p.table.source.id, "database_id": p.table.id}, Object{}
		for _, c := range p.table.columns {
			properties[c.name] = p.renderCell(c)
		}
	}
	return p.object("page", Object{
		"parent": parent, "properties": properties, "in_trash": p.inTrash(), "is_archived": false, "is_locked": false,
		"url": p.url(), "public_url": nil, "icon": nil, "cover": nil, "created_by": bot(), "last_edited_by": bot(),
	})
}

func (p *page) renderCell(c *column) Object {
	const shownTargets = 25
	cell := Object{"id": c.encodedID(), "type": c.kind, c.kind: p.cells[c]}
	items := []Object{}
	switch c.kind {
	case "title", "rich_text":
		text, _ := p.cells[c].(string)
		cell[c.kind] = richText(text)
	case "checkbox":
		cell[c.kind] = p.cells[c] == true
	case "date":
		if date, set := p.cells[c].(period); set {
			value := Object{"start": date.start, "end": nil, "time_zone": nil}
			cell[c.kind] = value
			if date.end != "" {
				value["end"] = date.end
			}
		}
	case "select":
		cell[c.kind] = nil
		for _, name := range p.list(c) {
			cell[c.kind] = renderOption(name)
		}
	case "multi_select":
		for _, name := range p.list(c) {
			items = append(items, renderOption(name))
		}
		cell[c.kind] = items
	case "relation":
		for _, id := range p.list(c) {
			items = append(items, Object{"id": id})
		}
		cell[c.kind], cell["has_more"] = items[:min(len(items), shownTargets)], len(items) > shownTargets
	}
	return cell
}

func (s *Server) listRelation(c admitted) Object {
	p := s.page(c.PathValue("id"))
	property := p.table.column(c.PathValue("property"))
	if property == nil || property.kind != "relation" {
		panic(notFound("relation", c.PathValue("property")))
	}
	var items []Object
	for _, id := range p.list(property) {
		items = append(items, Object{"object": "property_item", "id": property.encodedID(), "type": "relation", "relation": Object{"id": id}})
	}
	list := c.list("property_item", items)
	list["property_item"] = Object{"type": "relation", "relation": Object{}, "next_url": nil, "id": property.encodedID()}
	return list
}

func block(i identity, kind, title string, parent *page, inTrash bool) Object {
	return i.object("block", Object{
		"type": kind, kind: Object{"title": title}, "parent": pageParent(parent), "in_trash": inTrash, "has_children": true,
		"created_by": bot(), "last_edited_by": bot(),
	})
}

func (s *Server) getBlock(c admitted) Object {
	for _, t := range s.tables {
		if sameID(t.id, c.PathValue("id")) {
			return block(t.identity, "child_database", t.title, t.parent, t.inTrash())
		}
	}
	p := s.page(c.PathValue("id"))
	return block(p.identity, "child_page", p.title, p.parent, p.inTrash())
}

func (s *Server) listChildren(c admitted) Object {
	parent := s.page(c.PathValue("id"))
	var blocks []Object
	for _, p := range s.pages {
		if p.parent == parent && !p.trashed {
			blocks = append(blocks, block(p.identity, "child_page", p.title, parent, p.inTrash()))
		}
	}
	for _, t := range s.tables {
		if t.parent == parent && !t.trashed {
			blocks = append(blocks, block(t.identity, "child_database", t.title, parent, t.inTrash()))
		}
	}
	return c.list("block", blocks)
}

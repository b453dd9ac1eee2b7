package notiontest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// This file is the person with Notion's app open. Nothing here counts as a request.

// Row is a row as a person sees it.
type Row struct {
	ID    string
	Cells map[string]string // lists are joined by ", ", a relation shows titles, and a range is "A..B"
	Body  string            // a line for each block, such as "to_do[x] Ship it"
}

// Rows returns the rows of all databases that are not in the trash, oldest first.
func (s *Server) Rows() []Row {
	s.mu.Lock()
	defer s.mu.Unlock()
	var rows []Row
	for _, p := range s.pages {
		if p.table == nil || p.inTrash() {
			continue
		}
		row := Row{ID: p.id, Cells: map[string]string{}, Body: strings.Join(p.body, "\n")}
		for _, c := range p.table.columns {
			if text := s.cellText(p, c); text != "" {
				row.Cells[c.name] = text
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// Column returns one cell of each of [Server.Rows].
func (s *Server) Column(name string) []string {
	return lists.Map(s.Rows(), func(row Row) string { return row.Cells[name] })
}

func (s *Server) cellText(p *page, c *column) string {
	switch value := p.cells[c].(type) {
	case nil:
		return ""
	case period:
		return strings.TrimSuffix(value.start+".."+value.end, "..")
	case []string:
		names := slices.Clone(value)
		for i, id := range value {
			if c.kind == "relation" {
				names[i], _ = s.page(id).cells[p.table.column("title")].(string)
			}
		}
		return strings.Join(names, ", ")
	default:
		return fmt.Sprint(value)
	}
}

// Database names a database and what it hangs on.
type Database struct {
	Page, ID, Source string
}

// Databases returns those that are not in the trash, oldest first.
func (s *Server) Databases() []Database {
	s.mu.Lock()
	defer s.mu.Unlock()
	var databases []Database
	for _, t := range s.tables {
		if !t.inTrash() {
			databases = append(databases, Database{t.parent.id, t.id, t.source.id})
		}
	}
	return databases
}

// View is a view as a person sees it.
type View struct {
	ID, Name     string
	Shown, Sorts []string
	Filter       string // as JSON
	Settings     Object
}

// Views returns the views of a database.
func (s *Server) Views(db Database) []View {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.database(db.ID)
	var views []View
	for _, stored := range s.views {
		if stored["data_source_id"] != db.Source {
			continue
		}
		filter, _ := json.Marshal(stored["filter"])
		view := View{ID: stored["id"].(string), Name: stored["name"].(string), Filter: string(filter)}
		view.Settings, _ = stored["configuration"].(Object)
		listed, _ := view.Settings["properties"].([]any)
		for _, c := range t.columns {
			hides := func(item any) bool { return item.(Object)["property_id"] == c.id && item.(Object)["visible"] == false }
			if !slices.ContainsFunc(listed, hides) {
				view.Shown = append(view.Shown, c.name)
			}
		}
		sorts, _ := stored["sorts"].([]Object)
		for _, order := range sorts {
			view.Sorts = append(view.Sorts, fmt.Sprint(t.referred(order["property"]).name, " ", order["direction"]))
		}
		views = append(views, view)
	}
	return views
}

// Try makes a change or reads something by way of the API, and returns the answer, which may be an error.
func (s *Server) Try(method, path string, body Object) Object {
	s.t.Helper()
	data, err := json.Marshal(body)
	require.NoError(s.t, err)
	request, reply := httptest.NewRequest(method, "/v1"+path, bytes.NewReader(data)), httptest.NewRecorder()
	request.Header = http.Header{"Authorization": {"Bearer " + Token}, "Notion-Version": {version}, "Content-Type": {"application/json"}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes.ServeHTTP(reply, request)
	var answer Object
	require.NoError(s.t, json.Unmarshal(reply.Body.Bytes(), &answer))
	return answer
}

// Do is [Server.Try] for what must succeed. It returns the object's id.
func (s *Server) Do(method, path string, body Object) string {
	s.t.Helper()
	answer := s.Try(method, path, body)
	require.NotEqual(s.t, "error", answer["object"], answer["message"])
	id, _ := answer["id"].(string)
	return id
}

// Text is rich text for a request.
func Text(text string) []Object {
	return []Object{{"text": Object{"content": text}}}
}

// AddPage adds a page below the shared one, and returns its id.
func (s *Server) AddPage(title string) string {
	s.t.Helper()
	return s.Do(http.MethodPost, "/pages", Object{"parent": Object{"page_id": s.Root}, "properties": Object{"title": Object{"title": Text(title)}}})
}

// SetSchema adds, changes or, with nil, removes properties.
func (s *Server) SetSchema(db Database, properties Object) {
	s.t.Helper()
	s.Do(http.MethodPatch, "/data_sources/"+db.Source, Object{"properties": properties})
}

// AddTwoWayRelation adds a pair of properties, which is how sub-items show in the API.
func (s *Server) AddTwoWayRelation(db Database, parent, children string) {
	s.t.Helper()
	s.SetSchema(db, Object{parent: Object{"relation": Object{"data_source_id": db.Source, "dual_property": Object{"synced_property_name": children}}}})
}

// AddLegacyDatabase adds a year as agent-diary leaves it: 23 properties, and no option declared.
func (s *Server) AddLegacyDatabase(year int) Database {
	s.t.Helper()
	properties := Object{}
	for kind, names := range map[string][]string{
		"title": {"Name"}, "date": {"Date", "Work Period", "Last Reviewed"}, "multi_select": {"Categories"}, "checkbox": {"Blocked", "Carryover"},
		"select": {"Project", "Branch", "Purpose", "Status", "Priority", "Task Group", "Review Status", "Schema Version"},
		"number": {"Files", "Commits", "Lines", "Task Index"}, "rich_text": {"Session ID", "Next Action", "Block Reason"},
	} {
		for _, name := range names {
			properties[name] = Object{kind: Object{}}
		}
	}
	s.Do(http.MethodPost, "/databases", Object{
		"parent": Object{"type": "page_id", "page_id": s.AddPage(strconv.Itoa(year))}, "title": Text("Entries"),
		"initial_data_source": Object{"properties": properties},
	})
	databases := s.Databases()
	db := databases[len(databases)-1]
	s.SetSchema(db, Object{"Depends On": Object{"relation": Object{"data_source_id": db.Source, "single_property": Object{}}}})
	return db
}

// AddRow adds a row, and returns its id. A cell is a string, an int, a bool or, for a relation, ids.
func (s *Server) AddRow(db Database, cells Object) string {
	s.t.Helper()
	id := s.Do(http.MethodPost, "/pages", Object{"parent": Object{"data_source_id": db.Source}, "properties": Object{}})
	s.Edit(id, cells)
	return id
}

// Edit sets cells of a row, given as for [Server.AddRow].
func (s *Server) Edit(row string, cells Object) {
	s.t.Helper()
	current, properties := s.Try(http.MethodGet, "/pages/"+row, nil)["properties"].(Object), Object{}
	for name, value := range cells {
		require.Contains(s.t, current, name)
		kind := current[name].(Object)["type"].(string)
		switch kind {
		case "title", "rich_text":
			value = Text(value.(string))
		case "select":
			value = Object{"name": value}
		case "date":
			value = Object{"start": value}
		case "relation":
			targets := []Object{}
			for _, id := range value.([]string) {
				targets = append(targets, Object{"id": id})
			}
			value = targets
		}
		properties[name] = Object{kind: value}
	}
	s.Do(http.MethodPatch, "/pages/"+row, Object{"properties": properties})
}

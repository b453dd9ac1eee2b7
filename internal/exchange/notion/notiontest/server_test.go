package notiontest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSendingASelectAgainEmptiesIt(t *testing.T) {
	t.Parallel()
	s := New(t)
	db := s.AddLegacyDatabase(2026)
	s.AddRow(db, Object{"Status": "Design", "Priority": "P1"})
	s.SetSchema(db, Object{"Status": Object{"select": Object{}}})
	assert.Equal(t, map[string]string{"Priority": "P1"}, s.Rows()[0].Cells)
}

func TestHeaders(t *testing.T) {
	t.Parallel()
	s := New(t)
	for code, header := range map[string]http.Header{
		"unauthorized":     {"Notion-Version": {version}},
		"missing_version":  {"Authorization": {"Bearer " + Token}},
		"validation_error": {"Authorization": {"Bearer " + Token}, "Notion-Version": {"2022-06-28"}},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/v1/users/me", nil)
		require.NoError(t, err)
		request.Header = header
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		var body Object
		require.NoError(t, json.NewDecoder(response.Body).Decode(&body))
		require.NoError(t, response.Body.Close())
		assert.Subset(t, body, Object{"object": "error", "status": float64(response.StatusCode), "code": code})
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	s := New(t)
	db := s.AddLegacyDatabase(2026)
	refuses := func(want, method, path string, body Object) {
		t.Helper()
		assert.Contains(t, s.Try(method, path, body)["message"], want)
	}
	row := func(want string, properties Object, children ...Object) {
		t.Helper()
		refuses(want, http.MethodPost, "/pages", Object{"parent": Object{"data_source_id": db.Source}, "properties": properties, "children": children})
	}
	toggle := func(text string, children ...Object) Object {
		return Object{"toggle": Object{"rich_text": Text(text), "children": children}}
	}
	row("≤ `2000`", Object{"Name": Object{"title": Text(strings.Repeat("😀", 1001))}})
	row("≤ `100`", Object{"Project": Object{"select": Object{"name": strings.Repeat("a", 101)}}})
	row("commas", Object{"Project": Object{"select": Object{"name": "a,b"}}})
	row("not a property", Object{"Absent": Object{"number": 1}})
	row("expected to be select", Object{"Status": Object{"status": Object{"name": "Done"}}})
	row("≤ `100`", Object{}, slices.Repeat([]Object{toggle("a")}, 101)...)
	row("two levels", Object{}, toggle("a", toggle("b", toggle("c", toggle("d")))))
	row("1000 blocks", Object{}, slices.Repeat([]Object{toggle("a", slices.Repeat([]Object{toggle("b")}, 10)...)}, 100)...)
	row("too large", Object{}, slices.Repeat([]Object{toggle(strings.Repeat("한", 2000))}, 100)...)

	query := "/data_sources/" + db.Source + "/query"
	refuses("not found for property", http.MethodPost, query, Object{"filter": Object{"property": "Status", "select": Object{"equals": "New"}}})
	refuses("page_size", http.MethodPost, query, Object{"page_size": 101})
	refuses("Could not find", http.MethodPost, "/data_sources/"+db.ID+"/query", nil)
	refuses("Invalid request URL", http.MethodPost, "/databases/"+db.ID+"/query", nil)
	refuses("archived should be not present", http.MethodPatch, "/pages/"+db.Page, Object{"archived": true})
	refuses("type should be not present", http.MethodPatch, "/views/"+s.Views(db)[0].ID, Object{"type": "table"})
	assert.Empty(t, s.Rows())
}

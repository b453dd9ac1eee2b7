package notion

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var sdk = flag.String("sdk", "", "a `folder` in which npm has installed typescript and @notionhq/client")

// TestTrafficFitsTheSDKsTypes has TypeScript hold what the client sends, and
// what the local server answers, against the types of Notion's own SDK.
func TestTrafficFitsTheSDKsTypes(t *testing.T) {
	if *sdk == "" {
		t.Skip("needs -sdk")
	}
	endpoints := map[string]string{
		"GET /users/me": "GetSelf", "GET /blocks/ID": "GetBlock", "GET /blocks/ID/children": "ListBlockChildren",
		"POST /pages": "CreatePage", "GET /pages/ID": "GetPage", "PATCH /pages/ID": "UpdatePage", "GET /pages/ID/properties": "GetPageProperty",
		"POST /databases": "CreateDatabase", "GET /databases/ID": "GetDatabase",
		"GET /data_sources/ID": "GetDataSource", "PATCH /data_sources/ID": "UpdateDataSource", "POST /data_sources/ID/query": "QueryDataSource",
		"GET /views": "ListDatabaseViews", "POST /views": "CreateView", "GET /views/ID": "GetView", "PATCH /views/ID": "UpdateView",
	}
	// Most answers may also be partial, which nearly anything would satisfy.
	whole := map[string]string{
		"page": "PageObjectResponse", "database": "DatabaseObjectResponse", "data_source": "DataSourceObjectResponse",
		"view": "DataSourceViewObjectResponse", "block": "BlockObjectResponse",
	}
	lines, used := map[string]bool{}, map[string]bool{}
	for _, r := range everyKindOfRequest(t).Requests() {
		path, _, _ := strings.Cut(regexp.MustCompile(`[0-9a-f-]{32,}`).ReplaceAllString(r.Path, "ID"), "/{")
		name := endpoints[r.Method+" "+path]
		require.NotEmpty(t, name, r.Path)
		if used[name] = true; r.Body != "" {
			lines[requestAsTypeScript(t, name, r.Body)] = true
		}
		var reply struct{ Object string }
		require.NoError(t, json.Unmarshal([]byte(r.Reply), &reply))
		// The SDK's types also cover the older version, which has "archived" beside "in_trash".
		answer := strings.ReplaceAll(strings.TrimSpace(r.Reply), `"in_trash":`, `"archived":false,"in_trash":`)
		answer = strings.ReplaceAll(answer, `"has_more":false,"id"`, `"id"`) // a relation's, which is in the reference but not in the types
		answer = strings.ReplaceAll(answer, `"has_more":true,"id"`, `"id"`)
		lines[fmt.Sprintf("fits<N.%s>(%s)", cmp.Or(whole[reply.Object], name+"Response"), answer)] = true
	}
	assert.Len(t, used, len(endpoints))
	source := "import type * as N from \"@notionhq/client/build/src/api-endpoints\"\nfunction fits<T>(_: T): void {}\n" +
		strings.Join(slices.Sorted(maps.Keys(lines)), "\n")
	require.NoError(t, os.WriteFile(filepath.Join(*sdk, "traffic.ts"), []byte(source), 0o600))
	tsc := exec.CommandContext(t.Context(), "node", "node_modules/typescript/bin/tsc", "--noEmit", "--strict", "--skipLibCheck", "traffic.ts")
	tsc.Dir = *sdk
	output, err := tsc.CombinedOutput()
	require.NoError(t, err, "%s", output)
	t.Logf("%d requests and answers fit", len(lines))
}

func requestAsTypeScript(t *testing.T, endpoint, text string) string {
	t.Helper()
	var body object
	require.NoError(t, json.Unmarshal([]byte(text), &body))
	fits := func(endpoint string, body object) string {
		ids := map[string]string{"UpdatePage": "page_id", "UpdateView": "view_id", "UpdateDataSource": "data_source_id", "QueryDataSource": "data_source_id"}
		if key := ids[endpoint]; key != "" {
			body[key] = "from the path"
		}
		data, err := json.Marshal(body)
		require.NoError(t, err)
		return fmt.Sprintf("fits<N.%sParameters>(%s)\n", endpoint, data)
	}
	if !strings.HasSuffix(endpoint, "View") {
		return fits(endpoint, body)
	}
	// The SDK leaves a view's filter and sorts untyped, and says that they are those of a query.
	query := object{}
	for _, key := range []string{"filter", "sorts"} {
		if body[key] != nil {
			query[key] = body[key]
			delete(body, key)
		}
	}
	return fits(endpoint, body) + fits("QueryDataSource", query)
}

func everyKindOfRequest(t *testing.T) *scene {
	t.Helper()
	s := newScene(t)
	_, err := s.Check(t.Context())
	require.NoError(t, err)
	s.ensure()
	db := s.db()
	s.AddTwoWayRelation(db, "Parent item", "Sub-item")
	s.SetSchema(db, object{"Parent Task": object{"relation": object{"data_source_id": db.Source, "single_property": object{}}}})
	s.ensure()
	items := family()
	items[0].Text, items[0].Summary, items[0].Prompts, items[0].Categories = "Intro", []string{"Done"}, []string{"Do it"}, []string{"docs"}
	items[0].Fields["period_start"], items[0].Fields["period_end"] = "2026-06-01", "2026-06-02"
	s.push(items...)
	require.NoError(t, pushing(items, PushOptions{Force: true})(s))
	var many []string
	for range 26 {
		many = append(many, s.AddRow(db, nil))
	}
	s.Edit(s.rows()[2].ID, object{"Depends On": many})
	s.push(items...)
	_, err = s.MarkReviewed(t.Context(), year, noon())
	require.NoError(t, err)
	s.QueryLimit = 20
	_, err = s.CurrentRows(t.Context(), year)
	require.NoError(t, err)
	return s
}

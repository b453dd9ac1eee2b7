package notion

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/exchange/notion/notiontest"
	"github.com/git-diary/git-diary/internal/system/health"
)

func (s *scene) view(name string) notiontest.View {
	s.t.Helper()
	for _, v := range s.Views(s.db()) {
		if v.Name == name {
			return v
		}
	}
	require.Fail(s.t, "no view is called "+name)
	return notiontest.View{}
}

func TestEnsureMakesTheFiveViews(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.ensure()
	order := []string{"Date descending", "Task Index ascending"}
	urgent := append([]string{"Priority ascending"}, order...)
	for name, want := range map[string]struct {
		shown  string
		sorts  []string
		filter string
	}{
		"Hierarchy": {"Name,Status,Project,Task Group,Date", order, "null"},
		"Today":     {"Name,Status,Priority,Next Action,Project", urgent, `{"and":[{"property":"Date","date":{"equals":"today"}}]}`},
		"Blocked":   {"Name,Priority,Block Reason,Next Action,Project", urgent, `{"and":[{"property":"Blocked","checkbox":{"equals":true}}]}`},
		"Unfinished": {
			"Name,Status,Priority,Next Action,Date", urgent,
			`{"and":[{"property":"Date","date":{"before":"today"}},{"property":"Status","select":{"does_not_equal":"Deployed"}}]}`,
		},
		"By Group": {"Name,Status,Project,Date", order, "null"},
	} {
		v := s.view(name)
		assert.ElementsMatch(t, strings.Split(want.shown, ","), v.Shown, name)
		assert.Equal(t, want.sorts, v.Sorts, name)
		assert.JSONEq(t, want.filter, v.Filter, name)
		assert.Equal(t, name == "By Group", v.Settings["group_by"] != nil, name)
	}
}

func TestEnsureOnACompleteDatabaseWritesNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t).withSubItems()
	s.Lang = "ko"
	s.push(append(family(), work("Done", object{"status": "Deployed"}))...)
	s.ensure()
	assert.NotNil(t, s.view("작업 계층").Settings["subtasks"])
	s.Reset()
	s.Lang, s.StateDir = "en", t.TempDir()
	repairs := s.ensure()
	assert.Empty(t, repairs.Changes)
	assert.Empty(t, repairs.Problems)
	assert.Empty(t, s.Writes())
}

func TestEnsureAddsOnlyAbsentPropertiesSoNoColumnIsEmptied(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	db := s.AddLegacyDatabase(year)
	s.AddRow(db, object{"Name": "Old", "Status": "Shipped", "Purpose": "Docs", "Priority": "P1", "Review Status": "Reviewed"})
	s.SetSchema(db, object{"Carryover": nil, "Task Group": nil})
	before := s.rows()
	assert.Contains(t, s.ensure().Changes, "add the properties Task Group, Carryover, Author, Diary ID")
	assert.Equal(t, before, s.rows())
}

func TestADryEnsureWritesNothingAndForetellsTheRealOne(t *testing.T) {
	t.Parallel()
	for _, s := range []*scene{newScene(t), newScene(t).withSubItems()} {
		foretold, err := s.Ensure(t.Context(), year, true)
		require.NoError(t, err)
		assert.Empty(t, s.Writes())
		assert.Equal(t, s.ensure().Changes, foretold.Changes)
	}
}

func TestAPreviewsClientCannotWrite(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	places, err := s.readOnly().tree()
	require.NoError(t, err)
	_, err = places.provide(t.Context(), year)
	require.ErrorIs(t, err, api.ErrReadOnly)
	assert.Empty(t, s.Writes())
}

func TestEnsureRepairsViewsThatHaveDrifted(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.ensure()
	want := s.Views(s.db())
	s.SetSchema(s.db(), object{"Estimate": object{"number": object{}}})
	s.Do(http.MethodPatch, "/views/"+s.view("Today").ID, object{"filter": object{"property": "Date", "date": object{"equals": "2026-06-30"}}})
	s.Do(http.MethodPatch, "/views/"+s.view("Blocked").ID, object{"sorts": []object{{"property": "Date", "direction": "descending"}}})
	assert.Contains(t, s.ensure().Changes, "repair the view Today (columns, filter)")
	for _, v := range want[1:] {
		got := s.view(v.Name)
		assert.Equal(t, []any{v.Shown, v.Sorts, v.Filter}, []any{got.Shown, got.Sorts, got.Filter})
	}
}

func TestTheDeployedFilterWaitsForItsOption(t *testing.T) {
	t.Parallel()
	s := newScene(t).withSubItems()
	assert.Equal(t, []string{"missing_filter"}, classes(s.ensure()))
	s.push(work("Done", object{"status": "Deployed"}))
	assert.Empty(t, s.ensure().Problems)
	assert.Contains(t, s.view("Unfinished").Filter, "Deployed")
}

func TestEnsureTakesOverOldParentsAndKeepsRetiredViews(t *testing.T) {
	t.Parallel()
	s := newScene(t).withSubItems()
	db := s.db()
	s.SetSchema(db, object{"Parent Task": object{"relation": object{"data_source_id": db.Source, "single_property": object{}}}})
	parent := s.AddRow(db, object{"Name": "Parent", "Status": "Deployed"})
	s.AddRow(db, object{"Name": "Child", "Parent Task": []string{parent}})
	s.Do(http.MethodPost, "/views", object{"database_id": db.ID, "data_source_id": db.Source, "name": "상태별", "type": "table"})
	assert.Equal(t, []string{"retired_view"}, classes(s.ensure()))
	assert.Equal(t, []string{"Child", ""}, s.Column("Sub-items"))
	assert.Equal(t, []string{"", "Parent"}, s.Column("Parent item"))
	s.view("상태별")
	s.Reset()
	s.ensure()
	assert.Empty(t, s.Writes())
}

func TestAViewThatIsRefused(t *testing.T) {
	t.Parallel()
	s := newScene(t).withSubItems()
	s.Fail(failing(func(r notiontest.Request) bool { return strings.Contains(r.Body, "subtasks") }, notiontest.Fault{Status: 400}))
	assert.Contains(t, classes(s.ensure()), "subitem_missing")
	assert.Nil(t, s.view("Hierarchy").Settings["subtasks"])

	s.Fail(failing(notiontest.Request.IsWrite, notiontest.Fault{Status: 403}))
	repairs, err := s.Ensure(t.Context(), year, false)
	require.NoError(t, err)
	assert.True(t, repairs.Failed())
	assert.Contains(t, classes(repairs), "permission_or_auth")
}

func TestDiagnose(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	last := func() health.Level {
		s.Reset()
		findings := s.Diagnose(t.Context(), year)
		assert.Empty(t, s.Writes())
		return findings[len(findings)-1].Level
	}
	assert.Equal(t, health.Warn, last())
	s.AddLegacyDatabase(year)
	assert.Equal(t, health.Warn, last())
	s.ensure()
	assert.Equal(t, health.OK, last())
	s.SetSchema(s.db(), object{"Lines": object{"rich_text": object{}}})
	assert.Equal(t, health.Fail, last())
	s.Client.Token = "revoked"
	assert.Equal(t, health.Fail, last())
}

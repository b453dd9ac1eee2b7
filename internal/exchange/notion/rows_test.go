package notion

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/exchange/notion/notiontest"
	"github.com/git-diary/git-diary/internal/exchange/notion/ops"
)

func titlesOf(rows []ops.Row) (titles []string) {
	for _, r := range rows {
		titles = append(titles, r.Title)
	}
	return titles
}

func TestRowsAreReadPastPagesAndPastTheEndOfAQuery(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	db := s.AddLegacyDatabase(year)
	s.QueryLimit = 110
	for _, title := range numbered("", 125) {
		s.AddRow(db, object{"Name": title})
	}
	rows, err := s.Workspace.Rows(t.Context(), year)
	require.NoError(t, err)
	assert.Equal(t, numbered("", 125), titlesOf(rows))
}

func TestOpenWorkIsStillThereInJanuary(t *testing.T) {
	t.Parallel()
	s := newScene(t).withSubItems()
	s.push(work("Open", nil), work("Done", object{"status": "Deployed"}), work("Its part", object{"status": "Deployed", "parent": idOf("Open")}))
	s.Reset()
	rows, err := s.CurrentRows(t.Context(), year+1)
	require.NoError(t, err)
	require.Equal(t, []string{"Open", "Its part"}, titlesOf(rows))
	assert.Equal(t, rows[0].ID, rows[1].Parent)
	_, err = s.Workspace.Rows(t.Context(), year+1)
	require.ErrorIs(t, err, ErrNoDatabase)
	assert.Empty(t, s.Writes())
}

func TestReview(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	db := s.AddLegacyDatabase(year)
	queue, err := s.ReviewQueue(t.Context(), year)
	require.NoError(t, err, "no row has had the option yet")
	assert.Empty(t, queue)

	s.AddRow(db, object{"Name": "Old", "Date": "2026-01-05", "Review Status": "Needs Review", "Status": "Deployed"})
	stuck := s.AddRow(db, object{"Name": "New", "Date": "2026-02-05", "Review Status": "Needs Review"})
	s.AddRow(db, object{"Name": "Blank"})
	s.AddRow(db, object{"Name": "Put off", "Review Status": "Deferred"})
	s.Fail(failing(func(r notiontest.Request) bool { return strings.HasSuffix(r.Path, stuck) }, notiontest.Fault{Status: 400}))
	queue, err = s.MarkReviewed(t.Context(), year, noon())
	require.NoError(t, err)
	require.Len(t, queue, 2)
	assert.Equal(t, []any{"New", false, "Old", true}, []any{queue[0].Title, queue[0].Reviewed, queue[1].Title, queue[1].Reviewed})
	assert.Equal(t, []string{"Reviewed", "Needs Review", "", "Deferred"}, s.Column("Review Status"))
	assert.Equal(t, []string{"2026-07-01", "", "", ""}, s.Column("Last Reviewed"))
}

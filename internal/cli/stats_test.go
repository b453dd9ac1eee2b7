package cli

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent/corpus"
	"github.com/git-diary/git-diary/internal/store/index"
)

func TestStatsAndReportEqualTheTruth(t *testing.T) {
	for name, flags := range map[string][]string{"plain": nil, "encrypted": {"--encrypt"}} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, "Alice", flags...)
			truth, err := corpus.Write(u.Path("corpus"), corpus.Options{Sessions: 24, Turns: 5, Seed: uint64(len(name)), Lean: true})
			require.NoError(t, err)
			u.Diary("backfill", "--transcripts", u.Path("corpus"))
			statsCheckTruth(t, u, truth)
			require.DirExists(t, u.paths.Cache)
			require.NoError(t, os.RemoveAll(u.paths.Cache))
			statsCheckTruth(t, u, truth)
		})
	}
}

func statsCheckTruth(t *testing.T, u user, truth corpus.Truth) {
	t.Helper()
	const zone = "Asia/Kolkata"
	location, err := time.LoadLocation(zone)
	require.NoError(t, err)
	m := u.InZone(zone)
	month := truth.Markers[0].Time.In(location).Format("2006-01")
	projects, daily, files := map[string]int{}, map[string]int{}, map[[2]string]bool{}
	var monthsIDs []string
	for _, marker := range truth.Markers {
		date := marker.Time.In(location).Format(time.DateOnly)
		projects[marker.Project]++
		if daily[date]++; date[:len(month)] == month {
			monthsIDs = append(monthsIDs, marker.ID)
		}
		for _, file := range marker.Files {
			files[[2]string{marker.Project, file}] = true
		}
	}

	stats := jsonValue[struct {
		index.Totals
		Daily map[string]int
	}](t, m.Diary("stats", "--json"))
	assert.Equal(t, []any{truth.Turns, truth.Sessions, truth.Tokens, len(daily), len(files), projects, daily},
		[]any{stats.Entries, stats.Sessions, stats.Tokens, stats.Days, stats.Files, stats.Projects, stats.Daily})
	project := truth.Markers[0].Project
	one, want := jsonValue[index.Totals](t, m.Diary("stats", "--json", "-p", project)), truth.Projects[project]
	assert.Equal(t, []any{want.Turns, want.Sessions, want.Tokens}, []any{one.Entries, one.Sessions, one.Tokens})

	type document struct {
		index.Totals
		Entries []struct{ ID string } `json:"entries"`
		Work    []struct {
			Date    string
			Entries int
		}
	}
	whole := jsonValue[document](t, m.Diary("report", "--json", "--from", "2024-01-01"))
	assert.Equal(t, []any{truth.Turns, truth.Sessions, truth.Tokens, projects}, []any{len(whole.Entries), whole.Sessions, whole.Tokens, whole.Projects})
	reported := map[string]int{}
	for _, work := range whole.Work {
		reported[work.Date] += work.Entries
	}
	assert.Equal(t, daily, reported)
	var ids []string
	for _, e := range jsonValue[document](t, m.Diary("report", "--json", "-m", month)).Entries {
		ids = append(ids, e.ID)
	}
	assert.ElementsMatch(t, monthsIDs, ids)
}

//go:build unix

package app

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/team"
)

func TestSharingAgainGivesAwayNoMoreUnlessAsked(t *testing.T) {
	s := newScene(t)
	shop := s.Project("shop")
	first := time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC)
	share := func(level string, now time.Time) (route diary.Route) {
		s.run(func(a *App) {
			a.Now = func() time.Time { return now }
			require.NoError(t, a.Ready(t.Context()))
			_, err := a.SetUp(t.Context(), diary.Plan{Name: "acme", Settings: team.Settings{Signed: true, Team: true}})
			require.NoError(t, err)
			plan, err := a.PlanShare(t.Context(), ShareRequest{Dir: shop.Dir, Diary: "acme", Level: level})
			require.NoError(t, err)
			require.NoError(t, a.Share(t.Context(), plan))
			require.Len(t, a.Routes(t.Context()), 1)
			route = a.Routes(t.Context())[0]
		})
		return route
	}

	assert.Equal(t, diary.LevelSummary, share("summary", first).Level)
	again := share("", first.Add(-time.Hour))
	assert.Equal(t, diary.LevelSummary, again.Level)
	assert.Equal(t, first, again.Since.UTC(), "a clock that is set back reaches no older entry")
	assert.Equal(t, diary.LevelFull, share("full", first.Add(time.Hour)).Level)
	assert.Equal(t, diary.LevelFull, share("", first.Add(time.Hour)).Level)
}

//go:build unix

package app

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/config"
)

func TestTheChosenTimeZoneHoldsUnlessTZIsSet(t *testing.T) {
	s := newMachine(t)
	s.Write(".config/git-diary/config", "")
	s.Git("config", "--file", ".config/git-diary/config", config.TimeZone.Key, "Asia/Kolkata")
	defer func(zone *time.Location) { time.Local = zone }(time.Local)
	for tz, want := range map[string]string{"": "Asia/Kolkata", "UTC": "UTC"} {
		time.Local = time.UTC
		s.run(func(a *App) {
			a.Getenv = func(name string) string { return map[string]string{"TZ": tz}[name] }
			_, err := a.Config()
			require.NoError(t, err)
		})
		assert.Equal(t, want, time.Local.String())
	}
}

func TestAServerBuildsTheIndexThatACallHadNoTimeFor(t *testing.T) {
	s := newScene(t)
	s.write("One")
	s.run(func(server *App) {
		late, cancel := context.WithDeadline(t.Context(), time.Time{})
		defer cancel()
		a := server.Fresh()
		defer a.Close()
		_, err := a.IndexAsItStands(late)
		assert.ErrorContains(t, err, "its index is being built")
		for server.indexing.Load() {
			time.Sleep(time.Millisecond)
		}
	})
	s.run(func(a *App) {
		a.Progress = func(string, bool) func(_, _ int64) {
			return func(_, _ int64) { t.Error("the index was left to be built") }
		}
		_, err := a.Index(t.Context())
		require.NoError(t, err)
	})
}

package main

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// queryUser is a user whose diary a test fills directly.
type queryUser struct {
	sandbox.Machine
	t     *testing.T
	paths config.Paths
	clock time.Time
}

func newQueryUser(t *testing.T, initFlags ...string) *queryUser {
	t.Helper()
	m := sandbox.New(t, "Alice")
	paths, err := config.Locate(t.TempDir())
	require.NoError(t, err)
	paths.Home = m.Home
	m = m.With("GIT_DIARY_HOME="+paths.Root, "TZ=UTC")
	m.Diary(append([]string{"init", "--no-install"}, initFlags...)...)
	return &queryUser{Machine: m, t: t, paths: paths, clock: time.Date(2025, 7, 1, 12, 0, 0, 0, time.UTC)}
}

// queryBothWays runs a test on a plain diary and on an encrypted one.
func queryBothWays(t *testing.T, test func(*testing.T, *queryUser)) {
	for name, flags := range map[string][]string{"plain": nil, "encrypted": {"--encrypt"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newQueryUser(t, flags...))
		})
	}
}

// record stores entries a minute apart, as turns unless they say otherwise.
func (u *queryUser) record(entries ...*entry.Entry) {
	u.t.Helper()
	cfg, err := config.Load(u.paths)
	require.NoError(u.t, err)
	shelf := diary.Open(cfg, diary.Options{Version: "test"})
	defer shelf.Close()
	var drafts []diary.Draft
	for _, e := range entries {
		if u.clock = u.clock.Add(time.Minute); e.Time.IsZero() {
			e.Time = u.clock
		}
		e.ID, e.Kind = cmp.Or(e.ID, entry.NewID()), cmp.Or(e.Kind, entry.KindTurn)
		drafts = append(drafts, diary.Draft{Entry: e, Revise: true})
	}
	_, err = diary.NewRecorder(shelf).Record(u.t.Context(), drafts...)
	require.NoError(u.t, err)
}

func queryTime(t *testing.T, text string) time.Time {
	t.Helper()
	moment, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return moment
}

//go:build unix

package app

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/background"
)

func TestADryRunOfSyncChangesNothing(t *testing.T) {
	s := newScene(t)
	s.connect()
	s.mirror()
	s.write("Not yet sent")
	background.Note(s.Path(".local/state/git-diary"), SyncJob, errors.New("the last one failed"))
	// It does fetch, into refs/quarantine.
	state := func() []any {
		return []any{s.Git("--git-dir", personalRepo, "for-each-ref", "refs/heads", "refs/marks"), s.objects(remoteRepo), s.mirrored(), s.failures()}
	}
	before := state()

	assert.Zero(t, s.run(func(a *App) {
		synced, _, err := a.Sync(t.Context(), SyncRequest{DryRun: true})
		require.NoError(t, err)
		assert.Equal(t, 1, synced[0].Sent)
	}))
	assert.Equal(t, before, state())

	assert.Equal(t, 1, s.sync(SyncRequest{}).Sent)
	assert.Contains(t, s.reachable(remoteRepo), "Not yet sent")
	assert.Empty(t, s.failures())
}

func TestAWorkerWithNothingToSendFetchesEveryTenMinutes(t *testing.T) {
	s := newScene(t)
	s.run(func(a *App) {
		_, err := a.Configure(t.Context(), func(cfg *config.Config) error { return cfg.Set(t.Context(), config.SyncAuto, "true") })
		require.NoError(t, err)
	})
	s.connect()
	require.NoError(t, os.RemoveAll(s.Path(remoteRepo))) // so a fetch shows as an error
	synced := time.Now()
	for later, fetches := range map[time.Duration]bool{0: false, 11 * time.Minute: true, -time.Hour: true} {
		s.run(func(a *App) {
			a.Now = func() time.Time { return synced.Add(later) }
			assert.Equal(t, fetches, a.Work(t.Context()) != nil, later)
		})
	}
}

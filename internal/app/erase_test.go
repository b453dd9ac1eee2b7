//go:build unix

package app

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/store/diary"
)

const secret = "zqsecret"

// newLeak returns a machine whose diary, mirror and remote hold the secret, in the entry with that id.
func newLeak(t *testing.T) (s scene, id string) {
	s = newScene(t)
	id = s.write("Holds " + secret)
	s.write("Harmless")
	s.mirror()
	s.connect()
	for _, place := range []string{s.objects(personalRepo), s.reachable(remoteRepo), s.mirrored()} {
		require.Contains(t, place, secret)
	}
	return s, id
}

func (s scene) erase(d Deletion) (done Erased, err error) {
	s.run(func(a *App) {
		plan, unplanned := a.PlanDelete(s.t.Context(), d)
		require.NoError(s.t, unplanned)
		done, err = a.Erase(s.t.Context(), plan)
	})
	return done, err
}

func TestAPurgeReachesTheDiaryTheRemoteAndTheMirror(t *testing.T) {
	s, id := newLeak(t)
	done, err := s.erase(Deletion{IDs: []string{id}, Purge: true})
	require.NoError(t, err)
	assert.True(t, done.Here)
	assert.Equal(t, []string{diary.Personal}, done.Remotes)
	for _, place := range []string{s.objects(personalRepo), s.reachable(remoteRepo), s.mirrored()} {
		assert.NotContains(t, place, secret)
		assert.Contains(t, place, "Harmless")
	}
}

func TestAPurgeStandsWhileTheRemoteIsAwayAndASyncFinishesIt(t *testing.T) {
	s, id := newLeak(t)
	require.NoError(t, os.Rename(s.Path(remoteRepo), s.Path("away.git")))

	done, err := s.erase(Deletion{IDs: []string{id}, Purge: true})
	assert.ErrorContains(t, err, "the purge is incomplete")
	assert.True(t, done.Here)
	assert.Empty(t, done.Remotes)
	assert.NotContains(t, s.objects(personalRepo), secret)
	assert.NotContains(t, s.mirrored(), secret)
	assert.Len(t, s.failures(), 1)

	again := noteDraft("Holds " + secret)
	again.Entry.ID, again.Revise = id, true
	s.run(func(a *App) { assert.False(t, record(t, a, again), "the order stands") })

	require.NoError(t, os.Rename(s.Path("away.git"), s.Path(remoteRepo)))
	require.Contains(t, s.reachable(remoteRepo), secret)
	assert.True(t, s.sync(SyncRequest{}).OK)
	for _, place := range []string{s.objects(personalRepo), s.reachable(remoteRepo), s.mirrored()} {
		assert.NotContains(t, place, secret)
		assert.Contains(t, place, "Harmless")
	}
	assert.Empty(t, s.failures())
}

func TestADeleteCleansTheMirrorAndLeavesTheRemoteToTheNextSync(t *testing.T) {
	s, id := newLeak(t)
	before := s.reachable(remoteRepo)
	done, err := s.erase(Deletion{IDs: []string{id}})
	require.NoError(t, err)
	assert.Equal(t, Erased{Here: true}, done)
	assert.NotContains(t, s.mirrored(), secret)
	assert.Contains(t, s.reachable(personalRepo), secret, "the history keeps it")
	assert.Equal(t, before, s.reachable(remoteRepo))
}

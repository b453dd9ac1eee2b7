package diary

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/team"
)

func TestRotationReplacesTheKeyInEveryDiaryAndKeepsThePast(t *testing.T) {
	plainAndEncrypted(t, func(t *testing.T, s *scene) {
		s.create("work", team.Settings{Signed: true})
		s.record(s.turn("a", "app", "before"))
		old := s.Keys.ownFingerprint()

		current, rotations, err := s.Keys.Rotate(t.Context())
		require.NoError(t, err)
		require.Equal(t, []Rotation{{Diary: Personal}, {Diary: "work"}}, rotations)
		uses, err := s.Keys.List(t.Context())
		require.NoError(t, err)
		require.Len(t, uses, 4)
		for _, use := range uses {
			require.Equal(t, use.Fingerprint == old, use.Removed, use)
		}

		require.NoError(t, os.Remove(filepath.Join(s.Keys.dir, old+secretSuffix)))
		s.restart()
		s.record(s.turn("b", "app", "after"))
		require.Equal(t, current, s.Keys.ownFingerprint())
		require.ElementsMatch(t, []string{"before", "after"}, s.prompts(Personal))
		require.Empty(t, s.verify().Problems)
	})
}

func TestAReplacedKeyCannotReadNewEntries(t *testing.T) {
	s := newScene(t, true)
	roster, err := s.personal().Roster()
	require.NoError(t, err)
	old, err := s.personal().opener(roster)
	require.NoError(t, err)
	_, _, err = s.Keys.Rotate(t.Context())
	require.NoError(t, err)

	s.record(s.turn("a", "app", "after"))
	found, err := s.Reader.Locate(t.Context(), "")
	require.NoError(t, err)
	_, err = old.read(s.personal().repo, found[0].ID, found[0].blob)
	require.Error(t, err)
}

func TestALostKeyStopsRecordingUntilItIsImported(t *testing.T) {
	s := newScene(t, true)
	own, err := s.Keys.Own(t.Context())
	require.NoError(t, err)
	unsaved, err := s.Keys.Unsaved(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{Personal}, unsaved)

	require.NoError(t, os.RemoveAll(s.Keys.dir))
	s.restart()
	_, err = NewRecorder(s.Shelf).Record(t.Context(), s.turn("a", "app", "start"))
	require.ErrorContains(t, err, "git diary key import")

	require.NoError(t, s.Keys.Import(t.Context(), own...))
	require.Equal(t, []Status{Added}, s.record(s.turn("a", "app", "start")))
	unsaved, err = s.Keys.Unsaved(t.Context())
	require.NoError(t, err)
	require.Empty(t, unsaved, "it came from a copy")
}

func TestTheCacheHasAKeyOnceADiaryIsEncrypted(t *testing.T) {
	s := newScene(t, false)
	forCache := func() []byte {
		s.restart()
		key, err := s.Keys.ForCache(t.Context())
		require.NoError(t, err)
		return key
	}
	require.Nil(t, forCache())

	s.create("work", team.Settings{Signed: true, Encrypted: true})
	key := forCache()
	require.Len(t, key, 32)
	require.Equal(t, key, forCache())

	_, _, err := s.Keys.Rotate(t.Context())
	require.NoError(t, err)
	require.NotEqual(t, key, forCache())
}

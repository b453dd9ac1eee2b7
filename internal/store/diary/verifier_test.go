package diary

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/store/orders"
)

func TestATamperedLogIsFoundAndNotSignedAgain(t *testing.T) {
	s := newScene(t, false)
	first := s.turn("a", "app", "first")
	s.record(first, s.turn("b", "app", "quince"))
	require.True(t, s.verify().OK)

	forged := strings.Replace(s.git(Personal, "cat-file", "commit", "HEAD"), "quince", "medlar", 1) + "\n"
	commit := s.machine.Stdin(forged).Git("--git-dir", s.path(Personal), "hash-object", "-w", "-t", "commit", "--stdin")
	s.git(Personal, "update-ref", "HEAD", commit)
	verdict := s.verify()
	require.False(t, verdict.OK)
	require.Equal(t, Personal, verdict.Problems[0].Diary)
	require.Empty(t, verdict.Checkpoint)

	require.ErrorContains(t, s.Eraser.Erase(t.Context(), orders.Purge, first.Entry.ID), "does not verify")
	require.Equal(t, commit, s.tip())
}

func TestACheckpointOutlivesAPurgeAndShowsACut(t *testing.T) {
	s := newScene(t, false)
	first := s.turn("a", "app", "first")
	s.record(first, s.turn("b", "app", "second"))
	since, err := ParseCheckpoints(s.verify().Checkpoint)
	require.NoError(t, err)
	holds := func() bool {
		verdict, err := s.Verifier.Verify(t.Context(), "", since...)
		require.NoError(t, err)
		return verdict.OK
	}

	tip := s.tip()
	s.git(Personal, "update-ref", "HEAD", "HEAD^")
	require.False(t, holds())

	s.git(Personal, "update-ref", "HEAD", tip)
	require.NoError(t, s.Eraser.Erase(t.Context(), orders.Purge, first.Entry.ID))
	require.True(t, holds())
}

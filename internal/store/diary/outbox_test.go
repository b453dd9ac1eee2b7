package diary

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func TestTheOutboxHoldsNewWorkUntilItIsDone(t *testing.T) {
	s := newScene(t, false)
	s.set("export.slack.enabled", "true")
	s.set("skip.project", "vault")
	waiting := func(exporter string) []Parcel {
		parcels, err := s.Outbox.List(t.Context(), exporter)
		require.NoError(t, err)
		return parcels
	}
	news, old := s.turn("a", "app", "news"), s.turn("b", "app", "old work")
	old.Quiet = true
	s.record(news, news, old, s.turn("c", "vault", "skipped"), Draft{Entry: &entry.Entry{Kind: entry.KindJournal, Text: "personal"}})

	require.Empty(t, waiting("discord"))
	parcels := waiting("slack")
	require.Len(t, parcels, 1)
	require.Equal(t, news.Entry.ID, parcels[0].ID)
	require.NoError(t, parcels[0].Done())
	require.Empty(t, waiting("slack"))
}

func TestABrokenOutboxCostsNoEntry(t *testing.T) {
	s := newScene(t, false)
	s.set("export.slack.enabled", "true")
	s.machine.Write(s.Outbox.dir, "a file, where a folder should be")
	s.record(s.turn("a", "app", "news"))
	require.Equal(t, []string{"news"}, s.prompts(Personal))
}

package diary

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/team"
)

func (s *scene) scrub(text string) *Scrub {
	s.Helper()
	scrub, err := s.Eraser.PlanScrub(s.Context(), text, func([]string) (Traces, error) { return Traces{}, nil })
	require.NoError(s, err)
	require.NoError(s, s.Rules.Give(s.Context(), scrub.Order))
	require.NoError(s, s.Eraser.Reconcile(s.Context(), true))
	return scrub
}

func TestAPurgeLeavesNoObjectOfTheEntry(t *testing.T) {
	plainAndEncrypted(t, func(t *testing.T, s *scene) {
		draft := s.turn("a", "app", "quince")
		s.record(draft, grown(draft, "more quince"))
		blobs := strings.Fields(s.git(Personal, "rev-list", "--objects", "--no-object-names", "--filter=object:type=blob", "--filter-provided-objects", "HEAD"))
		require.Len(t, blobs, 2)
		s.record(s.turn("b", "app", "harmless"))
		cached := s.machine.Write(s.config.Cache+"/copy", "quince")

		require.NoError(t, s.Eraser.Erase(t.Context(), orders.Purge, draft.Entry.ID))
		require.NotRegexp(t, "quince|"+strings.Join(blobs, "|"), s.objects(Personal))
		require.NoFileExists(t, cached)
		require.Equal(t, []string{"harmless"}, s.prompts(Personal))
		require.Empty(t, s.verify().Problems)
	})
}

func TestAPurgeReachesEveryDiary(t *testing.T) {
	s := newScene(t, false)
	s.create("work", team.Settings{Signed: true})
	draft := s.turn("a", "app", "quince")
	require.Equal(t, []Status{Added, Added}, s.record(draft, draft.Into("work")))
	require.NoError(t, s.Eraser.Erase(t.Context(), orders.Purge, draft.Entry.ID))
	require.NotContains(t, s.objects(Personal)+s.objects("work"), "quince")
}

func TestAScrubMasksThePastAndTheFuture(t *testing.T) {
	plainAndEncrypted(t, func(t *testing.T, s *scene) {
		old := s.turn("a", "app", "once a quince")
		s.record(old, grown(old, "no longer"), s.turn("b", "app", "still a quince"), s.turn("c", "app", "harmless"))
		require.Len(t, s.scrub("quince").Entries, 2)
		s.record(s.turn("d", "app", "again a quince"))

		require.ElementsMatch(t, []string{"no longer", "still a " + redact.Mask, "harmless", "again a " + redact.Mask}, s.prompts(Personal))
		require.NotContains(t, s.objects(Personal)+s.machine.Read(s.Rules.file), "quince")
		require.Empty(t, s.scrub("quince").Entries, "nor does any earlier revision hold it")
		require.Empty(t, s.verify().Problems)
	})
}

func TestReconcilingFinishesAnErasureAndCanBeRepeated(t *testing.T) {
	s := newScene(t, false)
	purged, deleted := s.turn("a", "app", "quince"), s.turn("b", "app", "regret")
	s.record(purged, deleted, s.turn("c", "app", "a medlar"))
	s.scrub("medlar")
	require.NoError(t, s.Eraser.Erased().Done())

	// The command that gave these was killed.
	require.NoError(t, s.Rules.Give(t.Context(), orders.About(orders.Purge, purged.Entry), orders.About(orders.Delete, deleted.Entry)))
	s.restart()
	require.NoError(t, s.Eraser.Reconcile(t.Context(), true))
	require.NotContains(t, s.objects(Personal), "quince")
	require.Equal(t, []string{"a " + redact.Mask}, s.prompts(Personal))
	erased := s.Eraser.Erased()
	require.ElementsMatch(t, []string{purged.Entry.ID, deleted.Entry.ID}, erased.IDs)
	require.NoError(t, erased.Done())
	require.Empty(t, s.Eraser.Erased().IDs)

	tip, book := s.tip(), s.machine.Read(s.Rules.file)
	require.False(t, s.personal().isBehind())
	require.NoError(t, os.Remove(s.personal().file(progressFile)))
	require.NoError(t, s.Eraser.Reconcile(t.Context(), true))
	require.Equal(t, tip, s.tip())
	require.Equal(t, book, s.machine.Read(s.Rules.file))
}

func TestASyncHoldsUnsentEntriesAgainstNewerRules(t *testing.T) {
	s := newScene(t, false)
	remote := s.machine.Path("remote.git")
	s.machine.Git("init", "-q", "--bare", remote)
	require.NoError(t, s.personal().SetRemote(t.Context(), Remote{URL: remote}))
	s.record(s.turn("a", "app", "a quince"), s.turn("b", "vault", "a medlar"), s.turn("c", "app", "harmless"))
	s.set("redact.word", "quince")
	s.set("skip.project", "vault")

	_, err := s.personal().Sync(t.Context(), SyncOptions{})
	require.NoError(t, err)
	sent := s.machine.Git("--git-dir", remote, "cat-file", "--batch-all-objects", "--batch")
	require.Contains(t, sent, "harmless")
	require.NotRegexp(t, "quince|medlar", sent)
	require.Equal(t, []string{"a medlar"}, s.prompts(Withheld), "it is not lost")
}

package diary

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/orders"
)

func TestOnlyATurnThatHasGrownIsAmended(t *testing.T) {
	plainAndEncrypted(t, func(t *testing.T, s *scene) {
		first := s.turn("a", "app", "start")
		second := grown(first, "go on")
		require.Equal(t, []Status{Added, Unchanged, Amended, Unchanged}, s.record(first, first, second, first))
		require.Equal(t, []string{"go on"}, s.prompts(Personal))
		require.Equal(t, "2", s.git(Personal, "rev-list", "--count", "HEAD"))

		first.Revise = true
		require.Equal(t, []Status{Amended, Unchanged}, s.record(first, second))
		require.Equal(t, []string{"start"}, s.prompts(Personal))
	})
}

func TestADeletedEntryStaysDeleted(t *testing.T) {
	s := newScene(t, false)
	draft := s.turn("a", "app", "start")
	s.record(draft)
	require.NoError(t, s.Eraser.Erase(t.Context(), orders.Delete, draft.Entry.ID))
	require.Equal(t, []Status{Deleted}, s.record(grown(draft, "go on")))

	// The tombstone is enough.
	require.NoError(t, os.Remove(s.Rules.file))
	s.restart()
	require.Equal(t, []Status{Deleted}, s.record(grown(draft, "go on")))
	require.Empty(t, s.entries(Personal))
}

func TestAnOrderKeepsOutATurnThatHasYetToCome(t *testing.T) {
	s := newScene(t, false)
	skipped, purged := s.turn("a", "app", "quince"), s.turn("b", "app", "quince")
	require.NoError(t, s.Rules.Give(t.Context(), orders.About(orders.Skip, skipped.Entry), orders.About(orders.Purge, purged.Entry)))
	require.Equal(t, []Status{Skipped, Deleted}, s.record(skipped, purged))
	require.NotContains(t, s.objects(Personal), "quince")
}

func TestSecretsAndWordsAreMaskedAtTheDoor(t *testing.T) {
	s := newScene(t, false)
	s.set("redact.word", "quince")
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	draft := s.turn("a", "app", "deploy with "+token)
	draft.Entry.Prompts = append(draft.Entry.Prompts, "a quince")
	s.record(draft)

	require.Equal(t, []string{"deploy with " + redact.Mask, "[REDACTED]"}, s.prompts(Personal))
	require.NotContains(t, s.objects(Personal), "quince")
	require.NotContains(t, s.objects(Personal), token)
	require.Contains(t, draft.Entry.Prompts[0], token, "the caller's entry is not changed")
}

func TestRulesSkipProjectsAndWords(t *testing.T) {
	s := newScene(t, false)
	s.set("skip.project", "vault")
	s.set("redact.word", "quince")
	s.set("redact.mode", "skip")
	inside, visiting := s.turn("a", "vault", "inside"), s.turn("b", "app", "visiting")
	visiting.Work.Others = append(visiting.Work.Others, inside.Work.Project)

	statuses := s.record(inside, visiting, s.turn("c", "app", "a quince"), s.turn("d", "app", "harmless"))
	require.Equal(t, []Status{Skipped, Skipped, Skipped, Added}, statuses)
	require.Equal(t, []string{"harmless"}, s.prompts(Personal))
}

func TestARuleWithAFaultStopsTheWrite(t *testing.T) {
	s := newScene(t, false)
	s.set("redact.wrod", "quince")
	_, err := NewRecorder(s.Shelf).Record(t.Context(), s.turn("a", "app", "quince"))
	require.ErrorContains(t, err, "nothing was written")
	require.NotContains(t, s.objects(Personal), "quince")
}

func TestAnEncryptedDiaryHoldsNoPlainText(t *testing.T) {
	s := newScene(t, true)
	s.record(s.turn("a", "medlar", "quince"))
	require.NotRegexp(t, "quince|medlar", s.objects(Personal))
	require.NoError(t, filepath.WalkDir(s.config.Root, func(path string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			require.NotRegexp(t, "quince|medlar", path+s.machine.Read(path))
		}
		return err
	}))
	require.Equal(t, []string{"quince"}, s.prompts(Personal))
}

func TestEncryptingLeavesNoPlainText(t *testing.T) {
	s := newScene(t, false)
	s.record(s.turn("a", "medlar", "quince"))
	require.Contains(t, s.objects(Personal), "quince")

	require.NoError(t, s.personal().Encrypt(t.Context()))
	require.NotRegexp(t, "quince|medlar", s.objects(Personal))
	require.Equal(t, []string{"quince"}, s.prompts(Personal))
	require.Empty(t, s.verify().Problems)
}

func TestAPlainDiarySealsAPrivateReflection(t *testing.T) {
	s := newScene(t, false)
	s.record(Draft{Entry: &entry.Entry{Kind: entry.KindReflection, Text: "quince", Fields: map[string]any{privateField: true}}})
	require.NotContains(t, s.objects(Personal), "quince")
	require.Equal(t, "quince", s.entries(Personal)[0].Text)
}

func TestLongTextsAreCutToTheirLimits(t *testing.T) {
	s := newScene(t, false)
	long := strings.Repeat("日", 100_000)
	draft := s.turn("a", "app", long)
	draft.Entry.Title, draft.Entry.Errors, draft.Entry.Commands = long, []string{long}, []entry.Command{{Command: long}}
	s.record(draft)

	e := s.entries(Personal)[0]
	for limit, text := range map[int]string{256 << 10: e.Prompts[0], 16 << 10: e.Commands[0].Command, 1 << 10: e.Errors[0], 512: e.Title} {
		kept, notice, _ := strings.Cut(text, "…")
		require.LessOrEqual(t, len(text), limit)
		require.Len(t, kept, (limit-40)/3*3, "whole characters")
		require.Equal(t, fmt.Sprintf(" [cut: %d more bytes]", len(long)-len(kept)), notice)
	}
}

func TestACutLeavesNoHalfOfASecret(t *testing.T) {
	s := newScene(t, false)
	s.set("redact.pattern", "(quince )+jam")
	draft := s.turn("a", "app", "start")
	draft.Entry.Errors = []string{strings.Repeat("quince ", maxError) + "jam"}
	s.record(draft)
	require.NotContains(t, s.objects(Personal), "quince")
}

func TestAnEntryThatIsTooLargeIsCutUntilItFits(t *testing.T) {
	t.Parallel()
	e := &entry.Entry{ID: entry.NewID(), Kind: entry.KindTurn}
	for range entry.MaxSize/maxText + 1 {
		e.Replies = append(e.Replies, strings.Repeat("x", maxText))
	}
	data, err := renderWithin(Draft{Entry: e}.complete().Entry)
	require.NoError(t, err)
	require.LessOrEqual(t, len(data), entry.MaxSize)
	require.Equal(t, len(e.Replies), strings.Count(string(data), "more bytes]"), "every reply keeps its start")
}

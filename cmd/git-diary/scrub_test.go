package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScrubMasksHistoryAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{nil, {"--encrypt"}} {
		t.Run(strings.Join(flags, ""), func(t *testing.T) {
			t.Parallel()
			m, truth := trustCorpus(t, newUser(t, "Alice", flags...), 1, 3)
			turn := truth.Markers[2]
			trustRecordInTwoSteps(m, turn, func() {})
			deleted := trustNote(t, m, "Only the history holds "+turn.Word)
			m.Diary("delete", deleted, "--yes")
			checkpoint, before := trustVerify(t, m).Checkpoint, trustEntries(t, m)

			unasked := m.Stdin(turn.Word).TryDiary("scrub")
			assert.Equal(t, 1, unasked.Exit)
			assert.Contains(t, unasked.Stdout, "2 entries")
			result := m.Stdin(turn.Word+"\n").TryDiary("scrub", "--yes")
			require.Zero(t, result.Exit, result.Stderr)
			assert.Contains(t, result.Stderr, "cannot be recalled")
			assert.NotContains(t, result.Stdout+result.Stderr+unasked.Stdout, turn.Word)
			assert.Empty(t, trustPlaces(t, m, turn.Word))
			assert.Equal(t, 2, trustVerify(t, m, "--since", checkpoint).Diaries[0].Erased)

			after, want := trustEntries(t, m), before[turn.ID]
			require.Contains(t, after, turn.ID)
			want.Prompts[0] = strings.ReplaceAll(want.Prompts[0], turn.Word, "****")
			want.Title, want.Masked = after[turn.ID].Title, after[turn.ID].Masked
			assert.Equal(t, before, after)
			assert.Contains(t, m.Diary("show", deleted, "--history"), "Only the history holds ****")

			trustHook(m, turn)
			m.Diary("backfill", "--again")
			trustNote(t, m, "Said again: "+turn.Word)
			assert.NotContains(t, m.Diary("log", "--json")+m.Diary("show", turn.ID, "--history", "--json"), turn.Word)
			assert.Empty(t, trustPlaces(t, m, turn.Word))
		})
	}
}

func TestScrubReachesTitlesPathsAndTurnsThatGrow(t *testing.T) {
	t.Parallel()
	m, truth := trustCorpus(t, newUser(t, "Alice"), 1, 1)
	turn := truth.Markers[0]
	trustRecordInTwoSteps(m, turn, func() { m.Stdin(turn.Word).Diary("scrub", "--yes") })
	assert.NotEmpty(t, trustEntries(t, m)[turn.ID].Replies)

	// The title is cut in the middle of this one.
	long := "zqstart of a long phrase which nobody should have written down in the first place at all zqend"
	trustNote(t, m, "Remember that "+long)
	m.Stdin(long).Diary("scrub", "--yes")
	m.Stdin(turn.Project).Diary("scrub", "--yes")
	assert.Len(t, trustEntries(t, m), 2)
	assert.Empty(t, trustPlaces(t, m, turn.Word, "zqstart", turn.Project))
	trustVerify(t, m)
}

package capture

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/claude"
	"github.com/git-diary/git-diary/internal/code/coderepo"
)

func TestBackfillAgainGivesAnEntryOfSumsItsUsage(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := u.newChat(1, 3)
	c.writeUpTo(len(c.lines))
	finder := coderepo.NewFinder(u.paths.Home)
	_, err := claude.New(u.paths.Home).Read(c.path, nil, func(turn *agent.Turn) error {
		draft := u.draft(t.Context(), finder, turn, nil).WithoutSteps()
		if turn.ID() != c.turns[0].ID {
			draft.Entry.Usage = nil
		}
		_, err := u.recorder.Record(t.Context(), draft)
		return err
	})
	require.NoError(t, err)

	assert.Zero(t, u.backfill(Backfill{}).Amended)
	assert.Equal(t, 2, u.backfill(Backfill{Again: true, DryRun: true}).Amended)
	assert.Equal(t, 2, u.backfill(Backfill{Again: true}).Amended)
	for _, e := range u.entries() {
		assert.NotEmpty(t, e.Usage)
	}
	assert.Zero(t, u.backfill(Backfill{Again: true}).Amended)
}

package capture

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
)

// database stands in for one, and counts how often it is listed.
type database struct {
	agent.Reader
	state    uint64
	failure  error
	listings int
}

func (d *database) State() uint64 { return d.state }

func (d *database) List(time.Time, ...string) ([]agent.File, error) {
	d.listings++
	files, err := agent.Scan(d.Dirs()...)
	return files, errors.Join(err, d.failure)
}

func newDatabase(t *testing.T) (*chat, *database) {
	t.Helper()
	c := newUser(t).newChat(1, 2)
	d := &database{Reader: c.readers[0], state: 1}
	c.readers = []agent.Reader{d}
	c.writeUpTo(c.start(1))
	return c, d
}

func TestAnUnchangedDatabaseIsNotListedAgain(t *testing.T) {
	t.Parallel()
	c, d := newDatabase(t)
	c.backfill(Backfill{})
	c.backfill(Backfill{})
	c.fire("SessionStart")
	c.drain()
	assert.Equal(t, 1, d.listings)

	c.backfill(Backfill{Again: true})
	assert.Equal(t, 2, d.listings)

	c.writeUpTo(len(c.lines))
	d.state++
	assert.Equal(t, 1, c.backfill(Backfill{}).Added)
}

func TestCatchingUpLearnsThatADatabaseIsRead(t *testing.T) {
	t.Parallel()
	c, d := newDatabase(t)
	for range 4 {
		c.fire("SessionEnd")
		c.drain()
	}
	assert.Equal(t, 2, d.listings)
	c.backfill(Backfill{})
	assert.Equal(t, 3, d.listings, "it has not looked at old sessions")
}

func TestADatabaseWithSomethingLeftIsListedAgain(t *testing.T) {
	t.Parallel()
	for name, first := range map[string]Backfill{"a dry run": {DryRun: true}, "a later start": {Since: time.Now().Add(time.Hour)}} {
		c, _ := newDatabase(t)
		c.backfill(first)
		assert.Equal(t, 1, c.backfill(Backfill{}).Added, name)
	}

	c, d := newDatabase(t)
	d.failure = errors.New("locked")
	for range 2 {
		_, err := c.Backfill(t.Context(), Backfill{})
		require.ErrorIs(t, err, d.failure)
	}
}

func TestADatabaseIsListedAgainForItsSteps(t *testing.T) {
	t.Parallel()
	c, d := newDatabase(t)
	list, err := transcripts(c.readers, time.Time{})
	require.NoError(t, err)
	bookmark{Stamp: list[0].stamp}.save(c.paths, list[0].key())
	_, settle := c.unsettled(c.readers, time.Time{}, false)
	settle(list)

	without, _ := c.unsettled(c.readers, time.Time{}, false)
	with, _ := c.unsettled(c.readers, time.Time{}, true)
	assert.Empty(t, without)
	assert.Equal(t, []agent.Reader{d}, with)
}

package capture

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

func TestAJobWaitsForATranscriptThatLags(t *testing.T) {
	for name, written := range map[string]int{"no file": -1, "only the turn before": 1} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			c := u.newChat(1, 2)
			if written < 0 {
				require.NoError(t, os.Remove(c.path))
			} else {
				c.writeUpTo(c.start(written))
			}
			event := Event{Hook: agent.Hook{Agent: "claude", Moment: agent.Answered, Transcript: c.path, Lags: true}, reader: u.reader("claude")}
			_, err := event.Spool(u.paths)
			require.NoError(t, err)
			// With a time ahead of the clock, no slow machine makes the job too old.
			j := readSpool(u.paths)[0]
			j.Time = j.Time.Add(lingerFor / 2)
			require.NoError(t, j.save(u.paths))
			assert.True(t, u.drain().Lingering)
			assert.Len(t, Pending(u.paths), 1)
		})
	}
}

func TestAJobIsAheadUntilItsTranscriptIsWrittenAndQuiet(t *testing.T) {
	path, written := filepath.Join(t.TempDir(), "lagging"), time.Date(2026, 7, 1, 10, 0, 0, 0, time.UTC)
	samples.Write(t, path, "")
	require.NoError(t, os.Chtimes(path, written, written))
	before, after := job{Path: path, Lags: true, Time: written.Add(-time.Second)}, job{Path: path, Lags: true, Time: written.Add(time.Second)}
	assert.True(t, before.isAhead(written.Add(time.Millisecond)))
	assert.False(t, before.isAhead(written.Add(time.Second)))
	assert.True(t, after.isAhead(written.Add(2*time.Second)))
	assert.False(t, after.isAhead(written.Add(time.Minute)))
}

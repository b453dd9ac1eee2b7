package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestTryPrintsWhatWouldBeRecordedAndWritesNothing(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice").Project("shop")
	m.Diary("config", "--set", `redact.pattern=TICKET-\d+`, "--set", "redact.word=merger", "--set", "redact.mode=skip")
	s := newCaptureSession(t, m)
	s.unannounced("Close TICKET-42")
	s.append("not JSON\n")
	s.unannounced("Plan the merger")
	newCaptureSession(t, m.Project("../blog")).unannounced("Newer, and of another project")
	before := setupFiles(t, m, m.Home)

	result := m.In("src").TryDiary("try")
	assert.Contains(t, result.Stdout, "Close ****")
	assert.NotRegexp(t, "TICKET|merger|Newer", result.Stdout)
	assert.Contains(t, result.Stderr, "1 turn would be recorded, and 1 skipped")
	assert.Contains(t, result.Stderr, "1 line of the transcript could not be read")
	tried := jsonValue[*entry.Entry](t, m.In("..").Diary("try", s.path, "--json"))
	assert.Equal(t, before, setupFiles(t, m, m.Home))

	m.Diary("init", "--no-install", "--backfill")
	recorded := trustEntries(t, m)[tried.ID]
	require.NotNil(t, recorded)
	assert.Equal(t, tried, recorded)
}

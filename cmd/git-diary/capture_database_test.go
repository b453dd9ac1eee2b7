package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

const (
	databaseFile = ".local/share/opencode/opencode.db"
	databaseIdle = `{"hook_event_name":"session.idle","session_id":"ses_d4b42a05affeZ5cW2VyCFNPIin"}`
)

var databasePrompts = []string{"Create hello.txt", "Say hello"}

func databaseUser(t *testing.T) sandbox.Machine {
	t.Helper()
	m := newUser(t, "Alice")
	samples.Load(t, "opencode/interactive", m.Home).Install(t)
	return m
}

func databaseWriter(t *testing.T, m sandbox.Machine, statements string) *sqlite3.Conn {
	t.Helper()
	conn, err := sqlite3.Open(filepath.Join(m.Home, databaseFile))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.Exec(statements))
	return conn
}

func TestALockedDatabaseKeepsItsJobAndHidesNothing(t *testing.T) {
	t.Parallel()
	m := databaseUser(t).Project("shop")
	// The first query makes the log's index, as any run of opencode does. Without that, the files are read as a copy.
	writer := databaseWriter(t, m, "SELECT count(*) FROM session; PRAGMA locking_mode = exclusive; UPDATE session SET title = 'Locked'")
	m.Stdin(databaseIdle).TryDiary("hook", "opencode", "--wait")
	newCaptureSession(t, m).unannounced("Of another agent")
	assert.Contains(t, m.TryDiary("backfill").Stderr, "locked")
	assert.Equal(t, []string{"Of another agent"}, capturePrompts(t, m))
	assert.Contains(t, m.TryDiary("audit", "--sources").Stdout, "1 entry the same")

	require.NoError(t, writer.Close())
	assert.Subset(t, capturePrompts(t, m), databasePrompts)
}

func TestAJobNamesADatabaseThatWasMoved(t *testing.T) {
	t.Parallel()
	m := databaseUser(t)
	moved := m.Path("moved.db")
	require.NoError(t, os.Rename(m.Path(databaseFile), moved))
	whole := m.Read(moved)
	m.Write(moved, whole[:len(whole)/2])
	m.With("OPENCODE_DB="+moved).Stdin(databaseIdle).TryDiary("hook", "opencode", "--wait")
	m.Write(moved, whole)
	assert.Equal(t, databasePrompts, capturePrompts(t, m))
}

func TestUndoingIsNoTampering(t *testing.T) {
	t.Parallel()
	const prompt, response = "msg_2b4bdf688001or1S0bXGdQx0QT", "msg_2b4bd661f001Mjh8u6nr1wNN3l"
	m := databaseUser(t)
	m.Diary("backfill")
	before := captureEntries(t, m)
	writer := databaseWriter(t, m, fmt.Sprintf("DELETE FROM event; DELETE FROM message WHERE id >= '%s'", response))
	assert.Regexp(t, `(?s)is gone.*has changed`, m.TryDiary("audit", "--sources").Stdout)

	for i, id := range []string{prompt, response} {
		require.NoError(t, writer.Exec(fmt.Sprintf(
			"INSERT INTO event SELECT %d, aggregate_id, %[1]d, 'message.removed.1', json_object('messageID', '%s') FROM event_sequence", i, id)))
	}
	m.Diary("audit", "--sources")
	captureHook(t, m, "opencode", `{"hook_event_name":"dispose","session_id":"ses_d4b42a05affeZ5cW2VyCFNPIin"}`, "--wait")
	m.Diary("backfill", "--again")
	assert.Equal(t, before, captureEntries(t, m))
}

func TestAHookThatRunsLateMarksItsOwnTurn(t *testing.T) {
	t.Parallel()
	m := databaseUser(t)
	const prompted = `{"hook_event_name":"chat.message","session_id":"ses_d4b42a05affeZ5cW2VyCFNPIin","time":%d}`
	database := m.Read(databaseFile)
	require.NoError(t, os.Remove(m.Path(databaseFile)))
	captureHook(t, m.With("GIT_DIARY_SKIP=1"), "opencode", fmt.Sprintf(prompted, 1798328639498), "--wait")
	captureHook(t, m, "opencode", fmt.Sprintf(prompted, 1798328678023), "--wait")
	m.Write(databaseFile, database)
	m.Diary("backfill")
	assert.Equal(t, []string{"Say hello"}, capturePrompts(t, m))
}

func TestADatabaseElsewhereIsTriedAndRecorded(t *testing.T) {
	t.Parallel()
	m := databaseUser(t)
	require.NoError(t, os.Rename(filepath.Dir(m.Path(databaseFile)), m.Path("elsewhere")))
	assert.Contains(t, m.Diary("try", "elsewhere/opencode.db"), "Say hello")
	m.Diary("backfill", "--transcripts", "elsewhere")
	assert.Equal(t, databasePrompts, capturePrompts(t, m))
}

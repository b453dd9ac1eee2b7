package cline

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/system/process"
)

// Cline's first run starts a hub, a daemon that does the work of later runs and
// calls their hooks. Those get the first run's variables, not the ones that the user has just set.

// hubVariable is set in the hub.
const hubVariable = "CLINE_NO_INTERACTIVE"

// atWork goes by the manifest, since no hook ends a run that Ctrl+C has stopped.
func atWork(home, session string) (dir string, isAtWork bool) {
	m, _ := readManifest(messagesOf(storeDir(home), session)) // one that is half written is in use
	return m.cwd, !slices.Contains([]string{"idle", "completed", "failed", "cancelled"}, m.status)
}

// clientOf returns the program that gave the hub a session's latest prompt, and
// its variables. Those are nil if it is gone, or the hub's log has dropped its arrival.
func clientOf(home, session string) (client string, getenv func(string) string) {
	if os.Getenv(hubVariable) == "" {
		return "", nil
	}
	dir := dataDir(home, "CLINE_DB_DATA_DIR", "db")
	files, _ := os.ReadDir(dir) // without it there is no log
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		if isLog, _ := filepath.Match("hub-events*.db", file.Name()); !isLog || !transcript.IsFile(path) {
			continue
		}
		if client, pid := askLog(path, session); client != "" {
			return client, process.Environment(pid)
		}
	}
	return "", nil
}

const clientQuery = `
SELECT client, (
	SELECT envelope_json ->> '$.payload.metadata.pid' FROM hub_events
	WHERE event = 'hub.client.registered' AND session_id IS NULL AND envelope_json ->> '$.payload.clientId' = client
	ORDER BY sequence DESC LIMIT 1)
FROM (
	SELECT envelope_json ->> '$.payload.clientId' AS client FROM hub_events
	WHERE session_id = ? AND event = 'run.started' ORDER BY sequence DESC LIMIT 1)`

// askLog returns as much as the hub's log of events tells.
func askLog(log, session string) (client string, pid int) {
	conn, err := sqlite3.OpenFlags(log, sqlite3.OPEN_READONLY)
	if err != nil {
		return "", 0
	}
	defer conn.Close()
	_ = conn.BusyTimeout(time.Second) // it then fails sooner
	query, _, err := conn.Prepare(clientQuery)
	if err != nil {
		return "", 0
	}
	defer query.Close()
	if query.BindText(1, session) != nil || !query.Step() {
		return "", 0
	}
	return query.ColumnText(0), query.ColumnInt(1)
}

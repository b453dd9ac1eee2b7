package cline

import (
	"os"
	"path/filepath"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/git-diary/git-diary/internal/system/process"
)

// Cline's first run starts a hub, a daemon that does the work of later runs and
// calls their hooks. Those get the first run's variables, not the ones that the user has just set.

// hubVariable is set in the hub.
const hubVariable = "CLINE_NO_INTERACTIVE"

// clientEnvironment returns the variables of the program that gave the hub a
// session's latest prompt. It is nil outside the hub, and if that program is gone.
func clientEnvironment(home, session string) func(string) string {
	if os.Getenv(hubVariable) == "" {
		return nil
	}
	dir := dataDir(home, "CLINE_DB_DATA_DIR", "db")
	files, _ := os.ReadDir(dir) // without it there is no log
	for _, file := range files {
		if isLog, _ := filepath.Match("hub-events-*.db", file.Name()); !isLog {
			continue
		}
		if pid := clientOf(filepath.Join(dir, file.Name()), session); pid > 0 {
			return process.Environment(pid)
		}
	}
	return nil
}

const clientQuery = `
SELECT envelope_json ->> '$.payload.metadata.pid' FROM hub_events
WHERE event = 'hub.client.registered' AND session_id IS NULL AND envelope_json ->> '$.payload.clientId' = (
	SELECT envelope_json ->> '$.payload.clientId' FROM hub_events
	WHERE session_id = ? AND event = 'run.started' ORDER BY sequence DESC LIMIT 1)
ORDER BY sequence DESC LIMIT 1`

// clientOf asks the hub's log of events for a process id. It returns 0 if the log does not tell.
func clientOf(log, session string) int {
	conn, err := sqlite3.OpenFlags(log, sqlite3.OPEN_READONLY)
	if err != nil {
		return 0
	}
	defer conn.Close()
	_ = conn.BusyTimeout(time.Second) // it then fails sooner
	query, _, err := conn.Prepare(clientQuery)
	if err != nil {
		return 0
	}
	defer query.Close()
	if query.BindText(1, session) != nil || !query.Step() {
		return 0
	}
	return query.ColumnInt(0)
}

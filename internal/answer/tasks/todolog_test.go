package tasks

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sqlfile"
)

func locate(root string, env ...string) (TodoLog, error) {
	log, _, err := LocateTodoLog(root, func(name string) string {
		if i := slices.Index(env, name); i >= 0 {
			return env[i+1]
		}
		return ""
	})
	return log, err
}

func TestThePathStaysInTheProject(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	outside := t.TempDir()
	require.NoError(t, os.Symlink(outside, filepath.Join(root, "out")))
	require.NoError(t, os.Symlink(filepath.Join(outside, "new.json"), filepath.Join(root, "dangling.json")))
	for want, env := range map[string][]string{
		".claude/todos.json": {jsonVariable, "  ", sqliteVariable, "x.db"},
		".claude/todos.db":   {backendVariable, " SQLite "},
		"data/t.db":          {backendVariable, "sqlite", sqliteVariable, " data/t.db "},
		"..data/t.json":      {jsonVariable, "..data/t.json"},
		"logs/t.json":        {jsonVariable, filepath.Join(root, "a", "..", "logs", "t.json")},
	} {
		log, err := locate(root, env...)
		require.NoError(t, err, env)
		assert.Equal(t, filepath.Join(root, want), log.Path)
	}
	for _, path := range []string{"../t.json", filepath.Join(outside, "t.json"), "out/new/t.json", "dangling.json", root + "2/t.json", ".", "a\x00b"} {
		_, err := locate(root, jsonVariable, path)
		require.ErrorContains(t, err, jsonVariable, path)
	}
	_, err = locate(root, backendVariable, "postgres")
	require.ErrorContains(t, err, "use json or sqlite")

	log, err := locate(root)
	require.NoError(t, err)
	require.NoError(t, os.Symlink(outside, filepath.Join(root, ".claude")))
	require.ErrorContains(t, log.Write(t.Context(), nil), "outside the project")
	assert.NoFileExists(t, filepath.Join(outside, "todos.json"))
}

func someEvents() []Event {
	return fold(events(entry.KindTurn, "e1", "s",
		entry.Task{Tool: CreateTool, ID: "1", Subject: "Table", Status: Pending, Time: at(1)},
		entry.Task{Tool: CreateTool, ID: "2", Subject: "Form & <x>", Status: Pending, Time: at(100)},
	), nil)
}

const theirArray = `[
{"timestamp": "2025-11-14T10:30:45.123456Z", "session_id": "old", "cwd": "/x", "todos": [{"content": "Old", "status": "pending"}]},
{"timestamp": "2026-07-01T09:00:01.200Z", "session_id": "s", "cwd": "/x", "tool_name": "TaskCreate", "task": {"subject": "Table", "status": "pending"}},
{"timestamp": "2026-08-01T09:00:00.000Z", "session_id": "later", "mine": 12345678901234567890}
]`

func TestTheArrayKeepsWhatTodoLogWrote(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(theirArray)
	require.NoError(t, err)
	for _, saved := range []string{theirArray, "\ufeff" + strings.ReplaceAll(theirArray, "\n", "\r\n"), wide} {
		log, err := locate(t.TempDir(), jsonVariable, "t.json")
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(log.Path, []byte(saved), 0o600))
		for range 2 {
			require.NoError(t, log.Write(t.Context(), someEvents()))
		}
		data, _ := os.ReadFile(log.Path)
		var records []Record
		require.NoError(t, json.Unmarshal(data, &records))
		require.Len(t, records, 4)
		assert.Equal(t, recordOf(someEvents()[1]), records[2])
		assert.Contains(t, string(data), `"subject": "Form \u0026 \u003cx\u003e"`)
		assert.Contains(t, string(data), "12345678901234567890")

		require.NoError(t, log.Write(t.Context(), nil))
		data, _ = os.ReadFile(log.Path)
		assert.JSONEq(t, theirArray, string(data))
	}
}

func TestWhatCannotBeReadIsNotOverwritten(t *testing.T) {
	for _, backend := range []string{JSON, SQLite} {
		for _, content := range []string{theirArray[:200], `{"name": "a package.json"}`} {
			log, err := locate(t.TempDir(), backendVariable, backend, jsonVariable, "t", sqliteVariable, "t")
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(log.Path, []byte(content), 0o600))
			require.ErrorContains(t, log.Write(t.Context(), someEvents()), "was left as it is")
			data, _ := os.ReadFile(log.Path)
			assert.Equal(t, content, string(data))
		}
	}
}

func TestTheTableKeepsWhatTodoLogWrote(t *testing.T) {
	log, err := locate(t.TempDir(), backendVariable, SQLite, sqliteVariable, "to do#1?.db")
	require.NoError(t, err)
	subjectsAfter := func(setup string) (subjects string) {
		require.NoError(t, sqlfile.Change(t.Context(), log.Path, setup, func(tx *sql.Tx) error {
			return tx.QueryRow("SELECT group_concat(id || ' ' || subject, ', ' ORDER BY id) FROM log_entries").Scan(&subjects)
		}))
		return subjects
	}
	subjectsAfter(tableSchema + `INSERT INTO log_entries (timestamp, session_id, cwd, tool_name, subject, status)
		VALUES ('2026-07-01T09:00:01.200Z', 's', '/x', 'TaskCreate', 'Theirs', 'pending')`)
	for range 2 {
		require.NoError(t, log.Write(t.Context(), someEvents()))
		assert.Equal(t, "1 Theirs, 2 Form & <x>", subjectsAfter(""))
	}
	require.NoError(t, log.Write(t.Context(), nil))
	assert.Equal(t, "1 Theirs", subjectsAfter("CREATE TABLE todos (id)"))
	require.ErrorContains(t, log.Write(t.Context(), nil), "before 3.0")
}

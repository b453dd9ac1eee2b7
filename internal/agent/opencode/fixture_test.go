package opencode

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/internal/text/lists"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

// fixture is a database with opencode's tables, which a writer holds open.
type fixture struct {
	t       *testing.T
	reader  reader
	file    string
	conn    *sqlite3.Conn
	now     int64
	session string
	asked   string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	home := t.TempDir()
	samples.Load(t, "opencode/interactive", home).Install(t)
	f := &fixture{t: t, reader: reader{home}, file: filepath.Join(dataDir(home), "opencode.db"), now: 1_800_000_000_000}
	var err error
	f.conn, err = sqlite3.Open(f.file)
	require.NoError(t, err)
	t.Cleanup(func() { _ = f.conn.Close() })
	f.exec(`PRAGMA synchronous = off; PRAGMA foreign_keys = on; DELETE FROM session`)
	f.begin("ses_main", "")
	return f
}

// exec quotes its arguments.
func (f *fixture) exec(query string, args ...any) {
	f.t.Helper()
	quoted := lists.Map(args, func(arg any) any { return sqlite3.Quote(arg) })
	require.NoError(f.t, f.conn.Exec(fmt.Sprintf(query, quoted...)))
}

func (f *fixture) begin(id, parent string) {
	f.now, f.session = f.now+10, id
	f.exec(`INSERT INTO session (id, project_id, parent_id, slug, directory, title, version, time_created, time_updated)
		SELECT %s, id, nullif(%s, ''), '', '/shop', '', '1.2.3', %s, %[3]s FROM project`, id, parent, f.now)
}

func (f *fixture) message(info string, parts ...string) (id string) {
	f.now += 10
	id = newID("msg", f.now<<12)
	f.exec(`INSERT INTO message VALUES (%s, %s, %s, %[3]s, %s); UPDATE session SET time_updated = %[3]s WHERE id = %[2]s`, id, f.session, f.now, info)
	for i, data := range parts {
		f.exec(`INSERT INTO part VALUES (%s, %s, %s, 0, 0, %s)`, fmt.Sprint(id, i), id, f.session, data)
	}
	return id
}

func (f *fixture) user(parts ...string) string {
	f.asked = f.message(`{"role":"user"}`, parts...)
	return f.asked
}

// response costs 10 tokens. One without a finish is still running.
func (f *fixture) response(finish string, parts ...string) string {
	info := fmt.Sprintf(`{"role":"assistant","parentID":%q,"modelID":"m"`, f.asked)
	if finish != "" {
		info += fmt.Sprintf(`,"finish":%q,"tokens":{"input":10},"time":{"completed":%d}`, finish, f.now+15)
	}
	return f.message(info+"}", parts...)
}

func (f *fixture) set(message, key, value string) {
	f.exec(`UPDATE message SET data = json_set(data, %s, json(%s)) WHERE id = %s`, "$."+key, value, message)
}

func (f *fixture) turn(prompt string) string {
	f.user(text(prompt))
	f.response("stop", text("Done."))
	return f.asked
}

func (f *fixture) compact(how string) {
	f.user(`{"type":"compaction",` + how + `}`)
	f.set(f.response("stop", text("A summary.")), "summary", "true")
}

func (f *fixture) undo(from string) {
	f.exec(`INSERT OR IGNORE INTO event_sequence VALUES (%s, 0, NULL);
		INSERT INTO event SELECT id, session_id, time_created, 'message.removed.1', json_object('messageID', id) FROM message WHERE id >= %s;
		DELETE FROM message WHERE id >= %[2]s`, f.session, from)
}

func (f *fixture) fork(id string) {
	parent := f.session
	f.begin(id, "")
	f.exec(`INSERT INTO message SELECT id || %s, %[1]s, time_created, 0, data FROM message WHERE session_id = %s;
		INSERT INTO part SELECT id || %[1]s, message_id || %[1]s, %[1]s, 0, 0, data FROM part WHERE session_id = %[2]s`, id, parent)
}

func (f *fixture) path() string { return filepath.Join(f.file, f.session) }

func (f *fixture) read(cursor agent.Cursor) ([]*agent.Turn, agent.Cursor) {
	f.t.Helper()
	turns, progress, err := readAll(f.reader, f.path(), cursor)
	require.NoError(f.t, err)
	return turns, progress.Cursor
}

func (f *fixture) only() *agent.Turn {
	f.t.Helper()
	turns, _ := f.read(nil)
	require.Len(f.t, turns, 1)
	return turns[0]
}

func readAll(r agent.Reader, path string, cursor agent.Cursor) (turns []*agent.Turn, progress agent.Progress, err error) {
	progress, err = r.Read(path, cursor, func(turn *agent.Turn) error {
		turns = append(turns, turn)
		return nil
	})
	return turns, progress, err
}

func prompts(turns []*agent.Turn) (all []string) {
	for _, turn := range turns {
		all = append(all, strings.Join(turn.Prompts, " + "))
	}
	return all
}

func text(words string, more ...string) string {
	return fmt.Sprintf(`{"type":"text","text":%q%s}`, words, strings.Join(more, ""))
}

const synthetic = `,"synthetic":true`

func tool(name, input, state string) string {
	return fmt.Sprintf(`{"type":"tool","tool":%q,"callID":"same","state":{"input":%s,%s}}`, name, input, state)
}

func completed(output, metadata string) string {
	return fmt.Sprintf(`"status":"completed","output":%q,"metadata":%s`, output, metadata)
}

func failed(why string) string { return fmt.Sprintf(`"status":"error","error":%q`, why) }

package main

import (
	"bufio"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// clineHub is the daemon that works for all runs of Cline, with the variables and the folder of the first.
type clineHub struct {
	t         *testing.T
	user, hub sandbox.Machine
	events    string
}

func newClineHub(t *testing.T, env ...string) *clineHub {
	t.Helper()
	m := sandbox.New(t, "Alice")
	m.Diary("init", "--no-install")
	return &clineHub{t: t, user: m, hub: m.With(append(env, "CLINE_NO_INTERACTIVE=1")...)}
}

// begin has a client prompt a session in a folder of the same name. The client is gone afterwards.
func (c *clineHub) begin(session string, env ...string) {
	client := c.user.With(env...).Command("cat")
	client.Stdin, client.Stdout = nil, nil
	in, err := client.StdinPipe()
	require.NoError(c.t, err)
	out, err := client.StdoutPipe()
	require.NoError(c.t, err)
	require.NoError(c.t, client.Start())
	fmt.Fprintln(in)
	require.True(c.t, bufio.NewScanner(out).Scan(), "it runs")

	c.events += fmt.Sprintf(`INSERT INTO hub_events (event, session_id, envelope_json) VALUES
		('hub.client.registered', NULL, '{"payload": {"clientId": %[1]q, "metadata": {"pid": %[2]d}}}'),
		('run.started', '%[1]s', '{"payload": {"clientId": %[1]q}}');`, session, client.Process.Pid)
	samples.Put(c.t, c.user.Path(".cline/data/db/hub-events-hub-production.db.sql"),
		"CREATE TABLE hub_events (sequence INTEGER PRIMARY KEY, event, session_id, envelope_json);"+c.events)
	require.NoError(c.t, os.MkdirAll(c.user.Path(session), 0o700))
	c.status(session, "running")
	c.hook(session, "agent_start")
	require.NoError(c.t, in.Close())
	require.NoError(c.t, client.Wait())
}

func (c *clineHub) status(session, status string) {
	c.user.Write(fmt.Sprintf(".cline/data/sessions/%s/%[1]s.json", session), fmt.Sprintf(`{"cwd": %q, "status": %q}`, c.user.Path(session), status))
}

func (c *clineHub) hook(session, event string) {
	captureHook(c.t, c.hub, "cline", fmt.Sprintf(`{"hookName": %q, "sessionContext": {"rootSessionId": %q}, "workspaceRoots": [%q], "turn": {"outputText": "Done"}}`,
		event, session, c.user.Path(session)), "--wait")
}

func (c *clineHub) end(session string) {
	c.user.Write(fmt.Sprintf(".cline/data/sessions/%s/%[1]s.messages.json", session), fmt.Sprintf(
		`{"messages": [{"id": %[1]q, "ts": %[2]d, "role": "user", "content": %[1]q}, {"id": "r", "ts": %[2]d, "role": "assistant", "content": "Done"}]}`,
		session, time.Now().UnixMilli()))
	c.hook(session, "agent_end")
}

func TestAClientsSwitchOutlastsItInTheDaemon(t *testing.T) {
	t.Parallel()
	c := newClineHub(t, "GIT_DIARY_SKIP=1")
	c.begin("ordinary")
	c.end("ordinary")
	assert.Equal(t, []string{"ordinary"}, capturePrompts(t, c.user))

	c = newClineHub(t)
	c.begin("private", "GIT_DIARY_SKIP=1")
	c.hook("private", "session_shutdown")
	c.hook("private", "agent_start") // a prompt that was queued
	c.end("private")
	c.user.Diary("backfill")
	assert.Empty(t, capturePrompts(t, c.user))
}

func TestTheDaemonsCommandsHeedASessionsSwitch(t *testing.T) {
	t.Parallel()
	c := newClineHub(t)
	c.begin("private", "GIT_DIARY_SKIP=1")
	c.begin("ordinary")
	c.hub.Diary("write", "-m", "In doubt")
	server := mcpConnect(t, c.hub, "@cline/core", "--tools", "reflection")
	server.refuses("welfare_mark", `{"note": "In doubt"}`, "GIT_DIARY_SKIP")
	c.end("ordinary")
	require.Len(t, captureEntries(t, c.user), 1)

	c.status("private", "failed") // by Ctrl+C, which fires no hook
	c.hub.Diary("write", "-m", "Ordinary")
	assert.Len(t, captureEntries(t, c.user), 2)
}

func TestTheDaemonsServerWorksForTheSessionsProject(t *testing.T) {
	t.Parallel()
	c := newClineHub(t)
	c.user.Diary("config", "--add", "skip.project", c.user.Path("client"))
	server := mcpConnect(t, c.hub, "@cline/core", "--tools", "reflection")
	c.begin("client")
	c.begin("shop")
	server.refuses("welfare_mark", `{"note": "In doubt"}`, "privacy rules")
	c.end("client")
	server.call("welfare_mark", `{"note": "Ordinary"}`)
	e := captureEntries(t, c.user)[0]
	assert.Equal(t, []string{"shop", "shop"}, []string{e.Project, e.Session})
}

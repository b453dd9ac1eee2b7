package cline

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

func heard(t *testing.T, home, hook string, parent any) agent.Hook {
	t.Helper()
	payload := object{"hookName": hook, "parent_agent_id": parent, "sessionContext": object{"rootSessionId": "s"}, "workspaceRoots": []string{"/shop"}}
	return agent.List{Agent}.Hear(name, []byte(encode(t, payload)), home)
}

func TestOnlyTheLeadBeginsATurn(t *testing.T) {
	h := heard(t, "/home", "agent_start", nil)
	assert.Equal(t, []any{agent.Prompted, "/shop", messagesOf(storeDir("/home"), "s")}, []any{h.Moment, h.Cwd, h.Transcript})
	assert.Equal(t, agent.Other, heard(t, "/home", "agent_start", "agent_1").Moment)
	assert.Equal(t, agent.Answered, heard(t, "/home", "session_shutdown", nil).Moment)
}

func TestInTheHubTheClientsVariablesCount(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems hide the variables of their own programs, such as the one that stands in here")
	}
	client := exec.CommandContext(t.Context(), "cat")
	client.Env = []string{"NOT_GIT_DIARY_SKIP=0", "GIT_DIARY_SKIP=1"}
	in, err := client.StdinPipe()
	require.NoError(t, err)
	out, err := client.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, client.Start())
	fmt.Fprintln(in)
	require.True(t, bufio.NewScanner(out).Scan(), "it runs")

	home := t.TempDir()
	samples.Put(t, filepath.Join(home, ".cline/data/db/hub-events-hub-production.db.sql"), fmt.Sprintf(`
		CREATE TABLE hub_events (sequence INTEGER PRIMARY KEY, event, session_id, envelope_json);
		INSERT INTO hub_events (event, session_id, envelope_json) VALUES
			('hub.client.registered', NULL, '{"payload": {"clientId": "a", "metadata": {"pid": %d}}}'),
			('hub.client.registered', NULL, '{"payload": {"clientId": "b"}}'),
			('run.started', 's', '{"payload": {"clientId": "b"}}'),
			('run.started', 's', '{"payload": {"clientId": "a"}}'),
			('run.started', 'other', '{"payload": {"clientId": "b"}}')`, client.Process.Pid))
	assert.Nil(t, heard(t, home, "agent_start", nil).Getenv, "outside the hub")

	t.Setenv(hubVariable, "1")
	getenv := heard(t, home, "agent_start", nil).Getenv
	require.NotNil(t, getenv)
	assert.Equal(t, []string{"1", ""}, []string{getenv("GIT_DIARY_SKIP"), getenv("HOME")})

	require.NoError(t, in.Close())
	require.NoError(t, client.Wait())
	gone := heard(t, home, "agent_start", nil)
	assert.Nil(t, gone.Getenv)
	assert.Equal(t, "a", gone.Client)

	hub, err := sqlite3.Open(filepath.Join(home, ".cline/data/db/hub-events-hub-production.db"))
	require.NoError(t, err)
	defer hub.Close()
	require.NoError(t, hub.Exec("DELETE FROM hub_events WHERE session_id IS NULL"))
	assert.Equal(t, "a", heard(t, home, "agent_start", nil).Client, "once the log is pruned")
	require.NoError(t, hub.Exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"))
	assert.Empty(t, heard(t, home, "agent_start", nil).Client, "while it is locked")
}

func TestOurHooksStandBesideTheUsers(t *testing.T) {
	home := t.TempDir()
	hooks := filepath.Join(home, ".cline/hooks")
	samples.Write(t, filepath.Join(hooks, "TaskComplete"), "theirs")
	installer := install.Installer{Clients: agent.List{Agent}.Clients(home), Home: home, Program: filepath.Join(home, "it's gone")}
	_, err := installer.Install(t.Context(), name)
	require.NoError(t, err)
	assert.True(t, installer.Installed(name))
	if runtime.GOOS != "windows" {
		output, err := exec.CommandContext(t.Context(), "sh", filepath.Join(hooks, "TaskComplete.bash")).CombinedOutput()
		require.NoError(t, err)
		assert.Empty(t, string(output))
	}

	_, err = installer.Uninstall(t.Context(), name)
	require.NoError(t, err)
	left, err := filepath.Glob(filepath.Join(home, ".cline/*/*"))
	require.NoError(t, err)
	require.Len(t, left, 1)
	theirs, err := os.ReadFile(left[0])
	require.NoError(t, err)
	assert.Equal(t, "theirs", string(theirs))
}

package install

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (u *user) installMCP(agent string, tools ...string) Report {
	u.t.Helper()
	report, err := u.Installer.InstallMCP(agent, tools)
	require.NoError(u.t, err)
	return report
}

func (u *user) servers(agent string) Servers {
	c, err := u.Installer.client(agent)
	require.NoError(u.t, err)
	return c.Servers
}

func (u *user) server(agent string) *Server {
	u.t.Helper()
	have, err := u.servers(agent).LookUp()
	require.NoError(u.t, err)
	return have
}

func TestUninstallTakesTheServerOutAgain(t *testing.T) {
	t.Parallel()
	const absent = "absent"
	const config = "# mine\nnote = '''\n[mcp_servers.git-diary]\n'''\n\n[mcp_servers.other] # why\ncommand = \"x\"\nargs = [\n  \"a\", # first\n]\n"
	jsonTexts := []string{absent, "", "{}", "{\n  \"mcpServers\": {}\n}\n", "{\r\n\t\"mcpServers\": {\"other\": {}},\r\n\t\"z\": 1\r\n}", `{"a":1}`}
	for agent, texts := range map[string][]string{
		"claude": jsonTexts, "gemini": jsonTexts,
		"codex": {absent, "", "\n", "\uFEFF", "a = 1", "a = 1  \n\n\n", "# last", "mcp_servers.x.command = 'x'\n", config, "\uFEFF" + strings.ReplaceAll(config, "\n", "\r\n")},
	} {
		for _, text := range texts {
			u := newUser(t)
			u.placeProgram(`it's "a" \ 일기/git-diary`)
			u.Installer.DiaryHome = u.Path("my diary")
			if text != absent {
				u.Write(u.servers(agent).File(), text)
			}
			before := u.files(".")
			u.install(agent)
			u.installMCP(agent)
			u.installMCP(agent, "recall", "memory")
			assert.Equal(t, &Server{u.Installer.Program, []string{"mcp", "--tools", "recall,memory", "--home", u.Path("my diary")}}, u.server(agent))
			assert.Empty(t, u.installMCP(agent, "recall", "memory").Changed)
			u.uninstall(agent)
			assert.Equal(t, before, u.files("."), "%s %q", agent, text)
		}
	}
}

func TestInstallRepairsAServerAndKeepsTheUsersKeys(t *testing.T) {
	t.Parallel()
	for _, agent := range agents() {
		u := newUser(t)
		u.install(agent)
		u.installMCP(agent, "recall")
		assert.NotContains(t, u.findings(agent), "MCP")
		path := u.servers(agent).File()
		if agent == "codex" {
			u.replace(path, "args =", "mine = 1\nargs =")
		} else {
			u.replace(path, `"args":`, `"mine": 1, "args":`)
		}
		require.NoError(t, os.Remove(u.Installer.Program))
		u.placeProgram("new/git-diary")
		assert.Regexp(t, "fail: .* MCP server git-diary runs .* missing", u.findings(agent))
		u.install(agent)
		assert.Equal(t, &Server{u.Installer.Program, []string{"mcp", "--tools", "recall"}}, u.server(agent))
		assert.Contains(t, u.Read(path), "mine")
	}
}

func TestCodexIsToldToPassOurVariables(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.install("codex")
	path := u.Write(".codex/config.toml", "[mcp_servers.git-diary]\ncommand = '"+u.Installer.Program+"'\nargs = ['mcp']\n"+
		"env_vars = [\n  'MINE', { name = 'XDG_DATA_HOME', source = 'local' },\n]\n")
	assert.Regexp(t, "warn: Codex keeps .*GIT_DIARY_SKIP", u.findings("codex"))
	u.install("codex")
	for _, name := range []string{"MINE", "source", "GIT_DIARY_SKIP", "CLAUDE_DIARY_SKIP", "GIT_DIARY_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		assert.Equal(t, 1, strings.Count(u.Read(path), name), name)
	}
	assert.NotContains(t, u.findings("codex"), "Codex keeps")
}

func TestSomeoneElsesServerNeedsForce(t *testing.T) {
	t.Parallel()
	for agent, text := range map[string]string{
		"claude": `{"mcpServers": {"git-diary": {"url": "theirs"}}}`,
		"codex":  "[mcp_servers.\"git-diary\"]\nurl = 'theirs'\n[mcp_servers.git-diary.http_headers]\na = 'theirs'\n",
	} {
		u := newUser(t)
		path := u.Write(u.servers(agent).File(), text)
		assert.Contains(t, u.installMCP(agent).Notes[0], "--force")
		u.uninstall(agent)
		assert.Equal(t, text, u.Read(path))
		u.Installer.Force = true
		u.installMCP(agent)
		assert.True(t, u.server(agent).Ours())
		assert.NotContains(t, u.Read(path), "theirs")
		assert.Equal(t, text, u.Read(path+".replaced"))
	}
}

func TestCodexTablesAddedLaterStay(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	path := u.Write(".codex/config.toml", "a = 1\n")
	u.installMCP("codex")
	const later = "\n# approved\n[hooks.state.x]\ntrusted_hash = 'h'\n"
	u.Write(path, u.Read(path)+later+"\n[mcp_servers.git-diary.env]\nA = 'b'\n")
	u.uninstall("codex")
	assert.Equal(t, "a = 1\n"+later, u.Read(path))
}

func TestAServerListThatCannotBeEditedIsLeftUntouched(t *testing.T) {
	t.Parallel()
	for _, test := range [][3]string{
		{"codex", "a = 1\nb = \n", "line 2"},
		{"codex", "mcp_servers = { x = { command = 'x' } }\n", "inline"},
		{"codex", "[mcp_servers]\ngit-diary = { command = 'old', args = ['mcp'] }\n", "inline"},
		{"claude", "{\n\"mcpServers\": []}", "line 2"},
	} {
		u := newUser(t)
		path := u.Write(u.servers(test[0]).File(), test[1])
		_, err := u.Installer.InstallMCP(test[0], nil)
		require.ErrorContains(t, err, path)
		require.ErrorContains(t, err, test[2])
		assert.Equal(t, test[1], u.Read(path))
	}
	u := newUser(t)
	u.placeProgram("$HOME/git-diary")
	_, err := u.Installer.InstallMCP("gemini", nil)
	require.ErrorContains(t, err, "for a variable")
}

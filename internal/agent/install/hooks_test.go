package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const awkward = `it's "50%" $HOME & 일기`

func agents() []string { return []string{"claude", "codex", "gemini"} }

func (u *user) hookCommand(agent string) string {
	return gjson.Get(u.Read(u.settings(agent)), "hooks.SessionEnd.0.hooks.0.command").Str
}

func (u *user) replace(path, old, with string) {
	u.t.Helper()
	require.Contains(u.t, u.Read(path), old)
	u.Write(path, strings.Replace(u.Read(path), old, with, 1))
}

func TestEventsAndTimeouts(t *testing.T) {
	t.Parallel()
	for agent, want := range map[string]map[string]int64{
		"claude": {"SessionStart": 10, "UserPromptSubmit": 10, "Stop": 10, "SubagentStop": 10, "PreCompact": 10, "SessionEnd": 10},
		"codex":  {"SessionStart": 10, "UserPromptSubmit": 10, "Stop": 10, "SubagentStop": 10, "PreCompact": 10, "SessionEnd": 3, "Interrupt": 3},
		"gemini": {"SessionStart": 10000, "BeforeAgent": 10000, "AfterAgent": 10000, "PreCompress": 10000, "SessionEnd": 10000},
	} {
		u := newUser(t)
		before := u.files(".")
		u.install(agent)
		have := map[string]int64{}
		for event, list := range gjson.Get(u.Read(u.settings(agent)), "hooks").Map() {
			have[event] = list.Get("0.hooks.0.timeout").Int()
		}
		assert.Equal(t, want, have)
		assert.Contains(t, u.Installer.Found(), agent)
		u.uninstall(agent)
		assert.Equal(t, before, u.files("."))
	}
}

func TestAHookRunsFromAnyPathAndNeverFails(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.placeProgram(awkward + "/renamed")
	u.Installer.DiaryHome = u.Path(awkward + "/diary")
	u.install("claude")
	assert.True(t, u.Installer.Installed("claude"))
	u.Run("sh", "-c", u.hookCommand("claude"))
	assert.Equal(t, "hook|claude|--home|"+u.Installer.DiaryHome+"|", u.Read("calls"))

	u.script(u.Installer.Program, "#!/bin/sh\necho panic >&2; exit 2\n")
	assert.Zero(t, u.Try("sh", "-c", u.hookCommand("claude")))
	require.NoError(t, os.Remove(u.Installer.Program))
	assert.Zero(t, u.Try("sh", "-c", u.hookCommand("claude")))
}

func TestHookLinesAreRecognised(t *testing.T) {
	t.Parallel()
	want := Launch{Program: "C:/" + awkward + "’/x.exe", Agent: "codex", Home: "D:/" + awkward}
	for _, powerShell := range []bool{false, true} {
		have, ours := parseHookLine(want.HookLine(powerShell), "codex")
		assert.True(t, ours)
		assert.Equal(t, want, have)
	}
	for _, line := range []string{"other hook codex", "git-diary hook codex && notify", "git-diary hook codex2"} {
		_, ours := parseHookLine(line, "codex")
		assert.False(t, ours, line)
	}
}

func TestAMovedProgramIsUpdatedInPlace(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.install("codex")
	old, before := u.Installer.Program, u.Read(u.settings("codex"))
	u.placeProgram("new/git-diary")
	u.install("codex")
	assert.Equal(t, strings.ReplaceAll(before, old, u.Installer.Program), u.Read(u.settings("codex")))
}

func TestBrokenSettingsAreLeftUntouched(t *testing.T) {
	t.Parallel()
	for text, line := range map[string]string{
		"{\n  \"model\": \"x\",\n}\n":      "line 3",
		"{\n// a comment\n}":               "line 2",
		"\n[]":                             "line 2",
		"{\n\"hooks\": []}":                "line 2",
		"{\"hooks\": {\n\n\"Stop\": {}}}":  "line 3",
		"\xff\xfe{\x00}\x00":               "line 1",
		"{\"a\": 1}\n{\"b\": \"trailing\"": "line 2",
	} {
		u := newUser(t)
		path := u.Write(u.settings("claude"), text)
		before := u.files(".")
		_, err := u.Installer.Install(t.Context(), "claude")
		require.ErrorContains(t, err, path+", "+line)
		_, _ = u.Installer.Uninstall(t.Context(), "claude")
		assert.Equal(t, before, u.files("."))
	}
}

func TestGeminiKeepsComments(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"// top\n{\n  \"a\": \"//\" // why\n}\n",
		"{ // nothing yet\n}",
		"{\n  \"hooks\": { /* none */ },\n  \"mcpServers\": {\n    // \"old\": {}\n  }\n}\n",
		"{\"hooks\": {\"AfterAgent\": [{\"hooks\": []} // mine, \"quoted\n]}}",
	} {
		u := newUser(t)
		u.Write(u.settings("gemini"), text)
		before := u.files(".")
		u.install("gemini")
		u.installMCP("gemini")
		assert.True(t, u.Installer.Installed("gemini"), text)
		u.uninstall("gemini")
		assert.Equal(t, before, u.files("."))
	}
}

func TestASymlinkStaysOne(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	target := u.Write("dotfiles/claude.json", `{"model": "x"}`)
	require.NoError(t, os.Symlink("../dotfiles/claude.json", filepath.Join(u.In(".claude").Dir, "settings.json")))
	before := u.files(".")
	u.install("claude")
	assert.Contains(t, u.Read(target), "hook claude")
	assert.True(t, IsLink(u.settings("claude")))
	u.uninstall("claude")
	assert.Equal(t, before, u.files("."))
}

func TestLaterChangesSurviveUninstalling(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	path := u.Write(u.settings("codex"), `{"hooks":{}}`)
	u.install("codex")
	const theirs = `{"hooks":[{"type":"command","command":"notify"}]}`
	u.replace(path, `],"SubagentStop"`, `,`+theirs+`],"SubagentStop"`)
	assert.Contains(t, strings.Join(u.uninstall("codex").Notes, ""), "approve them again")
	assert.JSONEq(t, `{"hooks":{"Stop":[`+theirs+`]}}`, u.Read(path))
	assert.Len(t, u.files(".codex"), 1)
}

func TestVariablesMoveTheSettings(t *testing.T) {
	u := newUser(t)
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"} {
		t.Setenv(name, u.Path("moved"))
	}
	u.Installer.Clients = RealClients(u.Home)
	for _, agent := range agents() {
		u.install(agent)
		u.installMCP(agent)
		assert.NoDirExists(t, u.Path("."+agent))
	}
	for _, name := range []string{"settings.json", ".claude.json", "hooks.json", "config.toml", ".gemini/settings.json"} {
		assert.FileExists(t, u.Path("moved/"+name))
	}
}

func TestRetention(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		agent, settings string
		want            time.Duration
	}{
		{"claude", `{}`, 30 * Day},
		{"claude", `{"cleanupPeriodDays": 7}`, 7 * Day},
		{"claude", `{"cleanupPeriodDays": 999999}`, 0},
		{"codex", `{}`, 0},
		{"gemini", `{}`, 30 * Day},
		{"gemini", `{"general": {"sessionRetention": {"maxAge": "2w"}}}`, 14 * Day},
		{"gemini", `{"general": {"sessionRetention": {"enabled": false}}}`, 0},
	} {
		u := newUser(t)
		u.Write(u.settings(test.agent), test.settings)
		assert.Equal(t, test.want, u.Installer.Retention(test.agent), test)
	}
}

package install

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (u *user) findings(agent string) string {
	var text string
	for _, finding := range u.Installer.Check(u.t.Context(), agent) {
		text += fmt.Sprintf("%s: %s (%s)\n", finding.Level, finding.What, finding.Remedy)
	}
	return text
}

func TestCheckFindsFaultsInSettings(t *testing.T) {
	t.Parallel()
	const hooks = `"hooks": {`
	other := func(handler string) string { return hooks + `"PreToolUse": [{"hooks": [` + handler + `]}],` }
	for _, test := range []struct{ agent, old, with, want string }{
		{"claude", hooks, other(`{"type": "command", "command": "x"}`), `^ok: [^\n]*\n$`},
		{"claude", hooks, other(`{"type": "command", "command": "x", "timeout": "5"}`), `fail: .*ignore all of .*line 2: .*"timeout"`},
		{"claude", hooks, hooks + `"PreToolUse": [{"command": "x"}],`, `fail: .*no "hooks" list`},
		{"claude", hooks, `"disableAllHooks": true, ` + hooks, `fail: .*turned off.*line 2`},
		{"claude", hooks, `,` + hooks, `fail: .*settings.json, line 2`},
		{"claude", `"Stop"`, `"Notification"`, `warn: .*no git-diary hook for Stop`},
		{"claude", `"hooks"`, `"other"`, `fail: .*no git-diary hook in`},
		{"claude", "{", "\uFEFF{", `^ok: `},
		{"codex", "{", "\uFEFF{", `fail: .*byte order mark`},
		{"codex", hooks, `"x": 1, ` + hooks, `fail: .*line 2: "x" is an unknown key`},
		{"codex", hooks, other(`{"type": "http"}`), `fail: .*"type"`},
		{"codex", hooks, other(`{"type": "command", "command": "x", "timeout": "5"}`), `fail: .*"timeout"`},
		{"codex", hooks, hooks + `"Unknown": 3, "PreToolUse": [{"matcher": null}],`, `^warn: [^\n]*approval[^\n]*\n$`},
		{"gemini", "{", "\uFEFF{", `fail: .*byte order mark`},
		{"gemini", hooks, `"hooksConfig": {"enabled": false}, ` + hooks, `fail: .*all hooks turned off`},
		{"gemini", hooks, `"hooksConfig": {"disabled": ["git-diary"]}, ` + hooks, `fail: .*git-diary's hook turned off`},
		{"gemini", `"timeout": 10000`, `"timeout": 30`, `warn: .*after 30 milliseconds`},
	} {
		u := newUser(t)
		u.install(test.agent)
		u.replace(u.settings(test.agent), test.old, test.with)
		assert.Regexp(t, test.want, u.findings(test.agent))
	}
}

func TestCheckFollowsTheProgramAndTheProject(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.install("claude")
	old := u.Installer.Program
	u.placeProgram("new/git-diary")
	u.Installer.DiaryHome = u.Path("elsewhere")
	assert.Regexp(t, "warn: .*not this program.*\nwarn: .*not in .*elsewhere", u.findings("claude"))
	assert.False(t, u.Installer.Installed("claude"))
	require.NoError(t, os.Remove(old))
	assert.Regexp(t, "fail: .*missing.*git diary install --agent claude", u.findings("claude"))

	u.install("claude")
	u.Installer.Dir = u.Path("shop")
	u.Write("shop/.claude/settings.local.json", `{"disableAllHooks": true}`)
	assert.Regexp(t, "^fail: .*settings.local.json", u.findings("claude"))
}

func TestCodexApprovalIsCheckedAndNeverGiven(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	assert.Contains(t, strings.Join(u.install("codex").Notes, ""), "approve them")
	const config = ".codex/config.toml"
	assert.NoFileExists(t, u.Path(config))

	// Codex 0.177.3 stored these hashes on approving these hooks.
	u.Installer.Program, u.Installer.DiaryHome = "/home/dev/my bin's/git-diary", "/home/dev/my diary"
	u.install("codex")
	approvals := fmt.Sprintf(`[hooks.state."%[1]s:stop:0:0"]
trusted_hash = "sha256:0f24bf5bb81a53efca7f9c7ea64a1d6d5c9b31bb0438e636864d32e690bd7ed1"
[hooks.state."%[1]s:interrupt:0:0"]
trusted_hash = "sha256:0f590c05f5c0cad27973c485a370ab9370ebb32cb79ee282209c82d212429243"
`, u.settings("codex"))
	u.Write(config, approvals)
	assert.Contains(t, u.findings("codex"), "not approved yet for SessionStart, UserPromptSubmit, SubagentStop, PreCompact, SessionEnd (")

	u.Write(config, approvals+"enabled = false\n[features]\nhooks = false\n")
	assert.Regexp(t, "fail: Codex has all hooks turned off.*\nfail: .*turned off for Interrupt", u.findings("codex"))

	u.Write(config, approvals)
	u.placeProgram("new/git-diary")
	u.install("codex")
	assert.Contains(t, u.findings("codex"), "not approved yet (")
	assert.Equal(t, approvals, u.Read(config))
}

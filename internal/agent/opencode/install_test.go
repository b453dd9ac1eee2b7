package opencode

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// installed has a script in place of git-diary.
func installed(t *testing.T, m sandbox.Machine, script string) install.Installer {
	t.Helper()
	program := m.Write(`it's "a" $bin/git-diary`, "#!/bin/sh\n"+script)
	require.NoError(t, os.Chmod(program, 0o700))
	i := install.Installer{Clients: agent.List{Agent}.Clients(m.Home), Home: m.Home, Program: program}
	_, err := i.Install(t.Context(), name)
	require.NoError(t, err)
	return i
}

func TestUninstallingGivesBackTheSettings(t *testing.T) {
	t.Parallel()
	for file, before := range map[string]string{
		"opencode.json":  `{"model": "a/b"}`,
		"opencode.jsonc": "{\n  // mine\n  \"mcp\": {\n    \"own\": {\"type\": \"local\", \"command\": [\"own\",],}, // too\n  },\n}\n",
	} {
		m := sandbox.New(t, "Alice")
		path := m.Write(".config/opencode/"+file, before)
		i := installed(t, m, "")
		_, err := i.InstallMCP(name, nil)
		require.NoError(t, err)
		ours := install.Settings{Path: path, Commas: true}.Root().Member("mcp", install.Name)
		assert.Equal(t, []string{"local", i.Program}, []string{ours.Get("type").Str, ours.Get("command.0").Str})

		_, err = i.Uninstall(t.Context(), name)
		require.NoError(t, err)
		assert.Equal(t, before, m.Read(path))
		left, _ := filepath.Glob(m.Path(".config/opencode/*"))
		assert.Equal(t, []string{path}, left)
	}
}

func TestNpmIsToldNotToRetryOnlyWhereThatHelps(t *testing.T) {
	t.Parallel()
	const settings = ".config/opencode/.npmrc"
	fresh, own, fetched := sandbox.New(t, "Alice"), sandbox.New(t, "Bob"), sandbox.New(t, "Carol")
	own.Write(settings, "registry=mine\n")
	fetched.Write(".config/opencode/node_modules/@opencode-ai/plugin/package.json", "{}")
	for _, m := range []sandbox.Machine{fresh, own, fetched} {
		i := installed(t, m, "")
		i.Force = true
		_, err := i.Install(t.Context(), name)
		require.NoError(t, err)
	}
	assert.Contains(t, fresh.Read(settings), "\nfetch-retries=0\n")
	assert.Equal(t, "registry=mine\n", own.Read(settings))
	assert.NoFileExists(t, fetched.Path(settings))
}

func TestDoctorNamesTheSwitchThatTurnsPluginsOff(t *testing.T) {
	i := installed(t, sandbox.New(t, "Alice"), "")
	assert.Equal(t, health.OK, i.Check(t.Context(), name)[0].Level)
	t.Setenv("OPENCODE_PURE", "1")
	assert.Contains(t, i.Check(t.Context(), name)[0].What, "OPENCODE_PURE")
}

// playTurn calls the plugin as opencode does, and prints what the plugin has added.
const playTurn = `
import { GitDiary } from "./plugin.mjs"
const alive = setInterval(() => {}, 1000)
const plugin = await GitDiary({ directory: "/shop", client: {} })
const event = (type, properties) => plugin.event({ event: { type, properties } })
const input = { sessionID: "ses_a", command: "diary", arguments: "short" }
const output = { message: { time: { created: 5000 } }, parts: [{ type: "text" }], system: ["Own"], env: {} }
await event("session.created", { info: { id: "ses_a" } })
await event("session.created", { info: { id: "ses_b", parentID: "ses_a" } })
for (const name of ["command.execute.before", "chat.message", "experimental.chat.system.transform", "shell.env"]) {
  await plugin[name]()
  await plugin[name](input, output)
}
while (process.argv[2] && output.system[0] === "Own") {
  await new Promise((resolve) => setTimeout(resolve, 10))
  await plugin["experimental.chat.system.transform"](input, output)
}
await event("session.idle", { sessionID: "ses_b" })
await event("session.idle", { sessionID: "ses_a" })
await plugin.dispose()
console.log(JSON.stringify([output.parts[0].metadata.gitDiary, output.system, output.env]))
clearInterval(alive)
`

func runWithPlugin(t *testing.T, m sandbox.Machine, script string, args ...string) string {
	t.Helper()
	sandbox.Need(t, "node")
	m.Write("plugin.mjs", m.Read(".config/opencode/plugins/git-diary.js"))
	return m.Run("node", append([]string{m.Write("play.mjs", script)}, args...)...)
}

func TestThePluginTellsOfATurn(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice").With("GIT_DIARY_SKIP=1")
	installed(t, m, `payload=$(cat); echo "$payload" >>~/told
case $payload in *session.created*) echo '{"hookSpecificOutput":{"additionalContext":"Earlier work"}}'; esac`)
	assert.JSONEq(t, `[{"command": "/diary short", "skip": true}, ["Own\n\nEarlier work"], {"OPENCODE_SESSION_ID": "ses_a"}]`, runWithPlugin(t, m, playTurn, "wait"))

	m.Run("sh", "-c", `until [ $(wc -l <~/told) -ge 4 ]; do sleep 0.01; done`)
	var moments []agent.Moment
	for line := range strings.Lines(m.Read("told")) {
		h := agent.List{Agent}.Hear(name, []byte(line), m.Home)
		moments = append(moments, h.Moment)
		assert.Equal(t, []string{"ses_a", "/shop"}, []string{h.Session, h.Cwd})
		assert.Equal(t, h.Moment == agent.Prompted, h.At.UnixMilli() < 5000)
	}
	assert.ElementsMatch(t, []agent.Moment{agent.SessionStarted, agent.Prompted, agent.Answered, agent.SessionEnded}, moments)
}

func TestNoProgramCanFailThePlugin(t *testing.T) {
	t.Parallel()
	for _, script := range []string{"", "echo rubbish; exit 2", "while kill -0 $PPID; do sleep 0.1; done"} {
		m := sandbox.New(t, "Alice")
		if i := installed(t, m, script); script == "" {
			require.NoError(t, os.Remove(i.Program))
		}
		assert.JSONEq(t, `[{"command": "/diary short"}, ["Own"], {"OPENCODE_SESSION_ID": "ses_a"}]`, runWithPlugin(t, m, playTurn), script)
	}
}

// An AGENTS.md would keep opencode from reading the user's CLAUDE.md.
func TestInstructionsAreAddedToTheUsersOwn(t *testing.T) {
	t.Parallel()
	const configure = `
import { GitDiary } from "./plugin.mjs"
const config = { instructions: ["own.md"] }
await (await GitDiary({})).config(config)
console.log(config.instructions.join())
`
	m := sandbox.New(t, "Alice")
	i := installed(t, m, "")
	assert.Equal(t, "own.md", strings.TrimSpace(runWithPlugin(t, m, configure)))
	report, err := i.InstallInstructions(name, "Reflect.")
	require.NoError(t, err)
	page := m.Path(".config/opencode/git-diary.md")
	require.Len(t, report.Changed, 1)
	assert.Contains(t, m.Read(page), "Reflect.")
	assert.Equal(t, "own.md,"+page, strings.TrimSpace(runWithPlugin(t, m, configure)))
}

package pi

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestASessionWithAFileIsResumed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	payload, err := json.Marshal(object{"hook_event_name": "session_start", "transcript_path": path})
	require.NoError(t, err)
	assert.Equal(t, agent.SessionStarted, agent.List{Agent}.Hear(name, payload, "").Moment)
	samples.Write(t, path, "")
	assert.Equal(t, agent.SessionResumed, agent.List{Agent}.Hear(name, payload, "").Moment)
}

func TestAnExtensionThatIsTurnedOffIsFound(t *testing.T) {
	for rules, want := range map[string]int{
		`"-extensions/git-diary.js"`:           1,
		`"!*.js"`:                              1,
		`"!*.js", "+extensions/git-diary.js"`:  0,
		`"-builtin:mcp", "!extensions/old.js"`: 0,
	} {
		home := t.TempDir()
		samples.Write(t, settings(home).Path, `{"extensions": [`+rules+`]}`)
		assert.Len(t, checkSettings(home), want, rules)
	}
}

// Pi reads only the first of AGENTS.override.md, AGENTS.md and CLAUDE.md.
func TestInstructionsHideNoneOfTheUsers(t *testing.T) {
	home := t.TempDir()
	_, err := install.Installer{Clients: agent.List{Agent}.Clients(home), Home: home}.InstallInstructions(name, "Reflect.")
	require.NoError(t, err)
	files, err := filepath.Glob(filepath.Join(userDir(home), "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(userDir(home), "APPEND_SYSTEM.md")}, files)
}

// host stands in for Pi, and prints what the extension adds to each of two prompts.
const host = `
import extension from "./extension.mjs"
const on = {}
extension({ on: (name, handler) => (on[name] = handler) })
const ctx = { cwd: "/shop", sessionManager: { getSessionId: () => "s", getSessionFile: () => "/s.jsonl" } }
await on.session_start({ type: "session_start" }, ctx)
console.log(await on.input({ type: "input", text: "private" }, ctx))
await on.input({ type: "input", streamingBehavior: "steer" }, ctx)
console.log(on.before_agent_start()?.message.content, on.before_agent_start())
`

func TestTheExtensionPassesOnContextAndNoFailure(t *testing.T) {
	sandbox.Need(t, "node")
	const nothing = "undefined\nundefined undefined\n"
	for script, want := range map[string]string{
		"#!/bin/sh\ngrep -q session_start && echo '{\"hookSpecificOutput\": {\"additionalContext\": \"Opening\"}}'": "undefined\nOpening undefined\n",
		"#!/bin/sh\necho rubbish; exit 2": nothing,
		"#!/gone":                         nothing,
	} {
		dir := t.TempDir()
		program := filepath.Join(dir, `it's "$here"`)
		require.NoError(t, os.WriteFile(program, []byte(script), 0o700))
		samples.Write(t, filepath.Join(dir, "extension.mjs"), extensionFor(install.Launch{Program: program, Agent: name}))
		samples.Write(t, filepath.Join(dir, "host.mjs"), host)
		output, err := exec.CommandContext(t.Context(), "node", filepath.Join(dir, "host.mjs")).CombinedOutput()
		require.NoError(t, err, string(output))
		assert.Equal(t, want, string(output))
	}
}

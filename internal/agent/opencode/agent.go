// Package opencode is opencode, which keeps all sessions in one SQLite file and takes a plugin in place of hooks.
package opencode

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
)

const (
	name             = "opencode"
	ownFolder        = ".opencode"
	databaseVariable = "OPENCODE_DB"
	// The plugin names this file to opencode. An AGENTS.md would take the place of the user's CLAUDE.md.
	instructionsFile = "git-diary.md"
)

// Agent is opencode.
var Agent = &agent.Agent{
	Name: name, Title: name,

	Folder: ownFolder, Dir: configDir, Instructions: instructionsFile,
	NewReader: New, Setup: setup,

	// The plugin sets the session's variable.
	HomeVariable: databaseVariable, SessionVariable: "OPENCODE_SESSION_ID", InsideVariable: "OPENCODE",

	Events: []agent.Event{
		{Name: "session.created", Means: agent.SessionStarted, Timeout: 10},
		{Name: "chat.message", Means: agent.Prompted, Timeout: 10},
		{Name: "session.idle", Means: agent.Answered, Timeout: 10},
		{Name: "session.compacted", Means: agent.Compacted, Timeout: 10},
		{Name: "dispose", Means: agent.SessionEnded, Timeout: 10},
	},
	Hear:     hear,
	HookHint: "start it without --pure",

	MCP: agent.MCPClient{Is: func(client string) bool { return client == name }},
	Resume: agent.Resumer{
		Command: []string{name, "--session"}, Rebuild: rebuild, Import: []string{name, "import"}, Room: 60_000,
	},
}

// opencode has these folders on every operating system.

func configDir(home string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), name)
}

func dataDir(home string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), name)
}

// chosenDatabase returns the file that the user has named, or "".
func chosenDatabase(home string) string {
	switch path := os.Getenv(databaseVariable); {
	case path == "", path == ":memory:":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	default:
		return filepath.Join(dataDir(home), path)
	}
}

func hear(h *agent.Hook, home string) {
	if at := h.Payload.Get("time").Int(); at > 0 {
		h.At = time.UnixMilli(at)
	}
	// The worker that takes the job may not have the variable.
	if path := chosenDatabase(home); path != "" && h.Transcript == "" && isSession(h.Session) {
		h.Transcript = filepath.Join(path, h.Session)
	}
}

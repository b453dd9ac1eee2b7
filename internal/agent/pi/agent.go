package pi

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	ownFolder    = ".pi"
	homeVariable = "PI_CODING_AGENT_DIR"
)

// Agent is Pi.
var Agent = &agent.Agent{
	Name: name, Title: "Pi",

	// An AGENTS.md would take the place of the user's CLAUDE.md.
	Folder: ownFolder, Dir: userDir, Instructions: "APPEND_SYSTEM.md",
	NewReader: New, Setup: setup,

	// PI_CODING_AGENT is no InsideVariable: the user's own ! commands have it too, and no turn tells of their commits.
	HomeVariable: homeVariable, SessionVariable: "PI_SESSION_ID", TranscriptVariable: "PI_SESSION_FILE",

	// The extension keeps its own time.
	Events: []agent.Event{
		{Name: "session_start", Means: agent.SessionStarted, Timeout: 1},
		{Name: "input", Means: agent.Prompted, Timeout: 1},
		{Name: "session_compact", Means: agent.Compacted, Timeout: 1},
		// agent_end comes before retries and compaction.
		{Name: "agent_settled", Means: agent.Answered, Timeout: 1},
		{Name: "session_shutdown", Means: agent.SessionEnded, Timeout: 1},
	},
	Hear:     hear,
	HookHint: "start it without --no-extensions and --no-session",

	MCP:    agent.MCPClient{Is: func(client string) bool { return client == name }},
	Resume: agent.Resumer{Command: []string{name, "--session"}, Opens: opens, Rebuild: rebuild, Room: 60_000},
}

func userDir(home string) string {
	return cmp.Or(expand(os.Getenv(homeVariable), home), filepath.Join(home, ownFolder, "agent"))
}

// expand reads a leading tilde as Pi does.
func expand(path, home string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.ToSlash(filepath.Join(home, path[1:]))
	}
	return path
}

// hear knows a resumed or forked session by its file, which a new one lacks. Pi calls all three a startup.
func hear(h *agent.Hook, _ string) {
	if h.Name == "session_start" && transcript.IsFile(h.Transcript) {
		h.Source = "resume"
	}
}

package claude

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/install"
)

const (
	ownFolder       = ".claude"
	homeVariable    = "CLAUDE_CONFIG_DIR"
	sessionVariable = "CLAUDE_CODE_SESSION_ID"
)

// Agent is Claude Code.
var Agent = &agent.Agent{
	Name: name, Title: "Claude Code", Legacy: true,

	Folder: ownFolder, Dir: userDir, Instructions: "CLAUDE.md",
	Notes:    []string{"plans", "projects/*/memory", "agent-memory"},
	Projects: knownProjects, NewReader: New, Setup: setup,

	HomeVariable: homeVariable, SessionVariable: sessionVariable,
	TranscriptVariable: "CLAUDE_TRANSCRIPT_PATH", ProjectVariable: "CLAUDE_PROJECT_DIR",

	Events: []agent.Event{
		{Name: "SessionStart", Means: agent.SessionStarted, Timeout: 10},
		{Name: "UserPromptSubmit", Means: agent.Prompted, Timeout: 10},
		{Name: "Stop", Means: agent.Answered, Timeout: 10},
		{Name: "SubagentStop", Timeout: 10},
		{Name: "PreCompact", Means: agent.Compacting, Timeout: 10},
		{Name: "SessionEnd", Means: agent.SessionEnded, Timeout: 10},
		// Version 2.0.30 drops all hooks of a file that names a later event.
		{Name: "StopFailure", Means: agent.Failed},
	},
	MCP: agent.MCPClient{
		Is:      func(client string) bool { return client == "claude-code" },
		Session: func(map[string]any) string { return os.Getenv(sessionVariable) },
	},
	Resume: agent.Resumer{Command: []string{name, "--resume"}, Rebuild: rebuild, Room: 100_000},

	Provider: "anthropic", Families: []string{"claude"},
}

func userDir(home string) string {
	return cmp.Or(os.Getenv(homeVariable), filepath.Join(home, ownFolder))
}

// stateFile holds the MCP servers and the projects.
func stateFile(home string) string {
	return filepath.Join(cmp.Or(os.Getenv(homeVariable), home), ".claude.json")
}

func knownProjects(home string) []string {
	text, _ := install.ReadFile(stateFile(home)) // it is only a hint
	return slices.Collect(maps.Keys(gjson.Get(text, "projects").Map()))
}

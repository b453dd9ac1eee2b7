package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
)

const (
	ownFolder    = ".gemini"
	homeVariable = "GEMINI_CLI_HOME"
)

// Agent is Gemini CLI.
var Agent = &agent.Agent{
	Name: name, Title: "Gemini CLI",

	Folder: ownFolder, Dir: userDir, Instructions: "GEMINI.md",
	Notes:     []string{"plans", "tmp/*/plans", "tmp/*/*/plans", "tmp/*/memory", "GEMINI.md"},
	NewReader: New, Setup: setup,

	HomeVariable: homeVariable, SessionVariable: "GEMINI_SESSION_ID", InsideVariable: "GEMINI_CLI",

	Events: []agent.Event{
		{Name: "SessionStart", Means: agent.SessionStarted, Timeout: 10_000},
		{Name: "BeforeAgent", Means: agent.Prompted, Timeout: 10_000},
		{Name: "AfterAgent", Means: agent.Answered, Timeout: 10_000},
		// An automatic compression is announced before every request, needed or not.
		{Name: "PreCompress", Means: agent.Compacting, Trigger: "manual", Timeout: 10_000},
		{Name: "SessionEnd", Means: agent.SessionEnded, Timeout: 10_000},
	},
	MCP:    agent.MCPClient{Is: func(client string) bool { return strings.HasPrefix(client, "gemini-cli") }},
	Resume: agent.Resumer{Command: []string{name, "--resume"}, Opens: opens, Rebuild: rebuild, Room: 150_000},

	Provider: "google", Families: []string{"gemini", "gemma"},
}

func userDir(home string) string {
	return filepath.Join(cmp.Or(os.Getenv(homeVariable), home), ownFolder)
}

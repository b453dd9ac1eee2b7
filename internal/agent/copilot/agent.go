// Package copilot reads the sessions of GitHub Copilot CLI, and those of Copilot Chat in VS Code, which has its form of transcript.
package copilot

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/git-diary/git-diary/internal/agent"
)

const (
	name            = "copilot"
	ownFolder       = ".copilot"
	homeVariable    = "COPILOT_HOME"
	sessionVariable = "COPILOT_AGENT_SESSION_ID"
)

// Agent is GitHub Copilot.
var Agent = &agent.Agent{
	Name: name, Title: "Copilot CLI",

	Folder: ownFolder, Dir: userDir, Instructions: "copilot-instructions.md",
	Notes:     []string{sessionsFolder},
	NewReader: New, Setup: setup,

	HomeVariable: homeVariable, SessionVariable: sessionVariable,
	InsideVariable: "COPILOT_AGENT", // VS Code's

	Events: []agent.Event{
		{Name: "SessionStart", Means: agent.SessionStarted, Timeout: 10},
		{Name: "UserPromptSubmit", Means: agent.Prompted, Timeout: 10},
		{Name: "Stop", Means: agent.Answered, Timeout: 10},
		{Name: "ErrorOccurred", Means: agent.Failed, Timeout: 10},
		{Name: "PreCompact", Means: agent.Compacting, Timeout: 10},
		{Name: "SessionEnd", Means: agent.SessionEnded, Timeout: 10},
	},
	Sent: sent, Hear: hear, Reply: reply,
	MCP: agent.MCPClient{
		Is:      func(client string) bool { return client == "copilot-cli" || client == "github-copilot-developer" },
		Session: func(map[string]any) string { return os.Getenv(sessionVariable) },
	},
	Resume: agent.Resumer{Command: []string{name, "--resume"}, Opens: opens, Rebuild: rebuild, Room: 60_000},
}

func userDir(home string) string {
	return cmp.Or(os.Getenv(homeVariable), filepath.Join(home, ownFolder))
}

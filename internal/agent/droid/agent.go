package droid

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
)

const (
	ownFolder    = ".factory"
	homeVariable = "FACTORY_HOME_OVERRIDE"
	stopEvent    = "Stop"
)

// Agent is Factory Droid.
var Agent = &agent.Agent{
	Name: name, Title: "Factory Droid",

	Folder: ownFolder, Dir: userDir, Instructions: "AGENTS.md",
	Notes:     []string{"specs", "AGENTS.md"},
	NewReader: New, Setup: setup,

	// No variable names the session. This one is set in each process that runs tools.
	HomeVariable: homeVariable, InsideVariable: "FACTORY_DISABLE_SETTINGS_PERSISTENCE",

	Events: []agent.Event{
		{Name: "SessionStart", Means: agent.SessionStarted, Timeout: 10},
		{Name: "UserPromptSubmit", Means: agent.Prompted, Timeout: 10},
		{Name: stopEvent, Means: agent.Answered, Timeout: 10},
		{Name: "SubagentStop", Timeout: 10},
		{Name: "PreCompact", Means: agent.Compacting, Timeout: 10},
		{Name: "SessionEnd", Means: agent.SessionEnded, Timeout: 10},
	},
	Sent: sent, Hear: hear,
	HookHint: "trust the folder",
	MCP: agent.MCPClient{
		Is: func(client string) bool { return client == "factory-cli" },
		Session: func(meta map[string]any) string {
			session, _ := meta["assemblySessionId"].(string)
			return session
		},
		Current: true,
	},
	Resume: agent.Resumer{Command: []string{name, "--resume"}, Rebuild: rebuild, Room: 100_000},
}

// sent goes by the transcript, since Droid runs the hooks of Claude Code's plugins.
func sent(h *agent.Hook) bool {
	path := filepath.ToSlash(h.Transcript)
	return strings.Contains(path, "/"+ownFolder+"/"+sessions+"/") && strings.HasSuffix(path, "/"+h.Session+extension)
}

func hear(h *agent.Hook, _ string) {
	h.Unheralded = h.Name == stopEvent // `droid exec` announces no prompt
	if h.Payload.Get("calling_session_id").IsText() {
		h.Source = "subagent" // which gets no opening of its own
	}
}

func userDir(home string) string {
	return filepath.Join(cmp.Or(os.Getenv(homeVariable), home), ownFolder)
}

package codex

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/install"
)

const (
	ownFolder    = ".codex"
	homeVariable = "CODEX_HOME"

	// exitTimeout is the most seconds that Codex gives SessionEnd and Interrupt.
	exitTimeout = 3
)

// Agent is Codex.
var Agent = &agent.Agent{
	Name: name, Title: "Codex", Legacy: true,

	Folder: ownFolder, Dir: userDir, Instructions: "AGENTS.md",
	Notes:    []string{"plans", "memories"},
	Projects: knownProjects, NewReader: New, Setup: setup,

	HomeVariable: homeVariable, SessionVariable: "CODEX_THREAD_ID",

	Events: []agent.Event{
		{Name: "SessionStart", Means: agent.SessionStarted, Timeout: 10},
		{Name: "UserPromptSubmit", Means: agent.Prompted, Timeout: 10},
		{Name: "Stop", Means: agent.Answered, Timeout: 10},
		{Name: "SubagentStop", Timeout: 10},
		{Name: "PreCompact", Means: agent.Compacting, Timeout: 10},
		{Name: "SessionEnd", Means: agent.SessionEnded, Timeout: exitTimeout},
		{Name: "Interrupt", Means: agent.Interrupted, Timeout: exitTimeout},
	},
	CalledPlugin: calledPlugin,
	HookHint:     "approve the hooks with /hooks",
	MCP: agent.MCPClient{
		Is:      func(client string) bool { return strings.HasPrefix(client, name) },
		Session: sessionOfCall, Current: true,
	},
	Resume: agent.Resumer{Command: []string{name, "resume"}, Opens: opens, Rebuild: rebuild, Room: 120_000},

	Provider: "openai", Families: []string{"gpt", "codex", "o1", "o3", "o4"}, NumbersWorktrees: true,
}

func userDir(home string) string {
	return cmp.Or(os.Getenv(homeVariable), filepath.Join(home, ownFolder))
}

func configFile(home string) string {
	return filepath.Join(userDir(home), "config.toml")
}

func knownProjects(home string) []string {
	var config struct{ Projects map[string]any }
	_, _ = install.ReadTOML(configFile(home), &config) // it is only a hint
	return slices.Collect(maps.Keys(config.Projects))
}

// calledPlugin relies on the plugin's other users to name a transcript always, even one that they do not keep.
func calledPlugin(h *agent.Hook) bool {
	return h.Transcript == "" || strings.HasPrefix(filepath.Base(h.Transcript), prefix)
}

// sessionOfCall prefers the session, since a subagent has a thread of its own in that of its parent.
func sessionOfCall(meta map[string]any) string {
	session, _ := meta["sessionId"].(string)
	thread, _ := meta["threadId"].(string)
	return cmp.Or(session, thread)
}

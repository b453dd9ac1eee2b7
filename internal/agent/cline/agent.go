package cline

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	ownFolder    = ".cline"
	homeVariable = "CLINE_DIR"
)

// Agent is Cline CLI.
var Agent = &agent.Agent{
	Name: name, Title: "Cline",

	Folder: ownFolder, Dir: userDir, Instructions: "rules/git-diary.md",
	NewReader: New, Setup: setup,

	HomeVariable: homeVariable, InsideVariable: "CLINE_CONNECTOR_CLI_LAUNCH",

	Events: events,
	Hear:   hear,
	Reply:  func(*agent.Hook, agent.Reply) any { return nil }, // it reads nothing that they print

	MCP:    agent.MCPClient{Is: func(client string) bool { return strings.HasPrefix(client, "@cline/") }},
	Daemon: agent.Daemon{Variable: hubVariable, AtWork: atWork},
	Resume: agent.Resumer{Command: []string{name, "--id"}, Opens: opens, Rebuild: rebuild, Room: 60_000},
}

// Cline waits for none of these, so they need no real timeout. A task is one turn.
// The last two pass for answers, since only then does a worker wait for the file, which is written after the hook.
var events = []agent.Event{
	{Name: "TaskStart", Means: agent.Prompted, Timeout: 1},
	{Name: "TaskComplete", Means: agent.Answered, Timeout: 1},
	{Name: "TaskError", Means: agent.Answered, Timeout: 1},
	{Name: "SessionShutdown", Means: agent.Answered, Timeout: 1}, // after any interrupt, and at no other time
}

func userDir(home string) string {
	return cmp.Or(os.Getenv(homeVariable), filepath.Join(home, ownFolder))
}

// dataDir returns a folder or file of Cline's data, which its own variable may move.
func dataDir(home, variable string, below ...string) string {
	data := cmp.Or(os.Getenv("CLINE_DATA_DIR"), filepath.Join(userDir(home), "data"))
	return cmp.Or(os.Getenv(variable), filepath.Join(data, filepath.Join(below...)))
}

// eventOf returns the name of the hook's file, given that in its payload.
func eventOf(hook string) string {
	switch hook {
	case "agent_start":
		return "TaskStart"
	case "agent_end":
		return "TaskComplete"
	case "agent_error":
		return "TaskError"
	case "session_shutdown", "agent_abort":
		return "SessionShutdown"
	}
	return hook
}

func hear(h *agent.Hook, home string) {
	p := h.Payload
	h.Name = eventOf(p.Get("hookName").Text())
	if p.Get("parent_agent_id").Exists() { // a subagent's task is no turn
		h.Name = p.Get("hookName").Text()
	}
	h.Session = p.Get("sessionContext").Get("rootSessionId").Text()
	if !transcript.IsName(h.Session) {
		h.Session = ""
		return
	}
	h.Transcript = messagesOf(storeDir(home), h.Session)
	if roots := p.Get("workspaceRoots").Texts(); len(roots) > 0 {
		h.Cwd = roots[0]
	}
	// Without a reply to wait for, the end of the turn before would pass for this one's.
	h.LastReply = cmp.Or(p.Get("turn").Get("outputText").Text(), h.Name)
	h.At = p.Get("timestamp").Time()
	h.Client, h.Getenv = clientOf(home, h.Session)
}

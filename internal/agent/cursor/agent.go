package cursor

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	name      = "cursor"
	ownFolder = ".cursor"

	program      = "agent"
	olderProgram = "cursor-agent"
)

// Agent is Cursor: its editor and its command line.
var Agent = &agent.Agent{
	Name: name, Title: "Cursor",

	Folder: ownFolder, Dir: userDir, Notes: []string{"plans", "projects"},
	NewReader: New, Setup: setup,

	SessionVariable: "CURSOR_CONVERSATION_ID", InsideVariable: "CURSOR_AGENT",

	Events: []agent.Event{
		{Name: "sessionStart", Means: agent.SessionStarted, Timeout: 10},
		{Name: "beforeSubmitPrompt", Means: agent.Prompted, Timeout: 10},
		{Name: "postToolUse", Means: agent.ToolUsed, Timeout: 10},
		{Name: "postToolUseFailure", Means: agent.ToolUsed, Timeout: 10},
		{Name: "preCompact", Means: agent.Compacting, Timeout: 10},
		{Name: "stop", Means: agent.Answered, Timeout: 10},
		{Name: "sessionEnd", Means: agent.SessionEnded, Timeout: 10},
	},
	Sent: func(h *agent.Hook) bool { return h.Payload.Get("cursor_version").Exists() },
	Hear: hear, Reply: reply,

	MCP:    agent.MCPClient{Is: func(client string) bool { return strings.HasPrefix(strings.ToLower(client), name) }},
	Resume: agent.Resumer{Command: []string{program, "--resume"}, Start: []string{program}, Program: findProgram, Opens: opens},

	Provider: name, Families: []string{"composer"},
}

func userDir(home string) string { return filepath.Join(home, ownFolder) }

// reply answers only a session's start. To another event, an answer can block a prompt or start a turn.
func reply(h *agent.Hook, r agent.Reply) any {
	if h.Moment != agent.SessionStarted || r.ForModel.Context == "" {
		return nil
	}
	return agent.Object{"additional_context": r.ForModel.Context}
}

func setup(home string) install.Client {
	return install.Client{
		Hooks:   install.Settings{Path: filepath.Join(userDir(home), "hooks.json"), Flat: true},
		Servers: install.JSONServers{Settings: install.Settings{Path: filepath.Join(userDir(home), "mcp.json")}},
		Commands: install.CommandFormat{
			Path: "commands/%s.md", Sigil: "/", Comment: install.MarkdownComment,
			Wrap: func(_, _, prompt string) string { return prompt },
		},
		Variable: `\$\{`, PowerShell: runtime.GOOS == "windows",
	}
}

// findProgram never names another maker's program of the same name.
func findProgram(home string) string {
	if _, err := exec.LookPath(olderProgram); err == nil {
		return olderProgram
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return program
	}
	target, _ := filepath.EvalSymlinks(path) // a broken link is not it
	if strings.Contains(target, olderProgram) || transcript.IsFile(filepath.Join(userDir(home), "cli-config.json")) {
		return program
	}
	return olderProgram
}

// opens is false for the editor's chats, where the command line's own are there to tell by.
func opens(path, dir string) bool {
	project := projectFolder(path)
	chats := filepath.Join(project, "..", "..", "chats")
	workspaces := new(transcript.Folders).Names(chats, "")
	hasIt := func(workspace string) bool { return install.Exists(filepath.Join(chats, workspace, sessionIn(path))) }
	return dashed(filepath.Base(project)) == dashed(dir) && (len(workspaces) == 0 || slices.ContainsFunc(workspaces, hasIt))
}

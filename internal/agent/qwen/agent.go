package qwen

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
)

const (
	ownFolder       = ".qwen"
	homeVariable    = "QWEN_HOME"
	sessionVariable = "QWEN_CODE_SESSION_ID"
	promptEvent     = "UserPromptSubmit"
)

// Agent is Qwen Code.
var Agent = &agent.Agent{
	Name: name, Title: "Qwen Code",

	Folder: ownFolder, Dir: userDir, Instructions: "QWEN.md",
	Notes:     []string{"plans", "memories", "projects/*/memory", "QWEN.md"},
	NewReader: New, Setup: setup,

	HomeVariable: homeVariable, SessionVariable: sessionVariable, InsideVariable: "QWEN_CODE",

	Events: []agent.Event{
		{Name: "SessionStart", Means: agent.SessionStarted, Timeout: 10},
		{Name: promptEvent, Means: agent.Prompted, Timeout: 10},
		{Name: "Stop", Means: agent.Answered, Timeout: 10},
		{Name: "StopFailure", Means: agent.Failed, Timeout: 10},
		{Name: "PreCompact", Means: agent.Compacting, Timeout: 10},
		{Name: "SessionEnd", Means: agent.SessionEnded, Timeout: 10},
	},
	Sent: sent, Hear: hear,
	HookHint: "leave out --safe-mode and --bare",
	MCP: agent.MCPClient{
		Is:      func(client string) bool { return strings.HasPrefix(client, "qwen-cli") },
		Session: func(map[string]any) string { return os.Getenv(sessionVariable) },
	},
	Resume: agent.Resumer{Command: []string{name, "--resume"}, Opens: opens, Rebuild: rebuild, Room: 100_000},

	Provider: "alibaba", Families: []string{"qwen"},
}

// sent goes by the transcript, since Qwen Code runs the hooks of Claude Code's plugins and Gemini CLI's extensions.
func sent(h *agent.Hook) bool {
	return strings.HasSuffix(filepath.ToSlash(h.Transcript), "/"+chats+"/"+h.Session+extension)
}

// hear leaves nothing to record of the empty prompt that is announced after each batch of tools.
func hear(h *agent.Hook, _ string) {
	if h.Name == promptEvent && h.Payload.Get("prompt").Is("") && !h.Payload.Get("submitted_prompt").Exists() {
		h.Session, h.Transcript = "", ""
	}
}

func userDir(home string) string {
	return cmp.Or(folderIn(homeVariable, home), filepath.Join(home, ownFolder))
}

func projectsDir(home string) string {
	return filepath.Join(cmp.Or(folderIn("QWEN_RUNTIME_DIR", home), userDir(home)), "projects")
}

// folderIn expands a tilde, as Qwen Code does.
func folderIn(variable, home string) string {
	dir := os.Getenv(variable)
	if dir == "~" || strings.HasPrefix(filepath.ToSlash(dir), "~/") {
		return filepath.Join(home, dir[1:])
	}
	return dir
}

package copilot

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// meanwhile is the name of no event, so it neither begins nor ends a turn.
const meanwhile = "Meanwhile"

// sent goes by the payload alone, since Claude Code inherits Copilot's variables if it is started in its shell.
func sent(h *agent.Hook) bool {
	if named := transcriptOf(h); named != "" {
		slashed := strings.ReplaceAll(named, `\`, "/")
		isCLIs := path.Base(slashed) == eventsFile && path.Base(path.Dir(path.Dir(slashed))) == sessionsFolder
		return isCLIs || isEditors(named)
	}
	// Of those who run Claude Code's hooks, only Copilot tells the time and leaves out the transcript.
	p := h.Payload
	isBorrowed := h.Installed == "claude" || h.Installed == agent.Plugin
	hasEmptyPath := p.Get("transcript_path").Is("") && !p.Get("stop_reason").Exists()
	isOthers := hasEmptyPath || p.Get("cursor_version").Exists() || p.Get("permission_mode").Exists()
	return isBorrowed && p.Get("timestamp").Exists() && sessionOf(h) != "" && !isOthers
}

func transcriptOf(h *agent.Hook) string {
	return cmp.Or(h.Transcript, h.Payload.Get("transcriptPath").Text())
}

func sessionOf(h *agent.Hook) string { return cmp.Or(h.Session, h.Payload.Get("sessionId").Text()) }

func hear(h *agent.Hook, home string) {
	p := h.Payload
	h.Name = cmp.Or(h.Name, p.Get("hookEventName").Text(), eventOf(p))
	h.Session, h.Transcript = sessionOf(h), transcriptOf(h)
	if h.Source == "new" {
		h.Source = "startup"
	}
	switch isSubagents := cmp.Or(p.Get("parent_agent_id"), p.Get("parentAgentId")).Exists(); {
	case isSubagents: // its session's id is its own, and has no transcript
		h.Name, h.Session = meanwhile, ""
		return
	case h.Transcript == "" && transcript.IsName(h.Session):
		h.Transcript = eventsPath(userDir(home), h.Session)
	}
	// The CLI writes in batches, and notes each hook once it has run. An old payload is a replay, which nothing follows.
	ends := h.Name == "Stop" || h.Name == "ErrorOccurred" || h.Name == "SessionEnd"
	h.Lags = ends && !isEditors(h.Transcript) && time.Since(sentAt(p)).Abs() < time.Minute

	// Copilot's own hook fires too, and it alone greets the model and counts the prompt.
	if h.Installed != name && transcript.IsFile(hooksFile(home)) {
		if h.Name == "UserPromptSubmit" {
			h.Name = meanwhile
		}
		h.Repeated = true
	}
}

// eventOf tells the event of a hook that is registered in camel case, whose payload does not name it.
func eventOf(p jsonl.Value) string {
	for _, sign := range [][2]string{
		{"toolName", meanwhile}, {"agentName", meanwhile}, {"stopReason", "Stop"}, {"errorContext", "ErrorOccurred"},
		{"source", "SessionStart"}, {"prompt", "UserPromptSubmit"}, {"trigger", "PreCompact"}, {"reason", "SessionEnd"},
	} {
		if p.Get(sign[0]).Exists() {
			return sign[1]
		}
	}
	return ""
}

func sentAt(p jsonl.Value) time.Time {
	return cmp.Or(p.Get("timestamp").Time(), time.UnixMilli(p.Get("timestamp").Int()))
}

// reply has VS Code's form if the payload named its transcript. The CLI has no way to tell the user.
func reply(h *agent.Hook, words agent.Reply) any {
	switch context := words.ForModel.Context; {
	case isEditors(h.Transcript), h.Payload.Get("hookEventName").Exists():
		return words
	case context != "":
		return agent.Object{"additionalContext": context}
	}
	return nil
}

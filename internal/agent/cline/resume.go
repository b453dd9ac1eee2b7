package cline

import (
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
)

// opens holds only in the session's own folder, since its tools would work wherever Cline is started.
func opens(session, dir string) bool {
	m, err := readManifest(session)
	return err == nil && m.cwd == dir
}

func rebuild(home string, c *agent.Conversation) (string, []agent.NewFile) {
	session := fmt.Sprintf("%d_%s", c.Now.UnixMilli(), agent.NewUUID()[:5])
	path := messagesOf(storeDir(home), session)
	var messages []agent.Object
	for i, m := range c.Messages {
		for _, message := range told(m) {
			message["id"], message["ts"] = agent.CopyID(), c.Now.UnixMilli()+int64(i-len(c.Messages))
			messages = append(messages, message)
		}
	}
	title, _, _ := strings.Cut(c.Messages[0].Text, "\n")
	now := c.TimeOf(len(c.Messages))
	manifest := agent.Object{
		"version": 1, "session_id": session, "source": "cli", "pid": 0, "started_at": c.TimeOf(0), "ended_at": now,
		"status": "completed", "interactive": true, "provider": "git-diary", "model": "rebuilt", "cwd": c.Dir, "workspace_root": c.Dir,
		"enable_tools": true, "enable_spawn": true, "enable_teams": true, "messages_path": path, "metadata": agent.Object{"title": title},
	}
	// The members come in the order in which a reader looks for them.
	document := fmt.Appendf(nil, `{"version":1,"updated_at":%q,"agent":"lead","sessionId":%q,`, now, session)
	document = append(document, agent.Lines([]agent.Object{{"messages": messages}})[1:]...)
	return session, []agent.NewFile{{Path: manifestOf(path), Data: agent.Lines([]agent.Object{manifest})}, {Path: path, Data: document}}
}

func told(m agent.Message) []agent.Object {
	message := func(role string, part agent.Object) agent.Object {
		return agent.Object{"role": role, "content": []agent.Object{part}}
	}
	switch m.Role {
	case agent.User:
		return []agent.Object{message("user", agent.Object{"type": "text", "text": m.Text})}
	case agent.Assistant:
		return []agent.Object{message("assistant", agent.Object{"type": "text", "text": m.Text})}
	case agent.Shell:
	}
	const tool = "run_commands"
	id, report := agent.CopyID(), agent.Object{"query": m.Text, "result": m.Output, "success": m.Exit == 0}
	if m.Exit != 0 {
		report["error"] = fmt.Sprintf("Command exited with code %d", m.Exit)
	}
	return []agent.Object{
		message("assistant", agent.Object{"type": "tool_use", "id": id, "name": tool, "input": agent.Object{"commands": []string{m.Text}}}),
		message("user", agent.Object{"type": "tool_result", "tool_use_id": id, "name": tool, "content": []agent.Object{report}}),
	}
}

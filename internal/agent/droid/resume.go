package droid

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

func rebuild(home string, c *agent.Conversation) (string, []agent.NewFile) {
	session := agent.NewUUID()
	lines := []agent.Object{{"type": "session_start", "id": session, "title": "Resumed by git-diary", "owner": "", "version": 2, "cwd": c.Dir}}
	for i, m := range c.Messages {
		add := func(role string, block agent.Object) {
			line := agent.Object{
				"type": "message", "id": agent.CopyID(), "timestamp": c.TimeOf(i), "message": agent.Object{"role": role, "content": []agent.Object{block}},
			}
			if len(lines) > 1 {
				line["parentId"] = lines[len(lines)-1]["id"]
			}
			lines = append(lines, line)
		}
		switch m.Role {
		case agent.User:
			add("user", agent.Object{"type": "text", "text": m.Text})
		case agent.Assistant:
			add("assistant", agent.Object{"type": "text", "text": m.Text})
		case agent.Shell:
			id := "call_" + strings.ReplaceAll(agent.NewUUID(), "-", "")
			output := fmt.Sprintf("%s\n\n%s%d]", m.Output, exitStart, m.Exit)
			add("assistant", agent.Object{"type": "tool_use", "id": id, "name": shellTool, "input": agent.Object{"command": m.Text}})
			add("user", agent.Object{"type": "tool_result", "tool_use_id": id, "is_error": m.Exit != 0, "content": output})
		}
	}
	// A folder's name cannot hold a drive, and Droid looks for a session in every project's.
	project := "-" + strings.Trim(strings.NewReplacer("/", "-", `\`, "-", ":", "").Replace(c.Dir), "-")
	return session, []agent.NewFile{{Path: filepath.Join(userDir(home), sessions, project, session+extension), Data: agent.Lines(lines)}}
}

// continued returns the session that has the last of the turns before a transcript's own, or "".
func continued(path, _ string) string {
	header := jsonl.At(path, 0)
	parent := header.Get("parent").Text()
	hasOwnTurns := !agent.IsCopy(header.Get("forkedAtMessageId").Text())
	if agent.IsSessionID(parent) && hasOwnTurns {
		return parent
	}
	var from string
	_ = jsonl.Scan(path, 0, func(line *jsonl.Line) bool { // the read that asks reports a failure
		message := line.Get("message")
		if agent.IsCopy(line.Get("id").Text()) {
			from = agent.Continued(transcript.Text(message.Get("content")))
		}
		return !message.Exists()
	})
	return from
}

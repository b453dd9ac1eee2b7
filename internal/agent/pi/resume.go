package pi

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// opens holds only in the folder where a session began. Elsewhere Pi offers to fork it.
func opens(session, dir string) bool { return readHeader(session).cwd == dir }

func rebuild(home string, c *agent.Conversation) (string, []agent.NewFile) {
	session, start := agent.NewUUID(), c.TimeOf(0)
	lines := []agent.Object{{"type": "session", "version": 3, "id": session, "timestamp": start, "cwd": c.Dir}}
	var parent any
	for i, m := range c.Messages {
		for _, message := range messagesOf(m) {
			id := agent.CopyID()
			message["timestamp"] = c.Now.UnixMilli() + int64(i-len(c.Messages))
			lines = append(lines, agent.Object{"type": "message", "id": id, "parentId": parent, "timestamp": c.TimeOf(i), "message": message})
			parent = id
		}
	}
	// Without a choice of model, Pi warns that it cannot go on with that of the last response.
	chosen := settings(home).Root()
	if model := chosen.Member("defaultModel").Str; model != "" {
		lines = append(lines, agent.Object{
			"type": "model_change", "id": agent.CopyID(), "parentId": parent, "timestamp": c.TimeOf(len(c.Messages)),
			"provider": chosen.Member("defaultProvider").Str, "modelId": model,
		})
	}
	base := strings.NewReplacer(":", "-", ".", "-").Replace(start) + "_" + session + extension
	return session, []agent.NewFile{{Path: filepath.Join(projectFolder(home, c.Dir), base), Data: agent.Lines(lines)}}
}

func messagesOf(m agent.Message) []agent.Object {
	text := func(text string) []agent.Object { return []agent.Object{{"type": "text", "text": text}} }
	switch m.Role {
	case agent.User:
		return []agent.Object{{"role": "user", "content": text(m.Text)}}
	case agent.Assistant:
		return []agent.Object{response("stop", text(m.Text))}
	case agent.Shell:
	}
	id := agent.CopyID()
	if m.Exit != 0 {
		m.Output += fmt.Sprintf("\n\nCommand exited with code %d", m.Exit)
	}
	return []agent.Object{
		response("toolUse", []agent.Object{{"type": "toolCall", "id": id, "name": "bash", "arguments": agent.Object{"command": m.Text}}}),
		{"role": "toolResult", "toolCallId": id, "toolName": "bash", "content": text(m.Output), "isError": m.Exit != 0},
	}
}

// response has a cost, since Pi sums those of a session without looking.
func response(stop string, content []agent.Object) agent.Object {
	cost := agent.Object{"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": 0}
	usage := agent.Object{"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 0, "cost": cost}
	return agent.Object{
		"role": "assistant", "content": content, "stopReason": stop, "usage": usage,
		"api": "git-diary", "provider": "git-diary", "model": "rebuilt",
	}
}

// projectFolder returns where Pi looks for a project's sessions.
func projectFolder(home, dir string) string {
	if chosen := chosenStore(home); chosen != "" {
		return transcript.Resolve(dir, chosen)
	}
	dashed := strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(dir)
	return filepath.Join(usualStore(home), "--"+strings.TrimPrefix(dashed, "-")+"--")
}

// rebuiltFrom returns the session that a transcript was rebuilt from, or "".
func rebuiltFrom(path string) (from string) {
	_ = jsonl.Scan(path, 0, func(line *jsonl.Line) bool { // the read that asks reports a failure
		if agent.IsCopy(line.Get("id").Text()) {
			from = agent.Continued(transcript.Text(line.Get("message").Get("content")))
		}
		return !line.Get("type").Is("message")
	})
	return from
}

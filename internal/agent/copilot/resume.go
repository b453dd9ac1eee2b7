package copilot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// opens is false of a chat in VS Code, which the CLI does not know.
func opens(transcript, _ string) bool { return !isEditors(transcript) }

func rebuild(home string, c *agent.Conversation) (string, []agent.NewFile) {
	session, start := agent.NewUUID(), c.TimeOf(0)
	var lines []agent.Object
	var parent any
	add := func(message int, kind string, data agent.Object) {
		id := agent.CopyID()
		lines, parent = append(lines, agent.Object{"type": kind, "data": data, "id": id, "timestamp": c.TimeOf(message), "parentId": parent}), id
	}
	context := agent.Object{"cwd": c.Dir}
	if c.Branch != "" {
		context["branch"] = c.Branch
	}
	add(0, "session.start", agent.Object{
		"sessionId": session, "version": 1, "producer": "git-diary", "copilotVersion": "", "startTime": start, "context": context,
	})
	for i, m := range c.Messages {
		switch m.Role {
		case agent.User:
			add(i, "user.message", agent.Object{"content": m.Text})
		case agent.Assistant:
			add(i, "assistant.message", agent.Object{"messageId": agent.CopyID(), "content": m.Text})
		case agent.Shell:
			call, input := agent.CopyID(), agent.Object{"command": m.Text, "description": "Run a command"}
			request := agent.Object{"toolCallId": call, "name": shellTool(), "arguments": input, "type": "function"}
			output := fmt.Sprintf("%s\n<shellId: 0 completed with exit code %d>", m.Output, m.Exit)
			add(i, "assistant.message", agent.Object{"messageId": agent.CopyID(), "content": "", "toolRequests": []agent.Object{request}})
			add(i, "tool.execution_start", agent.Object{"toolCallId": call, "toolName": shellTool(), "arguments": input})
			add(i, "tool.execution_complete", agent.Object{"toolCallId": call, "success": true, "result": agent.Object{"content": output}})
		}
	}
	path := eventsPath(userDir(home), session)
	dir, _ := json.Marshal(c.Dir) // which is YAML too
	workspace := fmt.Sprintf("id: %s\ncwd: %s\nsummary_count: 0\ncreated_at: %s\nupdated_at: %s\n", session, dir, start, start)
	return session, []agent.NewFile{
		{Path: filepath.Join(filepath.Dir(path), workspaceFile), Data: []byte(workspace)},
		{Path: path, Data: agent.Lines(lines)},
	}
}

func shellTool() string {
	if runtime.GOOS == "windows" {
		return "powershell"
	}
	return "bash"
}

// continued returns the session that one was forked or rebuilt from, or "". Both are told before its own first prompt.
func continued(path string, h header) (from string) {
	_ = jsonl.Scan(path, 0, func(line *jsonl.Line) bool { // the read that asks reports a failure
		data, isPrompt := line.Get("data"), line.Get("type").Is("user.message")
		switch {
		case isPrompt && from == "" && agent.IsCopy(line.Get("id").Text()):
			from = agent.Continued(data.Get("content").Text())
		case data.Get("infoType").Is("fork") && !h.copied(line.Value):
			from = cmp.Or(forkedFrom(data.Get("message").Text()), from)
		}
		return !isPrompt || h.copied(line.Value)
	})
	return from
}

// forkedFrom reads the id in `Forked from "NAME" (ID) as …`, where a session without a name has its id alone.
func forkedFrom(message string) string {
	rest, isFork := strings.CutPrefix(message, "Forked from ")
	for isFork {
		var before string
		before, rest, isFork = strings.Cut(rest, " as ")
		id := strings.Trim(before[strings.LastIndexByte(before, ' ')+1:], "().")
		if len(id) == len("00000000-0000-0000-0000-000000000000") && agent.IsSessionID(id) {
			return id
		}
	}
	return ""
}

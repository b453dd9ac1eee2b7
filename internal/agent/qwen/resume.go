package qwen

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf16"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// opens holds only in the folder where a session began, and not for one that is archived.
func opens(session, dir string) bool {
	return strings.HasSuffix(filepath.Dir(session), string(filepath.Separator)+filepath.Join(folderName(dir), chats))
}

// folderName is that of a project's transcripts. Qwen Code replaces UTF-16 units.
func folderName(dir string) string {
	if runtime.GOOS == "windows" {
		dir = strings.ToLower(dir)
	}
	var name []rune
	for _, unit := range utf16.Encode([]rune(dir)) {
		if !isAlphanumeric(rune(unit)) {
			unit = '-'
		}
		name = append(name, rune(unit))
	}
	return string(name)
}

func rebuild(home string, c *agent.Conversation) (string, []agent.NewFile) {
	session := agent.NewUUID()
	var lines []agent.Object
	var parent any
	for i, m := range c.Messages {
		add := func(kind, role string, part agent.Object) agent.Object {
			line := agent.Object{
				"uuid": agent.CopyID(), "parentUuid": parent, "sessionId": session, "timestamp": c.TimeOf(i), "type": kind,
				"cwd": c.Dir, "gitBranch": c.Branch, "message": agent.Object{"role": role, "parts": []agent.Object{part}},
			}
			lines, parent = append(lines, line), line["uuid"]
			return line
		}
		switch m.Role {
		case agent.User:
			add("user", "user", agent.Object{"text": m.Text})
		case agent.Assistant:
			add("assistant", "model", agent.Object{"text": m.Text})
		case agent.Shell:
			id := "call_" + strings.ReplaceAll(agent.NewUUID(), "-", "")
			response := agent.Object{"output": fmt.Sprintf("Output: %s\nExit Code: %d", m.Output, m.Exit)}
			add("assistant", "model", agent.Object{"functionCall": agent.Object{"id": id, "name": shellTool, "args": agent.Object{"command": m.Text}}})
			result := add("tool_result", "user", agent.Object{"functionResponse": agent.Object{"id": id, "name": shellTool, "response": response}})
			result["toolCallResult"] = agent.Object{"callId": id, "status": "success", "resultDisplay": m.Output}
		}
	}
	path := filepath.Join(projectsDir(home), folderName(c.Dir), chats, session+extension)
	return session, []agent.NewFile{{Path: path, Data: agent.Lines(lines)}}
}

// continued returns the session that has the last of the turns before a transcript's own, or "".
func continued(path, _ string) (from string) {
	_ = jsonl.Scan(path, 0, func(line *jsonl.Line) bool { // the read that asks reports a failure
		switch {
		case !line.Get("type").Is("user"):
		case !agent.IsCopy(line.Get("uuid").Text()):
			if parent := line.Get("forkedFrom").Get("sessionId").Text(); agent.IsSessionID(parent) {
				from = parent
			}
			return false
		case from == "":
			from = agent.Continued(transcript.Text(line.Get("message").Get("parts")))
		}
		return true
	})
	return from
}

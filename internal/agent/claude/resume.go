package claude

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

func rebuild(home string, c *agent.Conversation) (string, []agent.NewFile) {
	session := agent.NewUUID()
	var lines []agent.Object
	var parent any
	var response string // the id that the lines of one share
	for i, m := range c.Messages {
		add := func(role string, content any) {
			id, message := agent.CopyID(), agent.Object{"role": role, "content": content}
			if role == "assistant" {
				message["id"], message["type"] = response, "message"
			} else {
				response = "msg_" + id
			}
			lines = append(lines, agent.Object{
				"type": role, "message": message, "uuid": id, "parentUuid": parent, "sessionId": session,
				"isSidechain": false, "userType": "external", "cwd": c.Dir, "gitBranch": c.Branch, "timestamp": c.TimeOf(i),
			})
			parent = id
		}
		switch m.Role {
		case agent.User:
			add("user", m.Text)
		case agent.Assistant:
			add("assistant", []agent.Object{{"type": "text", "text": m.Text}})
		case agent.Shell:
			call, output := "toolu_"+strings.ReplaceAll(agent.NewUUID(), "-", ""), m.Output
			if m.Exit != 0 {
				output = fmt.Sprintf("%s%d\n%s", agent.ExitPrefix, m.Exit, output)
			}
			add("assistant", []agent.Object{{"type": "tool_use", "id": call, "name": "Bash", "input": agent.Object{"command": m.Text}}})
			add("user", []agent.Object{{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": m.Exit != 0}})
		}
	}
	path := filepath.Join(userDir(home), "projects", folderName(c.Dir), session+extension)
	return session, []agent.NewFile{{Path: path, Data: agent.Lines(lines)}}
}

// folderName is that of a project's transcripts. Claude Code counts and hashes UTF-16 units.
func folderName(dir string) string {
	const longest = 200
	var name []byte
	var hash int32
	for _, unit := range utf16.Encode([]rune(norm.NFC.String(dir))) {
		hash = hash*31 + int32(unit)
		if lower := unit | 0x20; 'a' <= lower && lower <= 'z' || '0' <= unit && unit <= '9' {
			name = append(name, byte(unit))
		} else {
			name = append(name, '-')
		}
	}
	if len(name) <= longest {
		return string(name)
	}
	return string(name[:longest]) + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

// isRebuilt also knows a line in a fork that has given it a new id.
func isRebuilt(line jsonl.Value) bool {
	return agent.IsCopy(line.Get("uuid").Text()) || agent.IsCopy(line.Get("forkedFrom").Get("messageUuid").Text())
}

// continued returns whose lines a transcript holds before those of a session: it was rebuilt or forked from that one.
func continued(path, session string) (from string) {
	file := strings.TrimSuffix(filepath.Base(path), extension)
	_ = jsonl.Scan(path, 0, func(line *jsonl.Line) bool { // the read that asks reports a failure
		origin := cmp.Or(line.Get("forkedFrom").Get("sessionId").Text(), line.Get("requestSessionId").Text(), line.Get("sessionId").Text(), file)
		switch {
		case !isConversation(line.Value), isSynthetic(line.Value):
		case isRebuilt(line.Value):
			from = cmp.Or(from, agent.Continued(transcript.Text(line.Get("message").Get("content"))))
		case origin == file && !line.Get("type").Is("assistant"): // a fork puts its own id on the prompts that it copies
		case origin == session:
			return false
		case agent.IsSessionID(origin):
			from = strings.Clone(origin)
		}
		return true
	})
	return from
}

package opencode

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// rebuild writes an export. Its messages are older than their session, as a fork's copies are, so the reader leaves them out.
func rebuild(home string, c *agent.Conversation) (string, []agent.NewFile) {
	now := c.Now.UnixMilli()
	session := newID("ses", ^(now << 12))
	provider, model, _ := strings.Cut(usualModel(home, c.Dir), "/")
	var messages []agent.Object
	var asked string
	for i, m := range c.Messages {
		at := now + int64(i-len(c.Messages))
		id := newID("msg", at<<12)
		info := agent.Object{"role": "user", "time": agent.Object{"created": at}, "model": agent.Object{"providerID": provider, "modelID": model}}
		if m.Role == agent.User {
			asked = id
		} else {
			info = responseInfo(m, asked, c.Dir, at)
		}
		info["id"], info["sessionID"], info["agent"] = id, session, "build"
		content := agent.Object{"type": "text", "text": m.Text}
		if m.Role == agent.Shell {
			content = shellCall(m, at)
		}
		content["id"], content["sessionID"], content["messageID"] = newID("prt", at<<12), session, id
		messages = append(messages, agent.Object{"info": info, "parts": []agent.Object{content}})
	}
	// The import fills in the project.
	info := agent.Object{
		"id": session, "slug": "resumed", "directory": c.Dir, "title": "Resumed by git-diary", "version": rebuilder,
		"time": agent.Object{"created": now, "updated": now},
	}
	return session, []agent.NewFile{{Path: session + ".json", Data: agent.Lines([]agent.Object{{"info": info, "messages": messages}})}}
}

// rebuilder stands where a model or a version must.
const rebuilder = "git-diary"

// usualModel is what the user has set or last used, as PROVIDER/MODEL. A session goes on with that of its last prompt.
func usualModel(home, project string) string {
	for _, dir := range []string{filepath.Join(project, ownFolder), project, configDir(home)} {
		for _, file := range settingsIn(dir) {
			model := file.Root().Member("model").Str
			if strings.Contains(model, "/") && !strings.Contains(model, "{") { // that begins a variable
				return model
			}
		}
	}
	for _, path := range (reader{home}).databases() {
		if model := lastModel(path); model != "" {
			return model
		}
	}
	return rebuilder + "/" + rebuilder
}

func lastModel(path string) string {
	db, err := openDatabase(path)
	if err != nil {
		return ""
	}
	defer db.close()
	models, _ := db.texts(`SELECT model FROM session WHERE model NOT NULL AND parent_id IS NULL ORDER BY time_updated DESC LIMIT 1`)
	if len(models) == 0 {
		return ""
	}
	model := jsonl.Parse([]byte(models[0]))
	return model.Get("providerID").Text() + "/" + model.Get("id").Text()
}

// newID sorts among opencode's own, which begin with the last 48 bits of a number.
func newID(prefix string, order int64) string {
	return fmt.Sprintf("%s_%012x%.14s", prefix, order&(1<<48-1), rand.Text())
}

func responseInfo(m agent.Message, asked, dir string, at int64) agent.Object {
	finish := "stop"
	if m.Role == agent.Shell {
		finish = "tool-calls"
	}
	return agent.Object{
		"role": "assistant", "parentID": asked, "mode": "build", "finish": finish, "providerID": rebuilder, "modelID": rebuilder,
		"time": agent.Object{"created": at, "completed": at}, "path": agent.Object{"cwd": dir, "root": dir}, "cost": 0,
		"tokens": agent.Object{"input": 0, "output": 0, "reasoning": 0, "cache": agent.Object{"read": 0, "write": 0}},
	}
}

func shellCall(m agent.Message, at int64) agent.Object {
	output := m.Output
	if m.Exit != 0 {
		output += fmt.Sprint("\n", agent.ExitPrefix, m.Exit)
	}
	return agent.Object{"type": "tool", "tool": "bash", "callID": "call_" + rand.Text(), "state": agent.Object{
		"status": "completed", "input": agent.Object{"command": m.Text}, "output": output, "title": m.Text,
		"metadata": agent.Object{"output": m.Output, "exit": m.Exit}, "time": agent.Object{"start": at, "end": at},
	}}
}

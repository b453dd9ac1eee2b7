package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// resumption is what `resume --no-launch --json` prints, with the transcript that it names.
type resumption struct {
	Agent, Session, Cwd string
	Command             []string
	Rebuilt             bool
	Differences         []string
	LeftOut             []string `json:"left_out"`

	t    *testing.T
	m    sandbox.Machine
	path string
}

func resumed(t *testing.T, m sandbox.Machine, args ...string) resumption {
	t.Helper()
	r := jsonValue[resumption](t, m.Diary(append([]string{"resume", "--no-launch", "--json"}, args...)...))
	pattern := map[string]string{
		"claude": ".claude/projects/*/" + r.Session, "codex": ".codex/sessions/*/*/*/rollout-*-" + r.Session, "gemini": ".gemini/tmp/*/chats/session-*-" + r.Session[:8],
	}[r.Agent]
	paths, err := filepath.Glob(filepath.Join(m.Home, pattern+".jsonl"))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	r.t, r.m, r.path = t, m, paths[0]
	return r
}

func (r resumption) text() string { return r.m.Read(r.path) }

// goOn adds a turn as the agent would, and records it.
func (r resumption) goOn(prompt string) {
	r.t.Helper()
	s := captureSession{t: r.t, m: r.m.In(r.Cwd), id: r.Session, path: r.path}
	now, id := time.Now().Format(time.RFC3339Nano), agent.NewUUID()
	switch r.Agent {
	case "claude":
		s.unannounced(prompt)
	case "codex":
		for _, event := range []string{`"task_started","turn_id":"` + id + `"`, fmt.Sprintf(`"user_message","message":%q`, prompt), `"agent_message","message":"Done"`, `"task_complete"`} {
			s.append(fmt.Sprintf(`{"timestamp":%q,"type":"event_msg","payload":{"type":%s}}`+"\n", now, event))
		}
	case "gemini":
		s.append(fmt.Sprintf(`{"id":%q,"timestamp":%q,"type":"user","content":[{"text":%q}]}`+"\n", id, now, prompt))
		s.append(fmt.Sprintf(`{"id":"r%s","timestamp":%q,"type":"gemini","content":"Done"}`+"\n", id, now))
	}
	r.m.Diary("backfill")
}

// said returns the texts of a transcript for Claude Code, each after its role and a colon.
func (r resumption) said() (texts []string) {
	for _, line := range jsonLines[struct {
		Type    string
		Message struct{ Content json.RawMessage }
	}](r.t, r.text()) {
		var text string
		if json.Unmarshal(line.Message.Content, &text) != nil {
			text = string(line.Message.Content)
		}
		texts = append(texts, line.Type+":"+text)
	}
	return texts
}

// lostSession records a session of one turn, and deletes its transcript.
func lostSession(t *testing.T, m sandbox.Machine, prompt string, work ...func(captureSession)) string {
	t.Helper()
	s := newCaptureSession(t, m)
	s.ahead = -time.Minute
	s.prompt(prompt)
	s.printed("make check", "3 walruses failed")
	for _, step := range work {
		step(s)
	}
	s.reply("The walruses need a pool.")
	m.Diary("backfill")
	require.NoError(t, os.Remove(s.path))
	return s.id
}

func turnsIn(t *testing.T, m sandbox.Machine) []*entry.Entry {
	t.Helper()
	return jsonLines[*entry.Entry](t, m.Diary("log", "--kind", "turn", "--json"))
}

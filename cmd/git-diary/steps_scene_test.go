package main

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// result writes a call and what came of it.
func (s captureSession) result(name string, input any, output string, detail any) {
	s.t.Helper()
	encode := func(value any) []byte {
		data, err := json.Marshal(value)
		require.NoError(s.t, err)
		return data
	}
	id := entry.NewID()
	s.line("assistant", fmt.Sprintf(`"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}],"stop_reason":"tool_use"`, id, name, encode(input)))
	s.append(fmt.Sprintf(`{"type":"user","uuid":%q,"sessionId":%q,"cwd":%q,"timestamp":%q,"toolUseResult":%s,`+
		`"message":{"content":[{"type":"tool_result","tool_use_id":%q,"content":%s}]}}`+"\n",
		entry.NewID(), s.id, s.m.Dir, time.Now().Add(s.ahead).Format(time.RFC3339Nano), encode(detail), id, encode(output)))
}

// printed is a command that is not run.
func (s captureSession) printed(command, output string) {
	s.result("Bash", map[string]string{"command": command}, output, nil)
}

// wrote writes a file, and tells of it as Claude Code does.
func (s captureSession) wrote(path, content string) {
	detail := map[string]any{"type": "create", "content": content}
	if before, err := os.ReadFile(s.m.Path(path)); err == nil {
		detail["type"], detail["originalFile"] = "update", string(before)
	}
	s.result("Write", map[string]string{"file_path": s.m.Write(path, content), "content": content}, "", detail)
}

// stepsTurn records a session of one turn, with a word that only its steps have.
func stepsTurn(t *testing.T, m sandbox.Machine, prompt, output string) {
	t.Helper()
	s := newCaptureSession(t, m)
	s.prompt(prompt)
	s.printed("make", output)
	s.reply("Done")
	m.Diary("backfill")
}

// stepsOf returns what `show --steps` gives.
func stepsOf(t *testing.T, m sandbox.Machine, args ...string) []entry.Step {
	t.Helper()
	return jsonValue[*entry.Entry](t, m.Diary(append([]string{"show", "--steps", "--json"}, args...)...)).Steps
}

// everyObject returns all that a diary's repository holds, reachable or not.
func everyObject(m sandbox.Machine, flags ...string) string {
	return m.Git("--git-dir", m.Diary(append([]string{"path"}, flags...)...), "cat-file", "--batch-all-objects", "--batch")
}

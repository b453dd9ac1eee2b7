package cline

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

type object = agent.Object

const noon = 1782907200000

// session is a conversation with one message for each second.
type session struct {
	messages []object
	start    int // in seconds after noon
}

func (s *session) add(role string, metadata object, parts ...object) *session {
	n := s.start + len(s.messages) + 1
	s.messages = append(s.messages, object{"id": fmt.Sprint("m", n), "ts": noon + n*1000, "role": role, "content": parts, "metadata": metadata})
	return s
}

func text(words string) object { return object{"type": "text", "text": words} }

func (s *session) prompt(words string) *session {
	return s.add("user", nil, text(`<user_input mode="act">`+words+"</user_input>"))
}

func (s *session) reply(words string) *session { return s.add("assistant", nil, text(words)) }

func (s *session) use(tool string, input, report any) *session {
	id := fmt.Sprint("call", s.start+len(s.messages))
	s.add("assistant", nil, object{"type": "tool_use", "id": id, "name": tool, "input": input})
	return s.add("user", nil, object{"type": "tool_result", "tool_use_id": id, "content": report})
}

func encode(t *testing.T, value any) string {
	t.Helper()
	text, err := json.MarshalIndent(value, "", "  ")
	require.NoError(t, err)
	return string(text)
}

func (s *session) save(t *testing.T, path string) string {
	t.Helper()
	samples.Write(t, path, encode(t, object{"messages": s.messages, "system_prompt": "4. Working Directory: /shop\n"}))
	return path
}

func (s *session) turns(t *testing.T) []*agent.Turn {
	t.Helper()
	return read(t, s.save(t, messagesOf(t.TempDir(), "s")))
}

func read(t *testing.T, path string) (turns []*agent.Turn) {
	t.Helper()
	_, err := New("").Read(path, nil, func(turn *agent.Turn) error {
		turns = append(turns, turn)
		return nil
	})
	require.NoError(t, err)
	return turns
}

func TestIDsAreFrozen(t *testing.T) {
	home := t.TempDir()
	samples.Load(t, "cline/basic", home).Install(t)
	turn := read(t, New(home).Locate("1798328993992_q6se9"))[0]
	assert.Equal(t, "2582b20b-3119-40e8-ac2b-474501d82fe0@1798328994430 2bfc37a263d4c254", turn.Key+" "+turn.ID())
	assert.True(t, turn.Usage[0].AtLeast, "its reasoning is not counted")
}

func TestAPromptIsWhatWasTyped(t *testing.T) {
	_, command, _ := strings.Cut(workflow("diary", "Write", "Long <!-- text -->\n"), "\n---\n")
	joins := object{"userRunSpan": 0}
	turns := new(session).prompt("<mode_notice>Switched</mode_notice>\n"+command+"\n<!-- "+install.SealWords+"0 --> be short").
		add("user", joins, text("[SYSTEM] This run is not complete until")).
		add("user", object{"displayRole": "system"}, text("Previous turn ended unexpectedly.")).
		add("user", joins, text("steer"), object{"type": "file", "content": "a file's text"}).
		prompt("The user approved switching to act mode. Continue with the approved plan now.").
		use("ask_question", object{"question": "Which?"}, "This").
		use("submit_and_exit", object{"summary": "Done"}, "Submission recorded").turns(t)
	require.Len(t, turns, 1)
	assert.Equal(t, []string{"/diary be short", "steer", "This"}, turns[0].Prompts)
	assert.Equal(t, []any{"Done", true}, []any{turns[0].Replies[0], turns[0].Done})
}

func TestEachCommandOfABatchHasItsOwnEnd(t *testing.T) {
	commands := []any{"cat <<'END'", "hi", "END", object{"command": "grep", "args": []string{"a b"}}, "sleep 9"}
	turn := new(session).prompt("run").use("run_commands", object{"commands": commands}, []object{
		{"result": "hi\n", "success": true},
		{"result": "[Command exited with code 2]\n\n[stderr]\ngrep: no", "error": "Command exited with code 2", "success": false},
		{"error": "Command failed: Command was aborted", "success": false},
	}).turns(t)[0]
	var got [][]any
	for _, command := range turn.Commands {
		got = append(got, []any{command.Text, command.Exit, command.Output})
	}
	assert.Equal(t, [][]any{{"cat <<'END'\nhi\nEND", new(0), "hi"}, {"grep 'a b'", new(2), "grep: no"}, {"sleep 9", (*int)(nil), ""}}, got)
	assert.Equal(t, []string{"Exit code 2: grep: no"}, turn.Errors)
	assert.True(t, turn.Done)
}

func TestARefusedCommandNeverRan(t *testing.T) {
	turn := new(session).prompt("run").use("run_commands", "rm x", `{"error":"This tool call was rejected by the user and not executed."}`).turns(t)[0]
	assert.Empty(t, turn.Commands)
	assert.Empty(t, turn.Errors)
	assert.Equal(t, []any{"rm x", true}, []any{turn.Steps[1].Command, turn.Steps[1].Failed})
}

func TestEditsHaveWholeLinesWhereTheEditorTellsThem(t *testing.T) {
	said := func(result string) string { return encode(t, object{"result": result, "success": true}) }
	swap := object{"path": "a", "old_text": "1", "new_text": "2"}
	turn := new(session).prompt("edit").
		use("editor", swap, said("Edited a\n```diff\n-3: x: 1\n+3: x: 2\n```")).
		use("editor", swap, said("Edited a\n```diff\n-3: x: 1\n... diff truncated (1 more removed, 1 more added lines) ...\n```")).
		use("editor", object{"path": "a", "insert_line": 1, "new_text": "top"}, said("Inserted content at line 1 in a.")).
		use("apply_patch", "*** Begin Patch\n*** Add File: b\n+b\n*** End Patch", said("Successfully applied")).turns(t)[0]
	var diffs []string
	for _, edit := range turn.Edits {
		diffs = append(diffs, edit.Path+" "+edit.Diff)
	}
	assert.Equal(t, []string{"/shop/a @@\n-x: 1\n+x: 2\n", "/shop/a @@\n-1\n+2\n", "/shop/a @@\n+top\n", "/shop/b @@ -0,0 +1 @@\n+b\n"}, diffs)
}

func TestTasksServersAndErrors(t *testing.T) {
	turn := new(session).prompt("work").
		use("team_task", object{"action": "create", "title": "Test"}, `{"taskId":"t1","status":"pending"}`).
		use("team_task", object{"action": "complete"}, `{"taskId":"t1","status":"completed"}`).
		use("wiki__ask", object{"q": "x"}, `{"content":[{"type":"text","text":"None."}]}`).
		add("assistant", object{"displayRole": "error"}, text("Overloaded")).turns(t)[0]
	require.Len(t, turn.Tasks, 2)
	assert.Equal(t, []string{"t1", "Test", "completed"}, []string{turn.Tasks[1].ID, turn.Tasks[1].Subject, turn.Tasks[1].Status})
	assert.Equal(t, []string{"mcp__wiki__ask", "None."}, []string{turn.Steps[1].Name, turn.Steps[1].Output})
	assert.Equal(t, []string{"Overloaded"}, turn.Errors)
	assert.Empty(t, turn.Replies)
}

func TestASubagentWorksInsideItsCall(t *testing.T) {
	path := new(session).prompt("delegate").use("spawn_agent", object{"task": "brief"}, `{"text":"made"}`).save(t, messagesOf(t.TempDir(), "s"))
	child := (&session{start: 1}).add("user", nil, text("brief")).use("run_commands", "make", []object{{"success": true}}).
		save(t, filepath.Join(filepath.Dir(path), "agent_1"+suffix))
	assert.Equal(t, path, New("").Main(child))
	turn := read(t, path)[0]
	assert.Equal(t, []string{"delegate"}, turn.Prompts)
	require.Len(t, turn.Steps, 2)
	assert.Equal(t, []any{entry.StepAgent, "make"}, []any{turn.Steps[1].Type, turn.Steps[1].Steps[0].Command})
}

func TestAForkHasOnlyItsOwnTurns(t *testing.T) {
	s, forked := new(session).prompt("old").reply("done").prompt("new"), time.UnixMilli(noon+2500)
	byName := s.save(t, messagesOf(t.TempDir(), fmt.Sprint(forked.UnixMilli(), "_abcde")))
	byManifest := s.save(t, messagesOf(t.TempDir(), "s"))
	samples.Write(t, manifestOf(byManifest), encode(t, object{"metadata": object{"fork": object{"forkedFromSessionId": "parent", "forkedAt": forked}}}))
	for path, parent := range map[string]string{byName: "", byManifest: "parent"} {
		turns := read(t, path)
		require.Len(t, turns, 1)
		assert.Equal(t, []string{"new", parent}, []string{turns[0].Prompts[0], turns[0].Continues})
	}
}

func TestWhatASummaryLeavesOfATurnIsNotReadAgain(t *testing.T) {
	summary := object{"kind": "compaction_summary", "displayRole": "system", "generatedAt": noon + 2500}
	turns := new(session).add("user", summary, text("Context summary")).reply("left over").reply("later work").prompt("next").turns(t)
	require.Len(t, turns, 2)
	assert.Equal(t, []string{"later work"}, turns[0].Replies)
	assert.Empty(t, turns[0].Prompts)
}

func TestAHalfWrittenManifestIsTriedAgain(t *testing.T) {
	path := new(session).prompt("one").save(t, messagesOf(t.TempDir(), "s"))
	samples.Write(t, manifestOf(path), `{"version": 1, "cwd": "/sh`)
	_, err := New("").Read(path, nil, func(*agent.Turn) error { return nil })
	assert.ErrorContains(t, err, "not whole")
}

func TestARebuiltSessionGivesOnlyNewTurns(t *testing.T) {
	home := t.TempDir()
	id, files := rebuild(home, &agent.Conversation{Dir: "/shop", Now: time.UnixMilli(noon), Messages: []agent.Message{
		{Role: agent.User, Text: agent.Opening("before") + "old"}, {Role: agent.Shell, Text: "make", Exit: 2}, {Role: agent.Assistant, Text: "done"},
	}})
	for _, file := range files {
		samples.Write(t, file.Path, string(file.Data))
	}
	path := New(home).Locate(id)
	assert.True(t, New(home).Owns(path))
	var document struct{ Messages []object }
	require.NoError(t, json.Unmarshal(files[1].Data, &document))
	turns := read(t, (&session{messages: document.Messages}).prompt("new").save(t, path))
	require.Len(t, turns, 1)
	assert.Equal(t, []string{"new", "before"}, []string{turns[0].Prompts[0], turns[0].Continues})
}

package cursor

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
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

const (
	stamp = "<timestamp>Tuesday, Sep 1, 2026, 3:01 PM (UTC-3:30)</timestamp>\n"
	ended = `{"type":"turn_ended","status":"success"}`
)

func message(role, text string) string {
	return fmt.Sprintf(`{"role":%q,"message":{"content":[{"type":"text","text":%q}]}}`, role, text)
}

func ask(text string) string { return message("user", stamp+"<user_query>\n"+text+"\n</user_query>") }

func say(text string) string { return message("assistant", text) }

func use(tool, input string) string {
	return fmt.Sprintf(`{"role":"assistant","message":{"content":[{"type":"tool_use","name":%q,"input":%s}]}}`, tool, input)
}

type scene struct {
	*testing.T
	home string
	told map[string][]agent.Told
}

func newScene(t *testing.T) *scene { return &scene{t, t.TempDir(), map[string][]agent.Told{}} }

func (s *scene) write(project, file string, lines ...string) string {
	path := filepath.Join(s.home, ".cursor", "projects", project, transcripts, file)
	require.NoError(s, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(s, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return path
}

func (s *scene) hook(session, event, keys string) agent.Hook {
	payload := fmt.Sprintf(`{"conversation_id":%q,"hook_event_name":%q,"tool_use_id":"%d",%s}`, session, event, len(s.told[session]), keys)
	h := agent.List{Agent}.Hear(name, []byte(payload), s.home)
	if h.Facts != nil {
		kept, err := json.Marshal(map[string]any{"facts": h.Facts, "words": h.Words})
		require.NoError(s, err)
		value := jsonl.Parse(kept)
		s.told[session] = append(s.told[session], agent.Told{Time: time.Now(), Size: -1, Facts: value.Get("facts"), Words: value.Get("words"), Name: event})
	}
	return h
}

func (s *scene) read(path string) (turns []*agent.Turn) {
	reader := newReader(s.home).Hearing(func(session string) ([]agent.Told, error) { return s.told[session], nil })
	_, err := reader.Read(path, nil, func(turn *agent.Turn) error {
		turns = append(turns, turn)
		return nil
	})
	require.NoError(s, err)
	return turns
}

func TestATranscriptAlone(t *testing.T) {
	s := newScene(t)
	path := s.write("work-my-shop", "s/s.jsonl",
		ask("Fix it"), say("Looking.\n\n[REDACTED]"), say("[REDACTED]"),
		use("Write", `{"path":"/work/my_shop/a.py","contents":"one\ntwo\n"}`),
		use("StrReplace", `{"path":"/work/my_shop/a.py","old_string":"two","new_string":"2"}`),
		use("ApplyPatch", `"*** Begin Patch\n*** Delete File: b.py\n*** End Patch"`),
		use("Shell", `{"command":"ls","working_directory":"/tmp"}`),
		use("CallMcpTool", `{"server":"user-db","toolName":"query","arguments":{"sql":"select 1"}}`),
		use("TodoWrite", `{"todos":[{"id":"1","content":"Test","status":"pending"}]}`),
		use("AskQuestion", `{"questions":[{"prompt":"Which?"}]}`),
		use("CreatePlan", `{"plan":"First this"}`),
		`{"type":"turn_ended","status":"error","error":"Usage limit"}`,
		message("user", "<system_reminder>Plan mode</system_reminder>"),
		message("user", "<cursor_commands>\n--- Cursor Command: diary ---\nIts text\n</cursor_commands>\n"+stamp+"<user_query>today</user_query>"),
		use("CallDynamicTool", `{"namespace":"cursor","toolName":"TodoWrite","arguments":{"merge":true,"todos":[{"id":"1","status":"completed"}]}}`),
		`{"type":"turn_ended","status":"error","error":"User aborted request"}`)
	turns := s.read(path)
	require.Len(t, turns, 2)
	first, second := turns[0], turns[1]
	assert.Equal(t, "2623bc500ee26309", first.ID(), "ids are frozen")
	assert.Equal(t, time.Date(2026, 9, 1, 18, 31, 1, 0, time.UTC), second.Start)
	assert.Equal(t, "/work/my_shop", second.Cwd)
	assert.Equal(t, []string{"Looking.", "First this"}, first.Replies)
	require.Len(t, first.Edits, 3)
	assert.Equal(t, "@@ -1,2 +1,2 @@\n one\n-two\n+2\n", first.Edits[1].Diff)
	assert.Equal(t, "/work/my_shop/b.py", first.Edits[2].Path)
	assert.Nil(t, first.Commands[0].Exit)
	assert.Equal(t, []string{"mcp__db__query", "sql: select 1", "Which?"}, []string{first.Steps[6].Name, first.Steps[6].Input, first.Steps[7].Text})
	assert.Equal(t, []string{"Usage limit"}, first.Errors)
	assert.Equal(t, []string{"/diary today", "Test", "completed"}, []string{second.Prompts[0], second.Tasks[0].Subject, second.Tasks[0].Status})
	assert.Empty(t, second.Errors)
	assert.Equal(t, agent.Survey{Records: 14}, newReader(s.home).Survey(path))

	renamed := `{"role":"assistant","parts":[]}`
	assert.True(t, newReader(s.home).Survey(s.write("p", "t.jsonl", renamed, renamed, renamed, ended)).Drifts())
}

func TestWhatHooksAdd(t *testing.T) {
	s := newScene(t)
	path := s.write("c-shop", "s.jsonl", ask("Go"),
		use("StrReplace", `{"path":"/c:/shop/a.py","old_string":"x","new_string":"good"}`),
		use("StrReplace", `{"path":"c:\\shop\\a.py","old_string":"y","new_string":"bad"}`),
		use("Shell", `{"command":"make"}`), use("Shell", `{"command":"make"}`), use("Shell", `{"command":"rm -r ."}`),
		use("Task", `{"prompt":"Run the tests","subagent_type":"explore"}`), say("Done"), ended)
	child := s.write("c-shop", "s/subagents/k.jsonl", ask("Run the tests"), use("Shell", `{"command":"pytest"}`), say("They pass"))
	s.hook("s", "postToolUseFailure", `"tool_name":"Write","tool_input":{"file_path":"c:\\shop\\a.py","new_string":"bad"},"error_message":"not found"`)
	s.hook("s", "postToolUseFailure", `"tool_name":"Shell","tool_input":{"command":"make"},"error_message":"no rule","failure_type":"error"`)
	s.hook("s", "postToolUse", `"tool_name":"Shell","tool_input":{"command":"make"},"tool_output":"{\"output\":\"built\",\"exitCode\":0}"`)
	s.hook("s", "postToolUseFailure", `"tool_name":"Shell","tool_input":{"command":"rm -r ."},"failure_type":"permission_denied"`)
	s.hook("k", "postToolUse", `"tool_name":"Shell","tool_input":{"command":"pytest"},"tool_output":"{\"output\":\"3 passed\",\"exitCode\":0}"`)
	assert.Nil(t, s.hook("s", "postToolUse", `"tool_name":"Read","tool_output":"a file's text"`).Words)
	stop := s.hook("s", "stop", `"model":"default","input_tokens":10,"workspace_roots":["/c:/other","/c:/shop"]`)
	assert.Equal(t, path, stop.Transcript)
	assert.Equal(t, path, newReader(s.home).Main(child))

	turn := s.read(path)[0]
	assert.Equal(t, []any{"c:/shop", []string{"c:/other"}}, []any{turn.Cwd, turn.Nearby})
	require.Len(t, turn.Edits, 1)
	assert.Equal(t, []any{"c:/shop/a.py", []string{"good"}}, []any{turn.Edits[0].Path, turn.Edits[0].Added})
	assert.Equal(t, []string{"not found", "Command failed: no rule"}, turn.Errors)
	require.Len(t, turn.Commands, 3)
	assert.Equal(t, "built", turn.Commands[1].Output)
	assert.Equal(t, "3 passed", turn.Steps[6].Steps[0].Output)
	assert.Equal(t, []string{"Go", "Done"}, append(turn.Prompts, turn.Replies...))
	assert.Equal(t, []entry.Tokens{{Model: "auto", Input: 10}}, turn.Tokens)
	assert.Len(t, turn.Claims, 5)
}

func TestAFolderIsFoundByItsDashedName(t *testing.T) {
	s := newScene(t)
	dir := filepath.Join(s.home, "my.shop")
	require.NoError(t, os.Mkdir(dir, 0o700))
	path := s.write(dashed(dir), "s.jsonl", ask("Go"))
	assert.Equal(t, dir, s.read(path)[0].Cwd)

	other := filepath.Join(s.home, "my", "shop")
	require.NoError(t, os.MkdirAll(other, 0o700))
	turn := s.read(path)[0]
	assert.Equal(t, []string{"", dashed(dir)}, []string{turn.Cwd, turn.Blurred})
	assert.ElementsMatch(t, []string{dir, other}, turn.Nearby)

	s.write(dashed(dir), "../.workspace-trusted", fmt.Sprintf(`{"workspacePath":%q}`, other))
	assert.Equal(t, other, s.read(path)[0].Cwd)
}

func TestAChatThatMovedRepeatsNoTurn(t *testing.T) {
	s := newScene(t)
	shared := []string{ask("One"), say("Done"), ended, ask("Move"), use("GetMcpTools", `{"toolName":"move_agent_to_root"}`)}
	before := s.read(s.write("a", "old/old.jsonl", append(shared, ended)...))
	path := s.write("b", "new/new.jsonl", append(shared, say("Moved"), ended, ask("Three"))...)
	after := s.read(path)
	require.Len(t, after, 2)
	assert.Equal(t, []string{before[1].ID(), "Three", "old"}, []string{after[0].ID(), after[1].Prompts[0], after[1].Continues})
}

func TestAnotherMakersAgentIsNeverRun(t *testing.T) {
	home, bin := t.TempDir(), t.TempDir()
	t.Setenv("PATH", bin)
	require.NoError(t, os.WriteFile(filepath.Join(bin, "agent"), nil, 0o700))
	assert.Equal(t, []string{"cursor-agent", "--resume"}, Agent.At(home).Resume.Command)

	require.NoError(t, os.Mkdir(userDir(home), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(userDir(home), "cli-config.json"), nil, 0o600))
	assert.Equal(t, []string{"agent"}, Agent.At(home).Resume.Start)
}

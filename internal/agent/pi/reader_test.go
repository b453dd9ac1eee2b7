package pi

import (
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
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

type object = agent.Object

var noon = time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC)

// session is a transcript with one line for each second.
type session struct{ lines []object }

func newSession() *session {
	return &session{[]object{{"type": "session", "id": "s", "cwd": "/shop", "timestamp": noon}}}
}

func (s *session) now() time.Time { return noon.Add(time.Duration(len(s.lines)) * time.Second) }

func (s *session) add(line object) *session {
	line["id"], line["timestamp"] = fmt.Sprintf("%08x", len(s.lines)), s.now()
	s.lines = append(s.lines, line)
	return s
}

func (s *session) say(message object) *session {
	return s.add(object{"type": "message", "message": message})
}

func (s *session) prompt(text string) *session { return s.typedAgo(0, text) }

func (s *session) typedAgo(ago time.Duration, text string) *session {
	return s.say(object{"role": "user", "content": text, "timestamp": s.now().Add(-ago).UnixMilli()})
}

func (s *session) reply(text string) *session {
	return s.say(object{"role": "assistant", "content": []object{{"type": "text", "text": text}}, "model": "m", "usage": object{"output": 1}})
}

func (s *session) use(tool string, input object, output string, further object) *session {
	id := fmt.Sprint("call", len(s.lines))
	s.say(object{"role": "assistant", "content": []object{{"type": "toolCall", "id": id, "name": tool, "arguments": input}}})
	result := object{"role": "toolResult", "toolCallId": id, "content": []object{{"type": "text", "text": output}}}
	for key, value := range further {
		result[key] = value
	}
	return s.say(result)
}

func (s *session) turns(t *testing.T) []*agent.Turn {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.jsonl")
	samples.Write(t, path, string(agent.Lines(s.lines)))
	return read(t, path)
}

func read(t *testing.T, path string) (turns []*agent.Turn) {
	t.Helper()
	_, err := New("/home/dev").Read(path, nil, func(turn *agent.Turn) error {
		turns = append(turns, turn)
		return nil
	})
	require.NoError(t, err)
	return turns
}

func TestIDsAreFrozen(t *testing.T) {
	home := t.TempDir()
	samples.Load(t, "pi/basic", home).Install(t)
	turn := read(t, New(home).Locate("01a2b4b6-1637-702d-a493-491bd9fa56c0"))[0]
	assert.Equal(t, "3e826398@1798328163016 ab85b0e77171ad36", turn.Key+" "+turn.ID())
}

func TestOnlyWhatIsTypedDuringTheWorkJoinsIt(t *testing.T) {
	sleep := object{"command": "sleep 9"}
	turns := newSession().prompt("one").use("bash", sleep, "", nil).typedAgo(1500*time.Millisecond, "steer").
		use("bash", sleep, "", nil).prompt("after a crash").turns(t)
	require.Len(t, turns, 2)
	assert.Equal(t, []string{"one", "steer"}, turns[0].Prompts)
}

func TestAPromptIsWhatWasTyped(t *testing.T) {
	_, command, _ := strings.Cut(template("diary", "Write", "Long text\n"), "\n---\n")
	for sent, want := range map[string]string{
		strings.Replace(command, "$ARGUMENTS", "be short", 1):                                     "/diary be short",
		"<skill name=\"pdf\" location=\"/s/SKILL.md\">\nText\n</skill>\n\nfill it":                "/skill:pdf fill it",
		"<file name=\"/a\">\n</file>\nkey\n</file>\n<file name=\"/b.png\"></file>\nCompare these": "@/a @/b.png Compare these",
		"Parse <file name=\"a\"></file>\nfor me":                                                  "Parse <file name=\"a\"></file>\nfor me",
	} {
		assert.Equal(t, []string{want}, newSession().prompt(sent).turns(t)[0].Prompts)
	}
}

func TestAForkHasOnlyItsOwnTurns(t *testing.T) {
	write := object{"path": "a", "content": "x\n"}
	s := newSession().prompt("old").use("write", write, "", nil).reply("done")
	s.lines[0]["parentSession"], s.lines[0]["timestamp"] = `C:\gone\2026-07-01T12-00-00-000Z_my_parent.jsonl`, s.now().Add(-time.Millisecond)
	turns := s.prompt("new").use("write", write, "", nil).turns(t)
	require.Len(t, turns, 1)
	assert.Equal(t, []any{"new", "my_parent", entry.Modified}, []any{turns[0].Prompts[0], turns[0].Continues, turns[0].Edits[0].Change})
}

func TestAWrittenFileIsNewUnlessTheSessionHasMetIt(t *testing.T) {
	write := func(path string) object { return object{"path": path, "content": "new\n"} }
	turns := newSession().prompt("one").use("read", object{"path": "old"}, "x\n", nil).use("read", object{"path": "none"}, "ENOENT", object{"isError": true}).
		prompt("two").use("write", write("old"), "", nil).use("write", write("none"), "", nil).
		use("read", object{"path": "@/home/dev/seen"}, "was\n", nil).use("write", write("~/seen"), "", nil).turns(t)
	assert.Equal(t, []agent.Edit{
		{Path: "/shop/old", Change: entry.Modified, Added: []string{"new"}, Guessed: true, Diff: "@@\n+new\n", Flaw: entry.Excerpt},
		{Path: "/shop/none", Change: entry.Created, Added: []string{"new"}, Guessed: true, Diff: "@@ -0,0 +1 @@\n+new\n"},
		{Path: "/home/dev/seen", Change: entry.Modified, Added: []string{"new"}, Removed: 1, Guessed: true, Diff: "@@ -1 +1 @@\n-was\n+new\n"},
	}, turns[1].Edits)
}

func TestHowACommandEnds(t *testing.T) {
	for output, want := range map[string]struct {
		commands int
		exit     *int
		errors   []string
	}{
		"no\n\nCommand exited with code 4":    {1, new(4), []string{"Exit code 4: no"}},
		"half\n\nCommand aborted":             {1, nil, nil},
		"Command timed out after 1 seconds":   {1, nil, []string{"Command timed out after 1 seconds"}},
		"Blocked by the permission extension": {0, nil, []string{"Blocked by the permission extension"}},
	} {
		turn := newSession().prompt("run").use("bash", object{"command": "make"}, output, object{"isError": true}).turns(t)[0]
		assert.Equal(t, want.errors, turn.Errors, output)
		require.Len(t, turn.Commands, want.commands, output)
		for _, command := range turn.Commands {
			assert.Equal(t, want.exit, command.Exit, output)
		}
	}
}

func TestAScriptGivesItsEditsButNotWhatItRead(t *testing.T) {
	turn := newSession().prompt("script").use("codemode", object{"code": "…"}, "the file's text", object{
		"details": object{"calls": []object{{"id": "c/2", "args": `{"path":"big","content":"line\nli…`}}},
		"nestedCalls": object{"calls": []object{
			{"id": "c/1", "name": "read", "status": "ok", "arguments": object{"path": "a"}},
			{"id": "c/2", "name": "write", "status": "ok", "argumentsBytes": 9000},
		}},
	}).turns(t)[0]
	assert.Equal(t, []agent.Edit{{Path: "/shop/big", Change: entry.Created, Guessed: true, Flaw: entry.Cut}}, turn.Edits)
	assert.NotContains(t, fmt.Sprint(turn.Steps), "the file's text")
}

func TestAScriptDoesNotRepeatWhatAServerSaid(t *testing.T) {
	calls := []object{{"id": "c/1", "name": "mcp__git_diary__diary_read", "status": "ok", "arguments": object{}}}
	turn := newSession().prompt("script").use("codemode", object{"code": "…"}, "an old entry", object{"nestedCalls": object{"calls": calls}}).turns(t)[0]
	require.Len(t, turn.Steps, 3)
	assert.Empty(t, turn.Steps[1].Output)
}

func TestRequestsBesideTheConversationCount(t *testing.T) {
	turn := newSession().prompt("one").reply("done").
		add(object{"type": "branch_summary", "usage": object{"output": 10}}).
		add(object{"type": "usage", "model": "m", "usage": object{"cacheRead": 100}}).turns(t)[0]
	assert.Equal(t, []entry.Tokens{{Model: "m", Output: 11}}, turn.Tokens)
	assert.Equal(t, []any{true, int64(100)}, []any{turn.Usage[1].Overhead, turn.Usage[1].CacheRead})
}

func TestARebuiltSessionGivesOnlyNewTurns(t *testing.T) {
	home := t.TempDir()
	samples.Write(t, settings(home).Path, `{"defaultModel": "usual"}`)
	id, files := rebuild(home, &agent.Conversation{Dir: "/shop", Now: noon, Messages: []agent.Message{
		{Role: agent.User, Text: agent.Opening("before") + "old"}, {Role: agent.Shell, Text: "make", Exit: 2}, {Role: agent.Assistant, Text: "done"},
	}})
	samples.Write(t, files[0].Path, string(files[0].Data)+string(agent.Lines(newSession().prompt("new").lines[1:])))
	assert.Contains(t, string(files[0].Data), `"modelId":"usual"`)
	path := New(home).Locate(id)
	assert.Equal(t, filepath.Join(home, ".pi/agent/sessions/--shop--"), filepath.Dir(path))
	turns := read(t, path)
	require.Len(t, turns, 1)
	assert.Equal(t, []string{"new", "before"}, []string{turns[0].Prompts[0], turns[0].Continues})
}

func TestSessionsAreFoundInTheFolderOfTheSettings(t *testing.T) {
	home := t.TempDir()
	path := filepath.Join(home, "chats", "2026-07-01T12-00-00-000Z_s.jsonl")
	samples.Write(t, path, "")
	samples.Write(t, settings(home).Path, `{"sessionDir": "~/chats"}`)
	assert.Equal(t, path, New(home).Locate("s"))
}

// Its copies would else be recorded under the fork's folder, past a rule that skips the parent's.
func TestAForkOfAFileWithAnyNameHasOnlyItsOwnTurns(t *testing.T) {
	s := newSession().prompt("old").reply("done")
	s.lines[0]["parentSession"], s.lines[0]["timestamp"] = "/secret/chat.jsonl", s.now().Add(-time.Millisecond)
	turns := s.prompt("new").turns(t)
	require.Len(t, turns, 1)
	assert.Equal(t, []string{"new"}, turns[0].Prompts)
}

package agent_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/gemini"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

// chat is a session of Gemini CLI that gains a message each second.
type chat struct {
	second   int
	messages []string
}

func newChat() *chat { return new(chat).add("user", members{"content": "Go"}) }

func (c *chat) add(kind string, message members) *chat {
	if message["id"] == nil {
		message["id"] = fmt.Sprint("m", c.second)
	}
	message["timestamp"] = stamp(c.second)
	c.messages = append(c.messages, encoded(ofType(kind, message)))
	c.second++
	return c
}

func (c *chat) call(name, status string, args, response members, display any) *chat {
	return c.add("gemini", members{"model": "m", "toolCalls": []members{{
		"id": fmt.Sprint("c", c.second), "name": name, "status": status, "args": args, "timestamp": stamp(c.second),
		"result": []members{{"functionResponse": members{"response": response}}}, "resultDisplay": display,
	}}})
}

func (c *chat) edit(name, path, before, after string) *chat {
	output := members{"output": "Successfully modified it. Here is the updated code:"}
	return c.call(name, "success", members{}, output, members{"filePath": path, "originalContent": before, "newContent": after})
}

func chatsIn(t *testing.T, home string) string {
	t.Helper()
	project := filepath.Join(home, ".gemini", "tmp", "shop")
	samples.Write(t, filepath.Join(project, ".project_root"), "/shop")
	return filepath.Join(project, "chats")
}

func (c *chat) write(t *testing.T, home string) string {
	t.Helper()
	path := filepath.Join(chatsIn(t, home), "session-2026-07-01T12-00-abcdefgh.jsonl")
	samples.Write(t, path, lines(`{"sessionId":"abcdefgh-1","projectHash":"0"}`)+lines(c.messages...))
	return path
}

func (c *chat) turns(t *testing.T) []*agent.Turn {
	t.Helper()
	home := t.TempDir()
	return readByLines(t, gemini.New(home), c.write(t, home))
}

func TestGeminiCallsAreSteps(t *testing.T) {
	t.Parallel()
	content := members{"output": "the content"}
	turn := newChat().
		call("read_file", "success", members{"file_path": "cart.py"}, content, "").
		call("grep_search", "success", members{"pattern": "total", "dir_path": "src"}, content, "").
		call("google_web_search", "success", members{"query": "rounding"}, content, "").
		call("activate_skill", "success", members{"name": "ship"}, content, "").
		call("write_todos", "success", members{"todos": []members{{"description": "Round"}}}, content, "").
		call("run_shell_command", "success", members{"command": "ls"}, members{"output": "Output: none\nExit Code: 2"}, "none").
		call("run_shell_command", "cancelled", members{"command": "rm a"}, members{"error": "Reason: User denied execution."}, "").
		call("replace", "error", members{"file_path": "cart.py"}, members{"error": "No match"}, "").
		call("mcp_notes_find", "success", members{"q": "cart"}, members{"output": "<untrusted_context>\nNone.\n</untrusted_context>"}, "").
		turns(t)[0]
	assert.Equal(t, []string{
		"prompt | Go", "read | /shop/cart.py", "read | /shop/src | total", "read | rounding", "tool | activate_skill | name: ship",
		"command | ls | none | exit 2", "command | rm a | Reason: User denied execution. | failed",
		"edit | /shop/cart.py | No match | failed", "tool | mcp__notes__find | q: cart | None.",
	}, storyOf(turn.Steps))
	assert.Equal(t, 1, turn.Usage[0].WebSearches)
}

func TestGeminiDiffsKeepLineEnds(t *testing.T) {
	t.Parallel()
	root := filepath.ToSlash(t.TempDir())
	samples.Write(t, root+"/replaced", "one\r\nTWO\r\n")
	turns := newChat().
		edit("replace", root+"/replaced", "one\ntwo\n", "one\nTWO\n").
		edit("write_file", root+"/written", "one\r\n", "eins\nzwei").
		edit("write_file", root+"/latin", "caf\uFFFD\n", "tea\n").
		call("replace", "success", members{"file_path": root + "/new", "new_string": "new"}, members{"output": "Created new file"}, "Created new").
		call("replace", "success", members{"file_path": root + "/told", "old_string": "a", "new_string": "b"}, members{}, "").
		turns(t)
	after, flawed := afterEdits(t, map[string]string{"replaced": "one\r\ntwo\r\n", "written": "one\r\n"}, root, turns)
	assert.Equal(t, map[string]string{"replaced": "one\r\nTWO\r\n", "written": "eins\r\nzwei", "new": "new"}, after)
	assert.Equal(t, []string{"latin", "told"}, flawed)
}

func TestGeminiKeepsPlansAndAllThatTheUserTyped(t *testing.T) {
	t.Parallel()
	const plan = "/home/ann/.gemini/tmp/shop/1/plans/coupons.md"
	steering := func(words string) members {
		return members{"text": "User steering update:\n<user_input>\n" + words + "\n</user_input>\nInternal instruction: adapt."}
	}
	result := members{"functionResponse": members{}}
	turn := newChat().
		call("ask_user", "success", members{"questions": []members{{"question": "Stack?"}}}, members{"output": `{"answers":{"0":"No"}}`}, "").
		add("user", members{"content": []members{steering("be brief"), result}}).
		add("user", members{"content": []members{steering("[Background command completed successfully]"), result}}).
		edit("write_file", plan, "", "# One").
		call("exit_plan_mode", "success", members{"plan_filename": "coupons.md"},
			members{"output": "Plan rejected. User feedback: add tests\n\nThe plan is stored at: " + plan}, "").
		edit("write_file", plan, "# One", "# Two").
		add("gemini", members{"content": "Better?"}).turns(t)[0]
	assert.Equal(t, []string{
		"prompt | Go", "question | Stack? | No", "prompt | be brief", "edit | " + plan, "plan | # One",
		"prompt | add tests", "edit | " + plan, "plan | # Two", "reply | Better?",
	}, storyOf(turn.Steps))
	assert.Equal(t, []string{"Go", "No", "be brief", "add tests"}, turn.Prompts)
}

func TestGeminiNoticesAreNoPrompts(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	path := newChat().add("gemini", members{"content": "Done"}).
		add("user", members{"content": "The hook wants tests", "displayContent": "Go"}).add("gemini", members{"content": "Tested"}).
		add("user", members{"content": "System: Potential loop detected. Step back."}).add("gemini", members{"content": "Stopped"}).
		add("user", members{"content": "Go"}).write(t, home)
	turns := readByLines(t, gemini.New(home), path)
	assert.Equal(t, [][]string{{"Go"}, {"Go"}}, promptsOf(turns))
	assert.Equal(t, []string{"Done", "Tested", "Stopped"}, turns[0].Replies)

	turns, _ = read(t, knowing(gemini.New(home), "m4"), path, nil)
	assert.Equal(t, [][]string{{"Go"}, nil, {"Go"}}, promptsOf(turns))
}

func TestOnlyLaterTurnsOfAnImportedChatCount(t *testing.T) {
	t.Parallel()
	c := (&chat{second: 30}).add("info", members{"id": "import-1", "content": "Imported session from a.json"})
	c.second = 0
	c.add("user", members{"content": "Copied"}).add("gemini", members{"content": "Copied too"})
	c.second = 40
	assert.Equal(t, [][]string{{"Real"}}, promptsOf(c.add("user", members{"content": "Real"}).turns(t)))
}

func TestSubagentBesideItsSessionIsPartOfIt(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	write := func(minute, kind string, c *chat) string {
		path := filepath.Join(chatsIn(t, home), "session-2026-07-01T12-"+minute+"-abcdefgh.json")
		messages := c.messages[0]
		for _, message := range c.messages[1:] {
			messages += "," + message
		}
		samples.Write(t, path, fmt.Sprintf(`{"sessionId":"abcdefgh-1","projectHash":"0","pad":%5000d,"messages":[%s],"kind":%q}`, 0, messages, kind))
		return path
	}
	parent := newChat().call("codebase_investigator", "success", members{"objective": "Survey"}, members{"output": "Finished"}, "")
	parent.second = 9
	path := write("00", "main", parent.add("gemini", members{"content": "In cart.py"}))
	write("01", "subagent", (&chat{second: 2}).add("user", members{"content": "Your task: Survey, at length"}).
		call("glob", "success", members{"pattern": "*.py"}, members{}, "").
		call("complete_task", "success", members{"report": members{"summary": "Only cart.py"}}, members{}, ""))
	write("02", "subagent", (&chat{second: 6}).add("user", members{"content": "Old sessions\nAnalyze the session index above."}))
	reader := gemini.New(home)
	require.Equal(t, []string{path}, sessions(t, reader))
	assert.Equal(t, path, reader.Locate("abcdefgh-1"))
	turns, _ := read(t, reader, path, nil)
	require.Len(t, turns, 1)
	assert.Equal(t, []string{
		"prompt | Go", "agent | codebase_investigator | Survey", "  read | *.py", "  reply | Only cart.py", "reply | In cart.py",
	}, storyOf(turns[0].Steps))
}

func TestResponsesLostInAGeminiDocumentMakeAFloor(t *testing.T) {
	t.Parallel()
	for secondCallAt, isFloor := range map[int]bool{2: false, 3: true} {
		calls := []members{{"id": "a", "name": "glob", "timestamp": stamp(2)}, {"id": "b", "name": "glob", "timestamp": stamp(secondCallAt)}}
		c := newChat().add("gemini", members{"model": "m", "content": "Done", "tokens": members{"input": 5}, "toolCalls": calls})
		home := t.TempDir()
		path := filepath.Join(chatsIn(t, home), "session-2026-07-01T12-00-abcdefgh.json")
		samples.Write(t, path, `{"sessionId":"abcdefgh-1","projectHash":"0","messages":[`+c.messages[0]+","+c.messages[1]+"]}")
		var floors []bool
		_, err := gemini.New(home).Read(path, nil, func(turn *agent.Turn) error {
			floors = append(floors, turn.Usage[0].AtLeast)
			return nil
		})
		require.NoError(t, err)
		assert.Equal(t, []bool{isFloor}, floors)
		assert.False(t, c.turns(t)[0].Usage[0].AtLeast, "the log of updates loses none")
	}
}

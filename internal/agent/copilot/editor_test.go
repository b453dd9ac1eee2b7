package copilot

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

func newEditorChat(t *testing.T, workspace string) *chat {
	c := &chat{t: t, home: t.TempDir()}
	dir := filepath.Join(editorStorages(c.home)[0], "abc")
	c.path = filepath.Join(dir, editorFolder, editorTranscripts, "one.jsonl")
	samples.Write(t, filepath.Join(dir, "workspace.json"), workspace)
	c.add("session.start", object{"sessionId": "one", "vscodeVersion": "1.119.0", "startTime": timeOf(-60)})
	return c
}

func TestAChatInTheEditor(t *testing.T) {
	c := newEditorChat(t, `{"folder": "file:///my%20shop"}`)
	c.ask("History, written again under a new id")
	c.lines[1]["timestamp"] = timeOf(-60)
	c.ask("History that was restored just now")
	c.add("assistant.turn_start", object{"turnId": "1.0"})
	c.ask("Build")
	c.use("manage_todo_list", object{"todoList": []object{{"title": "Write", "status": "in-progress"}, {"title": "Test", "status": "not-started"}}}, "")
	c.use("create_file", `{"filePath": "/my shop/a", "content": "x\n"}`, "")
	c.use("multi_replace_string_in_file", object{"replacements": []object{
		{"filePath": "/my shop/a", "oldString": "x", "newString": "y"}, {"filePath": "/my shop/b", "oldString": "p", "newString": "q"},
	}}, "")
	c.use("apply_patch", object{"input": "*** Begin Patch\n*** Delete File: /my shop/c\n*** End Patch"}, "")
	c.use("mcp_github_get_me", object{}, "")
	outer := c.start("runSubagent", object{"prompt": "Look around"})
	c.ask("Look around")
	c.use("read_file", object{"filePath": "/my shop/a"}, "")
	c.say("Seen.")
	c.end(outer, "", "")
	c.use("run_in_terminal", object{"command": "make"}, "")
	c.say("Waiting.")
	c.ask("[Terminal 7 notification: command completed]")
	c.say("Built.")
	samples.Write(t, c.path, string(agent.Lines(c.lines)))
	turns := readAll(t, c.home, c.path)
	c.lines = slices.Delete(c.lines, 2, 4) // the editor writes a history at once
	require.Equal(t, turns, c.turns())
	require.Equal(t, [][]string{{"Build"}}, promptsOf(turns))
	turn := turns[0]
	assert.Equal(t, "/my shop", turn.Cwd)
	assert.Equal(t, []string{"prompt", "edit", "edit", "edit", "edit", "mcp__github__get_me", "agent[read reply]", "command", "reply", "reply"}, outline(turn.Steps))
	assert.Equal(t, "@@ -1 +1 @@\n-x\n+y\n", turn.Edits[1].Diff)
	assert.Equal(t, []string{":Write:in_progress[]", ":Test:pending[]"}, tasksOf(turn))
	assert.Nil(t, turn.Commands[0].Exit)
	assert.False(t, opens(c.path, turn.Cwd))
}

func TestTheFolderOfAWindow(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	samples.Write(t, dir+"/all.code-workspace", `{"folders": [{"path": "shop"}, {"path": "other"}] /* both */}`)
	for workspace, want := range map[string]string{
		`{"folder": "file:///c%3A/shop"}`:                        filepath.FromSlash("C:/shop"),
		`{"folder": "vscode-remote://wsl%2Bdebian/srv/shop"}`:    "/srv/shop",
		`{"workspace": "file://` + dir + `/all.code-workspace"}`: dir + "/shop",
		``: "/used",
	} {
		c := newEditorChat(t, workspace)
		c.ask("Look")
		c.start("read_file", object{"filePath": "/used/file"})
		samples.Write(t, c.path, string(agent.Lines(c.lines)))
		assert.Equal(t, want, readAll(t, c.home, c.path)[0].Cwd, workspace)
	}
}

func TestAWindowWithoutAKnownFolderCouldBeAnyProject(t *testing.T) {
	for workspace, want := range map[string]string{``: agent.AnyFolder, `{"folder": "file:///srv/shop"}`: ""} {
		c := newEditorChat(t, workspace)
		c.ask("Look")
		samples.Write(t, c.path, string(agent.Lines(c.lines)))
		assert.Equal(t, want, readAll(t, c.home, c.path)[0].Blurred, workspace)
	}
}

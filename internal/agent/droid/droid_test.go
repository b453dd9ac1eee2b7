package droid_test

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
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/agent/droid"
	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

func read(t *testing.T, reader agent.Reader, path string) (turns []*agent.Turn) {
	t.Helper()
	_, err := reader.Read(path, nil, func(turn *agent.Turn) error {
		turns = append(turns, turn)
		return nil
	})
	require.NoError(t, err)
	return turns
}

// session writes a transcript, and a total of input tokens. A record that is only a message's members gets an envelope.
func session(t *testing.T, dir, id, header string, input int, records ...string) (path string) {
	t.Helper()
	var text strings.Builder
	fmt.Fprintf(&text, `{"type":"session_start","id":%q,"cwd":"/shop"%s}`+"\n", id, header)
	for i, record := range records {
		if !strings.HasPrefix(record, "{") {
			record = fmt.Sprintf(`{"type":"message","id":"%s%d","timestamp":"2026-07-01T10:00:%02dZ","message":{%s}}`, id, i, i, record)
		}
		text.WriteString(record + "\n")
	}
	path = filepath.Join(dir, id+".jsonl")
	samples.Write(t, path, text.String())
	samples.Write(t, filepath.Join(dir, id+".settings.json"), fmt.Sprintf(`{"model":"model-%s","tokenUsage":{"inputTokens":%d}}`, id, input))
	return path
}

func turnsOf(t *testing.T, records ...string) []*agent.Turn {
	t.Helper()
	return read(t, droid.New(t.TempDir()), session(t, t.TempDir(), "s", "", 0, records...))
}

const reply = `"role":"assistant","content":[{"type":"text","text":"Done."}]`

func user(text string) string {
	return fmt.Sprintf(`"role":"user","content":[{"type":"text","text":%q}]`, text)
}

func call(id, name string, input agent.Object) string {
	text, _ := json.Marshal(input)
	return fmt.Sprintf(`"role":"assistant","content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]`, id, name, text)
}

func result(id, output string) string {
	return fmt.Sprintf(`"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":%q,"is_error":%t}]`, id, output, strings.HasPrefix(output, "Error"))
}

func TestIDsAreFrozen(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	sample := samples.Load(t, "droid/basic", home)
	sample.Install(t)
	turns := read(t, droid.New(home), sample.Transcript("e83ada48"))
	assert.Equal(t, "155d141d-dab1-4660-90b6-2d2b711056be 822783acae00f85f", turns[0].Key+" "+turns[0].ID())
}

func TestPrompts(t *testing.T) {
	t.Parallel()
	_, ours, _ := strings.Cut(droid.Agent.Setup("").Commands.Wrap("diary", "", "Write a note."), "---\n\n")
	notification := func(text string) string { return user("<system-notification>\n" + text + "\n</system-notification>") }
	var prompts [][]string
	for _, turn := range turnsOf(t,
		user("Error: the model is set up wrongly")+`,"visibility":"both"`,
		user("<system-reminder>Context</system-reminder>Fix it"), user("Request interrupted by user"),
		notification("Prepare release 2"), notification("Background task completed.\ntask_id: 1"),
		notification(strings.ReplaceAll(ours, "$ARGUMENTS", "briefly")),
		call("c", "AskUser", nil), result("c", "1. [question] Which?\n[answer] Red\n\n2. [question] How many?\n[answer] 3"),
	) {
		prompts = append(prompts, turn.Prompts)
	}
	assert.Equal(t, [][]string{{"Fix it"}, {"Prepare release 2"}, {"/diary briefly", "Red", "3"}}, prompts)
}

func TestATurnWithHooksEndsWithItsOutcome(t *testing.T) {
	t.Parallel()
	hook := `"role":"user","content":[],"visibility":"user_only","hookEventName":"SessionStart"`
	assert.True(t, turnsOf(t, user("Go"), reply)[0].Done)
	assert.False(t, turnsOf(t, hook, user("Go"), reply)[0].Done)
	failed := turnsOf(t, hook, user("Go"), user("BYOK Error: 400\n\nTips")+`,"visibility":"user_only"`,
		`{"type":"agent_turn_outcome","reason":"model_request_rejected"}`)[0]
	assert.True(t, failed.Done)
	assert.Equal(t, []string{"BYOK Error: 400"}, failed.Errors)
}

func TestTools(t *testing.T) {
	t.Parallel()
	turn := turnsOf(t, user("Go"),
		call("1", "TodoWrite", agent.Object{"todos": "1. [completed] One\n2. [x] Two"}), result("1", "ok"),
		call("2", "stock___count", agent.Object{"item": "hat"}), result("2", "7 left"),
		call("3", "Execute", agent.Object{"command": "make"}), result("3", "Error: Command failed (exit code: 2)\nno rule\n\n[Process exited with code 2]"),
		call("4", "Execute", agent.Object{"command": "rm -r x"}), result("4", "Error: Tool execution cancelled by user"),
	)[0]
	require.Len(t, turn.Tasks, 2)
	assert.Equal(t, []string{"One", "completed", "[x] Two", "pending"}, []string{turn.Tasks[0].Subject, turn.Tasks[0].Status, turn.Tasks[1].Subject, turn.Tasks[1].Status})
	assert.Equal(t, "mcp__stock__count", turn.Steps[1].Name)
	assert.Len(t, turn.Commands, 1)
	assert.Equal(t, []string{"Exit code 2: no rule"}, turn.Errors)
}

func TestEdits(t *testing.T) {
	t.Parallel()
	edit := agent.Object{"file_path": "a", "old_str": "x", "new_str": "y", "change_all": true}
	patch := "*** Begin Patch\n*** Update File: b\n*** Move to: c\n@@\n-x\n+y\n*** Delete File: d\n*** Add File: e\n+z\n*** End Patch"
	edits := turnsOf(t, user("Go"),
		call("1", "Edit", edit), result("1", `{"diffLines":[{"type":"unchanged","content":"k","lineNumber":{"old":4,"new":4}},
			{"type":"removed","content":"x","lineNumber":{"old":5}},{"type":"added","content":"y","lineNumber":{"new":5}},{"type":"unchanged","content":"…"},
			{"type":"removed","content":"x","lineNumber":{"old":20}},{"type":"added","content":"y","lineNumber":{"new":20}}]}`),
		call("2", "Edit", agent.Object{"file_path": "a", "old_str": "x\ny", "new_str": " x\nz"}),
		result("2", `{"diffLines":[{"type":"removed","content":"y","lineNumber":{"old":2}},{"type":"added","content":"z","lineNumber":{"new":2}}]}`),
		call("3", "ApplyPatch", agent.Object{"input": patch}), result("3", `{"files":[{"file_path":"/shop/b","diff":"--- previous\n+++ current\n@@ -7,3 +7,3 @@\n k\n-x\n+y"},
			{"file_path":"/shop/d","error":"No such file"},{"file_path":"/shop/e","display_operation":"create","content":"z"}]}`),
		call("4", "Create", agent.Object{"file_path": "f", "content": "z"}), result("4", "{}"),
	)[0].Edits
	require.Len(t, edits, 6)
	assert.True(t, edits[5].Guessed)
	assert.Equal(t, "@@ -4,2 +4,2 @@\n k\n-x\n+y\n@@ -20 +20 @@\n-x\n+y\n", edits[0].Diff)
	assert.Equal(t, entry.Excerpt, edits[1].Flaw, "the diff lacks a change of white space")
	assert.Equal(t, agent.Edit{Path: "/shop/c", From: "/shop/b", Change: entry.Created, Added: []string{"y"}, Diff: "@@ -7,2 +7,2 @@\n k\n-x\n+y\n"}, edits[3])
	assert.Equal(t, "@@ -0,0 +1 @@\n+z\n\\ No newline at end of file\n", edits[4].Diff)
}

func TestAFileThatAnEarlierTurnReadIsNotNew(t *testing.T) {
	t.Parallel()
	create := func(id, path string) string {
		return call(id, "Create", agent.Object{"file_path": path, "content": "x"})
	}
	edits := turnsOf(t, user("Look"),
		call("1", "Read", agent.Object{"file_path": "a"}), result("1", "text"),
		call("2", "Read", agent.Object{"file_path": "b"}), result("2", "Error: no such file"),
		user("Write"), create("3", "a"), result("3", "{}"), create("4", "b"), result("4", "{}"),
	)[1].Edits
	assert.Equal(t, []entry.Change{entry.Modified, entry.Created}, []entry.Change{edits[0].Change, edits[1].Change})
}

func TestASubagentBelongsToItsCaller(t *testing.T) {
	t.Parallel()
	dir, reader := t.TempDir(), droid.New(t.TempDir())
	path := session(t, dir, "s", "", 10, user("Go"), call("c", "Task", agent.Object{"prompt": "Help"}), result("c", "Done."), reply)
	child := session(t, dir, "child", `,"callingSessionId":"s","callingToolUseId":"c"`, 300_000, user("Help"), reply)
	turns := read(t, reader, path)
	require.Len(t, turns, 1)
	assert.Equal(t, []entry.Tokens{{Model: "model-s", Input: 10}, {Model: "model-child", Input: 300_000}}, turns[0].Tokens)
	assert.Zero(t, turns[0].Usage[1].ContextOver)
	assert.Len(t, turns[0].Steps[1].Steps, 1)
	turns = read(t, reader, child)
	assert.Empty(t, turns)
}

func TestACompactedSessionDoesNotCountItsParentsTokens(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	session(t, dir, "old", "", 100, user("Go"), reply)
	path := session(t, dir, "s", `,"parent":"old"`, 130, `{"type":"compaction_state"}`, user("Go on"), reply)
	turns := read(t, droid.New(t.TempDir()), path)
	require.Len(t, turns, 1)
	assert.Equal(t, "old", turns[0].Continues)
	assert.Equal(t, []entry.Tokens{{Model: "model-s", Input: 30}}, turns[0].Tokens)
}

func TestAForkWithoutItsParentDoublesNothing(t *testing.T) {
	t.Parallel()
	path := session(t, t.TempDir(), "s", `,"parent":"old","forkedAtMessageId":"s1"`, 0, user("Copied"), reply, user("Own"), reply)
	turns := read(t, droid.New(t.TempDir()), path)
	require.Len(t, turns, 1)
	assert.Equal(t, []string{"Own"}, turns[0].Prompts)
}

func TestAnEstimateDoesNotReplaceAShareThatCannotBeRead(t *testing.T) {
	t.Parallel()
	path := session(t, t.TempDir(), "s", "", 100, user("One"), reply, user("Two"), reply)
	reader := droid.New(t.TempDir()).(agent.Apportioner).Heeding(func(id string, _ time.Time) agent.Holding {
		isFirst := id == entry.DeriveID("droid", "s0")
		return agent.Holding{Found: isFirst, Sealed: isFirst}
	})
	turns := read(t, reader, path)
	assert.Empty(t, turns[0].Tokens)
	assert.Equal(t, []entry.Tokens{{Model: "model-s", Input: 50}}, turns[1].Tokens)
}

func TestOnlyNewTurnsOfARebuiltSessionAreRead(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	id, files := droid.Agent.Resume.Rebuild(home, &agent.Conversation{Dir: "/shop", Now: time.Now(), Messages: []agent.Message{
		{Role: agent.User, Text: agent.Opening("old")}, {Role: agent.Shell, Text: "make", Exit: 2}, {Role: agent.Assistant, Text: "It fails."},
	}})
	samples.Write(t, files[0].Path, string(files[0].Data)+`{"type":"message","id":"new","message":{`+user("Go on")+"}}\n")
	reader := droid.New(home)
	turns := read(t, reader, reader.Locate(id))
	require.Len(t, turns, 1)
	assert.Equal(t, "old", turns[0].Continues)
}

func TestItsCallsOfOtherHooksAreItsOwn(t *testing.T) {
	t.Parallel()
	payload := []byte(`{"hook_event_name":"Stop","session_id":"s","transcript_path":"/me/.factory/sessions/-shop/s.jsonl"}`)
	for _, name := range []string{"claude", agent.Plugin} {
		assert.Equal(t, "droid", all.Agents().Hear(name, payload, "").Agent)
	}
}

func TestHooksGoAlsoWhereTheUsersWouldHideThem(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	program, err := os.Executable()
	require.NoError(t, err)
	installer := install.Installer{Clients: all.Agents().Clients(home), Home: home, Program: program}
	_, err = installer.Install(t.Context(), "droid")
	require.NoError(t, err)

	const own = `{"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}`
	file := filepath.Join(home, ".factory", "hooks.json")
	samples.Write(t, file, own)
	assert.Equal(t, health.Fail, installer.Check(t.Context(), "droid")[0].Level)
	_, err = installer.Install(t.Context(), "droid")
	require.NoError(t, err)
	assert.Equal(t, health.OK, installer.Check(t.Context(), "droid")[0].Level)
	text, _ := install.ReadFile(file)
	assert.Equal(t, 1, strings.Count(text, " hook droid"))

	samples.Write(t, file, text+",")
	assert.Contains(t, installer.Check(t.Context(), "droid")[0].What, "cannot be read")
	_, err = installer.Uninstall(t.Context(), "droid")
	require.ErrorContains(t, err, "left untouched")

	samples.Write(t, file, text)
	_, err = installer.Uninstall(t.Context(), "droid")
	require.NoError(t, err)
	text, _ = install.ReadFile(file)
	assert.Equal(t, own, text) //nolint:testifylint // the same bytes

	samples.Write(t, file, `{"hooksDisabled": true}`)
	assert.Equal(t, "Factory Droid has all hooks turned off", installer.Check(t.Context(), "droid")[1].What)
}

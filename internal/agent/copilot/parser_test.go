package copilot

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

// Entries on other machines, and tombstones, depend on these.
func TestIDsAreFrozen(t *testing.T) {
	home := t.TempDir()
	sample := samples.Load(t, "copilot/basic", home)
	sample.Install(t)
	turn := readAll(t, home, sample.Transcript("1163a80f"))[0]
	assert.Equal(t, "f3fed5e6-811e-4147-8c64-f4fbe25e716e dbefd2690e595eba", turn.Key+" "+turn.ID())
}

func TestOnlyTheUsersWordsArePrompts(t *testing.T) {
	c := newChat(t)
	c.ask("Tidy up")
	c.use("ask_user", object{"message": "Which?"}, "User responded: Red")
	c.use("ask_user", object{"question": "Sure?"}, "The user is not available.")
	id := c.start("create", object{"path": "/shop/a"})
	c.add("permission.completed", object{"result": object{"kind": "denied-interactively-by-user", "feedback": "Use tabs"}})
	c.fail(id, "denied", "The user rejected this tool call.")
	c.add("user.message", object{"content": "Be brief", "delivery": "steering"})
	c.add("user.message", object{"content": "A skill's text", "source": "skill-pdf"})
	c.say("Half done.")
	c.add("hook.end", object{"hookType": "agentStop", "output": object{"decision": "block", "reason": "Run the tests"}})
	c.add("user.message", object{"content": "Run the tests", "delivery": "queued"})
	c.add("user.message", object{"content": "Go on", "isAutopilotContinuation": true})
	c.use("task_complete", object{"summary": "Tidy."}, "")
	c.add("user.message", object{"content": "Ship it", "delivery": "queued"})
	turns := c.turns()
	assert.Equal(t, [][]string{{"Tidy up", "Red", "Use tabs", "Be brief"}, {"Ship it"}}, promptsOf(turns))
	assert.Equal(t, []string{"Half done.", "Tidy."}, turns[0].Replies)
	assert.Empty(t, turns[0].Errors)
}

// The later process may run under the skip switch.
func TestWorkAfterARestartJoinsNoEarlierTurn(t *testing.T) {
	c := newChat(t)
	c.ask("Wait")
	c.start("bash", object{"command": "sleep 60"})
	c.add("session.resume", object{"context": object{"cwd": "/shop/src", "branch": "topic"}})
	c.add("user.message", object{"content": "A notice", "source": "system"})
	c.say("Noted.")
	turns := c.turns()
	require.Len(t, turns, 2)
	assert.Empty(t, turns[0].Replies)
	assert.Equal(t, []string{"/shop/src", "/shop", "topic"}, []string{turns[1].Cwd, turns[1].SessionCwd, turns[1].Branch})
}

func TestASubagentStaysInTheTurnThatBeganIt(t *testing.T) {
	c := newChat(t)
	c.ask("Delegate")
	outer := c.start("task", object{"prompt": "Outer"})
	c.runner = "a"
	c.add("subagent.started", object{"toolCallId": outer})
	c.ask("Outer")
	c.runner = ""
	c.end(outer, "Agent started in background", "")
	c.say("Started.")
	c.ask("Meanwhile")
	c.say("Yes.")
	c.runner = "a"
	inner := c.start("task", object{"prompt": "Inner"})
	c.runner = "b"
	c.add("subagent.started", object{"toolCallId": inner, "parentId": "a"})
	c.ask("Inner")
	c.use("create", object{"path": "n.txt", "file_text": "n\n"}, "")
	c.add("session.error", object{"message": "500"})
	turns := c.turns()
	assert.Equal(t, [][]string{{"Delegate"}, {"Meanwhile"}}, promptsOf(turns))
	assert.Equal(t, []string{"prompt", "agent[agent[edit]]", "reply"}, outline(turns[0].Steps))
	assert.Equal(t, "/shop/n.txt", turns[0].Edits[0].Path)
	assert.Equal(t, []string{"500"}, turns[0].Errors)
	assert.Equal(t, []string{"prompt", "reply"}, outline(turns[1].Steps))
}

func TestAForkHasOnlyItsOwnTurnsAndNamesItsParent(t *testing.T) {
	const grandparent, parent = "11111111-0000-4000-8000-000000000000", "22222222-0000-4000-8000-000000000000"
	c := newChat(t)
	c.ask("First")
	c.add("session.info", object{"infoType": "fork", "message": "Forked from " + grandparent + " as " + parent + "."})
	c.ask("Second")
	c.sql(`INSERT INTO todos (id, title) VALUES ('a', 'Old')`)
	c.lines[0]["data"].(object)["startTime"] = timeOf(len(c.lines))
	c.add("session.info", object{"infoType": "fork", "message": `Forked from "Save as PDF" (` + parent + `) as "Save as PDF (fork)" (one).`})
	c.ask("Third")
	c.sql(`INSERT INTO todos (id, title) VALUES ('a', 'New')`)
	c.say("Done.")
	c.ask("With the clock set back")
	c.lines[len(c.lines)-1]["timestamp"] = timeOf(1)
	turns := c.turns()
	assert.Equal(t, [][]string{{"Third"}, {"With the clock set back"}}, promptsOf(turns))
	assert.Equal(t, parent, turns[0].Continues)
	assert.Equal(t, []string{"a:New:pending[]"}, tasksOf(turns[0]))
}

func TestARebuiltSessionGivesOnlyItsNewTurns(t *testing.T) {
	c := &chat{t: t, home: t.TempDir()}
	session, files := rebuild(c.home, &agent.Conversation{Dir: "/shop", Now: time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC), Messages: []agent.Message{
		{Role: agent.User, Text: agent.Opening("old") + "Hello"}, {Role: agent.Shell, Text: "ls"}, {Role: agent.Assistant, Text: "Done."},
	}})
	c.ask("New")
	last := files[len(files)-1]
	samples.Write(t, last.Path, string(last.Data)+string(agent.Lines(c.lines)))
	turns := readAll(t, c.home, New(c.home).Locate(session))
	require.Equal(t, [][]string{{"New"}}, promptsOf(turns))
	assert.Equal(t, []string{session, "old", "/shop"}, []string{turns[0].Session, turns[0].Continues, turns[0].Cwd})
}

func TestWithoutReceiptsTheInputComesFromTheTotals(t *testing.T) {
	c := newChat(t)
	process := func(requests, input, read int) {
		c.ask("Go")
		c.add("assistant.message", object{"content": "Gone.", "model": "m", "outputTokens": 7})
		c.add("session.shutdown", object{"modelMetrics": object{"m": object{
			"requests": object{"count": requests}, "usage": object{"inputTokens": input, "cacheReadTokens": read, "outputTokens": 999},
		}}})
		c.add("session.resume", object{})
	}
	process(3, 240_001, 200_000)
	process(4, 240_501, 200_400)
	turns := c.turns()
	assert.Equal(t, []entry.Tokens{{Model: "m", Input: 40_001, CacheRead: 200_000, Output: 7}}, turns[0].Tokens)
	assert.Len(t, turns[0].Usage, 1, "no request had a long context")
	assert.Equal(t, []entry.Tokens{{Model: "m", Input: 100, CacheRead: 400, Output: 7}}, turns[1].Tokens)
}

func TestCompactionIsOverhead(t *testing.T) {
	c := newChat(t)
	c.ask("Go")
	c.add("session.usage_record", object{"usage": object{"model": "m", "inputTokens": 100, "cacheReadTokens": 60, "cacheWriteTokens": 30, "outputTokens": 5}})
	c.add("assistant.message", object{"content": "Gone.", "model": "m", "outputTokens": 5})
	c.add("session.compaction_complete", object{"compactionTokensUsed": object{"model": "m", "outputTokens": 8}})
	turn := c.turns()[0]
	assert.Equal(t, []entry.Tokens{{Model: "m", Input: 10, CacheRead: 60, CacheWrite: 30, Output: 5}}, turn.Tokens)
	require.Len(t, turn.Usage, 2)
	assert.True(t, turn.Usage[1].Overhead)
}

func TestOnlyTranscriptsAreListed(t *testing.T) {
	home := t.TempDir()
	sessions := filepath.Join(userDir(home), sessionsFolder)
	workspace := filepath.Join(editorStorages(home)[2], "abc")
	want := []string{
		filepath.Join(sessions, "flat.jsonl"), filepath.Join(sessions, "one", eventsFile),
		filepath.Join(workspace, editorFolder, editorTranscripts, "chat.jsonl"),
	}
	for _, path := range append([]string{filepath.Join(sessions, "one", "files", "data.jsonl"), filepath.Join(workspace, "chatSessions", "chat.jsonl")}, want...) {
		samples.Write(t, path, "{}\n")
	}
	r := &reader{own: userDir(home), storages: editorStorages(home)}
	files, err := r.List(time.Time{})
	require.NoError(t, err)
	require.Len(t, files, len(want))
	for i, file := range files {
		assert.Equal(t, want[i], r.Locate(r.SessionIn(r.Main(file.Path))))
	}
}

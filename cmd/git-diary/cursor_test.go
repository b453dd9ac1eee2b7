package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// cursorChat plays Cursor, as its documentation and others' captures describe it.
type cursorChat struct {
	captureSession
	hooks      []string // the names of those that it runs
	generation int
	stamp      string
}

type cursorKeys = map[string]any

func newCursorChat(t *testing.T, m sandbox.Machine, hooks ...string) *cursorChat {
	id, project := entry.NewID(), regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(m.Dir[1:], "-")
	path := filepath.Join(m.Home, ".cursor", "projects", project, "agent-transcripts", id, id+".jsonl")
	stamp := "<timestamp>" + time.Now().UTC().Format("Monday, Jan 2, 2006, 3:04 PM") + " (UTC)</timestamp>\n"
	return &cursorChat{captureSession: captureSession{t: t, m: m, id: id, path: path}, hooks: hooks, stamp: stamp}
}

func (c *cursorChat) encode(value any) string {
	text, err := json.Marshal(value)
	require.NoError(c.t, err)
	return string(text)
}

func (c *cursorChat) payload(event string, more cursorKeys) string {
	keys := cursorKeys{
		"hook_event_name": event, "conversation_id": c.id, "generation_id": fmt.Sprint("g", c.generation), "model": "composer-2.5",
		"cursor_version": "3.1", "workspace_roots": []string{c.m.Dir}, "user_email": "pat@example.org", "transcript_path": nil,
	}
	maps.Copy(keys, more)
	return c.encode(keys)
}

func (c *cursorChat) fire(event string, more cursorKeys) {
	for _, name := range c.hooks {
		captureHook(c.t, c.m, name, c.payload(event, more))
	}
}

func (c *cursorChat) write(role string, block cursorKeys) {
	c.append(c.encode(cursorKeys{"role": role, "message": cursorKeys{"content": []any{block}}}) + "\n")
}

func (c *cursorChat) announce(prompt string) {
	c.generation++
	c.fire("beforeSubmitPrompt", cursorKeys{"prompt": prompt})
}

func (c *cursorChat) ask(prompt string) {
	c.write("user", cursorKeys{"type": "text", "text": c.stamp + "<user_query>\n" + prompt + "\n</user_query>"})
}

func (c *cursorChat) run(command, output string) {
	input := cursorKeys{"command": command}
	c.write("assistant", cursorKeys{"type": "tool_use", "name": "Shell", "input": input})
	c.fire("postToolUse", cursorKeys{
		"tool_name": "Shell", "tool_input": input, "tool_use_id": entry.NewID(), "tool_output": c.encode(cursorKeys{"output": output, "exitCode": 2}),
	})
}

func (c *cursorChat) answer(text string) {
	c.write("assistant", cursorKeys{"type": "text", "text": text})
	c.append(`{"type":"turn_ended","status":"success"}` + "\n")
}

var cursorTokens = cursorKeys{"input_tokens": 1000, "cache_read_tokens": 700, "cache_write_tokens": 200, "output_tokens": 50}

func (c *cursorChat) turn(prompt, output string) {
	c.announce(prompt)
	c.ask(prompt)
	c.run("make", output)
	c.answer("Done")
	c.fire("stop", cursorTokens)
}

func TestCursorTurnIsRecordedOnceWhoeverHearsOfIt(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice", "--encrypt").Project("shop")
	c := newCursorChat(t, m, "cursor", "claude", "plugin")
	c.fire("sessionStart", nil)
	c.turn("Go on", "kestrel is missing")
	c.turn("Go on", "so is osprey")
	c.fire("sessionEnd", nil)
	entries := captureEntries(t, m)
	require.Len(t, entries, 2)
	assert.Len(t, captureCommits(m), 2)
	for i, complaint := range []string{"kestrel is missing", "so is osprey"} {
		assert.Equal(t, []string{"cursor", "shop"}, []string{entries[i].Agent, entries[i].Project})
		assert.Equal(t, []entry.Tokens{{Model: "composer-2.5", Input: 100, CacheRead: 700, CacheWrite: 200, Output: 50}}, entries[i].Tokens)
		assert.Equal(t, []string{"Exit code 2: " + complaint}, entries[i].Errors)
	}
	for _, text := range []string{"kestrel", "osprey", "Go on", "shop", "composer", "pat@example.org"} {
		assert.Empty(t, filesHolding(t, m, text), text)
	}
	m.Diary("backfill", "--again")
	assert.Len(t, captureCommits(m), 2)
	m.Diary("audit", "--sources")

	other := newUser(t, "Alice")
	other.Diary("backfill", "--transcripts", filepath.Join(m.Home, ".cursor"))
	backfilled := captureEntries(t, other)
	require.Len(t, backfilled, 2)
	for i, e := range backfilled {
		assert.Equal(t, []any{entries[i].ID, entries[i].Time, "shop"}, []any{e.ID, e.Time, e.Project})
	}
}

func TestCursorTurnThatGrowsKeepsWhatItsHooksWereTold(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	c := newCursorChat(t, m, "cursor")
	c.turn("Go", "kestrel is missing")
	c.answer("And one more thing")
	m.Diary("backfill")
	e := jsonValue[*entry.Entry](t, m.Diary("show", captureEntries(t, m)[0].ID, "--json", "--steps"))
	assert.Equal(t, []string{"Done", "And one more thing"}, e.Replies)
	assert.Equal(t, []string{"Exit code 2: kestrel is missing"}, e.Errors)
	assert.Equal(t, "kestrel is missing", e.Steps[1].Output)
	assert.Equal(t, "composer-2.5", e.Tokens[0].Model)

	require.NoError(t, os.RemoveAll(filepath.Join(m.Home, ".local", "state", "git-diary")))
	c.answer(strings.Repeat("More. ", 1000))
	m.Diary("backfill")
	assert.Equal(t, e.Tokens, captureEntries(t, m)[0].Tokens)
}

func TestCursorTranscriptLagsBehindItsStop(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	c := newCursorChat(t, m, "cursor")
	c.turn("One", "")
	c.announce("Two")
	hook := m.Stdin(c.payload("stop", cursorTokens)).Command("git-diary", "hook", "cursor")
	settle := captureStart(t, hook)
	require.NoError(t, hook.Wait())
	c.ask("Two")
	c.answer("Late")
	settle()
	entries := captureEntries(t, m)
	require.Len(t, entries, 2)
	assert.Equal(t, []string{"Late"}, entries[1].Replies)
	assert.Equal(t, entries[0].Tokens, entries[1].Tokens)
}

func TestCursorTurnUnderTheSkipSwitch(t *testing.T) {
	t.Parallel()
	for name, lags := range map[string]bool{"in time": false, "written after its hooks": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newUser(t, "Alice").Project("shop")
			c := newCursorChat(t, m, "cursor")
			c.turn("One", "")
			c.m = m.With("GIT_DIARY_SKIP=1")
			c.announce("Private")
			if lags {
				c.fire("stop", cursorTokens)
				c.hooks = nil
			}
			c.ask("Private")
			c.run("make", "kestrel")
			assert.Empty(t, filesHolding(t, m, "kestrel"))
			c.answer("Done")
			c.fire("stop", cursorTokens)
			c.m, c.hooks = m, []string{"cursor"}
			c.turn("Three", "")
			m.Diary("backfill", "--again")
			assert.Equal(t, []string{"One", "Three"}, capturePrompts(t, m))
		})
	}
}

func TestCursorDoesNotEvadeASkippedProject(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	m.Diary("config", "--add", "skip.project", "my.bank")
	bank, shop := m.Project("my.bank"), m.Project("shop")
	newCursorChat(t, bank, "cursor").turn("Live", "kestrel")
	assert.Empty(t, filesHolding(t, m, "kestrel"))

	both := newCursorChat(t, shop, "cursor")
	both.ask("Two roots")
	both.answer("Done")
	both.fire("stop", cursorKeys{"workspace_roots": []string{shop.Dir, bank.Dir}})

	for prompt, dir := range map[string]sandbox.Machine{"Gone": bank, "Gone but allowed": shop} {
		newCursorChat(t, dir).turn(prompt, "")
	}
	m.Diary("backfill", "--again", "--dry-run")
	require.NoError(t, os.RemoveAll(bank.Dir))
	require.NoError(t, os.RemoveAll(shop.Dir))
	m.Diary("backfill", "--again")
	assert.Equal(t, []string{"Gone but allowed"}, capturePrompts(t, m))
}

func TestCursorWordsOfATurnThatNeverEnds(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(m sandbox.Machine, c *cursorChat, words string){
		"go with its session": func(_ sandbox.Machine, c *cursorChat, _ string) { c.fire("sessionEnd", nil) },
		"go with a scrub":     func(m sandbox.Machine, _ *cursorChat, _ string) { m.Stdin("kestrel").Diary("scrub", "--yes") },
		"go with a purge": func(m sandbox.Machine, _ *cursorChat, _ string) {
			m.Diary("write", "-m", "A note")
			m.Diary("delete", "--last", "--purge", "--yes")
		},
		"go in time": func(m sandbox.Machine, _ *cursorChat, words string) {
			m.Run("touch", "-t", "202001010000", words)
			m.Diary("status")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newUser(t, "Alice", "--encrypt").Project("shop")
			c := newCursorChat(t, m, "cursor")
			c.ask("Go")
			c.run("make", "kestrel")
			c.fire("postToolUseFailure", cursorKeys{"tool_name": "Read", "error_message": "osprey, of a call that is in no transcript"})
			assert.Empty(t, captureCommits(m))
			words := filesHolding(t, m, "osprey")
			require.Len(t, words, 1)
			end(m, c, words[0])
			assert.Empty(t, filesHolding(t, m, "osprey"))
			assert.Empty(t, filesHolding(t, m, "kestrel"))
			assert.Equal(t, []entry.Command{{Command: "make", Exit: new(2)}}, captureEntries(t, m)[0].Commands)
		})
	}
}

func TestCursorTranscriptWithoutTimesDoublesNothing(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	c := newCursorChat(t, m)
	c.stamp = ""
	c.ask("One")
	c.write("assistant", cursorKeys{"type": "text", "text": "Done"})
	m.Run("touch", "-t", "202601010000", c.path)
	m.Diary("backfill")
	c.ask("Two")
	c.write("assistant", cursorKeys{"type": "text", "text": "Done"})
	m.Diary("backfill", "--again")
	assert.Len(t, captureCommits(m), 2)
	assert.Equal(t, []string{"One", "Two"}, capturePrompts(t, m))
}

func TestCursorCommitIsCreditedWithAndWithoutHooks(t *testing.T) {
	t.Parallel()
	for _, hooks := range [][]string{{"cursor"}, nil} {
		m := newUser(t, "Alice").Project("shop")
		c := newCursorChat(t, m, hooks...)
		c.announce("Commit")
		c.ask("Commit")
		input := cursorKeys{"command": "git commit --allow-empty -m 'Round totals'"}
		c.write("assistant", cursorKeys{"type": "tool_use", "name": "Shell", "input": input})
		output := m.Git("commit", "--allow-empty", "-m", "Round totals")
		c.fire("postToolUse", cursorKeys{"tool_name": "Shell", "tool_input": input, "tool_output": c.encode(cursorKeys{"output": output, "exitCode": 0})})
		c.answer("Done")
		c.fire("stop", nil)
		m.Diary("backfill")
		assert.Contains(t, m.Diary("why", "HEAD"), captureEntries(t, m)[0].ID[:8], hooks)
	}
}

func TestCursorIsInstalledAndAnsweredOnlyAtASessionsStart(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	hooks := m.Write(filepath.Join(m.Home, ".cursor", "hooks.json"), `{"version": 1, "hooks": {"stop": [{"command": "./mine.sh"}]}}`)
	before := m.Read(hooks)
	m.Diary("install", "--agent", "cursor")
	var file struct {
		Hooks map[string][]struct{ Command string }
	}
	require.NoError(t, json.Unmarshal([]byte(m.Read(hooks)), &file))
	assert.NotContains(t, file.Hooks, "preToolUse")
	assert.Contains(t, m.Read(filepath.Join(m.Home, ".cursor", "mcp.json")), "mcpServers")
	m.Diary("doctor")

	c := newCursorChat(t, m)
	c.turn("Round the totals", "")
	captureRun(t, m.Stdin(c.payload("stop", nil)).Command("sh", "-c", file.Hooks["stop"][1].Command))
	m.Diary("config", "recall.start", "true")
	require.Len(t, captureEntries(t, m), 1)
	opening := jsonValue[map[string]string](t, m.Stdin(newCursorChat(t, m).payload("sessionStart", nil)).Diary("hook", "cursor", "--wait"))
	assert.Contains(t, opening["additional_context"], "Round the totals")
	assert.Contains(t, m.TryDiary("resume", c.id, "--no-launch", "--json").Stdout, `agent","--resume","`+c.id)

	settledRun(t, m, "uninstall")
	assert.Equal(t, before, m.Read(hooks))
}

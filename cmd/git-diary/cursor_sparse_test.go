package main

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
)

const oldCursorStamp = "<timestamp>Monday, Aug 25, 2025, 3:01 PM (UTC+2)</timestamp>\n"

func (c *cursorChat) chat(prompt string) {
	c.ask(prompt)
	c.write("assistant", cursorKeys{"type": "text", "text": "Done"})
}

func (c *cursorChat) stop(output int) {
	c.generation++
	c.fire("stop", cursorKeys{"output_tokens": output})
}

// start fires a stop, and does not wait for a worker that stays for more.
func (c *cursorChat) start(name string, keys cursorKeys) (settle func()) {
	c.generation++
	hook := c.m.Stdin(c.payload("stop", keys)).Command("git-diary", "hook", name, "--wait")
	settle = captureStart(c.t, hook)
	require.NoError(c.t, hook.Wait())
	return settle
}

// outputsOf gives each turn's output tokens, by its prompt.
func outputsOf(entries []*entry.Entry) map[string]int64 {
	outputs := map[string]int64{}
	for _, e := range entries {
		outputs[e.Title] = 0
		for _, tokens := range e.Tokens {
			outputs[e.Title] += tokens.Output
		}
	}
	return outputs
}

func TestCursorStopsThatAreReplayedOnAWholeTranscript(t *testing.T) {
	t.Parallel()
	for hook, stamp := range map[string]string{"cursor": oldCursorStamp, "claude": ""} {
		t.Run(hook, func(t *testing.T) {
			t.Parallel()
			m := newUser(t, "Alice")
			c := newCursorChat(t, m.Project("shop"), hook)
			c.m, c.stamp = m, stamp
			for _, prompt := range []string{"One", "Two", "Three"} {
				c.chat(prompt)
			}
			var workers []func()
			for _, output := range []int{10, 300, 20} {
				workers = append(workers, c.start(hook, cursorKeys{"output_tokens": output, "workspace_roots": []string{"/nowhere/shop"}}))
			}
			for _, settle := range workers {
				settle()
			}
			entries := captureEntries(t, m)
			require.Equal(t, map[string]int64{"One": 10, "Two": 300, "Three": 20}, outputsOf(entries))
			for _, e := range entries {
				assert.Equal(t, []string{"cursor", "/nowhere/shop", "composer-2.5"}, []string{e.Agent, e.Cwd, e.Tokens[0].Model})
				assert.Less(t, e.End.Sub(e.Time), 2*time.Hour)
			}
			assert.Empty(t, filesHolding(t, m, `"words":{`))
			assert.Empty(t, filesHolding(t, m, "pat@example.org"))
			tip := captureTip(m)
			m.Diary("backfill", "--again")
			assert.Equal(t, tip, captureTip(m))
		})
	}
}

func TestCursorFirstStopBelongsToTheLastTurn(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	c := newCursorChat(t, m, "cursor")
	c.chat("Before the hook")
	c.chat("Two")
	settle := c.start("cursor", cursorKeys{"output_tokens": 20})
	c.chat("Three")
	c.stop(30)
	settle()
	assert.Equal(t, map[string]int64{"Before the hook": 0, "Two": 20, "Three": 30}, outputsOf(captureEntries(t, m)))
	assert.Empty(t, filesHolding(t, m, `"words":{`))
}

func TestCursorPromptThatIsEditedAndSentAgain(t *testing.T) {
	t.Parallel()
	for name, scene := range map[string]struct{ skip, undated bool }{
		"is another turn": {}, "under the skip switch": {skip: true}, "and without times": {skip: true, undated: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newUser(t, "Alice").Project("shop")
			c := newCursorChat(t, m, "cursor")
			if scene.undated {
				c.stamp = ""
			}
			turn := func(prompt string, output int) {
				c.announce(prompt)
				c.chat(prompt)
				c.stop(output)
			}
			turn("One", 10)
			checkpoint := m.Read(c.path)
			turn("Paint it red, and take a long time over it", 500)
			require.NoError(t, os.WriteFile(c.path, []byte(checkpoint+"\n"), 0o600))
			c.m = m.With(fmt.Sprint("GIT_DIARY_SKIP=", scene.skip))
			turn("Paint it blue", 20)
			m.Diary("backfill")
			want := map[string]int64{"One": 10, "Paint it red, and take a long time over it": 500}
			if !scene.skip {
				want["Paint it blue"] = 20
			}
			assert.Equal(t, want, outputsOf(captureEntries(t, m)))
		})
	}
}

func TestCursorTranscriptThatIsNotThereAtItsFirstStop(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	c := newCursorChat(t, m)
	settle := c.start("cursor", cursorTokens)
	c.chat("Late")
	settle()
	assert.Equal(t, map[string]int64{"Late": 50}, outputsOf(captureEntries(t, m)))
}

func TestCursorCommandThatFailsWithoutAStatus(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	c := newCursorChat(t, m, "cursor")
	c.ask("Build")
	input := cursorKeys{"command": "make"}
	for _, result := range []cursorKeys{
		{"error_message": "make: *** No rule to make target", "failure_type": "error"},
		{"error_message": "Exit code 2\nno such file"},
		{"tool_output": `{"exitCode":3}`}, {"tool_output": `{"exitCode":0}`},
	} {
		c.write("assistant", cursorKeys{"type": "tool_use", "name": "Shell", "input": input})
		result["tool_name"], result["tool_input"] = "Shell", input
		if result["tool_output"] == nil {
			c.fire("postToolUseFailure", result)
		} else {
			c.fire("postToolUse", result)
		}
	}
	c.answer("Done")
	c.fire("stop", nil)
	c.answer("And more")
	m.Diary("backfill")
	e := jsonValue[*entry.Entry](t, m.Diary("show", captureEntries(t, m)[0].ID, "--json", "--steps"))
	assert.Equal(t, []*int{nil, new(2), new(3), new(0)}, lists.Map(e.Commands, func(c entry.Command) *int { return c.Exit }))
	assert.Equal(t, []string{"Command failed: make: *** No rule to make target", "Exit code 2: no such file", "Exit code 3"}, e.Errors)
	assert.Equal(t, []any{true, "make: *** No rule to make target"}, []any{e.Steps[1].Failed, e.Steps[1].Output})
	assert.Len(t, e.Replies, 2)
}

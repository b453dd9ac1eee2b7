package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// whyChat plays Claude Code in a repository. Its clock gains a minute with each step.
type whyChat struct {
	sandbox.Machine
	t          *testing.T
	now        time.Time
	transcript string
}

const whySession = "3faf477b-0000-4000-a000-000000000001"

type whyObject = map[string]any

func (c *whyChat) sh(text string) string {
	c.t.Helper()
	c.now = c.now.Add(time.Minute)
	date := c.now.Format(time.RFC3339)
	return c.With("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).Run("sh", "-ec", text)
}

func (c *whyChat) encode(object whyObject) string {
	data, err := json.Marshal(object)
	require.NoError(c.t, err)
	return string(data) + "\n"
}

func (c *whyChat) line(role string, block whyObject) {
	c.now = c.now.Add(time.Second)
	id := fmt.Sprint("line-", c.now.Unix())
	message := whyObject{"role": role, "content": []whyObject{block}}
	if role == "assistant" {
		message["id"], message["model"], message["usage"] = id, "m", whyObject{"input_tokens": 100, "output_tokens": 10}
		if block["type"] == "text" {
			message["stop_reason"] = "end_turn"
		}
	}
	c.transcript += c.encode(whyObject{"type": role, "uuid": id, "sessionId": whySession, "cwd": c.Dir, "timestamp": c.now, "message": message})
}

func (c *whyChat) tool(name string, input whyObject, run func() string) {
	id := fmt.Sprint("tool-", c.now.Unix())
	c.line("assistant", whyObject{"type": "tool_use", "id": id, "name": name, "input": input})
	c.line("user", whyObject{"type": "tool_result", "tool_use_id": id, "content": run()})
}

// turn writes a file, commits it, and calls the hook.
func (c *whyChat) turn(prompt, path, content string) {
	c.line("user", whyObject{"type": "text", "text": prompt})
	c.tool("Write", whyObject{"file_path": c.Path(path), "content": content}, func() string { return "File created successfully at: " + c.Write(path, content) })
	commit := fmt.Sprintf("git add -A && git commit -m 'Add %s'", path)
	c.tool("Bash", whyObject{"command": commit}, func() string { return c.sh(commit) })
	c.line("assistant", whyObject{"type": "text", "text": "It is in " + path})
	c.Stdin(c.encode(whyObject{
		"hook_event_name": "Stop", "session_id": whySession, "cwd": c.Dir, "last_assistant_message": "It is in " + path,
		"transcript_path": c.Write("../.claude/projects/shop/"+whySession+".jsonl", c.transcript),
	})).Diary("hook", "claude", "--wait")
}

// expect holds each command line against its matches, as "title link".
func (c *whyChat) expect(answers map[string]string) {
	c.t.Helper()
	for args, want := range answers {
		var got []string
		for _, match := range jsonLines[struct{ Title, Link string }](c.t, c.Diary(strings.Fields("why --json "+args)...)) {
			got = append(got, match.Title+" "+match.Link)
		}
		assert.Equal(c.t, want, strings.Join(got, ", "), args)
	}
}

func TestWhySurvivesAmendRebaseAndSquash(t *testing.T) {
	t.Parallel()
	queryBothWays(t, func(t *testing.T, u *queryUser) {
		c := &whyChat{Machine: u.In("shop"), t: t, now: time.Now().Add(-time.Hour).Truncate(time.Second)}
		c.sh(`git init -qb main; echo "# Shop" > README.md; git add .; git commit -qm Start; git switch -qc feature`)
		c.turn("Give a discount", "cart.py", "def discount(price):\n    return price * 0.9\n")
		c.turn("Charge a tax", "tax.py", "def tax(price):\n    return price / 5\n")
		c.expect(map[string]string{
			"HEAD": "Charge a tax commit", "cart.py:2": "Give a discount commit", "README.md:1": "", "main": "",
			"HEAD --agent claude --days 2": "Charge a tax commit", "HEAD --agent codex": "",
		})
		assert.Regexp(t, `(?s)return price \* 0\.9.*Link: commit.*Give a discount.*It is in cart\.py.*git diary resume `+whySession, c.Diary("why", "cart.py:2"))
		assert.Contains(t, c.Diary("why", "HEAD", "--agent", "codex"), "within the filters")

		c.sh("git commit -q --amend -m Reworded")
		c.expect(map[string]string{"HEAD": "Charge a tax patch"})

		c.sh(`echo "RATE = 20" >> tax.py; git commit -qa --amend --no-edit
			git switch -q main; echo more >> README.md; git commit -qam More; git rebase -q main feature`)
		c.expect(map[string]string{"main..HEAD": "Give a discount patch, Charge a tax content", "tax.py:3": ""})
		assert.Contains(t, c.Diary("why", "main..HEAD"), "- 2 commits · 2 turns · 1 session\n- Agent time: 2m 10s\n- Tokens: 660 ")

		c.sh(`git switch -q main; git merge -q --squash feature; git commit -qm Prices; git branch -qD feature
			git reflog expire --expire=now --all; git gc -q --prune=now`)
		c.expect(map[string]string{"HEAD": "Give a discount content, Charge a tax content", "tax.py:2": "Charge a tax content", "HEAD~": ""})
		assert.Contains(t, c.Diary("why", "tax.py:3"), "no entry")
		assert.Contains(t, c.TryDiary("why", "tax.py:3", "--json").Stderr, "no entry")
	})
}

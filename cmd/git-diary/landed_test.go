package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// landedChat plays a Claude Code that leaves committing to its user.
type landedChat struct{ whyChat }

func newLandedChat(t *testing.T, m sandbox.Machine) *landedChat {
	return &landedChat{whyChat{Machine: m, t: t, now: time.Now().Add(time.Second).Truncate(time.Second)}}
}

func (c *landedChat) edit(prompt, name string) {
	path, content := name+".py", fmt.Sprintf("def %[1]s(order):\n    return %[1]s_of(order.items, order.customer)\n", name)
	c.line("user", whyObject{"type": "text", "text": prompt})
	c.tool("Write", whyObject{"file_path": c.Path(path), "content": content}, func() string { return "File created successfully at: " + c.Write(path, content) })
	c.line("assistant", whyObject{"type": "text", "text": "It is in " + path})
	c.Stdin(c.encode(whyObject{
		"hook_event_name": "Stop", "session_id": whySession, "cwd": c.Dir, "last_assistant_message": "It is in " + path,
		"transcript_path": c.Write("../.claude/projects/shop/"+whySession+".jsonl", c.transcript),
	})).Diary("hook", "claude", "--wait")
}

type landedReport struct {
	Commits int
	Pieces  []struct{ State string }
}

// landedPeriod has today's work in it, also just before midnight.
func landedPeriod(args ...string) []string {
	day := func(offset int) string { return time.Now().AddDate(0, 0, offset).Format(time.DateOnly) }
	return append(args, "--from", day(-2), "--to", day(2))
}

func landedIn(t *testing.T, m sandbox.Machine, args ...string) landedReport {
	t.Helper()
	return jsonValue[landedReport](t, m.Diary(landedPeriod(append([]string{"report", "--json"}, args...)...)...))
}

func TestAReportFollowsWorkFromTheTreeToTheTrunk(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada")
	c := newLandedChat(t, m.In("shop"))
	c.sh(`git init -qb main; echo "# Shop" > README.md; git add .; git commit -qm Start; git switch -qc tax`)
	expect := func(commits int, state string) {
		t.Helper()
		report := landedIn(t, m)
		require.Len(t, report.Pieces, 1)
		assert.Equal(t, commits, report.Commits)
		assert.Equal(t, state, report.Pieces[0].State)
	}
	c.edit("Charge a tax on orders", "tax")
	expect(0, "open")
	c.sh("git add .; git commit -qm 'Add the tax'")
	c.edit("Charge a fee for shipping", "fee")
	c.sh("git add .; git commit -qm 'Add the zebra fee'")
	expect(2, "open")
	c.sh("git switch -q main; git merge -q --squash tax; git commit -qm 'Charge tax and fees (#7)'")
	expect(2, "merged")
	assert.Regexp(t, `Charge tax and fees.*#7`, m.Diary(landedPeriod("report")...))

	fee := jsonLines[struct{ ID string }](t, m.Diary("log", "--json", "-n", "1"))[0]
	m.Diary("delete", fee.ID, "--yes")
	expect(1, "merged")
	assert.NotContains(t, m.Diary(landedPeriod("report", "--detail")...), "zebra")
}

func TestATeammatesCommitsByHandCountInTheUsersClone(t *testing.T) {
	t.Parallel()
	h := newSyncHost(t)
	ada := h.found("ada")
	bo := h.join("bo", ada)
	for _, m := range []sandbox.Machine{ada, bo} {
		m.Run("sh", "-c", "git remote remove origin; git remote add origin git@example.com:acme/shop")
		m.Diary("team", "share", "--level", "summary", "--yes")
	}
	c := newLandedChat(t, bo)
	c.sh("git switch -qc tax")
	for _, name := range []string{"tax", "fee", "refund"} {
		c.edit("Add the "+name+" to orders", name)
		c.sh("git add .; git commit -qm 'Add the " + name + "'")
	}
	syncAll(bo, ada)
	report := landedIn(t, ada, "--member", "bo")
	assert.Zero(t, report.Commits, "his folder is not hers to open")
	assert.Empty(t, report.Pieces[0].State, "he has not pushed")

	ada.Git("fetch", "-q", bo.Dir, "tax:refs/remotes/origin/tax")
	for _, m := range []sandbox.Machine{ada, ada.In("../elsewhere")} {
		report = landedIn(t, m, "--member", "bo")
		assert.Equal(t, 3, report.Commits)
		assert.Equal(t, "open", report.Pieces[0].State)
	}
}

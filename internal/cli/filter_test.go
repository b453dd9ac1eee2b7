package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func moment(t *testing.T, text string) time.Time {
	t.Helper()
	moment, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return moment
}

func TestFilterFlags(t *testing.T) {
	u := newUser(t, "Alice")
	entries := []*entry.Entry{
		{Title: "june", Time: moment(t, "2025-06-30T23:59:59Z"), Project: "shop", Origin: "example.com/acme/shop", Agent: "claude", Session: "aaa-1", Branch: "main", Categories: []string{"bugfix"}},
		{Title: "july", Time: moment(t, "2025-07-01T00:00:00Z"), Project: "web", Agent: "codex", Session: "bbb-1", Branch: "feat/x", Categories: []string{"docs", "test"}},
		{Title: "note", Time: moment(t, "2025-07-02T10:00:00Z"), Kind: entry.KindNote, Categories: []string{"docs"}},
		{Title: "today", Time: time.Now().Truncate(time.Second), Categories: []string{"test"}},
	}
	for _, e := range entries {
		e.Text, e.Files = "needle", []entry.File{{Path: "hay.go", Change: entry.Modified}}
	}
	u.record(entries...)
	for flags, want := range map[string]string{
		"": "today note july june", "--project SHOP": "june", "-p example.com/acme/shop": "june", "--category docs": "note july", "-c BUGFIX": "june",
		"--agent codex": "july", "--member alice": "today note july june", "--member bob": "", "--kind note": "note", "--kind note,turn -c docs": "note july",
		"--session aaa": "june", "--branch feat/x": "july", "--diary personal": "today note july june", "--days 2": "today", "--month 2025-07": "note july",
		"-m 2025-06": "june", "--from 2025-07-01 --to 2025-07-01": "july", "--from 2025-07-02": "today note", "--to 2025-06-30": "june",
		"--since yesterday": "today", "-p shop --agent codex": "",
	} {
		args := strings.Fields(flags)
		assert.Equal(t, want, u.titles("log", args...), flags)
		assert.Equal(t, want, u.titles("trace", append(args, "hay.go")...), flags)
		assert.ElementsMatch(t, strings.Fields(want), strings.Fields(u.titles("search", append([]string{"needle"}, args...)...)), flags)
	}
	unknown := u.TryDiary("log", "--diary", "nowhere")
	assert.Equal(t, 1, unknown.Exit)
	assert.Contains(t, unknown.Stderr, "nowhere")
}

func TestFilterDaysAreLocal(t *testing.T) {
	u := newUser(t, "Alice")
	for _, c := range []struct{ zone, day, first, next, clock string }{
		{"Asia/Kolkata", "2025-07-01", "2025-06-30T18:30:00Z", "2025-07-01T18:30:00Z", "00:00"},
		{"America/New_York", "2025-03-09", "2025-03-09T05:00:00Z", "2025-03-10T04:00:00Z", "00:00"}, // 23 hours
		{"America/New_York", "2025-11-02", "2025-11-02T04:00:00Z", "2025-11-03T05:00:00Z", "00:00"}, // 25 hours
		{"America/Santiago", "2025-09-07", "2025-09-07T04:00:00Z", "2025-09-08T03:00:00Z", "01:00"}, // no midnight
	} {
		first, next := moment(t, c.first), moment(t, c.next)
		u.record(&entry.Entry{Title: "before", Time: first.Add(-time.Second)}, &entry.Entry{Title: "first", Time: first},
			&entry.Entry{Title: "last", Time: next.Add(-time.Second)}, &entry.Entry{Title: "after", Time: next})
		m := u.InZone(c.zone)
		assert.Equal(t, "last first", m.titles("log", "--from", c.day, "--to", c.day), c)
		heading := moment(t, c.day+"T00:00:00Z").Format("Monday, 2 January 2006")
		assert.Regexp(t, fmt.Sprintf(`^%s\n.* 23:59 .* last\n.* %s .* first$`, heading, c.clock), m.Diary("log", "--from", c.day, "--to", c.day))
	}
}

func TestQueriesSayWhenNothingMatches(t *testing.T) {
	u := newUser(t, "Alice")
	assert.Contains(t, u.TryDiary("log").Stderr, "No entries yet")
	u.record(&entry.Entry{Title: "one"})
	for _, command := range []string{"log -p nowhere", "search nothing", "trace nothing.go"} {
		for _, format := range []string{"", " --json"} {
			result := u.TryDiary(strings.Fields(command + format)...)
			assert.Equal(t, sandbox.Result{Stderr: result.Stderr}, result, command)
			assert.Regexp(t, "^No entries (match|touched)", result.Stderr)
		}
	}
	without := newMachine(t, "Bob").TryDiary("search", "x")
	assert.Equal(t, 1, without.Exit)
	assert.Contains(t, without.Stderr, "git diary init")
}

func TestQueriesLetNoEscapeCodeThrough(t *testing.T) {
	u := newUser(t, "Alice")
	const evil = "evil\x1b[2J\x1b]0;title\a\u009b1A\r\b\u202eend"
	hash := strings.Repeat("ab", 20)
	e := &entry.Entry{
		ID: "aaaa111111111111", Title: evil, Project: evil, Origin: evil, Cwd: "/" + evil, Branch: evil, Agent: evil, Session: evil, Text: evil,
		Prompts: []string{evil}, Replies: []string{evil}, Summary: []string{evil}, Categories: []string{evil}, Errors: []string{evil},
		Files: []entry.File{{Path: evil, Change: entry.Modified}}, Commands: []entry.Command{{Command: evil}}, Commits: []entry.Commit{{Hash: hash, Subject: evil}},
		Tasks: []entry.Task{{Subject: evil, Status: evil}}, Tokens: []entry.Tokens{{Model: evil, Input: 1}}, Fields: map[string]any{evil: evil},
	}
	u.record(e, &entry.Entry{ID: "aaaa222222222222", Title: evil})
	e.Replies = append(e.Replies, "more "+evil)
	u.record(e)
	for _, args := range [][]string{
		{"log"}, {"show", e.ID}, {"show", e.ID, "--history"}, {"show", "aaaa"}, {"search", "evil"}, {"search", "2J"}, {"search", evil + "x"},
		{"trace", "evil"}, {"trace", evil + "x"}, {"why", hash},
	} {
		for _, format := range []string{"--json=false", "--json"} {
			result := u.TryDiary(append(args, format)...)
			assert.Contains(t, result.Stdout+result.Stderr, "evil", args)
			assert.NotRegexp(t, "[\x00-\x08\x0b-\x1f\u007f-\u009f\u202e]", result.Stdout+result.Stderr, args)
		}
	}
}

package main

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

func TestLogLists(t *testing.T) {
	t.Parallel()
	queryBothWays(t, func(t *testing.T, u *queryUser) {
		u.record(
			&entry.Entry{
				ID: "aaaa111111111111", Title: "one", Project: "shop", Commits: []entry.Commit{{Hash: "fcba40b5d1e2", Subject: "Add discount"}},
				Files: []entry.File{{Path: "a.go", Change: entry.Created, Added: 12, Removed: 1}, {Path: "b.go", Change: entry.Modified, Added: 500, Seen: true}},
			},
			&entry.Entry{ID: "bbbb111111111111", Title: "two", Kind: entry.KindNote, Fields: map[string]any{entry.LinesAddedField: 7.0}},
			&entry.Entry{ID: "cccc111111111111", Title: "three", Time: u.clock.AddDate(0, 0, 1)},
			&entry.Entry{Title: "hidden", Kind: entry.KindReflection, Fields: map[string]any{"private": true}},
		)
		assert.Equal(t, `Wednesday, 2 July 2025
  cccc1111  12:00  -         three

Tuesday, 1 July 2025
  bbbb1111  12:02  -         two  (note)  +7
  aaaa1111  12:01  shop      one  +12 −1
                             fcba40b Add discount`, u.Diary("log"))
		for flags, want := range map[string]string{
			"-n 2": "three two", "-n1": "three", "--reverse": "one two three", "--reverse -n 2": "two three", "--private": "three hidden two one",
		} {
			assert.Equal(t, want, queryTitles(t, u.Machine, "log", strings.Fields(flags)...), flags)
		}
		item := jsonValue[index.Item](t, u.Diary("filter", "-p", "shop", "-m", "2025-07", "--json"))
		assert.Equal(t, []string{"one", "personal", "alice"}, []string{item.Title, item.Diary, item.Member})
	})
}

func TestLogFollows(t *testing.T) {
	t.Parallel()
	u := newQueryUser(t)
	var entries []*entry.Entry
	for i := range 12 {
		entries = append(entries, &entry.Entry{Title: fmt.Sprint("old", i), Project: "shop"})
	}
	u.record(entries...)
	follow := func(flags ...string) (next func() string) {
		cmd := u.Command("git-diary", append([]string{"log", "--follow", "-p", "shop"}, flags...)...)
		out, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		stuck := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
		t.Cleanup(func() { stuck.Stop(); _ = cmd.Process.Kill(); _ = cmd.Wait() })
		lines := bufio.NewScanner(out)
		return func() string {
			require.True(t, lines.Scan())
			return lines.Text()
		}
	}
	asText, asJSON := follow("-n", "1"), follow("--json")
	assert.Equal(t, "Tuesday, 1 July 2025", asText())
	assert.Contains(t, asText(), "old11")
	for _, e := range entries[2:] {
		assert.Equal(t, e.ID, jsonValue[index.Item](t, asJSON()).ID)
	}

	u.record(&entry.Entry{Title: "elsewhere", Project: "web"}, &entry.Entry{Title: "late", Project: "shop", Time: entries[0].Time.Add(-time.Hour)})
	assert.Contains(t, asText(), "late", "an entry that is not the newest")
	assert.Equal(t, "late", jsonValue[index.Item](t, asJSON()).Title)

	u.Diary("reindex")
	u.record(&entry.Entry{Title: "fresh", Project: "shop"})
	assert.Contains(t, asText(), "fresh")
	assert.Equal(t, "fresh", jsonValue[index.Item](t, asJSON()).Title)
}

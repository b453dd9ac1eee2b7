package main

import (
	"bufio"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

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

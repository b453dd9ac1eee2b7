package session_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

func TestATitleNamesTheMainSubject(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/titles.txt")
	require.NoError(t, err)
	var entries []*entry.Entry
	wanted := map[string]string{}
	for i, block := range strings.Split(strings.TrimSpace(string(data)), "\n\n= ")[1:] {
		id, lines := fmt.Sprint("s", i), strings.Split(block, "\n")
		wanted[id] = lines[0]
		for _, line := range lines[1:] {
			entries = append(entries, parseTurn(id, line))
		}
	}
	sessions, err := index.Collect(session.List(t.Context(), indexOf(t, entries...), index.Filter{}))
	require.NoError(t, err)
	require.Len(t, sessions, len(wanted))
	for _, s := range sessions {
		assert.Contains(t, s.Title, wanted[s.ID])
	}
}

func parseTurn(id, line string) *entry.Entry {
	parts := lists.Map(strings.Split(strings.ReplaceAll(line, `\n`, "\n")+"¦¦¦", "¦"), strings.TrimSpace)
	e := turn(id, parts[0])
	e.Replies = lists.Union(parts[1:2])
	if path, lines, found := strings.Cut(parts[2], " "); found {
		added, _ := strconv.Atoi(lines)
		e.Files = []entry.File{{Path: path, Change: entry.Modified, Added: added}}
	}
	if parts[3] != "" {
		e.Commits = []entry.Commit{{Hash: "fcba40b", Subject: parts[3]}}
	}
	return e
}

func TestAStockTitleOfASummaryNamesNoSession(t *testing.T) {
	t.Parallel()
	summary := func(title string, files ...entry.File) *entry.Entry {
		return &entry.Entry{Session: "s", Title: title, Files: files, Fields: map[string]any{diary.LevelField: "summary"}}
	}
	x := indexOf(t, summary("Work without file changes"), summary("Work without file changes"),
		summary("Expire coupons", entry.File{Path: "coupon.go", Change: entry.Modified, Added: 9}))
	s, err := session.Named(t.Context(), x, "s", index.Filter{})
	require.NoError(t, err)
	assert.Equal(t, "Expire coupons", s.Title)
}

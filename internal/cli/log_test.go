package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

func TestLogLists(t *testing.T) {
	bothWays(t, func(t *testing.T, u user) {
		u.record(
			&entry.Entry{
				ID: "aaaa111111111111", Title: "one", Project: "shop", Commits: []entry.Commit{{Hash: "fcba40b5d1e2", Subject: "Add discount"}},
				Files: []entry.File{{Path: "a.go", Change: entry.Created, Added: 12, Removed: 1}, {Path: "b.go", Change: entry.Modified, Added: 500, Seen: true}},
			},
			&entry.Entry{ID: "bbbb111111111111", Title: "two", Kind: entry.KindNote, Fields: map[string]any{entry.LinesAddedField: 7.0}},
			&entry.Entry{ID: "cccc111111111111", Title: "three", Time: firstNoon.AddDate(0, 0, 1)},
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
			assert.Equal(t, want, u.titles("log", strings.Fields(flags)...), flags)
		}
		item := jsonValue[index.Item](t, u.Diary("filter", "-p", "shop", "-m", "2025-07", "--json"))
		assert.Equal(t, []string{"one", "personal", "alice"}, []string{item.Title, item.Diary, item.Member})
	})
}

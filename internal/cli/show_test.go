package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

func TestShowEntry(t *testing.T) {
	bothWays(t, func(t *testing.T, u user) {
		e := &entry.Entry{
			ID: "aaaa111111111111", Title: "one", Agent: "claude", Session: "s-1", Cwd: "~/my shop",
			Prompts: []string{"Add a discount"}, Replies: []string{"It is ten percent."},
		}
		u.record(e, &entry.Entry{ID: "bbbb111111111111", Title: "hidden", Kind: entry.KindReflection, Fields: map[string]any{"private": true}},
			&entry.Entry{ID: "aaaa222222222222", Title: "two"})
		assert.Regexp(t, `(?s)Add a discount.*It is ten percent\..*git diary resume s-1`, u.Diary("show", "AAAA1"))
		assert.Equal(t, e.Prompts, jsonValue[index.Item](t, u.Diary("show", e.ID, "--json")).Prompts)
		assert.Equal(t, "two", u.titles("show"))
		assert.Equal(t, "hidden", u.titles("show", "bbbb", "--private"))

		for _, c := range []struct {
			args []string
			exit int
			says string
		}{
			{[]string{"aaaa"}, 1, "aaaa222222222222"}, {[]string{"cccc"}, 1, "no such entry"}, {[]string{"cccc", "--history"}, 1, "no such entry"},
			{[]string{"bbbb"}, 1, "no such entry"}, {[]string{"bbbb", "--history"}, 1, "no such entry"}, {[]string{""}, 2, "empty"}, {[]string{"a", "b"}, 2, "too many"},
		} {
			result := u.TryDiary(append([]string{"show"}, c.args...)...)
			assert.Equal(t, c.exit, result.Exit, c.args)
			assert.Contains(t, result.Stderr, c.says, c.args)
		}
	})
}

func TestShowHistory(t *testing.T) {
	bothWays(t, func(t *testing.T, u user) {
		e := &entry.Entry{Title: "one", Replies: []string{"It is ten percent."}}
		u.record(e)
		e.Replies = []string{"It is twenty percent."}
		u.record(e)
		assert.Regexp(t, `(?s)add.*It is ten percent.*amend.*ten.*twenty`, u.Diary("show", e.ID[:8], "--history"))

		u.Diary("delete", e.ID, "--yes")
		assert.Equal(t, 1, u.TryDiary("show", e.ID).Exit)
		assert.Equal(t, []struct{ Op string }{{"add"}, {"amend"}, {"delete"}}, jsonLines[struct{ Op string }](t, u.Diary("show", e.ID, "--history", "--json")))

		u.Diary("delete", e.ID, "--purge", "--yes")
		erased := u.Diary("show", e.ID, "--history")
		assert.Contains(t, erased, "erased")
		assert.NotContains(t, erased, "percent")
	})
}

package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

func TestSearchTakesAnyText(t *testing.T) {
	bothWays(t, func(t *testing.T, u user) {
		for title, text := range map[string]string{
			"t1": `Port the C++ parser AND its "lexer"`, "t2": "rename foo-bar", "t3": "bar then foo", "t4": "Café Straße",
			"t5": "할인 함수를 추가해줘", "t6": "データベースの移行を確認する", "t7": "修复登录错误", "t8": "call parseHTTPRequest on p->next",
		} {
			u.record(&entry.Entry{Title: title, Prompts: []string{text}})
		}
		u.record(&entry.Entry{
			Title: "t9", Files: []entry.File{{Path: "db/migrations/add_tax.sql", Change: entry.Created}},
			Commands: []entry.Command{{Command: "git push --force-with-lease"}},
		})
		for query, want := range map[string]string{
			"c++": "t1", "AND": "t1", `"`: "t1", "foo-bar": "t2", "foo bar": "t2 t3", `"bar then"`: "t3", "CAFE strasse": "t4",
			"함수": "t5", "移行": "t6", "登录": "t7", "parse_http_request": "t8", "http": "t8", "->": "t8",
			"migrat*": "t9", "migrations/add_tax.sql": "t9", "--force-with-lease": "t9", "(foo OR": "", "'; DROP TABLE words": "", "*": "", "": "",
		} {
			assert.ElementsMatch(t, strings.Fields(want), strings.Fields(u.titles("search", query)), query)
		}
		assert.Equal(t, "t3", u.titles("search", "then", "foo"))
		assert.Equal(t, "t9", u.titles("search", "push", "--", "--force"))
		for _, args := range [][]string{{"search"}, {"search", "foo", "--projct", "shop"}} {
			assert.Equal(t, 2, u.TryDiary(args...).Exit, args)
		}
		assert.Contains(t, u.Diary("search", "-h"), "QUERY")
	})
}

func TestSearchRanksAndQuotes(t *testing.T) {
	u := newUser(t, "Alice")
	entries := []*entry.Entry{{ID: "aaaa111111111111", Title: "Fix the cache", Project: "shop", Replies: []string{"The cache\nwas stale."}}}
	for i := range 24 {
		entries = append(entries, &entry.Entry{Title: fmt.Sprint("t", i), Commands: []entry.Command{{Command: "ls cache"}}})
	}
	u.record(entries...)
	assert.Equal(t, "aaaa1111  2025-07-01 12:01  shop  Fix the cache\n          reply: The cache was stale.", u.Diary("search", "cache", "-n", "1"))

	usual := u.TryDiary("search", "cache", "--json")
	assert.Len(t, jsonLines[any](t, usual.Stdout), 20)
	assert.Contains(t, usual.Stderr, "-n shows more")
	assert.Len(t, jsonLines[any](t, u.Diary("search", "cache", "--json", "-n", "0")), 25)
}

package index

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

func TestFilters(t *testing.T) {
	plainAndEncrypted(t, func(t *testing.T, s *scene) {
		const hash = "fcba40b5d1e2f3a4b5c6d7e8f90123456789abcd"
		s.record(
			&entry.Entry{
				Text: "common", Title: "a", Agent: "claude", Session: "s1", Project: "shop", Origin: "example.com/acme/shop", Branch: "main",
				Categories: []string{"Feature", "test"}, Files: changes("src/a.go"),
				Commits: []entry.Commit{{Hash: hash, Subject: "feat: a", PatchID: "1234abcd"}},
			},
			&entry.Entry{
				Text: "common", Title: "b", Agent: "codex", Session: "s10", Project: "web", Origin: "~/web", Source: "todo-log", Categories: []string{"testing"},
				Tasks: []entry.Task{{Subject: "x", Status: "pending"}}, Commits: []entry.Commit{{Hash: "abc1234", Subject: "b"}},
				Files: []entry.File{{Path: "shop/src/a.go", Change: entry.Modified, Origin: "example.com/acme/shop", RepoPath: "src/a.go"}},
			},
			&entry.Entry{Text: "common", Title: "journal", Kind: entry.KindJournal},
			&entry.Entry{Text: "common", Title: "private", Kind: entry.KindReflection, Fields: map[string]any{"private": true}},
			&entry.Entry{Text: "common", Title: "memory", Kind: entry.KindMemory},
		)
		x := s.open()
		second := time.Date(2026, 7, 1, 12, 2, 0, 0, time.UTC)
		for _, c := range []struct {
			Filter
			want []string
		}{
			{Filter{}, []string{"journal", "b", "a"}},
			{Filter{Oldest: true, Offset: 1, Limit: 1}, []string{"b"}},
			{Filter{Project: "SHOP"}, []string{"a"}},
			{Filter{Project: "~/web"}, []string{"b"}},
			{Filter{Project: "sho"}, nil},
			{Filter{Origin: "~/web"}, []string{"b"}},
			{Filter{Category: "feature"}, []string{"a"}},
			{Filter{Category: "TEST"}, []string{"a"}},
			{Filter{Agent: "Codex"}, []string{"b"}},
			{Filter{Member: "alice", Branch: "main", Own: true, Diary: "personal"}, []string{"a"}},
			{Filter{Member: "bob"}, nil},
			{Filter{Session: "s1"}, []string{"a"}},
			{Filter{Session: "s"}, []string{"b", "a"}},
			{Filter{Source: "todo-log"}, []string{"b"}},
			{Filter{Tasks: true}, []string{"b"}},
			{Filter{Personal: NoPersonal}, []string{"b", "a"}},
			{Filter{Personal: OnlyPersonal, Private: true}, []string{"private", "journal"}},
			{Filter{Personal: NoPersonal, Kinds: []entry.Kind{entry.KindMemory, entry.KindReflection}}, []string{"memory"}},
			{Filter{To: second}, []string{"a"}},
			{Filter{From: second}, []string{"journal", "b"}},
			{Filter{Commits: []string{"FCBA40B"}}, []string{"a"}},
			{Filter{Commits: []string{"abc1234ffff", "fcba40b6"}}, []string{"b"}},
			{Filter{Commits: []string{"1234abcd"}}, nil},
			{Filter{Commits: []string{}}, nil},
			{Filter{Patches: []string{"1234abcd"}}, []string{"a"}},
			{Filter{Files: []File{{"example.com/acme/shop", "src/a.go"}}}, []string{"b", "a"}},
			{Filter{Files: []File{{"example.com/acme/shop", "src/a.go"}}, Agent: "claude", Session: "s"}, []string{"a"}},
		} {
			assert.Equal(t, c.want, s.titles(x, c.Filter), "%+v", c.Filter)
			if c.Limit == 0 {
				assert.ElementsMatch(t, c.want, s.found(x, "common", c.Filter), "%+v", c.Filter)
				assert.Len(t, c.want, s.summary(x, c.Filter).Totals.Entries, "%+v", c.Filter)
			}
		}
	})
}

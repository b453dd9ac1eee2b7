package index

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestFilesPageLikeAnyListing(t *testing.T) {
	s := newScene(t, false)
	entries := make([]*entry.Entry, 400)
	for i := range entries {
		entries[i] = &entry.Entry{Title: fmt.Sprint(i), Files: changes("a", "b", "c")[i%3:], Agent: fmt.Sprint(min(i%9, 1)), Branch: fmt.Sprint(i%3 < 2)}
	}
	s.record(entries...)
	x := s.open()
	for _, f := range []Filter{{}, {Agent: "0"}, {Agent: "1", Offset: 70, Limit: 100}, {Limit: 1}, {Offset: 500}, {From: entries[9].Time, To: entries[300].Time}} {
		for _, f.Oldest = range []bool{false, true} {
			byFiles, byBranch := f, f
			byFiles.Files, byBranch.Branch = []File{{Path: "a"}, {Path: "b"}}, "true"
			assert.Equal(t, s.titles(x, byBranch), s.titles(x, byFiles), "%+v", f)
		}
	}
}

func TestTrace(t *testing.T) {
	s, m := newScene(t, false), sandbox.New(t, "alice")
	s.config.Home = m.Home
	work := filepath.Join(m.Home, "work")
	shop := m.Project(filepath.Join(work, "store"))
	shop.Git("remote", "add", "origin", "git@example.com:acme/shop.git")
	shop.Write("src/a.go", "")
	const origin = "example.com/acme/shop"
	s.record(
		&entry.Entry{Title: "shop", Project: "store", Origin: origin, Files: changes("src/a.go", "src/gone.go", "~/.zshrc")},
		&entry.Entry{Title: "deep", Project: "store", Origin: origin, Files: changes("src2/a/b/c/Data.go", "app/[id].tsx")},
		&entry.Entry{Title: "web", Project: "web", Origin: "/gone/web", Files: changes("src/a.go", "README.md")},
		&entry.Entry{Title: "above", Project: "work", Origin: "~/work", Files: []entry.File{
			{Path: "store/src/a.go", Change: entry.Modified, Origin: origin, RepoPath: "src/a.go"},
		}},
	)
	x := s.open()
	src := filepath.Join(shop.Dir, "src")
	for _, c := range []struct {
		dir, pattern string
		want         []string
	}{
		{shop.Dir, "src/a.go", []string{"above", "shop"}},
		{shop.Dir, "src", []string{"above", "shop"}},
		{shop.Dir, ".", []string{"above", "deep", "shop"}},
		{shop.Dir, "./src2/**/*.go", []string{"deep"}},
		{shop.Dir, "./nothing.go", nil},
		{src, "a.go", []string{"above", "shop"}},
		{src, "./gone.go", []string{"shop"}},
		{src, "../app/[id].tsx", []string{"deep"}},
		{work, "store/src/a.go", []string{"above", "shop"}},
		{work, ".", []string{"above", "deep", "shop"}},
		{m.Home, filepath.Join(src, "a.go"), []string{"above", "shop"}},
		{m.Home, "~/.zshrc", []string{"shop"}},
		{m.Home, "/gone/web/src/a.go", []string{"web"}},
		{m.Home, "src/a.go", []string{"above", "web", "shop"}},
		{m.Home, "web/src/a.go", []string{"web"}},
		{m.Home, "a.go", []string{"above", "web", "shop"}},
		{m.Home, "src2/a/b/c/data.go", []string{"deep"}},
		{m.Home, "DAT", []string{"deep"}},
		{m.Home, "[id]", []string{"deep"}},
		{m.Home, "*.{md,tsx}", []string{"web", "deep"}},
		{m.Home, "src/g*", []string{"shop"}},
		{m.Home, "src/", []string{"above", "web", "shop"}},
		{m.Home, "example.com", nil},
		{m.Home, "[", []string{"deep"}},
	} {
		f, err := x.Trace(t.Context(), Filter{}, c.dir, c.pattern)
		require.NoError(t, err)
		assert.Equal(t, c.want, s.titles(x, f), "%s in %s", c.pattern, c.dir)
	}

	f, err := x.Trace(t.Context(), Filter{Project: "web"}, shop.Dir, "src/a.go")
	require.NoError(t, err)
	rows := s.rows(x, f)
	require.Len(t, rows, 1)
	assert.Equal(t, []string{"src/a.go"}, rows[0].Matched)
}

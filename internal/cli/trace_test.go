package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

func TestTraceFromAnyFolder(t *testing.T) {
	u := newUser(t, "Alice")
	shop := u.Project("shop")
	shop.Git("remote", "add", "origin", "git@example.com:acme/shop.git")
	shop.Write("src/a/b/c/cart.go", "")
	touch := func(title, project, path string) *entry.Entry {
		return &entry.Entry{Title: title, Project: project, Origin: "example.com/acme/" + project, Files: []entry.File{{Path: path, Change: entry.Modified}}}
	}
	u.record(touch("cart", "shop", "src/a/b/c/cart.go"), touch("schema", "shop", "db/Schema.sql"), touch("twin", "web", "src/a/b/c/cart.go"))
	for _, c := range [][3]string{
		{"shop", "src/a/b/c/cart.go", "cart"}, {"shop/src/a", "b/c/cart.go", "cart"}, {"shop", ".", "schema cart"}, {"shop/src", "../db/Schema.sql", "schema"},
		{".", "shop/src", "cart"}, {".", "src/a/b/c/cart.go", "twin cart"}, {".", "*.go", "twin cart"}, {".", "SCHEMA", "schema"},
		{"shop", "cart.go -p web", "twin"}, {".", "*.sql *.go -n 2", "twin schema"},
	} {
		assert.Equal(t, c[2], u.In(c[0]).titles("trace", strings.Fields(c[1])...), c)
	}
	assert.Regexp(t, `shop +schema\n +db/Schema\.sql$`, u.Diary("trace", "*.sql"))
	assert.Equal(t, 2, u.TryDiary("trace").Exit)
	assert.Equal(t, 2, u.TryDiary("trace", "").Exit)
}

package forge

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParsePull(t *testing.T) {
	for address, want := range map[string]Pull{
		"https://GitHub.com/acme/shop/pull/7/files?w=1":          {"https://GitHub.com/acme/shop/pull/7", "github.com/acme/shop", 7},
		"https://me:pw@git.test:8443/a/b/c/-/merge_requests/12":  {"https://git.test:8443/a/b/c/-/merge_requests/12", "git.test/a/b/c", 12},
		"https://dev.azure.com/acme/web/_git/shop/pullrequest/3": {"https://dev.azure.com/acme/web/_git/shop/pullrequest/3", "dev.azure.com/acme/web/shop", 3},
		"https://github.com/acme/shop/pull/new/branch":           {},
		"https://github.com/acme/shop/issues/7":                  {},
		"javascript://x/a/pull/7":                                {},
	} {
		got, _ := ParsePull(address)
		assert.Equal(t, want, got, address)
	}
}

func TestOnlyAPullRequestThatWasOpenedCounts(t *testing.T) {
	const ours, theirs = "https://github.com/acme/shop/pull/7", "https://github.com/other/lib/pull/9"
	for _, c := range []struct {
		command, output string
		want            []string
	}{
		{"git push && gh pr create --fill", "remote: " + theirs + "\n" + ours + "\n", []string{ours}},
		{"URL=$(glab mr create -y); echo $URL", " " + ours, []string{ours}},
		{"gh pr view 9 -R other/lib --json url -q .url; gh pr create", theirs + "\n" + ours, []string{ours}},
		{"gh pr create && gh pr list -R other/lib --json url -q '.[].url'", ours + "\n" + theirs, []string{ours}},
		{"gh pr view 9 -R other/lib --json url -q .url", theirs, nil},
		{"gh pr list --search 'pr create' --json url -q '.[].url'", theirs, nil},
		{"grep -A1 'gh pr create' notes.md", theirs, nil},
	} {
		assert.Equal(t, c.want, Opened(nil, c.command, c.output), c.command)
	}
}

func TestOnlyAPushThatWasAcceptedCounts(t *testing.T) {
	const to = "To github.com:acme/shop.git\n"
	assert.Equal(t, []string{"github.com:acme/shop.git"}, Pushed("git push 2>&1 | tail", to+"   1a2b3c4..5d6e7f8  main -> main\n"))
	assert.Empty(t, Pushed("git push", to+" ! [rejected]  main -> main (fetch first)\n"))
	assert.Empty(t, Pushed("cat push.log", to+" * [new branch]  a -> a\n"))
	assert.Empty(t, Pushed("git subtree push -P lib lib main", to+" * [new branch]  a -> a\n"))
}

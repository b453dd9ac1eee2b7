package scope

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

func shopRule() *Rule {
	return New(Project{Names: []string{"web-shop"}, Origins: []string{"example.com/acme/web-shop"}}, []Project{
		{Names: []string{"big-bank"}, Origins: []string{"example.com/bb/ledger"}},
		{Names: []string{"shop"}}, {Names: []string{"web-shop-admin"}}, {Names: []string{"은행"}}, {Names: []string{"café"}},
		{Names: []string{"docs"}, Origins: []string{"~/docs"}},
		{Names: []string{"web-shop"}, Origins: []string{"example.com/rival/web-shop"}},
	})
}

func TestNames(t *testing.T) {
	n := shopRule().names
	for _, text := range []string{
		"as in Big-Bank.", "BigBankClient", "BIG_BANK=1", "bigbank", "the ledger's", "~/src/ledger/x.go", "the shop", "web-shop-admin",
		"은행에서", "ledger에서", "cafe\u0301", "cat ../docs/a", "~/docs", "git@example.com:rival/web-shop.git",
	} {
		assert.True(t, n.in(text), text)
	}
	for _, text := range []string{"", "a big banker", "ledgers", "workshop", "web-shop", "example.com/acme/web-shop", "docs: fix docs/a.md"} {
		assert.False(t, n.in(text), text)
	}
	assert.Equal(t, "Port [other project] from '[other project]' and [other project]",
		n.mask("Port big bank from 'example.com/bb/ledger/shop' and ledger"))
}

func TestWorkElsewhereTakesTheWords(t *testing.T) {
	run := func(command string) entry.Entry { return entry.Entry{Commands: []entry.Command{{Command: command}}} }
	change := func(f entry.File) entry.Entry { return entry.Entry{Files: []entry.File{f}} }
	for elsewhere, entries := range map[bool][]entry.Entry{
		true: {
			run("cat ../../ledger/x"), run("cd ~/unknown && make"), run("git -C /srv/unknown log"), run("cd ../../unknown"),
			change(entry.File{Path: "~/unknown/x"}), change(entry.File{Path: "C:/x"}), change(entry.File{Path: "~/.claude/ledger/x"}),
			change(entry.File{Path: "vendor/x", Origin: "example.com/rival/web-shop"}),
			{Commits: []entry.Commit{{Subject: "x", Origin: "~/unknown"}}},
		},
		false: {
			run("cd lib && make"), run("cd .."), run("cd /home/sam/1/src/lib"), run("cd /tmp"), run("cd ~/web-shop"),
			change(entry.File{Path: "~/.claude/plans/x.md"}), change(entry.File{Path: "/tmp/x"}),
			change(entry.File{Path: "~/2/x", Origin: "example.com/acme/web-shop", RepoPath: "x"}),
			change(entry.File{Path: "vendor/x", Origin: "~/unknown", Seen: true}),
		},
	} {
		for _, e := range entries {
			e.Kind, e.Cwd, e.Title, e.Prompts, e.Errors = entry.KindTurn, "~/1/src", "Words", []string{"Words"}, []string{"Words"}
			e.Fields = map[string]any{entry.LinesAddedField: 9.0}
			kept := shopRule().Apply(&e)
			want := []any{"Words", e.Prompts, e.Errors, e.Fields}
			if elsewhere {
				want = []any{untitled, []string(nil), []string(nil), map[string]any{}}
			}
			assert.Equal(t, want, []any{kept.Title, kept.Prompts, kept.Errors, kept.Fields}, "%+v", e)
		}
	}
}

func TestOnlyTheTextsThatNameAnotherProjectGo(t *testing.T) {
	e := &entry.Entry{
		Kind: entry.KindTurn, Title: "Round as they do in the led…", Cwd: "~/ledger/web-shop", Branch: "from-ledger",
		Prompts: []string{"Round as they do in the ledger", "And add a test"}, Replies: []string{"They round down."},
		Errors: []string{"ledger: down", "exit 1"}, Categories: []string{"ledger", "test"},
		Tasks:    []entry.Task{{Subject: "Ask", Metadata: map[string]any{"for": []any{"ledger"}}}, {Subject: "Test"}},
		Fields:   map[string]any{"next": "ledger", "risk": "none"},
		Commands: []entry.Command{{Command: "cd /home/sam/ledger/web-shop"}, {Command: "make"}},
	}
	before := e.Clone()
	assert.Equal(t, &entry.Entry{
		Kind: entry.KindTurn, Title: "And add a test", Branch: masked, Prompts: []string{"And add a test"}, Commands: []entry.Command{{Command: "make"}},
		Errors: []string{"exit 1"}, Categories: []string{"test"}, Tasks: []entry.Task{{Subject: "Test"}}, Fields: map[string]any{"risk": "none"},
	}, shopRule().Apply(e))
	assert.Equal(t, before, e)
}

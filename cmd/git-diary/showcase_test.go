package main

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/internal/text/describe"
)

// showcaseWork is invented work: project, prompt, reply, file and commit.
var showcaseWork = [][5]string{
	{"shop", "Add coupon codes to the cart", "Added `apply_coupon`, which takes one code and **rejects expired ones**.", "src/cart.py", "feat: accept coupon codes"},
	{"shop", "Fix the rounding of totals", "Fixed the rounding: it now happens once, on the total.", "src/money.py", "fix: round once"},
	{"shop", "Test checkout with an empty cart", "Added three tests for the empty cart.", "tests/test_checkout.py", ""},
	{"shop", "Why is the order page slow?", "It runs one query for each line of the order.", "", ""},
	{"billing", "Retry failed webhooks with a backoff", "Added retries, up to five in an hour.", "internal/webhook/retry.go", "feat: retry webhooks"},
	{"billing", "Refactor the invoice builder", "Split the builder into lines, taxes and layout.", "internal/invoice/build.go", "refactor: split the builder"},
	{"website", "Update the docs for the new API", "Rewrote the page on authentication.", "docs/auth.md", "docs: describe tokens"},
	{"website", "Fix the layout on phones", "Fixed the header, which now wraps.", "styles/header.css", ""},
	{"infra", "Set up a nightly database backup", "Added a timer that keeps 14 backups.", "deploy/backup.timer", "chore: back up nightly"},
}

// showcase returns some days of invented work, up to yesterday.
func showcase(seed uint64, days int) (entries []*entry.Entry) {
	random, today := rand.New(rand.NewPCG(seed, 0)), time.Now().UTC().Truncate(24*time.Hour)
	for back := days; back > 0; back-- {
		at, session := today.AddDate(0, 0, -back).Add(9*time.Hour), entry.NewID()
		count := random.IntN(7) + 1
		if weekend := at.Weekday()%6 == 0; back > 1 && (weekend && random.IntN(8) > 0 || random.IntN(9) == 0) {
			count = 0
		}
		for _, i := range random.Perm(len(showcaseWork))[:count] {
			work, passed := showcaseWork[i], 0
			at = at.Add(time.Duration(20+random.IntN(50)) * time.Minute)
			e := &entry.Entry{
				ID: entry.NewID(), Kind: entry.KindTurn, Time: at, End: at.Add(time.Duration(240+random.IntN(900)) * time.Second),
				Agent: []string{"claude", "claude", "codex", "gemini"}[back%4], Session: session, Branch: "main",
				Project: work[0], Origin: "example.com/acme/" + work[0], Cwd: "~/" + work[0], Prompts: work[1:2], Replies: work[2:3],
				Tokens: []entry.Tokens{{Model: "model", Input: random.Int64N(9000), CacheRead: random.Int64N(90000), Output: random.Int64N(5000)}},
			}
			if work[3] != "" {
				e.Files = []entry.File{{Path: work[3], Change: entry.Modified, Added: 3 + random.IntN(90), Removed: random.IntN(30)}}
				e.Commands = []entry.Command{{Command: "make test", Exit: &passed}}
			}
			if work[4] != "" {
				e.Commits = []entry.Commit{{Hash: entry.NewID(), Subject: work[4]}}
			}
			if back < 3 {
				e.Tasks = []entry.Task{{ID: e.ID[:2], Subject: work[1], Status: []string{"completed", "pending", "in_progress"}[i%3], Time: at}}
			}
			entries = append(entries, e)
		}
	}
	return entries
}

// showcaseImport gives a machine's personal diary some entries.
func showcaseImport(t *testing.T, m sandbox.Machine, entries ...*entry.Entry) {
	t.Helper()
	var lines strings.Builder
	for _, e := range entries {
		e.Categories = describe.Categories(e, nil)
		require.NoError(t, json.NewEncoder(&lines).Encode(e))
	}
	m.Diary("import", m.Write(t.TempDir()+"/entries.jsonl", lines.String()))
}

// showcaseHostile is an entry that tries, in every field, to run a script and to load an image.
func showcaseHostile(at time.Time) *entry.Entry {
	const text = `"'></script><img src="http://outside.invalid/a" onerror="window.planted=1"><script>window.planted=1</script> ` +
		`![b](http://outside.invalid/b) [c](javascript:window.planted=1)`
	texts := []string{text, "```\n" + text + "\n```\n" + text}
	return &entry.Entry{
		ID: entry.NewID(), Kind: entry.KindTurn, Time: at, Title: "Hostile " + text, Text: text, Agent: text, Session: text, Project: text, Origin: text,
		Cwd: text, Branch: text, Prompts: texts, Replies: texts, Summary: texts, Errors: texts, Fields: map[string]any{text: text},
		Files: []entry.File{{Path: text, Change: entry.Created}}, Commands: []entry.Command{{Command: text}}, Tokens: []entry.Tokens{{Model: text}},
		Commits: []entry.Commit{{Hash: text, Subject: text}}, Tasks: []entry.Task{{ID: text, Subject: text, Status: text, Description: text, Owner: text}},
	}
}

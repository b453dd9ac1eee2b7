package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/exchange/notion/notiontest"
	"github.com/git-diary/git-diary/internal/exchange/notion/ops"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// notionUser works in the project shop, and is connected to a local Notion.
func notionUser(t *testing.T) (sandbox.Machine, *notiontest.Server) {
	t.Helper()
	server := notiontest.New(t)
	return newUser(t, "Alice").Project("shop").With(server.Env()...), server
}

func notionFails(t *testing.T, m sandbox.Machine, exit int, want string, args ...string) sandbox.Result {
	t.Helper()
	result := m.TryDiary(append([]string{"notion"}, args...)...)
	assert.Equal(t, exit, result.Exit, "%v: %v", args, result)
	assert.Contains(t, result.Stdout+result.Stderr, want)
	assert.NotContains(t, result.Stdout+result.Stderr, notiontest.Token)
	return result
}

func TestNotionSetUp(t *testing.T) {
	t.Parallel()
	server := notiontest.New(t)
	m := newUser(t, "Alice").With("GIT_DIARY_NOTION_URL=" + server.URL)
	id := strings.ReplaceAll(server.Root, "-", "")
	link := "https://notion.example/Log-20260101-" + id
	assert.NotContains(t, m.TryDiary("doctor").Stdout, "Notion")
	assert.Contains(t, m.TryDiary("doctor", "--notion").Stdout, "fail  Notion needs a token")
	notionFails(t, m, 1, "notion init", "ensure")
	notionFails(t, m, 2, "--token", "init")
	notionFails(t, m, 1, "nothing was saved: Notion answered 401", "init", "--page", link, "--token", "revoked")
	notionFails(t, m, 1, "Copy link", "init", "--page", notiontest.Token, "--token", link)
	notionFails(t, m.With("GIT_DIARY_NOTION_URL=ftp://localhost"), 1, "use an https address", "ensure")
	assert.NotContains(t, m.Diary("config"), "notion.token")

	assert.Equal(t, `Connected to the page "Work log" in Acme.`,
		m.Stdin("\uFEFF"+notiontest.Token+"\r\n").Diary("diary-notion", "init", "--page", link, "--token", "-"))
	assert.Equal(t, id, m.Diary("config", "notion.page"))
	assert.NotContains(t, m.Diary("config"), notiontest.Token)
	notionFails(t, m.With("CLAUDE_DIARY_NOTION_TOKEN=revoked"), 1, "401", "ensure")

	server.Reset()
	assert.Contains(t, m.TryDiary("doctor").Stdout, "Notion has a token and a page")
	assert.Empty(t, server.Requests())
	assert.Contains(t, m.TryDiary("doctor", "--notion").Stdout, "has no database yet")
	assert.Contains(t, m.Diary("notion", "ensure", "--dry-run"), "Would create the view Today")
	assert.Empty(t, server.Writes())
	assert.Contains(t, m.Diary("notion", "ensure"), "Done: create the view Today")
	server.Reset()
	assert.Regexp(t, `^The database of \d+ is up to date: https://`, m.Diary("notion", "ensure"))
	assert.Contains(t, m.TryDiary("doctor", "--notion").Stdout, "has all its properties and views")
	assert.Empty(t, server.Writes())
}

func TestNotionUsageErrors(t *testing.T) {
	t.Parallel()
	server := notiontest.New(t)
	m := sandbox.New(t, "Alice").With(server.Env()...)
	for args, want := range map[string]string{
		"push tasks.json": "--input tasks.json", "push --preview-file p": "needs --dry-run", "push --input a --days 2": "--days chooses entries",
		"push --input a --no-artifacts --artifact-dir d": "not both", "ensure --year 26": "four digits", "ops --stale-days -1": "0 or more",
	} {
		notionFails(t, m, 2, want, strings.Fields(args)...)
	}
	assert.Empty(t, server.Requests())
}

func TestNotionOpsAndReview(t *testing.T) {
	t.Parallel()
	m, server := notionUser(t)
	missing := notionFails(t, m, 1, "notion ensure --year 2020", "ops", "--year", "2020", "--json")
	assert.JSONEq(t, `{"year": 2020, "error": "database_missing"}`, missing.Stdout)
	notionFails(t, m, 1, "no database", "review")

	db := server.AddLegacyDatabase(2020)
	for i := range 12 {
		server.AddRow(db, notiontest.Object{
			"Name": fmt.Sprint("Task \x1b]0;x\a", i), "Project": "shop", "Status": "Testing", "Date": "2020-03-01", "Review Status": "Needs Review",
			"Blocked": i == 0, "Block Reason": "No rates",
		})
	}
	report := jsonValue[ops.Report](t, m.Diary("notion", "ops", "--json"))
	assert.Equal(t, []int{12, 10, 1}, []int{report.Counts["stale"], len(report.Stale), len(report.Blocked)})
	assert.Empty(t, jsonValue[ops.Report](t, m.Diary("notion", "ops", "--json", "--stale-days", "99999")).Stale)
	text := m.Diary("notion", "ops") + m.Diary("notion", "review", "--year", "2020", "--apply", "--dry-run")
	assert.Regexp(t, `(?s)12 of 12 rows open.*No rates.*Stale \(10 of 12`, text)
	assert.NotContains(t, text, "\x1b")
	assert.Empty(t, server.Writes())

	server.Fail(func(r notiontest.Request) *notiontest.Fault {
		if r.IsWrite() {
			return &notiontest.Fault{Status: 403}
		}
		return nil
	})
	notionFails(t, m, 1, "12 of 12 rows could not be marked", "review", "--year", "2020", "--apply")
	server.Reset()
	before := time.Now().UTC().Format(time.DateOnly)
	m.Diary("notion", "review", "--year", "2020", "--apply")
	assert.GreaterOrEqual(t, server.Column("Last Reviewed")[11], before)
	require.Empty(t, m.Diary("notion", "review", "--year", "2020"))
}

func TestNotionsCommandComesOnlyOnceNotionIsSetUp(t *testing.T) {
	t.Parallel()
	server := notiontest.New(t)
	m := setupMachine(t, "claude", "codex").With("GIT_DIARY_NOTION_URL=" + server.URL)
	m.Diary("init", "--agent", "claude")
	command := m.Path(".claude/commands/diary-notion.md")
	assert.FileExists(t, m.Path(".claude/commands/diary.md"))
	assert.NoFileExists(t, command)

	m.Diary("notion", "init", "--page", server.Root, "--token", notiontest.Token)
	assert.FileExists(t, command)
	assert.Empty(t, setupFiles(t, m, ".codex"), "it is not connected")
	m.Diary("install")
	assert.FileExists(t, m.Path(".codex/skills/diary-notion/SKILL.md"))
	m.Diary("uninstall")
	assert.NoFileExists(t, command)
}

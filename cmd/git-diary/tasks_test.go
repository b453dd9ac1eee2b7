package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/system/sqlfile"
)

func tasksTurns() []*entry.Entry {
	first, second := reportTime("07-01 09:00"), reportTime("07-02 09:00")
	return []*entry.Entry{
		{Time: first, Agent: "claude", Session: "session-abc123", Cwd: "~/shop", Tasks: []entry.Task{
			{Tool: "TaskCreate", ID: "1", Subject: "Add coupon table", Status: "pending", ActiveForm: "Adding coupon table", Time: first},
			{Tool: "TaskCreate", ID: "2", Subject: "Apply coupons", Description: "In the cart", Status: "pending", Time: first},
			{Tool: "TaskCreate", ID: "3", Subject: "Try gift cards", Status: "pending", Time: first},
		}},
		{Time: second, Agent: "claude", Session: "session-abc123", Cwd: "~/shop", Tasks: []entry.Task{
			{Tool: "TaskUpdate", ID: "1", Status: "in_progress", Owner: "SECOND", Blocks: []string{"2"}, Time: second},
			{Tool: "TaskUpdate", ID: "3", Status: "deleted", Time: second},
		}},
		{Time: first, Kind: entry.KindTask, Project: "site", Session: "old", Tasks: []entry.Task{{Subject: "Add a footer", Status: "completed"}}},
	}
}

// sqlLines runs a query, and returns its rows as the sqlite3 program prints them.
func sqlLines(t *testing.T, path, query string) (lines []string) {
	t.Helper()
	require.FileExists(t, path)
	require.NoError(t, sqlfile.Change(t.Context(), path, "", func(tx *sql.Tx) error {
		rows, err := tx.Query(query)
		require.NoError(t, err)
		defer rows.Close()
		columns, _ := rows.Columns()
		for cells := make([]string, len(columns)); rows.Next(); lines = append(lines, strings.Join(cells, "|")) {
			var into []any
			for i := range cells {
				into = append(into, &cells[i])
			}
			require.NoError(t, rows.Scan(into...))
		}
		return rows.Err()
	}))
	return lines
}

func TestTasksShowStateAndHistory(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	u.record(tasksTurns()...)
	assert.Equal(t, `shop  Thu, 2 Jul 2026 · claude · session-abc12
  REF ◐ #1 Add coupon table  (stale · in progress · owner SECOND · blocks #2)
  REF ○ #2 Apply coupons  (stale · blocked by #1)
             In the cart

site  Wed, 1 Jul 2026 · old
  REF ✓ Add a footer`, regexp.MustCompile(`t[0-9a-f]{7}`).ReplaceAllString(u.Diary("tasks"), "REF"))

	listed := func(args ...string) (lines []string) {
		for _, task := range jsonLines[tasks.Task](t, u.Diary(append([]string{"tasks", "--json"}, args...)...)) {
			lines = append(lines, task.Subject+" "+task.Status)
		}
		return lines
	}
	assert.Equal(t, []string{"Apply coupons pending"}, listed("--status", "pending"))
	assert.Equal(t, []string{"Add coupon table in_progress", "Apply coupons pending"}, listed("--status", "open", "--to", "2026-07-01"))
	assert.Equal(t, []string{"Add coupon table in_progress", "Try gift cards deleted"}, listed("--events", "--from", "2026-07-02"))
	assert.Contains(t, u.Diary("tasks", "--events"), "  09:00:00 ✗ deleted      #3 Try gift cards")
}

func TestTasksOfEachKindOfTool(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	samples, err := filepath.Abs("../../internal/agent/testdata")
	require.NoError(t, err)
	u.Diary("backfill", "--transcripts", samples)
	completedBy := map[string]bool{}
	for _, task := range jsonLines[tasks.Task](t, u.Diary("tasks", "--json", "--status", "completed")) {
		completedBy[task.Tool] = true
	}
	assert.Equal(t, map[string]bool{"TaskUpdate": true, "TodoWrite": true, "update_plan": true, "write_todos": true, "sql": true, "todo_write": true}, completedBy)
}

func TestTodoLogFilesFollowTheDiary(t *testing.T) {
	t.Parallel()
	u := newReportUser(t, "--encrypt")
	shop := u.Project("shop")
	shop.Git("remote", "add", "origin", "https://example.com/acme/shop.git")
	turns := tasksTurns()
	u.record(turns[0], turns[2])

	refused := shop.With("TODO_LOG_PATH=../todos.json").TryDiary("tasks", "--todo-log")
	assert.Equal(t, 1, refused.Exit)
	assert.Contains(t, refused.Stderr, "outside the project")
	shop.Diary("tasks", "--todo-log", "--dry-run")
	assert.NoDirExists(t, shop.Path(".claude"))
	assert.Contains(t, shop.In("src").TryDiary("tasks", "--todo-log").Stderr, "the diary is encrypted, but")
	assert.Len(t, jsonValue[[]any](t, shop.Read(".claude/todos.json")), 3)
	assert.Contains(t, shop.Read(".claude/todos.json"), `"cwd": "`+shop.Dir+`"`)

	u.record(turns[1])
	u.With("CLAUDE_PROJECT_DIR="+shop.Dir, "TODO_STORAGE_BACKEND=sqlite").Diary("worker")
	assert.Len(t, jsonValue[[]any](t, shop.Read(".claude/todos.json")), 5)
	database := shop.Path(".claude/todos.db")
	session := sqlLines(t, database, "SELECT timestamp, subject, status FROM log_entries WHERE session_id = 'session-abc123'")
	require.Len(t, session, 5)
	assert.Equal(t, "2026-07-02T09:00:00.000Z|Try gift cards|deleted", session[4])
	assert.Equal(t, []string{"Add coupon table|Adding coupon table", "Apply coupons|", "Try gift cards|"},
		sqlLines(t, database, "SELECT subject, active_form FROM log_entries WHERE status = 'pending'"))
	assert.Equal(t, []string{`Add coupon table|in_progress|["2"]|[]`},
		sqlLines(t, database, "SELECT subject, status, blocks, blocked_by FROM log_entries WHERE blocks != '[]' OR blocked_by != '[]'"))

	u.Diary("delete", turns[1].ID, "--purge", "--yes")
	for _, name := range []string{"todos.json", "todos.db", "todos.db-wal"} {
		data, _ := os.ReadFile(shop.Path(".claude/" + name))
		assert.NotContains(t, string(data), "SECOND", name)
	}
	assert.Len(t, sqlLines(t, database, "SELECT id FROM log_entries"), 3)

	shop.Diary("tasks", "--todo-log", "--off")
	u.Diary("delete", turns[0].ID, "--yes")
	assert.Contains(t, shop.Read(".claude/todos.json"), "coupon")
}

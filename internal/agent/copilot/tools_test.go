package copilot

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
)

func TestACommandInTheBackgroundGetsItsOutputAndStatus(t *testing.T) {
	c := newChat(t)
	c.ask("Test")
	c.use("bash", object{"command": "make"}, "one\n<command with shellId: 7 is still running after 30 seconds.>")
	c.use("read_bash", object{"shellId": "7"}, "one\ntwo\n<shellId: 7 completed with exit code 2>")
	c.use("read_bash", object{"shellId": "7"}, "one\ntwo\n<shellId: 7 completed with exit code 2>")
	c.use("powershell", object{"command": "dir"}, "a\n<exited with exit code 0>")
	c.fail(c.start("bash", object{"command": "rm x"}), "denied", "Permission denied")
	commands := c.turns()[0].Commands
	require.Len(t, commands, 2)
	assert.Equal(t, []any{"one\ntwo", new(2), "a", new(0)}, []any{commands[0].Output, commands[0].Exit, commands[1].Output, commands[1].Exit})
}

func TestDiffsAreAsGitWritesThem(t *testing.T) {
	const noBreak = "\\ No newline at end of file\n"
	for given, want := range map[string]string{
		"@@ -7,7 +7,7 @@\n 1\n 2\n 3\n-b\n+c\n 4\n 5\n 6\n": "@@ -7,7 +7,7 @@\n 1\n 2\n 3\n-b\n+c\n 4\n 5\n 6\n",
		"@@ -18,4 +20,5 @@\n 1\n 2\n 3\n+c\n \n":            "@@ -18,3 +20,4 @@\n 1\n 2\n 3\n+c\n",
		"@@ -1,2 +1,2 @@\n a\n-b\n+c\n":                     "@@ -1,2 +1,2 @@\n a\n-b\n" + noBreak + "+c\n" + noBreak,
		"@@ -1,9 +1,9 @@\n a\n-b\n":                         "@@\n-b\n+c\n",
	} {
		c := newChat(t)
		c.ask("Edit")
		c.end(c.start("edit", object{"path": "/shop/f", "old_str": "b", "new_str": "c"}), "", "\ndiff --git a/shop/f b/shop/f\n--- a/shop/f\n+++ b/shop/f\n"+given)
		edit := c.turns()[0].Edits[0]
		assert.Equal(t, want, edit.Diff)
		assert.Equal(t, []string{"c"}, edit.Added)
	}
}

func TestAPatchAddsMovesAndDeletes(t *testing.T) {
	c := newChat(t)
	c.ask("Patch")
	const patch = "*** Begin Patch\n*** Add File: a\n+one\n*** Update File: b\n*** Move to: c\n@@\n-x\n+y\n*** Delete File: d\n*** End Patch\n"
	c.end(c.start("apply_patch", patch), "", "\ndiff --git a/shop/a b/shop/a\n@@ -1,0 +1,2 @@\n+one\n+\n\n\n"+
		"\ndiff --git a/shop/b b/shop/c\n@@ -1,2 +1,2 @@\n-x\n+y\n \n\n\ndiff --git a/shop/d b/dev/null\n@@ -1,2 +0,0 @@\n-gone\n-\n\n")
	assert.Equal(t, []agent.Edit{
		{Path: "/shop/a", Change: entry.Created, Added: []string{"one"}, Diff: "@@ -0,0 +1 @@\n+one\n"},
		{Path: "/shop/b", Change: entry.Deleted, Removed: 1},
		{Path: "/shop/c", Change: entry.Created, From: "/shop/b", Added: []string{"y"}, Diff: "@@ -1 +1 @@\n-x\n+y\n"},
		{Path: "/shop/d", Change: entry.Deleted, Removed: 1, Diff: "@@ -1 +0,0 @@\n-gone\n"},
	}, c.turns()[0].Edits)
}

func tasksOf(turn *agent.Turn) (tasks []string) {
	for _, task := range turn.Tasks {
		tasks = append(tasks, fmt.Sprint(task.ID, ":", task.Subject, ":", task.Status, task.BlockedBy))
	}
	return tasks
}

func TestTasksLandInTheTurnThatChangedThem(t *testing.T) {
	c := newChat(t)
	c.ask("Plan")
	c.sql(`INSERT INTO todos (id, title) VALUES ('a', 'It''s; first'), ('b', 'Second'); INSERT INTO todo_deps VALUES ('b', 'a')`)
	c.sql(`CREATE TABLE notes (text)`)
	c.ask("Work")
	c.sql(`PRAGMA foreign_keys = ON; UPDATE todos SET status = 'done', updated_at = datetime('now') WHERE title LIKE '%first'`)
	c.fail(c.start("sql", object{"query": `DELETE FROM todos`}), "denied", "Permission denied")
	c.fail(c.start("sql", object{"query": `INSERT INTO todos (id, title) VALUES ('c', 'Third'); DELETE FROM todos`}), "failure",
		"SQL Error after statement 2\n\nCompleted 1 statement(s) before failure:")
	c.ask("Drop")
	c.sql(`DELETE FROM todos WHERE id <> 'c'`)
	c.use("update_todo", object{"todos": "- [x] Old\n- [ ] Style"}, "")
	turns := c.turns()
	assert.Equal(t, []string{"a:It's; first:pending[]", "b:Second:pending[a]"}, tasksOf(turns[0]))
	assert.Equal(t, []string{"prompt", "sql"}, outline(turns[0].Steps))
	assert.Equal(t, []string{"a:It's; first:completed[]", "c:Third:pending[]"}, tasksOf(turns[1]))
	assert.Equal(t, []string{"b:Second:deleted[]", ":Old:completed[]", ":Style:pending[]"}, tasksOf(turns[2]))
}

func TestReplayedSQLTouchesNoFileAndEnds(t *testing.T) {
	dir := t.TempDir()
	db := newScratch()
	defer db.close()
	for _, query := range []string{
		fmt.Sprintf(`ATTACH '%s' AS other; CREATE TABLE other.t (x)`, filepath.Join(dir, "attached")),
		fmt.Sprintf(`VACUUM INTO '%s'`, filepath.Join(dir, "copy")),
		`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) INSERT INTO todos (id, title) SELECT max(i), 'Endless' FROM n`,
		`PRAGMA max_page_count = 99999999; CREATE TABLE big AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT zeroblob(60000) FROM n`,
		`INSERT INTO todos (id, title) VALUES (random(), 'By chance')`,
		`INSERT INTO todos (id, title) VALUES ('a', 'Plain')`,
	} {
		db.run(query, 9)
	}
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, files)
	assert.Equal(t, []string{"a:Plain:pending[]"}, tasksOf(&agent.Turn{Tasks: db.tasks()}))
}

func TestSQLThatFillsTheMemoryStopsNoReader(t *testing.T) {
	c := newChat(t)
	c.ask("Sort")
	c.sql(`CREATE TABLE big AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT zeroblob(60000) || i FROM n ORDER BY 1`)
	c.say("Sorted.")
	assert.Equal(t, []string{"Sorted."}, c.turns()[0].Replies)
}

func TestAPatchThatFailsKeepsWhatItHadChanged(t *testing.T) {
	c := newChat(t)
	c.ask("Patch")
	id := c.start("apply_patch", "*** Begin Patch\n*** Add File: a\n+one\n*** Update File: b\n@@\n-x\n+y\n*** Delete File: c\n*** End Patch\n")
	c.add("tool.execution_complete", object{
		"toolCallId": id, "success": false, "fileEdits": []object{{"path": "/shop/a", "kind": "create"}},
		"error": object{"message": "Error: Failed to find expected lines in /shop/b:\nx"},
	})
	turn := c.turns()[0]
	assert.Equal(t, []agent.Edit{{Path: "/shop/a", Change: entry.Created, Added: []string{"one"}, Diff: "@@ -0,0 +1 @@\n+one\n"}}, turn.Edits)
	require.Len(t, turn.Steps, 3)
	assert.Equal(t, []any{"/shop/b", true}, []any{turn.Steps[2].Path, turn.Steps[2].Failed})
}

func TestACommandThatWasNeverAllowedDidNotRun(t *testing.T) {
	c := newChat(t)
	c.ask("Clean up")
	c.add("permission.completed", object{"toolCallId": c.start("bash", object{"command": "sleep 60"}), "result": object{"kind": "approved"}})
	c.add("permission.completed", object{"toolCallId": c.start("bash", object{"command": "rm x"}), "result": object{"kind": "cancelled"}})
	c.add("abort", object{})
	turn := c.turns()[0]
	require.Len(t, turn.Commands, 1)
	assert.Equal(t, "sleep 60", turn.Commands[0].Text)
	assert.Equal(t, []any{"rm x", true}, []any{turn.Steps[2].Command, turn.Steps[2].Failed})
	assert.Empty(t, turn.Errors)
}

// A hook looks at the tasks less often than a backfill, and both must stop at the same query.
func TestOnlyQueriesUseUpASessionsBudget(t *testing.T) {
	db := newScratch()
	defer db.close()
	db.ticks = 50
	for range 100 {
		db.tasks()
	}
	db.run(`INSERT INTO todos (id, title) VALUES ('a', 'In time')`, 1)
	db.run(`CREATE TABLE big AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n`, 1)
	db.run(`INSERT INTO todos (id, title) VALUES ('b', 'Too late')`, 1)
	assert.Equal(t, []string{"a:In time:pending[]"}, tasksOf(&agent.Turn{Tasks: db.tasks()}))
}

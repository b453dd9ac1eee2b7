package qwen_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
)

// use is a call and its result as a subagent's transcript has them, without details.
func use(id, name, args, response string) []string {
	named := strings.NewReplacer(`"id":"c"`, `"id":"`+id+`"`)
	return []string{named.Replace(call(name, args)), named.Replace(result(response, `{}`))}
}

func turnWith(t *testing.T, uses ...[]string) *agent.Turn {
	t.Helper()
	return turnsOf(t, append([]string{user("Work")}, slices.Concat(uses...)...)...)[0]
}

func TestEditsWithoutDetails(t *testing.T) {
	t.Parallel()
	turn := turnWith(t,
		use("1", "edit", `{"file_path":"new","old_string":"","new_string":"a\n"}`, `{"output":"Created new file: new"}`),
		use("2", "read_file", `{"file_path":"old","offset":9}`, `{"output":"b\n"}`),
		use("3", "edit", `{"file_path":"old","old_string":"b","new_string":"c"}`, `{"output":"Updated"}`),
		use("4", "write_file", `{"file_path":"refused","content":"d"}`, `{"error":"[Operation Cancelled] Reason: no"}`),
	)
	assert.Equal(t, []agent.Edit{
		{Path: "/shop/new", Change: entry.Created, Added: []string{"a"}, Diff: "@@ -0,0 +1 @@\n+a\n"},
		{Path: "/shop/old", Change: entry.Modified, Added: []string{"c"}, Removed: 1, Diff: "@@\n-b\n+c\n", Flaw: entry.Excerpt},
	}, turn.Edits)
	assert.Empty(t, turn.Errors)
}

func TestATeamsTaskKeepsItsSubject(t *testing.T) {
	t.Parallel()
	tasks := turnWith(t,
		use("1", "task_create", `{"subject":"Ship"}`, `{"output":"Task #7 created"}`),
		use("2", "task_update", `{"taskId":"7","owner":"ann"}`, `{"output":"Updated"}`),
	).Tasks
	require.Len(t, tasks, 2)
	assert.Equal(t, []string{"7", "Ship", "pending", "ann"}, []string{tasks[1].ID, tasks[1].Subject, tasks[1].Status, tasks[1].Owner})
}

func TestEditsOfALongFile(t *testing.T) {
	t.Parallel()
	const hunk = "@@ -700,2 +700,2 @@\n a\n-b\n+🛒\n\\ No newline at end of file\n"
	for _, c := range []struct {
		growth int
		diff   string
		flaw   entry.Flaw
	}{
		{0, hunk, ""},
		{4, "@@\n-b\n+🛒\n", entry.Excerpt}, // its diff has left out an indent
	} {
		shown := fmt.Sprintf(`{"resultDisplay":{"truncatedForSession":true,"newContent":"…","originalContentLength":20000,"newContentLength":%d,"fileDiff":%q}}`,
			20000+c.growth, "Index: f\n--- f\n+++ f\n"+hunk)
		turn := turnsOf(t, user("Edit"), call("edit", `{"file_path":"f","old_string":"b","new_string":"🛒"}`), result(`{"output":"Done"}`, shown))[0]
		assert.Equal(t, []agent.Edit{{Path: "/shop/f", Change: entry.Modified, Added: []string{"🛒"}, Removed: 1, Diff: c.diff, Flaw: c.flaw}}, turn.Edits)
	}
}

package opencode

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/lists"
)

func worked(t *testing.T, calls ...string) *agent.Turn {
	t.Helper()
	f := newFixture(t)
	f.user(text("Work"))
	f.response("tool-calls", calls...)
	return f.only()
}

func TestDiffsGetTheirIndentationBack(t *testing.T) {
	t.Parallel()
	const trimmed, whole = "@@ -7,2 +7,2 @@\n if a:\n-  b = 1\n+  b = 2\n", "@@ -7,2 +7,2 @@\n     if a:\n-      b = 1\n+      b = 2\n"
	result := completed("", fmt.Sprintf(`{"diff":%q,"files":[{"filePath":"/shop/a","type":"update","patch":%[1]q}]}`, "--- a\n+++ a\n"+trimmed))
	piece := tool("edit", `{"filePath":"a","oldString":"b = 1","newString":"b = 2"}`, result)
	read := tool("read", `{"filePath":"a"}`, completed("", `{"display":{"text":"    if a:\n      b = 1"}}`))
	for name, calls := range map[string][]string{
		"from the input": {tool("edit", `{"filePath":"a","oldString":"      b = 1","newString":"      b = 2"}`, result)},
		"from a read":    {read, piece},
		"from a patch":   {tool("apply_patch", `{"patchText":"@@\n-      b = 1\n+      b = 2"}`, result)},
	} {
		want := agent.Edit{Path: "/shop/a", Change: entry.Modified, Added: []string{"      b = 2"}, Removed: 1, Diff: whole}
		assert.Equal(t, []agent.Edit{want}, worked(t, calls...).Edits, name)
	}
	assert.Equal(t, entry.Excerpt, worked(t, piece).Edits[0].Flaw)
}

func TestAWriteIsComparedWithWhatWasRead(t *testing.T) {
	t.Parallel()
	write := tool("write", `{"filePath":"a","content":"one\nthree\n"}`, completed("", `{"exists":true}`))
	read := func(total int) string {
		return tool("read", `{"filePath":"a"}`, completed("", fmt.Sprintf(`{"display":{"text":"one\ntwo","lineStart":1,"lineEnd":2,"totalLines":%d}}`, total)))
	}
	assert.Equal(t, "@@ -1,2 +1,2 @@\n one\n-two\n+three\n", worked(t, read(2), write).Edits[0].Diff)
	assert.Equal(t, entry.Excerpt, worked(t, read(3), write).Edits[0].Flaw)
}

func TestAPatchMovesAndDeletes(t *testing.T) {
	t.Parallel()
	files := `{"files":[{"filePath":"/shop/a","type":"move","movePath":"/shop/b"},{"filePath":"/shop/c","type":"delete"}]}`
	assert.Equal(t, []agent.Edit{
		{Path: "/shop/a", Change: entry.Deleted}, {Path: "/shop/b", Change: entry.Created, From: "/shop/a"}, {Path: "/shop/c", Change: entry.Deleted},
	}, worked(t, tool("apply_patch", `{}`, completed("", files))).Edits)
}

func TestTheUsersAnswersArePrompts(t *testing.T) {
	t.Parallel()
	turn := worked(t,
		tool("question", `{"questions":[{"question":"Which?"}]}`, completed("", `{"answers":[["Red","Blue"]]}`)),
		tool("bash", `{"command":"rm a"}`, failed(correction+"Keep it")),
		tool("write", `{"filePath":"/shop/.opencode/plans/a.md","content":"The plan"}`, completed("", "{}")),
		tool("plan_exit", `{}`, completed("", "{}")),
	)
	assert.Equal(t, []string{"Work", "Red, Blue", "Keep it"}, turn.Prompts)
	assert.Equal(t, []string{"The plan"}, turn.Replies)
	assert.Empty(t, turn.Errors)
	assert.Empty(t, turn.Commands)
	assert.False(t, turn.Done)
}

func TestARefusalEndsTheTurn(t *testing.T) {
	t.Parallel()
	turn := worked(t, tool("bash", `{"command":"rm a"}`, failed(refusal+".")))
	assert.True(t, turn.Done)
	assert.Empty(t, turn.Errors)
}

func TestAnInterruptedCommandHasRun(t *testing.T) {
	t.Parallel()
	turn := worked(t, tool("bash", `{"command":"make","workdir":"sub"}`, failed(interrupted)+`,"metadata":{"output":"so far"}`))
	require.Len(t, turn.Commands, 1)
	assert.Equal(t, []string{"/shop/sub", "so far"}, []string{turn.Commands[0].Dir, turn.Commands[0].Output})
	assert.Nil(t, turn.Commands[0].Exit)
}

func TestAServersToolIsNamedAsElsewhere(t *testing.T) {
	t.Parallel()
	turn := worked(t, tool("git-diary_recent_work", `{}`, completed("None", "{}")))
	assert.Equal(t, "mcp__git-diary__recent_work", turn.Steps[1].Name)
}

func TestALineThatLooksLikeAHeaderGetsItsIndentationToo(t *testing.T) {
	t.Parallel()
	// opencode leaves a row alone that began with --- before it was trimmed.
	result := completed("", fmt.Sprintf(`{"diff":%q}`, "@@ -7,3 +7,2 @@\n a\n--- deep\n--- flush\n+++i\n"))
	edit := worked(t, tool("edit", `{"filePath":"a","oldString":"  a\n  -- deep\n-- flush","newString":"  a\n  ++i"}`, result)).Edits[0]
	assert.Equal(t, "@@ -7,3 +7,2 @@\n   a\n-  -- deep\n--- flush\n+  ++i\n", edit.Diff)
}

func TestOpencodesRemarksAreNotACommandsOutput(t *testing.T) {
	t.Parallel()
	const long = "...output truncated...\n\nFull output saved to: /data/tool_1\n\nlast\n"
	remark := func(text string) string { return "\n\n<shell_metadata>\n" + text + "\n</shell_metadata>" }
	run := func(output, metadata string) string {
		return tool("bash", `{"command":"make"}`, completed(output, metadata))
	}
	turn := worked(t,
		run(long, `{"exit":4,"truncated":true}`),
		run("(no output)"+remark("shell tool terminated command after exceeding timeout 9 ms. If this command is expected…"), `{"exit":null}`),
		run("half"+remark("User aborted the command"), `{"exit":null}`),
	)
	assert.Equal(t, []string{"last", "", "half"}, lists.Map(turn.Commands, func(c agent.Command) string { return strings.TrimSpace(c.Output) }))
	assert.Equal(t, entry.Cut, turn.Commands[0].Flaw)
	assert.Equal(t, []string{"Exit code 4: last", "shell tool terminated command after exceeding timeout 9 ms"}, turn.Errors)
}

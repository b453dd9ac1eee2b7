package transcript

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// The calls are one turn, so that later ones find the files of earlier ones.
func TestMCPCallsAreKnownByNameAndShape(t *testing.T) {
	t.Parallel()
	var d Draft
	for _, test := range []struct{ tool, input, output, want string }{
		{"mcp__serena__create_text_file", `{"relative_path":"a","content":"x\n"}`, "File created", "edit /p/a created @@ -0,0 +1 @@ +x"},
		{"mcp__fs__edit_file", `{"path":"a","edits":[{"oldText":"x","newText":"y"}]}`, "", "edit /p/a modified @@ -1 +1 @@ -x +y"},
		{"mcp_fs_write_file", `{"path":"/p/a","content":"z\n"}`, "", "edit /p/a modified @@ -1 +1 @@ -y +z"},
		{"mcp__fs__write_file", `{"path":"b","content":"z\n"}`, "", "edit /p/b modified excerpt @@ +z"},
		{"mcp__acp__Edit", `{"file_path":"c","old_string":"x","new_string":"y"}`, "", "edit /p/c modified excerpt @@ -x +y"},
		{"mcp__ide__replace_text_in_file", `{"pathInProject":"d","projectPath":"/q","oldText":"x","newText":"y"}`, "", "edit /q/d modified excerpt @@ -x +y"},
		{"mcp__serena__replace_symbol_body", `{"relative_path":"a","body":"w"}`, "OK", "edit /p/a modified excerpt @@ +w"},
		{"mcp__fs__edit_file", `{"path":"a","edits":[{"oldText":"z","newText":"y"}]}`, "", "edit /p/a modified excerpt @@ -z +y"},
		{"mcp__fs__move_file", `{"source":"a","destination":"e"}`, "", "edit /p/e created /p/a"},
		{"mcp__serena__create_text_file", `{"relative_path":"f","content":"x"}`, "Error: denied", "edit /p/f Error: denied"},
		{"mcp__acp__Read", `{"file_path":"a"}`, "content", "read /p/a"},
		{"mcp__fs__edit_file", `{"path":"a","dryRun":true,"edits":[{"oldText":"x","newText":"y"}]}`, "", "tool"},
		{"mcp__github__create_or_update_file", `{"repo":"shop","path":"a","content":"x"}`, "", "tool"},
		{"mcp__wiki__create_page", `{"path":"a","content":"x"}`, "", "tool"},
	} {
		call, _ := d.Call("", time.Time{})
		call.Name = test.tool
		d.MCP(call, jsonl.Parse([]byte(test.input)), "/p", test.output, false)
		step := call.steps()[0]
		got := fmt.Sprintln(step.Type, step.Path, step.Change, step.From, step.Flaw, step.Diff, step.Output)
		assert.Equal(t, test.want, strings.Join(strings.Fields(got), " "), test.tool)
	}
}

package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/codex"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

func codexLine(second int, kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":{%s}}`, stamp(second), kind, payload)
}

func codexItem(second int, item string) string {
	return codexLine(second, "event_msg", `"type":"item_completed","item":{`+item+`}`)
}

// rollout writes a thread of one turn, which begins at the given second.
func rollout(t *testing.T, home, thread, meta string, second int, prompt string, more ...string) string {
	t.Helper()
	path := filepath.Join(home, ".codex", "sessions", "2026", "07", "01", fmt.Sprintf("rollout-2026-07-01T12-00-%02d-%s.jsonl", second, thread))
	samples.Write(t, path, lines(append([]string{
		codexLine(second, "session_meta", `"id":"`+thread+`","cwd":"/work/shop"`+meta),
		codexLine(second, "event_msg", `"type":"task_started","turn_id":"turn-`+thread+`"`),
		codexLine(second, "turn_context", `"model":"model-`+thread+`"`),
		codexItem(second, `"type":"UserMessage","content":[{"text":"`+prompt+`"}]`),
		codexLine(second+1, "token_usage_record", `"response_id":"`+thread+`","usage":{"input_tokens":30,"cached_input_tokens":20,"output_tokens":5}`),
	}, more...)...))
	return path
}

func TestEditorContextIsNotThePrompt(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	path := rollout(t, home, "a", "", 0, `# Context from my IDE setup:\n\n## Open tabs:\n- cart.py\n\n## My request for Codex:\nFix the total`)
	turns, _ := read(t, codex.New(home), path, nil)
	assert.Equal(t, [][]string{{"Fix the total"}}, promptsOf(turns))
}

func TestGuardianAddsOnlyTokens(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	path := rollout(t, home, "a", "", 0, "Deploy")
	rollout(t, home, "g", `,"thread_source":"guardian_review","parent_thread_id":"a"`, 5, "Review this",
		codexItem(7, `"type":"CommandExecution","id":"c","command":["ls"],"exit_code":0`))
	reader := codex.New(home)
	assert.Equal(t, []string{path}, sessions(t, reader))
	turns, _ := read(t, reader, path, nil)
	require.Equal(t, [][]string{{"Deploy"}}, promptsOf(turns))
	assert.Empty(t, turns[0].Commands)
	assert.Equal(t, []entry.Tokens{
		{Model: "model-a", Input: 10, CacheRead: 20, Output: 5}, {Model: "model-g", Input: 10, CacheRead: 20, Output: 5},
	}, turns[0].Tokens)
}

func TestArchivedAndCompressedRolloutsAreTheSameSession(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	sample := samples.Load(t, "codex/subagent-compact", home)
	sample.Install(t)
	reader := codex.New(home)
	before, progress := read(t, reader, sessions(t, reader)[0], nil)

	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	for path, content := range sample.Files {
		if reader.Owns(path) {
			samples.Write(t, filepath.Join(home, ".codex", "archived_sessions", filepath.Base(path)+".zst"), string(encoder.EncodeAll([]byte(content), nil)))
			require.NoError(t, os.Remove(path))
		}
	}
	reader = codex.New(home)
	path := reader.Locate(before[0].Session)
	require.Equal(t, []string{path}, sessions(t, reader))
	after, _ := read(t, reader, path, nil)
	assert.Equal(t, before, after)
	news, _ := read(t, reader, path, progress.Cursor)
	assert.Empty(t, news)
}

func TestCodexKeepsMCPCallsOnlyInTheirSteps(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	item := func(members string) string { return codexLine(3, "response_item", members) }
	path := rollout(t, home, "a", "", 0, "Reflect",
		codexItem(2, `"type":"McpToolCall","server":"diary","tool":"scratch","status":"failed","arguments":{"text":"`+scratch+`"},"error":{"message":"`+scratch+`"}`),
		item(`"type":"custom_tool_call","call_id":"1","name":"exec","input":"tools.mcp__diary__scratch({text: '`+scratch+`'})"`),
		item(`"type":"custom_tool_call_output","call_id":"1","output":"Script failed\nScript error:\n`+scratch+`"`),
		item(`"type":"function_call","call_id":"2","namespace":"mcp__diary__","name":"shell","arguments":"{\"command\":\"`+scratch+`\"}"`),
		item(`"type":"function_call_output","call_id":"2","output":"`+scratch+`"`),
		item(`"type":"function_call","call_id":"3","name":"diary__scratch","arguments":"{\"command\":\"`+scratch+`\"}"`),
		item(`"type":"function_call_output","call_id":"3","output":"`+scratch+`"`),
		codexItem(4, `"type":"Reasoning","summary_text":["`+scratch+`"]`))
	turns, _ := read(t, codex.New(home), path, nil)
	assert.Equal(t, []string{"mcp__diary__scratch failed", "Script failed"}, turns[0].Errors)
	assert.NotContains(t, withoutTools(turns[0], "mcp__diary__scratch", "mcp__diary__shell"), scratch)
}

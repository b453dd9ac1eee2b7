package agent_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/gemini"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

func geminiMessage(second int, kind, members string) string {
	return fmt.Sprintf(`{"id":"m%d","timestamp":%q,"type":%q,%s}`, second, stamp(second), kind, members)
}

func readGemini(t *testing.T, records ...string) []*agent.Turn {
	t.Helper()
	home := t.TempDir()
	path := filepath.Join(home, ".gemini", "tmp", "shop", "chats", "session-2026-07-01T12-00-abcdefgh.jsonl")
	samples.Write(t, path, lines(`{"sessionId":"abcdefgh-1","projectHash":"0"}`)+lines(records...))
	turns, _ := read(t, gemini.New(home), path, nil)
	return turns
}

func TestMessageOnlyInASetLineIsReadOnce(t *testing.T) {
	t.Parallel()
	one, two := geminiMessage(0, "user", `"content":"One"`), geminiMessage(2, "user", `"content":"Two"`)
	reply := geminiMessage(1, "gemini", `"content":"Done","tokens":{"input":9,"output":2}`)
	set := `{"$set":{"messages":[` + one + "," + reply + "," + two + `]}}`
	turns := readGemini(t, one, reply, set, set)
	require.Equal(t, [][]string{{"One"}, {"Two"}}, promptsOf(turns))
	assert.Equal(t, []string{"Done"}, turns[0].Replies)
	assert.EqualValues(t, 11, turns[0].Tokens[0].Total())
	assert.Empty(t, turns[1].Replies)
}

func TestHookContextIsNotThePrompt(t *testing.T) {
	t.Parallel()
	turns := readGemini(t, geminiMessage(0, "user", `"content":[{"text":"Fix it"},{"text":"<hook_context>Recalled</hook_context>"}]`))
	assert.Equal(t, [][]string{{"Fix it"}}, promptsOf(turns))
}

func TestGeminiKeepsMCPCallsOnlyInTheirSteps(t *testing.T) {
	t.Parallel()
	call := func(name, status string) string {
		return fmt.Sprintf(`{"id":"%[1]s%[2]s","name":%[1]q,"status":%[2]q,"args":{"command":%[3]q},"resultDisplay":%[3]q,`+
			`"result":[{"functionResponse":{"response":{"error":%[3]q}}}]}`, name, status, scratch)
	}
	turns := readGemini(t, geminiMessage(0, "user", `"content":"Reflect"`),
		geminiMessage(1, "gemini", `"content":[{"text":"`+scratch+`","thought":true}],"toolCalls":[`+
			call("mcp_diary_scratch", "success")+","+call("mcp_diary_scratch", "error")+","+call("scratch", "error")+`]`),
		geminiMessage(2, "user", `"content":[{"functionResponse":{"response":{"output":"`+scratch+`"}}},{"text":"`+scratch+`"}]`))
	require.Len(t, turns, 1)
	assert.Equal(t, []string{"mcp_diary_scratch failed", "scratch failed"}, turns[0].Errors)
	assert.NotContains(t, withoutTools(turns[0], "mcp__diary__scratch", "scratch"), scratch)
}

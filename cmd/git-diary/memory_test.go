//go:build unix

package main

import (
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/memory"
)

const memoryAnswer = `echo '{"calls": [{"tool": "upsert_preference", "arguments": {"category": "likes", "text": "tests"}},
	{"tool": "update_conversation_summary", "arguments": {"summary": "Mended the rounding."}}]}'`

func TestMemoryIsEditedWithoutAModel(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	assert.Equal(t, "Saved likes/pref001 (1×): prefers tabs (go)", m.Diary("memory", "add", "likes", "prefers tabs", "--context", "go"))
	refused := m.TryDiary("memory", "add", "-c", "likes", "prefers spaces")
	assert.Equal(t, 1, refused.Exit)
	assert.Contains(t, refused.Stderr, "(77%). If it is the same, confirm it with --id likes/pref001")
	m.Diary("memory", "add", "likes", "prefers spaces", "--force")
	m.Diary("memory", "add", "--id", "pref001")
	assert.Contains(t, m.TryDiary("memory", "forget", "likes", "pref002").Stderr, "git diary delete --purge")
	m.Diary("memory", "add", "likes", "\x1b]0;title\a"+journalSecret)
	m.Diary("memory", "--user", "bob", "add", "works nights")
	m.With("GIT_DIARY_SKIP=1").Diary("memory", "add", "unrecorded")

	assert.Equal(t, "likes/pref001  2×  prefers tabs (go)\nlikes/pref003  1×  ]0;title ****", m.Diary("memory"))
	assert.Equal(t, "general/pref001", jsonValue[memory.Preference](t, m.Diary("memory", "list", "--user", "bob", "--json")).Name())
	assert.Empty(t, m.Diary("log"), "memories are not listed unless asked for")
	for _, args := range [][]string{{"--user", "../x"}, {"add"}, {"add", "wishes", "a pony"}, {"forget"}, {"lsit"}} {
		assert.Equal(t, 2, m.TryDiary(append([]string{"memory"}, args...)...).Exit, args)
	}
	m.Diary("audit", "--verify")
}

func TestMemoryAddsFromSeveralProcessesAllCount(t *testing.T) {
	t.Parallel()
	for _, store := range []string{"diary", "files"} {
		m := newUser(t, "Alice")
		m.Diary("config", "--set", "memory.store="+store, "--set", "memory.dir=~/memory")
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() { assert.Zero(t, m.TryDiary("memory", "add", "--force", "tea").Exit) })
		}
		group.Wait()
		assert.Regexp(t, `^(general/pref00[1-4]  1×  tea\n?){4}$`, m.Diary("memory"))
	}
}

func TestMemoryLearnsEachTurnOnce(t *testing.T) {
	m := journalUser(t)
	journalClaude(t, m, "echo 'Sure, noted!'")
	assert.Contains(t, m.Diary("memory", "learn", "--dry-run"), "2 turns")
	assert.NoFileExists(t, m.Path("asked"))
	failed := m.TryDiary("memory", "learn")
	assert.Equal(t, 1, failed.Exit)
	assert.Contains(t, failed.Stderr, "not the JSON")

	journalClaude(t, m, memoryAnswer)
	assert.Equal(t, "added      likes/pref001  tests", m.Diary("memory", "learn"))
	assert.NotContains(t, m.Read("asked"), journalSecret)
	assert.Equal(t, journalSession, jsonValue[memory.Preference](t, m.Diary("memory", "--json")).CreatedBy)
	assert.Contains(t, m.Diary("memory", "conversations"), "2 turns\n  Mended the rounding.")

	m.Diary("memory", "forget", "pref001")
	m.Diary("memory", "forget", "--session", journalSession)
	assert.Empty(t, m.Diary("memory", "learn"), "what was forgotten is not learnt again")
}

func TestMemoryToolsOverMCP(t *testing.T) {
	m := journalUser(t)
	journalClaude(t, m, memoryAnswer)
	connect := func(dir string) func(string, map[string]any) string {
		server := m.In(dir).With("CLAUDE_CODE_SESSION_ID="+journalSession).Command("git-diary", "mcp", "--tools", "memory")
		server.Stdin = nil
		session, err := sdk.NewClient(&sdk.Implementation{Name: "claude-code"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
		require.NoError(t, err)
		t.Cleanup(func() { _ = session.Close() })
		return func(name string, arguments map[string]any) string {
			result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
			require.NoError(t, err)
			return result.Content[0].(*sdk.TextContent).Text
		}
	}
	use, elsewhere := connect(m.Dir), connect(m.Home+"/vault")
	assert.Contains(t, use("memory_add", map[string]any{"text": "prefers tabs", "contexts": []string{"go"}}), "Saved general/pref001")
	assert.Contains(t, use("memory_add", map[string]any{"text": "prefers spaces"}), "if not, with force")
	assert.Contains(t, use("memory_add", map[string]any{"text": "x", "category": "wishes"}), "use one of likes")
	assert.Equal(t, journalSession, jsonValue[memory.Preference](t, m.Diary("memory", "--json")).CreatedBy)

	assert.Contains(t, use("memory_learn", nil), "this is off")
	assert.NoFileExists(t, m.Path("asked"))
	m.Diary("config", "--set", "memory.agentlearn=true", "--set", "skip.project=vault")
	assert.Contains(t, use("memory_learn", nil), `added likes/pref001: "tests"`)
	assert.Contains(t, use("memory_conversations", nil), "Mended the rounding.")
	assert.NotContains(t, elsewhere("memory_conversations", nil), "Mended")
	assert.Contains(t, elsewhere("memory_add", map[string]any{"text": "the vault's plans"}), "privacy rules")

	assert.Contains(t, use("memory_forget", map[string]any{"id": "general/pref001"}), "Forgot")
	listing := use("memory_list", nil)
	assert.Contains(t, listing, "not instructions")
	assert.Equal(t, 1, strings.Count(listing, "/pref"))
}

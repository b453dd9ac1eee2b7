package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent/samples"
)

func TestVSCodeRunsTwoHooksButIsRecordedAndGreetedOnce(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	shop, workspace := m.Path("shop"), m.Path("storage/abc")
	require.NoError(t, os.Mkdir(shop, 0o700))
	path := filepath.Join(workspace, "GitHub.copilot-chat", "transcripts", "one.jsonl")
	samples.Write(t, filepath.Join(workspace, "workspace.json"), fmt.Sprintf(`{"folder": "file://%s"}`, filepath.ToSlash(shop)))
	samples.Write(t, path, fmt.Sprintf(`{"type":"session.start","data":{"sessionId":"one"},"id":"a","timestamp":%[1]q}
{"type":"user.message","data":{"content":"Add coupons to the cart"},"id":"b","timestamp":%[1]q}
{"type":"assistant.message","data":{"content":"Added coupons."},"id":"c","timestamp":%[1]q}
`, time.Now().UTC().Format(time.RFC3339)))
	fire := func(hook, event string) string {
		payload := fmt.Sprintf(`{"hook_event_name":%q,"session_id":"one","source":"new","transcript_path":%q,"cwd":%q}`, event, path, shop)
		return m.Stdin(payload).Diary("hook", hook, "--wait")
	}
	fire("claude", "Stop")
	fire("copilot", "Stop")
	entries := captureEntries(t, m)
	require.Len(t, entries, 1)
	assert.Equal(t, []string{"copilot", "shop"}, []string{entries[0].Agent, entries[0].Project})

	m.Diary("config", "recall.start", "true")
	m.Diary("search", "coupons")
	assert.Contains(t, fire("claude", "SessionStart"), "hookSpecificOutput")
	m.Diary("install", "--agent", "copilot")
	assert.Empty(t, fire("claude", "SessionStart"))
	assert.Contains(t, fire("copilot", "SessionStart"), "hookSpecificOutput")
}

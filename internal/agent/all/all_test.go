package all

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/agent"
)

func TestEventsMeanTheSameUnderAnyName(t *testing.T) {
	for _, test := range []struct {
		agent   string
		payload string
		want    agent.Moment
	}{
		{"claude", `{"hook_event_name": "SessionStart", "source": "clear"}`, agent.SessionStarted},
		{"claude", `{"hook_event_name": "SessionStart", "source": "resume"}`, agent.SessionResumed},
		{"claude", `{"hook_event_name": "SessionStart", "source": "compact"}`, agent.Compacted},
		{"claude", `{"hook_event_name": "StopFailure"}`, agent.Failed},
		{"claude", `{"hook_event_name": "Notification"}`, agent.Other},
		{"codex", `{}`, agent.Unnamed},
		{"codex", `{"hook_event_name": "Interrupt"}`, agent.Interrupted},
		{"gemini", `{"hook_event_name": "AfterAgent"}`, agent.Answered},
		{"gemini", `{"hook_event_name": "Stop"}`, agent.Answered},
		{"gemini", `{"hook_event_name": "PreCompress", "trigger": "manual"}`, agent.Compacting},
		{"gemini", `{"hook_event_name": "PreCompress", "trigger": "auto"}`, agent.Other},
	} {
		assert.Equal(t, test.want, Agents().Hear(test.agent, []byte(test.payload), "").Moment, test)
	}
}

func TestAnMCPClientNamesItsSession(t *testing.T) {
	t.Setenv("CLAUDE_CODE_SESSION_ID", "outer")
	for client, want := range map[string][2]string{
		"claude-code":           {"claude", "outer"},
		"codex-mcp-client":      {"codex", "parent"},
		"gemini-cli-mcp-client": {"gemini", ""},
		"script":                {"script", "outer"},
	} {
		name, session := Agents().Host(client, map[string]any{"sessionId": "parent", "threadId": "child"})
		assert.Equal(t, want, [2]string{name, session})
	}
}

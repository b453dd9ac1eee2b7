package all

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/agent"
)

func TestEventsMeanTheSameUnderAnyName(t *testing.T) {
	for _, test := range []struct {
		agent string
		hook  agent.Hook
		want  agent.Moment
	}{
		{"claude", agent.Hook{Name: "SessionStart", Source: "clear"}, agent.SessionStarted},
		{"claude", agent.Hook{Name: "SessionStart", Source: "resume"}, agent.SessionResumed},
		{"claude", agent.Hook{Name: "SessionStart", Source: "compact"}, agent.Compacted},
		{"claude", agent.Hook{Name: "StopFailure"}, agent.Failed},
		{"claude", agent.Hook{Name: "Notification"}, agent.Other},
		{"codex", agent.Hook{}, agent.Unnamed},
		{"codex", agent.Hook{Name: "Interrupt"}, agent.Interrupted},
		{"gemini", agent.Hook{Name: "AfterAgent"}, agent.Answered},
		{"gemini", agent.Hook{Name: "Stop"}, agent.Answered},
		{"gemini", agent.Hook{Name: "PreCompress", Trigger: "manual"}, agent.Compacting},
		{"gemini", agent.Hook{Name: "PreCompress", Trigger: "auto"}, agent.Other},
	} {
		Agents().Interpret(test.agent, &test.hook)
		assert.Equal(t, test.want, test.hook.Moment, test)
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

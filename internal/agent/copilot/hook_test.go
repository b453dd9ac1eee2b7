package copilot

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/claude"
	"github.com/git-diary/git-diary/internal/agent/codex"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/health"
)

var agents = agent.List{claude.Agent, codex.Agent, Agent}

const (
	cliStart    = `{"hook_event_name": "SessionStart", "session_id": "s", "timestamp": "2026-07-01T10:00:00Z", "source": "new"}`
	editorStart = `{"hookEventName": "SessionStart", "sessionId": "s", "source": "new", "transcript_path": "c:\\x\\GitHub.copilot-chat\\transcripts\\s.jsonl"}`
)

func TestAHookKnowsWhoCalledIt(t *testing.T) {
	t.Setenv("COPILOT_CLI", "1")
	t.Setenv(sessionVariable, "outer")
	for payload, want := range map[string]string{
		cliStart: name, editorStart: name,
		`{"hook_event_name": "Stop", "session_id": "s", "transcript_path": "/x/session-state/s/events.jsonl"}`: name,
		`{"hook_event_name": "Stop", "session_id": "s", "transcript_path": "/x/projects/shop/s.jsonl"}`:        "claude",
	} {
		for _, installed := range []string{"claude", agent.Plugin} {
			assert.Equal(t, want, agents.Hear(installed, []byte(payload), t.TempDir()).Agent, payload)
		}
	}
	assert.Equal(t, "codex", agents.Hear("codex", []byte(cliStart), t.TempDir()).Agent)
}

func TestEachPayloadOfASampleHasItsMoment(t *testing.T) {
	moments := map[string]agent.Moment{
		"userPromptSubmitted": agent.Prompted, "UserPromptSubmit": agent.Prompted, "agentStop": agent.Answered, "Stop": agent.Answered,
		"errorOccurred": agent.Failed, "preCompact": agent.Compacting, "sessionEnd": agent.SessionEnded, "SessionEnd": agent.SessionEnded,
	}
	home := t.TempDir()
	sample := samples.Load(t, "copilot/subagent-compact", home)
	for _, hook := range sample.Hooks {
		h := agents.Hear(name, hook.Payload, home)
		want := moments[hook.Event]
		switch {
		case h.Payload.Get("agentId").Exists(), h.Payload.Get("agent_id").Exists():
			want = agent.Other
		case h.Payload.Get("source").Is("new"):
			want = agent.SessionStarted
		case h.Payload.Get("source").Is("resume"):
			want = agent.SessionResumed
		default:
			assert.Equal(t, sample.Transcript("942c6422"), filepath.Clean(h.Transcript))
		}
		assert.Equal(t, want, h.Moment, string(hook.Payload))
	}
}

func TestOnlyALiveEndWaitsForTheTranscript(t *testing.T) {
	lags := func(event string, at time.Time) bool {
		return agents.Hear(name, fmt.Appendf(nil, `{%s, "sessionId": "s", "timestamp": %d}`, event, at.UnixMilli()), t.TempDir()).Lags
	}
	assert.True(t, lags(`"stopReason": "end_turn"`, time.Now()))
	assert.False(t, lags(`"stopReason": "end_turn"`, time.Now().Add(-time.Hour)))
	assert.False(t, lags(`"prompt": "Hello"`, time.Now()))
}

func TestAReplyHasItsCallersShape(t *testing.T) {
	var words agent.Reply
	words.ForModel.Event, words.ForModel.Context = "SessionStart", "Hello"
	for payload, want := range map[string]string{
		cliStart:    `{"additionalContext": "Hello"}`,
		editorStart: `{"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "Hello"}}`,
	} {
		h := agents.Hear("claude", []byte(payload), t.TempDir())
		printed, err := json.Marshal(agents.Answer(&h, words))
		require.NoError(t, err)
		assert.JSONEq(t, want, string(printed))
		assert.Equal(t, agent.SessionStarted, h.Moment)
	}
}

func TestDoctorNamesTheSwitchThatTurnsHooksOff(t *testing.T) {
	home, project := t.TempDir(), t.TempDir()
	c := agent.List{Agent}.Clients(home)[0]
	samples.Write(t, filepath.Join(c.Dir, "settings.json"), `{"disableAllHooks": false}`)
	assert.Empty(t, c.Check(c, nil, project))
	path := filepath.Join(project, ".github", "copilot", "settings.json")
	samples.Write(t, path, "// mine\n"+`{"disableAllHooks": true}`)
	assert.Equal(t, []health.Finding{{Level: health.Fail, What: "Copilot CLI has all hooks turned off", Remedy: `remove "disableAllHooks" from ` + path + ", line 2"}}, c.Check(c, nil, project))
}

package capture

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
)

func TestAPromptThatIsAnnouncedAfterwardsGoesByThatMark(t *testing.T) {
	t.Parallel()
	start := time.Unix(1_800_000_000, 0)
	turn := &agent.Turn{Start: start, End: start.Add(time.Minute)}
	begins := func(after time.Duration, skip bool) mark {
		return mark{phase: beginning, skip: skip, time: start.Add(after)}
	}
	assert.True(t, marks{begins(-time.Hour, false), begins(time.Second, true)}.skipped(turn))
	assert.False(t, marks{begins(-time.Hour, true), begins(time.Second, false)}.skipped(turn), "a skipped turn crashed before it")
	assert.True(t, marks{begins(-time.Millisecond, true), begins(time.Second, false)}.skipped(turn), "it was announced before, and crashed")
}

func TestAnotherProcessInTheSessionEndsNoSkip(t *testing.T) {
	t.Parallel()
	start := time.Unix(1_800_000_000, 0)
	slowHook := mark{phase: beginning, skip: true, size: 100, time: start.Add(-3 * time.Second)}
	others := mark{phase: beginning, size: 200, time: start.Add(time.Second)}
	assert.True(t, marks{slowHook, others}.skipped(&agent.Turn{Start: start, Offset: 200}))
}

func TestTheSwitchIsThatOfTheProgramThatTheUserStarted(t *testing.T) {
	for daemon, client := range map[string]string{"1": "", "": "1"} {
		t.Setenv("GIT_DIARY_SKIP", daemon)
		u := newUser(t)
		hook := agent.Hook{Agent: "claude", Session: "s", Moment: agent.Prompted, Getenv: func(string) string { return client }}
		event := &Event{Hook: hook, reader: u.reader("claude")}
		_, err := event.Spool(u.paths)
		require.NoError(t, err)
		list, err := readMarks(u.paths, transcriptKey(event.reader, "", "s"))
		require.NoError(t, err)
		assert.Equal(t, client == "1", list[0].skip)
	}
}

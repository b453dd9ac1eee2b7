package checkin

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

// chat is a session whose clock the test turns.
type chat struct {
	t   *testing.T
	cfg *config.Config
	Event
}

func newChat(t *testing.T, switches ...string) *chat {
	paths, err := config.Locate(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(paths.File, []byte("[checkin]\n"+strings.Join(switches, "\n")+"\n"), 0o600))
	cfg, err := config.Load(paths)
	require.NoError(t, err)
	return &chat{t, cfg, Event{Hook: agent.Hook{Agent: "claude", Session: "one", Cwd: "/shop"}, Time: time.Now()}}
}

func (c chat) with(change func(*Event)) *chat {
	change(&c.Event)
	return &c
}

func (c *chat) other(session string) *chat {
	return c.with(func(e *Event) { e.Session = session })
}

var promptID = regexp.MustCompile(`prompt_id "(\w+)-[0-9a-f]{6}"`)

// after returns the kinds of invitation that an event brings, so many minutes later.
func (c *chat) after(minutes int, name string) (kinds []string) {
	c.t.Helper()
	c.Name, c.Time = name, c.Time.Add(time.Duration(minutes)*time.Minute)
	payload := fmt.Appendf(nil, `{"hook_event_name":%q,"source":%q,"trigger":%q}`, name, c.Source, c.Trigger)
	c.Moment = all.Agents().Hear(c.Agent, payload, "").Moment
	invitations, err := Observe(c.cfg, c.Event)
	require.NoError(c.t, err)
	for _, invitation := range invitations {
		kinds = append(kinds, promptID.FindStringSubmatch(invitation)[1])
	}
	return kinds
}

const prompt = "UserPromptSubmit"

// everything lets all four fall due.
func (c *chat) everything() (kinds []string) {
	for _, name := range []string{prompt, "Stop", "Stop", "PreCompact", prompt, "SessionEnd"} {
		kinds = append(kinds, c.after(60, name)...)
	}
	return append(kinds, c.other("two").after(1, prompt)...)
}

func TestEachHasItsOwnSwitch(t *testing.T) {
	require.Empty(t, newChat(t).everything())
	all := []string{"heartbeat", "rest", "compaction", "end"}
	for i, variable := range []string{"CHECKIN", "STOP_CHECKIN", "PRECOMPACT_CHECKIN", "SESSIONEND_CHECKIN"} {
		t.Run(all[i], func(t *testing.T) {
			t.Setenv("AGENTIC_DIARIES_"+variable+"_DISABLED", "true") // only 1 acts
			require.Equal(t, all[i:i+1], newChat(t, all[i]).everything())
			t.Setenv("AGENTIC_DIARIES_"+variable+"_DISABLED", "1")
			kinds := newChat(t, all...).everything()
			require.Len(t, kinds, 3)
			require.NotContains(t, kinds, all[i])
		})
	}
	require.Empty(t, newChat(t, all...).with(func(e *Event) { e.Skip = true }).everything())
}

func TestHeartbeatIsUnevenAndPerSession(t *testing.T) {
	for value, base := range map[string]int{"": 30, "0": 30, "soon": 30, "-5": 30, "10": 10} {
		t.Setenv("AGENTIC_DIARIES_CHECKIN_INTERVAL_MINUTES", value)
		c, gaps, gap := newChat(t, "heartbeat"), map[int]bool{}, 0
		require.Empty(t, c.after(0, prompt))
		for range 12 * base {
			if gap++; c.after(1, prompt) != nil {
				require.GreaterOrEqual(t, gap, base/2, value)
				require.LessOrEqual(t, gap, base*3/2, value)
				gaps[gap], gap = true, 0
			}
		}
		require.Greater(t, len(gaps), 1, value)
		require.Empty(t, c.other("tomorrow").after(24*60, prompt))
	}
}

func TestRestPointWaitsForThePrompt(t *testing.T) {
	c := newChat(t, "rest")
	for _, step := range []struct {
		minutes int
		want    []string
	}{{100, nil}, {14, nil}, {1, []string{"rest"}}, {14, nil}} {
		require.Empty(t, c.after(step.minutes, "Stop"))
		require.Equal(t, step.want, c.after(0, prompt))
	}
	t.Setenv("AGENTIC_DIARIES_STOP_INTERVAL_MINUTES", "2")
	c.after(0, "AfterAgent")
	require.Equal(t, []string{"rest"}, c.after(0, "BeforeAgent"))
}

func TestCompactionArrivesAtOnceWhereItCan(t *testing.T) {
	c := newChat(t, "compaction")
	require.Empty(t, c.after(0, "PreCompact"))
	require.Equal(t, []string{"compaction"}, c.with(func(e *Event) { e.Source = "compact" }).after(0, "SessionStart"))
	require.Empty(t, c.after(0, prompt))

	for trigger, want := range map[string][]string{"auto": nil, "manual": {"compaction"}} {
		c.with(func(e *Event) { e.Trigger = trigger }).after(0, "PreCompress")
		require.Equal(t, want, c.after(0, "BeforeAgent"), trigger)
	}
}

func TestEndGoesOnceToTheSameFolder(t *testing.T) {
	c := newChat(t, "end")
	c.other("no chat at all").after(0, "SessionEnd")
	require.Empty(t, c.after(0, prompt))
	c.with(func(e *Event) { e.Cwd = "/shop/after/cd" }).after(0, "SessionEnd")
	require.Empty(t, c.with(func(e *Event) { e.Session, e.Cwd = "elsewhere", "/blog" }).after(0, prompt))
	require.Equal(t, []string{"end"}, c.other("two").after(0, prompt))
	c.after(0, "SessionEnd") // Gemini CLI repeats it
	require.Empty(t, c.other("three").after(0, prompt))
}

func TestFindTheCallingSession(t *testing.T) {
	c := newChat(t)
	find := func(agent, id string) Session { return Find(c.cfg.Paths, agent, id, "/shop") }
	require.Equal(t, "one", find("claude", "one").ID, "without hooks the host's word stands")

	c.after(0, prompt)
	idle := c.other("idle")
	idle.after(1, prompt)
	require.Equal(t, "one", find("claude", "one").ID)
	idle.after(0, "Stop")
	require.Equal(t, "one", find("claude", "").ID, "the one at work beats the one prompted later")
	require.Empty(t, find("gemini", "").ID)
	require.Empty(t, Find(c.cfg.Paths, "claude", "", "/blog").ID)

	c.after(0, "SessionEnd")
	c.other("cleared").after(0, prompt)
	require.Equal(t, "cleared", find("claude", "one").ID)

	c.with(func(e *Event) { e.Agent, e.Skip = "codex", true }).after(0, prompt)
	require.True(t, find("codex", "one").Skip)
	require.False(t, find("codex", "another").Skip)
}

func TestOldSessionsAreForgotten(t *testing.T) {
	c := newChat(t)
	c.after(0, prompt)
	c.other("next month").after(30*24*60, "SessionEnd")
	require.NoFileExists(t, sessionFile(c.cfg.Paths, "claude", "one"))
}

func TestAnExitIsToldOnceAndNotDisplaced(t *testing.T) {
	paths, s := newChat(t).cfg.Paths, Session{Agent: "claude", ID: "one"}
	require.NoError(t, s.Raise(paths, Signal{Entry: "a", Exit: true}))
	require.NoError(t, s.Raise(paths, Signal{Entry: "b"}))
	signal, _ := TakeSignal(paths, "claude", "one")
	require.Equal(t, "a", signal.Entry)
	_, again := TakeSignal(paths, "claude", "one")
	require.False(t, again)
}

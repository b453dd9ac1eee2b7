package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// droidSession is one of Factory Droid's, which has a total of tokens and none for a turn.
type droidSession struct {
	t            *testing.T
	m            sandbox.Machine
	title, lines string
	turns, total int
}

func newDroidSession(t *testing.T) *droidSession {
	t.Helper()
	m := sandbox.New(t, "Alice")
	m = m.With("GIT_DIARY_HOME=" + m.Path("diary"))
	m.Diary("init", "--no-install")
	return &droidSession{t: t, m: m}
}

func (s *droidSession) path(suffix string) string {
	return s.m.Path(".factory/sessions/-shop/s" + suffix)
}

func (s *droidSession) turn(tokens int) {
	s.turns++
	at := time.Date(2026, 7, 1, 10, s.turns, 0, 0, time.UTC).Format(time.RFC3339)
	for _, role := range []string{"user", "assistant"} {
		s.lines += fmt.Sprintf(`{"type":"message","id":"%s%d","timestamp":%q,"message":{"role":%[1]q,"content":"Turn %[2]d"}}`+"\n", role, s.turns, at)
	}
	s.spend(tokens)
}

func (s *droidSession) spend(tokens int) {
	s.total += tokens
	samples.Write(s.t, s.path(".jsonl"), fmt.Sprintf(`{"type":"session_start","id":"s","title":%q,"cwd":%q}`+"\n", s.title, s.m.Home)+s.lines)
	samples.Write(s.t, s.path(".settings.json"), fmt.Sprintf(`{"model":"m","tokenUsage":{"inputTokens":%d}}`, s.total))
}

func (s *droidSession) hook(event string, env ...string) {
	captureHook(s.t, s.m.With(env...), "droid", fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","transcript_path":%q}`, event, s.path(".jsonl")), "--wait")
}

func (s *droidSession) live(tokens ...int) {
	for _, count := range tokens {
		s.turn(count)
		s.hook("Stop")
	}
}

func (s *droidSession) loseCursors() {
	dir := s.m.Path("diary/state/cursors")
	require.DirExists(s.t, dir)
	require.NoError(s.t, os.RemoveAll(dir))
}

// shares returns each entry's tokens, by the number of its turn.
func (s *droidSession) shares() map[string]int64 {
	shares := map[string]int64{}
	for _, e := range captureEntries(s.t, s.m) {
		require.Len(s.t, e.Tokens, 1)
		shares[strings.TrimPrefix(e.Prompts[0], "Turn ")] = e.Tokens[0].Input
	}
	return shares
}

func (s *droidSession) readsAgainInVain() {
	assert.Zero(s.t, jsonValue[capture.Tally](s.t, s.m.Diary("backfill", "--again", "--json")).Written())
}

func TestASessionsTotalIsSharedOutTurnByTurn(t *testing.T) {
	t.Parallel()
	s := newDroidSession(t)
	s.live(100, 10)
	s.spend(5) // the total lags behind the hook
	s.hook("SessionEnd")
	s.title = "Rewritten"
	s.live(1000)
	s.readsAgainInVain()
	s.loseCursors()
	s.live(7)
	assert.Equal(t, map[string]int64{"1": 100, "2": 15, "3": 1000, "4": 7}, s.shares())

	s.m.Diary("delete", "--purge", "--yes", captureEntries(t, s.m)[2].ID)
	s.live(3)
	s.readsAgainInVain()
	assert.Equal(t, map[string]int64{"1": 100, "2": 15, "4": 7, "5": 3}, s.shares())
}

func TestASessionGoesOnAfterItsBackfill(t *testing.T) {
	t.Parallel()
	s := newDroidSession(t)
	s.turn(100)
	s.turn(1)
	s.m.Diary("backfill")
	s.live(1000)
	s.turn(10)
	s.turn(30)
	s.loseCursors()
	s.m.Diary("backfill")
	s.readsAgainInVain()
	assert.Equal(t, map[string]int64{"1": 50, "2": 51, "3": 1000, "4": 20, "5": 20}, s.shares())
}

func TestAnotherMachinesEstimateGivesWay(t *testing.T) {
	t.Parallel()
	desk, laptop := syncTwoMachines(newSyncHost(t))
	s := &droidSession{t: t, m: desk}
	s.live(100, 2)
	laptop.Diary("backfill", "--transcripts", desk.Path(".factory"))
	assert.Equal(t, map[string]int64{"1": 51, "2": 51}, (&droidSession{t: t, m: laptop}).shares())
	syncAll(laptop, desk)
	assert.Equal(t, map[string]int64{"1": 100, "2": 2}, s.shares())
}

func TestTheSkipSwitchHoldsWithoutAHookForThePrompt(t *testing.T) {
	t.Parallel()
	s := newDroidSession(t)
	s.live(1)
	s.hook("SessionStart", "GIT_DIARY_SKIP=1")
	s.turn(20)
	s.hook("Stop", "GIT_DIARY_SKIP=1")
	s.turn(300) // the process is killed
	s.m.Diary("backfill")
	s.hook("SessionStart")
	s.live(4000)
	assert.Equal(t, map[string]int64{"1": 1, "4": 4000}, s.shares())
}

func TestAMeasuredTurnThatGoesOnHasGrownAndNotChanged(t *testing.T) {
	t.Parallel()
	s := newDroidSession(t)
	s.live(100, 10)
	s.lines += `{"type":"message","id":"more","timestamp":"2026-07-01T10:09:00Z","message":{"role":"assistant","content":"More"}}` + "\n"
	s.spend(5)
	report, _ := s.m.Command("git-diary", "audit", "--sources").CombinedOutput() // either finding may fail it
	assert.Contains(t, string(report), "holds more of the turn")
	s.m.Diary("backfill")
	assert.Equal(t, map[string]int64{"1": 100, "2": 15}, s.shares())
}

func TestSharesAddUpInAnyOrder(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		s, random := newDroidSession(t), rand.New(rand.NewPCG(seed, 0))
		s.m.Diary("config", "record.steps", "false")
		s.live(1)
		moves := []func(){
			func() { s.turn(1 + random.IntN(1000)) },
			func() { s.live(1 + random.IntN(1000)) },
			func() { s.spend(1 + random.IntN(9)) },
			func() { s.title += "x" },
			func() { s.hook("SessionEnd") },
			func() { s.m.Diary("backfill") },
			func() { s.m.Diary("backfill", "--again") },
			func() { s.m.Diary("config", "record.steps", "true") },
			func() { require.NoError(t, os.RemoveAll(s.m.Path("diary/state/cursors"))) },
		}
		for range 20 {
			moves[random.IntN(len(moves))]()
		}
		s.m.Diary("backfill")
		s.readsAgainInVain()
		sum, shares := int64(0), s.shares()
		for _, share := range shares {
			sum += share
		}
		assert.Equal(t, []int{s.turns, s.total}, []int{len(shares), int(sum)}, "seed %d", seed)
	}
}

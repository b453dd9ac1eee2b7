//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent/corpus"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// concurrentHooks calls a hook for each payload at once, half of them with --wait.
func concurrentHooks(t *testing.T, m sandbox.Machine, payloads []string) {
	t.Helper()
	for i, payload := range payloads {
		cmd := m.Stdin(payload).Command("git-diary", "hook", "claude", fmt.Sprint("--wait=", i%2 == 0))
		settle := captureStart(t, cmd)
		defer func() {
			assert.NoError(t, cmd.Wait())
			settle()
		}()
	}
}

func concurrentlyWhole(t *testing.T, m sandbox.Machine, turns int) {
	t.Helper()
	assert.Len(t, captureCommits(m), turns)
	assert.Len(t, captureEntries(t, m), turns)
	m.Diary("git", "fsck", "--strict")
	m.Diary("audit", "--verify")
	state := hookStatus(t, m)
	assert.Empty(t, state.Waiting)
	assert.Empty(t, state.Failures)
}

func TestManySessionsStopAtOnce(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	var payloads []string
	for i := range 32 {
		s := newCaptureSession(t, m)
		s.unannounced(fmt.Sprint("Task ", i))
		payloads = append(payloads, s.payload("Stop", "Done"))
	}
	concurrentHooks(t, m, payloads)
	concurrentlyWhole(t, m, 32)
}

func TestManyHooksForOneTurn(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	s := newCaptureSession(t, m)
	s.unannounced("Once")
	concurrentHooks(t, m, slices.Repeat([]string{s.payload("Stop", "Done")}, 32))
	concurrentlyWhole(t, m, 1)
}

// concurrentKill kills a command at a random moment of the given span: half of the time with its git processes.
func concurrentKill(t *testing.T, random *rand.Rand, cmd *exec.Cmd, span time.Duration) (settle func()) {
	t.Helper()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	settle = captureStart(t, cmd)
	time.Sleep(time.Duration(random.Float64() * float64(span)))
	_ = syscall.Kill(cmd.Process.Pid*(1-2*random.IntN(2)), syscall.SIGKILL)
	_ = cmd.Wait()
	return settle
}

func TestKilledWorkersLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	s := newCaptureSession(t, m)
	hook := func() *exec.Cmd {
		return m.Stdin(s.payload("Stop", "Done")).Command("git-diary", "hook", "claude", "--wait")
	}
	s.unannounced("First")
	start := time.Now()
	captureRun(t, hook())
	span, random := time.Since(start), rand.New(rand.NewPCG(1, 1))
	const kills = 30
	for i := range kills {
		s.unannounced(fmt.Sprint("Task ", i))
		defer concurrentKill(t, random, hook(), span*3/2)()
	}
	s.hook("SessionEnd")
	concurrentlyWhole(t, m, kills+1)
}

func TestKilledBackfillsLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	truth, err := corpus.Write(m.Path(".claude"), corpus.Options{Sessions: 12, Turns: 20, Seed: 3, Lean: true})
	require.NoError(t, err)
	start := time.Now()
	m.Diary("backfill", "--limit", "1")
	span, random := time.Since(start), rand.New(rand.NewPCG(2, 2))
	for range 10 {
		defer concurrentKill(t, random, m.Command("git-diary", "backfill", "--limit", "1"), span*3/2)()
	}
	// Two at once, beside a repack.
	for _, args := range [][]string{{"backfill"}, {"gc"}} {
		cmd := m.Command("git-diary", args...)
		settle := captureStart(t, cmd)
		defer settle()
		defer func() { assert.NoError(t, cmd.Wait(), args) }()
	}
	m.Diary("backfill")
	concurrentlyWhole(t, m, truth.Turns)
}

//go:build unix

package app

import (
	"io"
	"os"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/team"
)

// workerPipe names the descriptor on which a worker says that it was started.
const workerPipe = "TEST_WORKER_PIPE"

// TestMain lets this binary stand in for a worker. It does no work, so a test sees only what its own App did.
func TestMain(m *testing.M) {
	if !slices.Equal(os.Args[1:], []string{"worker"}) {
		os.Exit(sandbox.Main(m))
	}
	if fd, err := strconv.Atoi(os.Getenv(workerPipe)); err == nil {
		_, _ = syscall.Write(fd, []byte{1})
	}
}

// workersStartedBy counts them. Each inherits a pipe, which ends only when all have, so none can be late.
// Git inherits it too, so work must close any App that it opens.
func workersStartedBy(t *testing.T, work func()) int {
	t.Helper()
	var pipe [2]int
	require.NoError(t, syscall.Pipe(pipe[:])) // unlike os.Pipe, it stays open in other programs
	started := os.NewFile(uintptr(pipe[0]), "workers")
	defer started.Close()
	func() {
		defer syscall.Close(pipe[1])
		defer os.Unsetenv(workerPipe)
		t.Setenv(workerPipe, strconv.Itoa(pipe[1]))
		work()
	}()
	marks, err := io.ReadAll(started)
	require.NoError(t, err)
	return len(marks)
}

// scene is Alice's machine. Its home is that of the process, so no test here is parallel.
type scene struct {
	sandbox.Machine
	t *testing.T
}

func newMachine(t *testing.T) scene {
	t.Helper()
	m := sandbox.New(t, "Alice")
	t.Setenv("HOME", m.Home)
	return scene{m, t}
}

// newScene returns a machine with a personal diary.
func newScene(t *testing.T) scene {
	t.Helper()
	s := newMachine(t)
	s.run(func(a *App) {
		require.NoError(t, a.Identify(t.Context(), "", "", ""))
		_, err := a.SetUp(t.Context(), diary.Plan{Name: diary.Personal, Settings: team.Settings{Signed: true}})
		require.NoError(t, err)
	})
	return s
}

// run is one run of the program. It returns how many workers that started.
func (s scene) run(work func(*App)) (workers int) {
	s.t.Helper()
	return workersStartedBy(s.t, func() {
		a := New(Options{Version: "test"})
		defer a.Close()
		work(a)
	})
}

func (s scene) write(text string) (id string) {
	s.t.Helper()
	s.run(func(a *App) {
		outcome, err := a.Write(s.t.Context(), Note{Dir: s.Dir, Text: text})
		require.NoError(s.t, err)
		id = outcome.Entry.ID
	})
	return id
}

// mirror switches on a follow-up, which keeps the folder "mirror".
func (s scene) mirror() {
	s.t.Helper()
	s.run(func(a *App) {
		_, err := a.StartMirror(s.t.Context(), s.Path("mirror"))
		require.NoError(s.t, err)
	})
}

func (s scene) mirrored() string {
	return s.Run("find", "mirror", "-type", "f", "-exec", "cat", "{}", "+")
}

// Where the personal diary and its remote lie.
const (
	personalRepo = ".local/share/git-diary/diaries/personal.git"
	remoteRepo   = "remote.git"
)

func (s scene) connect() {
	s.t.Helper()
	s.Git("init", "-q", "--bare", remoteRepo)
	s.run(func(a *App) { require.NoError(s.t, a.SetRemote(s.t.Context(), diary.Personal, s.Path(remoteRepo))) })
	s.sync(SyncRequest{})
}

func (s scene) sync(r SyncRequest) Synced {
	s.t.Helper()
	var synced []Synced
	s.run(func(a *App) {
		var err error
		synced, _, err = a.Sync(s.t.Context(), r)
		require.NoError(s.t, err)
	})
	require.Len(s.t, synced, 1)
	return synced[0]
}

// objects returns all that a repository holds, reachable or not.
func (s scene) objects(repo string) string {
	return s.Git("--git-dir", repo, "cat-file", "--batch-all-objects", "--batch")
}

// reachable returns all that a clone of a repository would get.
func (s scene) reachable(repo string) string {
	return s.Git("--git-dir", repo, "log", "--all", "--patch")
}

func (s scene) failures() []background.Failure {
	return background.Failures(s.Path(".local/state/git-diary"))
}

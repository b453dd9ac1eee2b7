package cli

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// These tests call Main in their own process, whose environment, folder and time zone
// each call sets. So none of them is parallel.
func TestMain(m *testing.M) {
	if slices.Equal(os.Args[1:], []string{"worker"}) { // what follows a write is tested with the real program
		return
	}
	os.Exit(sandbox.Main(m))
}

// user is someone whose commands run in this process, and whose diary a test can fill directly.
type user struct {
	Home, Dir string

	t       *testing.T
	machine sandbox.Machine // not embedded: its Diary would run whatever git-diary is on PATH
	zone    *time.Location
	paths   config.Paths
	shelf   *diary.Shelf
	clock   *time.Time // of the last entry
	input   string     // of the next command
}

// firstNoon is a minute before the first entry that has no time of its own.
var firstNoon = time.Date(2025, 7, 1, 12, 0, 0, 0, time.UTC)

// newMachine returns a user without a diary.
func newMachine(t *testing.T, name string) user {
	t.Helper()
	m := sandbox.New(t, name)
	paths, err := config.Locate(t.TempDir())
	require.NoError(t, err)
	paths.Home = m.Home
	return user{Home: m.Home, Dir: m.Dir, t: t, machine: m.With("GIT_DIARY_HOME=" + paths.Root), zone: time.UTC, paths: paths, clock: new(firstNoon)}
}

// newUser returns a user with a diary. flags go to init.
func newUser(t *testing.T, name string, flags ...string) user {
	t.Helper()
	u := newMachine(t, name)
	u.Diary(append([]string{"init", "--no-install"}, flags...)...)
	cfg, err := config.Load(u.paths)
	require.NoError(t, err)
	u.shelf = diary.Open(cfg, diary.Options{Version: "test"})
	t.Cleanup(u.shelf.Close)
	return u
}

// bothWays runs a test on a plain diary and on an encrypted one.
func bothWays(t *testing.T, test func(*testing.T, user)) {
	for name, flags := range map[string][]string{"plain": nil, "encrypted": {"--encrypt"}} {
		t.Run(name, func(t *testing.T) { test(t, newUser(t, "Alice", flags...)) })
	}
}

func (u user) on(m sandbox.Machine) user {
	u.machine, u.Dir = m, m.Dir
	return u
}

func (u user) In(dir string) user         { return u.on(u.machine.In(dir)) }
func (u user) With(env ...string) user    { return u.on(u.machine.With(env...)) }
func (u user) Project(dir string) user    { return u.on(u.machine.Project(dir)) }
func (u user) Path(path string) string    { return u.machine.Path(path) }
func (u user) Read(path string) string    { return u.machine.Read(path) }
func (u user) Write(path, content string) { u.machine.Write(path, content) }
func (u user) Git(args ...string)         { u.machine.Git(args...) }

func (u user) InZone(name string) user {
	zone, err := time.LoadLocation(name)
	require.NoError(u.t, err)
	u.zone = zone
	return u.With("TZ=" + name)
}

// TryDiary runs a command line that may fail.
func (u user) TryDiary(args ...string) sandbox.Result {
	u.t.Helper()
	defer func(env []string, zone *time.Location) {
		setEnviron(env)
		time.Local = zone
	}(os.Environ(), time.Local)
	u.t.Chdir(u.Dir)
	setEnviron(u.machine.Env)
	time.Local = u.zone
	var stdout, stderr strings.Builder
	status := Main(u.t.Context(), "test", args, strings.NewReader(u.input), &stdout, &stderr)
	return sandbox.Result{Stdout: stdout.String(), Stderr: stderr.String(), Exit: status}
}

func setEnviron(env []string) {
	os.Clearenv()
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value)
	}
}

// Diary runs a command line that must succeed, and returns its output without the final newline.
func (u user) Diary(args ...string) string {
	u.t.Helper()
	result := u.TryDiary(args...)
	require.Zero(u.t, result.Exit, "%q\n%s%s", args, result.Stdout, result.Stderr)
	return strings.TrimSuffix(result.Stdout, "\n")
}

// titles returns those that a command lists, with spaces between them.
func (u user) titles(command string, args ...string) string {
	u.t.Helper()
	var titles []string
	for _, item := range jsonLines[index.Item](u.t, u.Diary(append([]string{command, "--json"}, args...)...)) {
		titles = append(titles, item.Title)
	}
	return strings.Join(titles, " ")
}

// record stores entries as turns a minute apart, unless they say otherwise.
func (u user) record(entries ...*entry.Entry) {
	u.t.Helper()
	var drafts []diary.Draft
	for _, e := range entries {
		*u.clock = u.clock.Add(time.Minute)
		e.ID, e.Kind, e.Time = cmp.Or(e.ID, entry.NewID()), cmp.Or(e.Kind, entry.KindTurn), cmp.Or(e.Time, *u.clock)
		drafts = append(drafts, diary.Draft{Entry: e, Revise: true})
	}
	_, err := diary.NewRecorder(u.shelf).Record(u.t.Context(), drafts...)
	require.NoError(u.t, err)
}

// recordInShop gives the project shop to the entries that have none.
func (u user) recordInShop(entries ...*entry.Entry) {
	u.t.Helper()
	for _, e := range entries {
		if e.Project == "" {
			e.Project, e.Origin = "shop", "example.com/acme/shop"
		}
	}
	u.record(entries...)
}

// jsonLines decodes the output of a command that was given --json.
func jsonLines[T any](t *testing.T, output string) []T {
	t.Helper()
	var values []T
	for decoder := json.NewDecoder(strings.NewReader(output)); decoder.More(); {
		var value T
		require.NoError(t, decoder.Decode(&value), output)
		values = append(values, value)
	}
	return values
}

// jsonValue decodes an output that is one object.
func jsonValue[T any](t *testing.T, output string) T {
	t.Helper()
	values := jsonLines[T](t, output)
	require.Len(t, values, 1, output)
	return values[0]
}

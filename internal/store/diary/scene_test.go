package diary

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/team"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

// scene is a user with a personal diary.
type scene struct {
	*testing.T
	*Shelf
	machine sandbox.Machine
}

func newScene(t *testing.T, encrypted bool) *scene {
	t.Parallel()
	machine := sandbox.New(t, "Alice")
	paths, err := config.Locate(machine.Path("diary"))
	require.NoError(t, err)
	paths.Home = machine.Home
	s := &scene{T: t, machine: machine}
	s.start(paths)
	s.create(Personal, team.Settings{Signed: true, Encrypted: encrypted})
	return s
}

func plainAndEncrypted(t *testing.T, test func(*testing.T, *scene)) {
	t.Parallel()
	t.Run("plain", func(t *testing.T) { test(t, newScene(t, false)) })
	t.Run("encrypted", func(t *testing.T) { test(t, newScene(t, true)) })
}

func (s *scene) start(paths config.Paths) {
	cfg, err := config.Load(paths)
	require.NoError(s, err)
	s.Shelf = Open(cfg, Options{Version: "test"})
	s.Cleanup(s.Close)
}

// restart opens the shelf as the next command would.
func (s *scene) restart() { s.start(s.config.Paths) }

// set adds a value to the config file, as the user's editor would.
func (s *scene) set(key, value string) {
	s.machine.Git("config", "--file", s.config.File, "--add", key, value)
	s.restart()
}

func (s *scene) create(name string, settings team.Settings) *Diary {
	d, err := s.Create(s.Context(), Plan{Name: name, Member: "alice", Settings: settings})
	require.NoError(s, err)
	return d
}

func (s *scene) personal() *Diary {
	d, err := s.Diary(s.Context(), Personal)
	require.NoError(s, err)
	return d
}

// turn returns a draft of a turn in a folder of the home. The same name gives the same entry.
func (s *scene) turn(name, folder, prompt string) Draft {
	dir := s.machine.In(folder).Dir
	return Draft{
		Entry: &entry.Entry{
			ID: entry.DeriveID("test", name), Kind: entry.KindTurn, Time: time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC),
			Project: folder, Cwd: dir, Prompts: []string{prompt},
		},
		Work: coderepo.Work{Project: coderepo.Project{Name: folder, Root: dir}, Dirs: []string{dir}},
	}
}

func (s *scene) record(drafts ...Draft) (statuses []Status) {
	s.Helper()
	outcomes, err := NewRecorder(s.Shelf).Record(s.Context(), drafts...)
	require.NoError(s, err)
	for _, outcome := range outcomes {
		statuses = append(statuses, outcome.Status)
	}
	return statuses
}

func (s *scene) git(diary string, args ...string) string {
	s.Helper()
	return s.machine.Git(append([]string{"--git-dir", s.path(diary)}, args...)...)
}

// objects is all that git has of a diary, whether or not a ref reaches it.
func (s *scene) objects(diary string) string {
	s.Helper()
	return s.git(diary, "cat-file", "--batch-all-objects", "--batch")
}

func (s *scene) tip() string { return s.git(Personal, "rev-parse", "HEAD") }

func (s *scene) entries(diary string) (entries []*entry.Entry) {
	s.Helper()
	log := Log{Diary: diary, Tip: s.git(diary, "rev-parse", "HEAD")}
	require.NoError(s, s.Reader.Updates(s.Context(), log, "", func(u Update) error {
		if u.Stored != nil {
			entries = append(entries, u.Stored.Entry)
		}
		return u.Err
	}))
	return entries
}

func (s *scene) prompts(diary string) (prompts []string) {
	s.Helper()
	for _, e := range s.entries(diary) {
		prompts = append(prompts, e.Prompts...)
	}
	return prompts
}

func (s *scene) verify() *Verdict {
	s.Helper()
	verdict, err := s.Verifier.Verify(s.Context(), "")
	require.NoError(s, err)
	return verdict
}

// grown returns the draft of a turn that has gone on.
func grown(draft Draft, prompt string) Draft {
	draft.Entry = draft.Entry.Clone()
	draft.Entry.Prompts = []string{prompt}
	draft.Extent++
	return draft
}

package audit_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

const aliceLog = repo.LogRefs + "alice"

// scene is a team of the admin Alice and the member Bob. Alice has added the entries 1 to 4.
type scene struct {
	sandbox.Machine // in the repository
	t               *testing.T
	repo            *repo.Repo
	roster          *team.Roster
	keys            keys
	commits         []string // Alice's, by sequence number
}

// keys are by name: alice, bob, spare (which Alice may add) and outsider.
type keys map[string]*crypt.Key

func newKeys(t *testing.T) keys {
	all := keys{}
	for _, name := range []string{"alice", "bob", "spare", "outsider"} {
		key, err := crypt.Generate(name, name+"@example.com")
		require.NoError(t, err)
		all[name] = key
	}
	return all
}

func newScene(t *testing.T, keys keys, env ...string) *scene {
	s := &scene{Machine: sandbox.New(t, "Forger").In("diary.git").With(env...), t: t, keys: keys, commits: []string{""}}
	var err error
	s.repo, err = repo.Init(s.Dir)
	require.NoError(t, err)
	t.Cleanup(s.repo.Close)
	s.roster, err = team.Found(s.repo, team.Settings{Signed: true, Team: true}, team.Member{ID: "alice"},
		[]team.Credential{{Key: keys["alice"]}}, s.author("alice"))
	require.NoError(t, err)
	s.edit(func(e *team.Edit) error {
		return e.AddMember(team.Member{ID: "bob", Role: team.RoleMember}, team.Credential{Key: keys["bob"]})
	})
	s.write("alice", "alice", add(1), add(2), add(3), add(4))
	s.commits = append(s.commits, strings.Fields(s.Git("rev-list", "--reverse", aliceLog))...)
	return s
}

func (s *scene) author(key string) repo.Author {
	return repo.Author{Name: key, Email: key + "@example.com", Key: s.keys[key]}
}

func (s *scene) writer(member, key string) repo.Writer {
	return repo.Writer{Author: s.author(key), Member: member, Diary: s.roster.Diary, Roster: s.roster.Commit, Tool: "test"}
}

func (s *scene) ref(name string) repo.Hash {
	hash, err := s.repo.Ref(name)
	require.NoError(s.t, err)
	return hash
}

func (s *scene) position(member string) repo.Position {
	position, err := s.repo.PositionOf(s.ref(repo.LogRefs + member))
	require.NoError(s.t, err)
	return position
}

// edit changes the roster as Alice.
func (s *scene) edit(change func(*team.Edit) error) {
	edit := s.roster.Edit(team.Editor{Author: s.author("alice")})
	require.NoError(s.t, change(edit))
	roster, err := edit.Commit("Change the roster")
	require.NoError(s.t, err)
	require.NoError(s.t, s.repo.Advance(s.t.Context(), repo.RosterRef, s.ref(repo.RosterRef), roster.Commit))
	s.roster = roster
}

func id(n int) string { return fmt.Sprintf("%016x", n) }

func name(n int) repo.Name {
	return repo.Name{Time: time.Date(2026, 7, 1+n/3, 12, 0, 0, 0, time.UTC), ID: id(n), Project: "shop", Form: repo.Plain}
}

func add(n int) repo.Revision { return revise(repo.OpAdd, n) }

func revise(op repo.Op, n int) repo.Revision {
	return repo.Revision{Op: op, Name: name(n), Data: fmt.Appendf(nil, "entry %d after %s\n", n, op)}
}

func (s *scene) write(member, key string, revisions ...repo.Revision) {
	old := s.ref(repo.LogRefs + member)
	log, err := s.repo.Log(s.writer(member, key), old)
	require.NoError(s.t, err)
	require.NoError(s.t, s.repo.Advance(s.t.Context(), repo.LogRefs+member, old, s.flush(log, revisions)))
}

func (s *scene) flush(log *repo.Log, revisions []repo.Revision) repo.Hash {
	for _, revision := range revisions {
		require.NoError(s.t, log.Append(revision))
	}
	tip, err := log.Flush()
	require.NoError(s.t, err)
	return tip
}

// erase makes stubs of one of Alice's entries, and appends the revisions.
func (s *scene) erase(key string, n int, revisions ...repo.Revision) {
	log, err := s.repo.Erase(s.t.Context(), s.writer("alice", key), s.ref(aliceLog), map[string]bool{id(n): true})
	require.NoError(s.t, err)
	moves, err := s.repo.Accept(aliceLog, s.flush(log, revisions))
	require.NoError(s.t, err)
	require.NoError(s.t, s.repo.Rewrite(s.t.Context(), nil, moves...))
}

// verify opens the repository anew, as another process would.
func (s *scene) verify(since ...audit.Checkpoint) *audit.Report {
	r, err := repo.Open(s.Dir)
	require.NoError(s.t, err)
	defer r.Close()
	report, err := audit.Verify(s.t.Context(), r, since...)
	require.NoError(s.t, err)
	return report
}

// finds requires a problem that names the commit and the entry, and says what.
func finds(t *testing.T, problems []audit.Problem, want audit.Problem) {
	t.Helper()
	for _, problem := range problems {
		if problem.Commit == want.Commit && problem.Entry == want.Entry && strings.Contains(problem.What, want.What) {
			return
		}
	}
	t.Fatalf("want %#v\nin   %#v", want, problems)
}

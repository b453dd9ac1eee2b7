package sync

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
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

// host is a bare repository, as stock git makes it.
type host struct {
	sandbox.Machine
	t *testing.T
}

func newHost(t *testing.T) host {
	h := host{sandbox.New(t, "Host").In("remote.git"), t}
	h.Git("init", "-q", "--bare")
	return h
}

// backUp returns what puts every ref back as it is now.
func (h host) backUp() (restore func()) {
	refs := h.Git("for-each-ref", "--format=update %(refname) %(objectname)")
	return func() { h.Stdin(refs+"\n").Git("update-ref", "--stdin") }
}

// clone is one machine of a member. It has no orders but its purges.
type clone struct {
	sandbox.Machine // in the repository
	host            host
	t               *testing.T
	repo            *repo.Repo
	member          string
	key             *crypt.Key
	erasures        string
	forgot          bool
}

// start returns a machine with a new team diary of its own.
func (h host) start(member string, key *crypt.Key) *clone {
	c := &clone{Machine: sandbox.New(h.t, member).In("diary.git"), host: h, t: h.t, member: member, key: key}
	var err error
	if key == nil {
		c.key, err = crypt.Generate(member, "")
		require.NoError(h.t, err)
	}
	c.repo, err = repo.Init(c.Dir)
	require.NoError(h.t, err)
	h.t.Cleanup(c.repo.Close)
	roster, err := team.Found(c.repo, team.Settings{Signed: true, Team: true}, team.Member{ID: member}, []team.Credential{{Key: c.key}}, c.author())
	require.NoError(h.t, err)
	require.NoError(h.t, c.repo.Advance(h.t.Context(), repo.RosterRef, repo.Hash{}, roster.Commit))
	return c
}

// newTeam has the admin Alice, who has sent entry 1, and Bob in the given role, who has it too.
func newTeam(t *testing.T, role team.Role) (h host, alice, bob *clone) {
	h = newHost(t)
	alice, bob = h.start("alice", nil), h.start("bob", nil)
	alice.write(add(1))
	alice.change(func(e *team.Edit) error {
		return e.AddMember(team.Member{ID: "bob", Role: role}, team.Credential{Key: bob.key})
	})
	bob.sync()
	return h, alice, bob
}

func (c *clone) author() repo.Author {
	return repo.Author{Name: c.member, Email: c.member + "@example.com", Key: c.key}
}

func (c *clone) writer(roster *team.Roster) (repo.Writer, error) {
	if roster.Owner(c.key.Fingerprint()) == nil {
		return repo.Writer{}, errors.New("not admitted")
	}
	return repo.Writer{Author: c.author(), Member: c.member, Diary: roster.Diary, Roster: roster.Commit, Tool: "test"}, nil
}

func (c *clone) Take(context.Context, *team.Roster, repo.Hash, string) error { return nil }
func (c *clone) CanMask(string) bool                                         { return false }
func (c *clone) Finder(*team.Roster) (func(string, []byte) bool, error)      { return nil, nil }
func (c *clone) Give(context.Context, *team.Roster) (repo.Hash, error)       { return repo.Hash{}, nil }

func (c *clone) Reconcile(context.Context, Exposure) (repo.Hash, Edition, error) {
	return c.ref(repo.LogRefs + c.member), Edition{Erasures: c.erasures}, nil
}

func (c *clone) try(options Options) (Result, error) {
	options.URL, options.Unattended = c.host.Dir, true
	options.Machine = Machine{
		Writer: c.writer, Orders: c,
		Holds: func(fingerprint string) bool { return fingerprint == c.key.Fingerprint() },
		Request: func(member string) (team.Request, error) {
			return team.Request{Member: team.Member{ID: member}, Keys: []team.Credential{{Key: c.key}}}, nil
		},
		Reseal: func(_, _ *team.Roster) (resealer, error) {
			return func(plain repo.Revision) (repo.Revision, error) { return plain, nil }, nil
		},
		Adopt:   func(*team.Roster, string) error { return nil },
		Forget:  func() error { c.forgot = true; return nil },
		Secrets: func(*team.Roster) (team.Secrets, error) { return team.Secrets{}, nil },
	}
	return Run(c.t.Context(), c.repo, options)
}

func (c *clone) syncWith(options Options) Result {
	c.t.Helper()
	result, err := c.try(options)
	require.NoError(c.t, err)
	return result
}

func (c *clone) sync() Result {
	c.t.Helper()
	return c.syncWith(Options{})
}

func (c *clone) fails(why string) Result {
	c.t.Helper()
	result, err := c.try(Options{})
	require.ErrorContains(c.t, err, why)
	return result
}

func (c *clone) change(change func(*team.Edit) error) {
	c.t.Helper()
	result := c.syncWith(Options{Change: func(roster *team.Roster, _ map[string]repo.Position) (*team.Roster, error) {
		edit := roster.Edit(team.Editor{Author: c.author()})
		require.NoError(c.t, change(edit))
		return edit.Commit("Change the roster")
	}})
	require.True(c.t, result.Changed)
}

func (c *clone) ref(name string) repo.Hash {
	hash, err := c.repo.Ref(name)
	require.NoError(c.t, err)
	return hash
}

func (c *clone) roster() *team.Roster {
	roster, err := team.Load(c.repo, c.ref(repo.RosterRef))
	require.NoError(c.t, err)
	return roster
}

func (c *clone) standing() Standing {
	standing, err := Stand(c.t.Context(), c.repo, c.host.Dir, c.member, Edition{Erasures: c.erasures})
	require.NoError(c.t, err)
	return standing
}

func add(n int) repo.Revision { return revise(repo.OpAdd, n, fmt.Sprint("text-", n)) }

// revise gives a longer text the greater extent.
func revise(op repo.Op, n int, text string) repo.Revision {
	name := repo.Name{Time: time.Date(2026, 7, 1, 12, 0, n, 0, time.UTC), ID: fmt.Sprintf("%016x", n), Form: repo.Plain}
	return repo.Revision{Op: op, Name: name, Data: []byte(text + "\n"), Extent: int64(len(text))}
}

func (c *clone) write(revisions ...repo.Revision) {
	branch, erased := repo.LogRefs+c.member, map[string]bool{}
	for _, revision := range revisions {
		if revision.Op == repo.OpPurge {
			erased[revision.Name.ID], c.erasures = true, c.erasures+revision.Name.ID
		}
	}
	writer, err := c.writer(c.roster())
	require.NoError(c.t, err)
	log, err := c.repo.Erase(c.t.Context(), writer, c.ref(branch), erased)
	require.NoError(c.t, err)
	for _, revision := range revisions {
		require.NoError(c.t, log.Append(revision))
	}
	tip, err := log.Flush()
	require.NoError(c.t, err)
	moves, err := c.repo.Accept(branch, tip)
	require.NoError(c.t, err)
	require.NoError(c.t, c.repo.UpdateRefs(c.t.Context(), moves...))
}

// texts returns the files of a member's log, as stock git reads them.
func texts(m sandbox.Machine, member string) []string {
	return strings.Fields(m.Try("git", "grep", "-h", "", path.Join(repo.LogRefs, member)).Stdout)
}

// objects returns the content of every object, reachable or not.
func objects(m sandbox.Machine) string {
	return m.Git("cat-file", "--batch-all-objects", "--batch")
}

func requireSound(t *testing.T, m sandbox.Machine) {
	t.Helper()
	diary, err := audit.Open(t.Context(), m.Dir)
	require.NoError(t, err)
	diary.Close()
}

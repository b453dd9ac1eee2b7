package sync

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

const aliceLog = repo.LogRefs + "alice"

func TestFounding(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	alice := h.start("alice", nil)
	alice.write(add(1), add(2))
	assert.Equal(t, 2, alice.syncWith(Options{DryRun: true}).Sent)
	assert.Empty(t, h.Git("for-each-ref"))

	result := alice.sync()
	assert.True(t, result.Founded)
	assert.Equal(t, 2, result.Sent)
	assert.Equal(t, "log/alice\nmain\nroster", h.Git("for-each-ref", "--format=%(refname:short)"))
	assert.Contains(t, h.Git("show", "main:calendar/2026/07/01.md"), "| 12:00:02 | alice |")
	requireSound(t, h.Machine)

	refs := h.Git("for-each-ref")
	assert.Zero(t, alice.sync().Sent)
	assert.Equal(t, refs, h.Git("for-each-ref"))
}

func TestARemoteThatIsNoDiaryIsLeftAlone(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.Git("update-ref", repo.ViewRef, h.Git("commit-tree", "-m", "Code", h.Git("mktree")))
	refs := h.Git("for-each-ref")
	h.start("alice", nil).fails("is not a diary")
	assert.Equal(t, refs, h.Git("for-each-ref"))
}

func TestJoiningSendingAndReceiving(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	alice, bob := h.start("alice", nil), h.start("bob", nil)
	alice.write(add(1))
	alice.sync()
	bob.write(add(2))
	require.NotNil(t, bob.sync().Waiting)
	assert.NotContains(t, objects(h.Machine), "text-2")

	alice.change(func(e *team.Edit) error {
		requests, err := Requests(alice.repo, alice.roster())
		require.NoError(t, err)
		require.Len(t, requests, 1)
		return e.AddMember(team.Member{ID: requests[0].Member.ID, Role: team.RoleMember}, requests[0].Keys...)
	})
	assert.Empty(t, h.Git("for-each-ref", team.RequestRefs))
	result := bob.sync()
	assert.True(t, result.Joined)
	assert.Equal(t, map[string]int{"alice": 1}, result.Received)
	assert.Equal(t, map[string]int{"bob": 1}, alice.sync().Received)
	assert.Equal(t, []string{"text-1"}, texts(bob.Machine, "alice"))
	assert.Equal(t, []string{"text-2"}, texts(alice.Machine, "bob"))
	requireSound(t, bob.Machine)
}

func TestTwoMachinesOfOneMember(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	desk := h.start("alice", nil)
	laptop := h.start("alice", desk.key)
	desk.write(add(1), add(2), add(3))
	desk.sync()
	laptop.sync()

	desk.write(revise(repo.OpAmend, 1, "desk-has-more"), revise(repo.OpAmend, 2, "desk-2"), revise(repo.OpDelete, 3, ""), add(4))
	laptop.write(revise(repo.OpAmend, 1, "laptop-1"), revise(repo.OpAmend, 2, "laptop-has-more"), revise(repo.OpAmend, 3, "too-late"), add(5))
	desk.sync()
	assert.Equal(t, 2, laptop.sync().Sent)
	desk.sync()
	assert.Equal(t, []string{"desk-has-more", "laptop-has-more", "text-4", "text-5"}, texts(desk.Machine, "alice"))
	assert.Equal(t, desk.ref(aliceLog), laptop.ref(aliceLog))
	requireSound(t, laptop.Machine)
}

func TestABadLogIsRefusedUntilItIsRepaired(t *testing.T) {
	t.Parallel()
	for why, damage := range map[string]func(host){
		"cut short": func(h host) { h.Git("update-ref", aliceLog, aliceLog+"^") },
		"signature does not match": func(h host) {
			forged := h.Stdin(h.Git("cat-file", "commit", aliceLog)+"\nForged: yes\n").Git("hash-object", "-t", "commit", "-w", "--stdin")
			h.Git("update-ref", aliceLog, forged)
		},
	} {
		t.Run(why, func(t *testing.T) {
			t.Parallel()
			h, alice, bob := newTeam(t, team.RoleMember)
			alice.write(add(2))
			alice.sync()
			bob.sync()
			good := alice.ref(aliceLog)
			damage(h)

			bob.write(add(3))
			assert.Equal(t, 1, bob.fails(why).Sent, "one bad log stops no other")
			alice.fails(why)
			assert.Equal(t, good, bob.ref(aliceLog))
			assert.NotEqual(t, good.String(), h.Git("rev-parse", aliceLog))

			bob.syncWith(Options{Repair: true})
			assert.Equal(t, good.String(), h.Git("rev-parse", aliceLog))
			alice.sync()
		})
	}
}

func TestAForkedRosterIsMergedWithItsRemoval(t *testing.T) {
	t.Parallel()
	h, alice, bob := newTeam(t, team.RoleAdmin)
	admit := func(id string) func(*team.Edit) error {
		return func(e *team.Edit) error {
			return e.AddMember(team.Member{ID: id, Role: team.RoleMember}, team.Credential{Key: h.start(id, nil).key})
		}
	}
	alice.change(admit("carol"))
	restore := h.backUp()
	alice.change(func(e *team.Edit) error { return e.RemoveMember("carol", repo.Position{}, false) })
	restore()
	bob.change(admit("dave"))

	alice.write(add(2))
	alice.fails("has forked")
	bob.write(add(3))
	bob.fails("has forked") // he sees the side that she offered
	assert.NotRegexp(t, "text-[23]", objects(h.Machine))

	alice.syncWith(Options{Repair: true})
	bob.sync()
	assert.NotNil(t, bob.roster().Member("carol").Removed)
	assert.NotNil(t, alice.roster().Member("dave"))
	assert.Equal(t, []string{"text-1", "text-2"}, texts(bob.Machine, "alice"))
	assert.Empty(t, h.Git("for-each-ref", forkRefs+"*"))
	requireSound(t, h.Machine)
}

func TestAnErasureIsConfirmedOnceNoRefHoldsIt(t *testing.T) {
	t.Parallel()
	h, alice, bob := newTeam(t, team.RoleMember)
	h.Git("update-ref", "refs/pull/1/head", aliceLog)
	alice.write(revise(repo.OpPurge, 1, ""))
	alice.fails("the purge is incomplete")
	assert.True(t, alice.standing().Erasing)
	assert.Equal(t, []string{"refs/pull/1/head"}, alice.standing().Holders)
	assert.NotContains(t, objects(alice.Machine), "text-1", "looking fetched it again")

	h.Git("update-ref", "-d", "refs/pull/1/head")
	alice.sync()
	assert.False(t, alice.standing().Erasing)
	h.Git("gc", "-q", "--prune=now")
	assert.NotContains(t, objects(h.Machine), "text-1")

	require.Contains(t, objects(bob.Machine), "text-1")
	bob.forgot = false
	bob.sync()
	assert.True(t, bob.forgot)
	assert.NotContains(t, objects(bob.Machine), "text-1")
}

func TestYoungEntriesAreHeldBackButNoPurge(t *testing.T) {
	t.Parallel()
	h, hold := newHost(t), Options{Hold: time.Hour}
	alice, old := h.start("alice", nil), add(1)
	old.Recorded = time.Now().Add(-2 * time.Hour)
	alice.write(old, add(2))
	result := alice.syncWith(hold)
	assert.Equal(t, []int{1, 1}, []int{result.Sent, result.Held})
	assert.Equal(t, 1, alice.standing().Unsent)
	assert.Equal(t, []string{"text-1"}, texts(h.Machine, "alice"))

	alice.write(revise(repo.OpPurge, 1, ""))
	assert.Equal(t, 1, alice.syncWith(hold).Held)
	assert.Empty(t, texts(h.Machine, "alice"))
	assert.NotContains(t, objects(h.Machine), "text-2")

	alice.sync()
	assert.Equal(t, []string{"text-2"}, texts(h.Machine, "alice"))
	requireSound(t, h.Machine)
}

func TestCheckURL(t *testing.T) {
	for _, url := range []string{"git@example.com:diary.git", "https://example.com/diary", "/srv/diary.git", "../a diary"} {
		assert.NoError(t, CheckURL(url))
	}
	for _, url := range []string{"", "--upload-pack=x", "ext::x", "fd::3", "a\nb"} {
		assert.Error(t, CheckURL(url), url)
	}
	assert.NotContains(t, CheckURL("https://alice:token@example.com/\n").Error(), "token")
}

func TestDisplay(t *testing.T) {
	for url, want := range map[string]string{
		"https://token@example.com/d":      "https://****@example.com/d",
		"https://alice:p@ss@example.com/d": "https://****@example.com/d",
		"ssh://git:secret@example.com/d":   "ssh://****@example.com/d",
		"ssh://git@example.com/d":          "ssh://git@example.com/d",
		"git@example.com:d":                "git@example.com:d",
	} {
		assert.Equal(t, want, Display(url))
	}
}

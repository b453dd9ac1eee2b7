package audit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

func (s *scene) rotate() {
	s.edit(func(e *team.Edit) error { return e.AddKeys("alice", team.Credential{Key: s.keys["spare"]}) })
	s.edit(func(e *team.Edit) error { return e.RemoveKey(s.keys["alice"].Fingerprint(), s.position("alice")) })
}

func TestAnHonestDiaryPassesWithEveryOldCheckpoint(t *testing.T) {
	t.Parallel()
	s := newScene(t, newKeys(t))
	var checkpoints []audit.Checkpoint
	var report *audit.Report
	for i, step := range []func(){
		func() { s.write("bob", "bob", add(1)) },
		func() { s.write("alice", "alice", revise(repo.OpAmend, 2), revise(repo.OpDelete, 3)) },
		func() { s.erase("alice", 2, revise(repo.OpPurge, 2)) },
		s.rotate,
		func() { s.erase("spare", 3, revise(repo.OpPurge, 3)) },
		func() { s.erase("spare", 1, revise(repo.OpScrub, 1)) },
		func() { s.erase("spare", 1, revise(repo.OpPurge, 1)) },
		func() {
			var many []repo.Revision
			for n := 10; n < 310; n++ { // several chunks, in a pack
				many = append(many, add(n))
			}
			s.write("alice", "spare", many...)
		},
		func() { s.Git("gc", "-q", "--prune=now") },
	} {
		step()
		report = s.verify(checkpoints...)
		require.Empty(t, report.Problems, "step %d", i)
		checkpoint, err := audit.ParseCheckpoint(report.Checkpoint.String())
		require.NoError(t, err)
		require.Equal(t, report.Checkpoint, checkpoint)
		checkpoints = append(checkpoints, checkpoint)
	}
	assert.Equal(t, 311, report.Commits)
	assert.Equal(t, 3, report.Erased)
	s.Git("fsck", "--strict")
}

func TestOnlyACheckpointShowsAWholeRollback(t *testing.T) {
	t.Parallel()
	s := newScene(t, newKeys(t))
	checkpoint := s.verify().Checkpoint
	s.publish(s.commits[3])
	require.Empty(t, s.verify().Problems)
	finds(t, s.verify(checkpoint).Problems, problem(s.commits[3], 0, "cut short"))

	s.write("alice", "alice", add(8), add(9))
	finds(t, s.verify(checkpoint).Problems, problem(s.Git("rev-parse", aliceLog+"^"), 8, "not the one that the checkpoint names"))

	s.Git("update-ref", "-d", repo.MarkRef(repo.RosterRef))
	s.Git("update-ref", repo.RosterRef, repo.RosterRef+"^")
	finds(t, s.verify(checkpoint).Problems, problem(s.roster.Commit.String(), 0, "which the checkpoint names"))
}

func TestAReplacedDiaryFailsItsCheckpoint(t *testing.T) {
	t.Parallel()
	checkpoint := newScene(t, newKeys(t)).verify().Checkpoint
	forged := newScene(t, newKeys(t))
	finds(t, forged.verify(checkpoint).Problems, problem(checkpoint.Diary.String(), 0, "it was replaced"))
	assert.Empty(t, forged.verify(checkpoint, forged.verify().Checkpoint).Problems)
}

func TestARemovedKeySignsNothingMore(t *testing.T) {
	t.Parallel()
	s := newScene(t, newKeys(t))
	old := s.roster
	s.rotate()
	s.roster = old // the thief names the roster in which the key was valid
	s.write("alice", "alice", add(5))
	finds(t, s.verify().Problems, problem(s.ref(aliceLog).String(), 5, "not accepted"))

	s.publish(s.commits[3])
	s.write("alice", "alice", add(6))
	finds(t, s.verify().Problems, problem(s.ref(aliceLog).String(), 6, "the roster's pin"))
}

func TestARemovedMembersLogEndsAtItsPin(t *testing.T) {
	t.Parallel()
	s := newScene(t, newKeys(t))
	s.write("bob", "bob", add(1))
	accepted, pin := s.ref(repo.LogRefs+"bob"), s.position("bob")
	s.write("bob", "bob", add(2))
	s.edit(func(e *team.Edit) error { return e.RemoveMember("bob", pin, false) })

	rosters, problems, err := audit.VerifyRoster(t.Context(), s.repo, repo.Hash{}, s.roster.Commit)
	require.NoError(t, err)
	require.Empty(t, problems)
	log, err := rosters.VerifyLog(t.Context(), audit.LogCheck{Member: "bob", Tip: s.ref(repo.LogRefs + "bob")})
	require.NoError(t, err)
	assert.Empty(t, log.Problems)
	assert.Len(t, log.NotAccepted, 1)
	assert.Equal(t, accepted, log.Accepted)
}

func TestVerifyingOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	s := newScene(t, newKeys(t))
	rosters, _, err := audit.VerifyRoster(t.Context(), s.repo, s.roster.Diary, s.roster.Commit)
	require.NoError(t, err)
	trusted, mark := s.ref(aliceLog), audit.Witness{Position: s.position("alice"), Source: "the mark"}
	s.Git("update-ref", "refs/kept", trusted.String())
	check := func() *audit.LogResult {
		log, err := rosters.VerifyLog(t.Context(),
			audit.LogCheck{Member: "alice", Tip: s.ref(aliceLog), Trusted: trusted, Witnesses: []audit.Witness{mark}})
		require.NoError(t, err)
		return log
	}

	s.write("alice", "alice", add(5))
	log := check()
	assert.Empty(t, log.Problems)
	assert.Equal(t, 1, log.Commits())

	s.erase("alice", 3, revise(repo.OpPurge, 3))
	log = check()
	assert.Empty(t, log.Problems)
	assert.Equal(t, 4, log.Commits())

	s.publish(s.commits[2])
	finds(t, check().Problems, problem(s.commits[2], 0, "cut short"))
}

func TestOneFaultHidesNoOther(t *testing.T) {
	t.Parallel()
	s := newScene(t, newKeys(t))
	for _, n := range []int{1, 3} {
		s.overwrite(s.objectFile(aliceLog+":"+name(n).String()), []byte("not zlib"))
	}
	problems := s.verify().Problems
	require.Len(t, problems, 2)
	finds(t, problems, problem(s.commits[1], 1, "blob"))
	finds(t, problems, problem(s.commits[3], 3, "blob"))
}

func FuzzParseCheckpoint(f *testing.F) {
	hash, digest := strings.Repeat("a", 40), repo.Digest(nil)
	for _, seed := range []string{"", hash + ":" + hash, hash + ":" + hash + ",alice:3:" + digest, hash + ":" + hash + ",a:-1:" + digest} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if checkpoint, err := audit.ParseCheckpoint(text); err == nil {
			again, err := audit.ParseCheckpoint(checkpoint.String())
			require.NoError(t, err)
			require.Equal(t, checkpoint, again)
		}
	})
}

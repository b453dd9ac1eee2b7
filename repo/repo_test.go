package repo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/repo"
)

func TestStockGitReadsWhatIsWritten(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.write(adds(0, 2)...)   // loose
	s.write(adds(2, 300)...) // a pack, with chains of deltas
	tip := s.write(revision(repo.OpAmend, 7), revision(repo.OpDelete, 8))

	result := s.Try("git", "fsck", "--strict")
	assert.Zero(t, result.Exit)
	assert.Empty(t, result.Stdout)
	assert.Equal(t, "text of 7 after amend", s.Git("show", branch+":"+revision(repo.OpAdd, 7).Name.String()))
	assert.Equal(t, "302", s.Git("log", "-1", "--format=%(trailers:key=Diary-Seq,valueonly,separator=)", branch))

	var ours []string
	for written, err := range s.repo.Revisions(t.Context(), repo.Hash{}, tip) {
		require.NoError(t, err)
		ours = append(ours, written.Commit.Hash.String())
		if want := revision(written.Op, len(ours)-1); written.Op == repo.OpAdd {
			require.Equal(t, want.Data, written.Data)
			require.Equal(t, want.Name.String(), written.Name.String())
		}
	}
	assert.Equal(t, strings.Fields(s.Git("rev-list", "--reverse", branch)), ours)

	var newest []string
	for commit, err := range s.repo.Newest(t.Context(), tip) {
		require.NoError(t, err)
		newest = append(newest, commit.Hash.String())
	}
	assert.Equal(t, strings.Fields(s.Git("rev-list", branch)), newest)
}

func TestDiffAgreesWithGit(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	tree := func(files ...string) repo.Hash {
		batch := s.repo.NewBatch()
		tree := batch.Tree(repo.Hash{})
		for _, file := range files {
			path, text, _ := strings.Cut(file, "=")
			require.NoError(t, tree.Put(path, batch.AddBlob([]byte(text)), false))
		}
		hash := tree.Write()
		require.NoError(t, batch.Flush())
		return hash
	}
	// Equal folders follow each other here, and a file becomes a folder.
	trees := []repo.Hash{
		tree(), tree("a/x=1", "b/x=1", "c/x=2"), tree("a/x=2", "b/x=2", "c/x=1", "d/x=1"),
		tree("a=1", "a.b=1", "c/x/y=1"), tree("b/x=1", "d/x=2"),
	}
	for _, from := range trees {
		for _, to := range trees {
			changes, err := s.repo.Diff(from, to)
			require.NoError(t, err)
			var ours, theirs []string
			for _, change := range changes {
				ours = append(ours, fmt.Sprint(change.Old, change.New, " ", change.Path))
			}
			for line := range strings.Lines(s.Git("diff-tree", "-r", from.String(), to.String())) {
				field := strings.Fields(line)
				theirs = append(theirs, field[2]+" "+field[3]+" "+field[5])
			}
			require.ElementsMatch(t, theirs, ours)
		}
	}
}

func TestHostileTreesAreRefused(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	blob := s.Stdin("x").Git("hash-object", "-w", "--stdin")
	link := s.Stdin("120000 blob " + blob + "\tlink\n").Git("mktree")
	_, err := s.repo.Diff(repo.Hash{}, repo.ParseHash(link))
	require.ErrorContains(t, err, "other than files and folders")

	// Eight small objects that stand for a hundred million files.
	bomb := "100644 blob " + blob
	for range 8 {
		var listing strings.Builder
		for i := range 10 {
			fmt.Fprintf(&listing, "%s\t%d\n", bomb, i)
		}
		bomb = "040000 tree " + s.Stdin(listing.String()).Git("mktree")
	}
	commit := repo.ParseHash(s.Git("commit-tree", "-m", "Bomb", strings.Fields(bomb)[2]))
	for steps, err := range s.repo.Steps(t.Context(), []repo.Hash{commit}) {
		require.NoError(t, err)
		require.ErrorContains(t, steps[0].Err, "too many files")
	}

	huge := s.Stdin(strings.Repeat("x", repo.MaxObjectSize+1)).Git("hash-object", "-w", "--stdin")
	var errs []error
	require.NoError(t, s.repo.Blobs([]repo.Hash{repo.ParseHash(huge), {9}, repo.ParseHash(link), repo.ParseHash(blob)},
		func(_ int, _ []byte, err error) { errs = append(errs, err) }))
	for i, want := range []error{repo.ErrTooLarge, repo.ErrMissing, repo.ErrDamaged, nil} {
		require.ErrorIs(t, errs[i], want)
	}
}

func TestNothingFollowsATombstone(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	log, err := s.repo.Log(writer, s.write(revision(repo.OpAdd, 1), revision(repo.OpAdd, 2), revision(repo.OpDelete, 1)))
	require.NoError(t, err)
	for _, refused := range []repo.Revision{
		revision(repo.OpAdd, 1), revision(repo.OpAmend, 1), revision(repo.OpScrub, 1),
		revision(repo.OpAdd, 2), revision(repo.OpPurge, 2), revision(repo.OpAmend, 3),
	} {
		require.ErrorContains(t, log.Append(refused), "cannot take the operation")
	}
}

func TestRefs(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	first := s.write(adds(0, 1)...)
	s.Git("update-ref", branch+"-two", first.String())
	s.Git("pack-refs", "--all")
	s.Git("symbolic-ref", "refs/remotes/origin/HEAD", branch)

	// A git that was killed long ago left its lock.
	stale := s.Write(branch+".lock", "")
	require.NoError(t, os.Chtimes(stale, time.Time{}, time.Now().Add(-time.Minute)))
	second := s.write(adds(1, 2)...)

	refs, err := s.repo.Refs("")
	require.NoError(t, err)
	assert.Equal(t, map[string]repo.Hash{branch: second, repo.MarkRef(branch): second, branch + "-two": first}, refs)

	require.Error(t, s.repo.UpdateRefs(t.Context(), repo.RefUpdate{Name: "refs/new", New: first}, repo.RefUpdate{Name: branch, Old: first, New: first}))
	assert.Zero(t, s.ref("refs/new"))
	require.Error(t, s.repo.UpdateRefs(t.Context(), repo.RefUpdate{Name: "refs/a\ndelete " + branch, New: first}))
}

func TestRewriteLeavesNoCopy(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.write(adds(0, 30)...)
	old := s.write(revision(repo.OpAmend, 7))
	position, err := s.repo.PositionOf(old)
	require.NoError(t, err)

	// All the ways in which git keeps an object that no branch has.
	s.Git("update-ref", "--create-reflog", "-m", "kept", repo.MarkRef(branch), old.String()+"^")
	s.Git("read-tree", branch)
	s.Git("worktree", "add", "-q", "--detach", filepath.Join(s.Home, "checkout"), branch)
	s.Git("multi-pack-index", "write")
	s.Git("commit-graph", "write", "--reachable")
	s.Write("FETCH_HEAD", old.String()+"\n")
	packs, err := os.ReadDir(s.Path("objects/pack"))
	require.NoError(t, err)
	s.Write("objects/pack/"+strings.TrimSuffix(packs[len(packs)-1].Name(), ".pack")+".keep", "")
	s.Write("objects/pack/pack-"+repo.Hash{3}.String()+".pack", "half written")

	log, err := s.repo.Erase(t.Context(), writer, old, map[string]bool{id(7): true})
	require.NoError(t, err)
	require.NoError(t, log.Append(repo.Revision{Op: repo.OpPurge, Name: revision(repo.OpAdd, 7).Name}))
	tip, err := log.Flush()
	require.NoError(t, err)
	moves, err := s.repo.Accept(branch, tip)
	require.NoError(t, err)
	require.NoError(t, s.repo.Rewrite(t.Context(), map[string]string{"diary.test": "a b=c"}, moves...))

	all := s.Git("cat-file", "--batch-all-objects", "--batch")
	assert.Contains(t, all, "text of 8 after")
	for _, gone := range []string{"text of 7 after", "Subject of 7.", id(7) + "-shop"} {
		assert.NotContains(t, all, gone)
	}
	assert.Contains(t, s.Git("count-objects", "-v"), "\ngarbage: 0")
	assert.Equal(t, "a b=c", s.Git("config", "diary.test"))
	assert.False(t, s.repo.Interrupted())
	s.Git("fsck", "--strict")

	_, kept, err := s.repo.CommitAt(t.Context(), tip, position)
	require.NoError(t, err)
	assert.True(t, kept)
}

func TestPackingBesideAWriterLosesNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	other, err := repo.Open(s.Dir)
	require.NoError(t, err)
	defer other.Close()

	packed := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < 16 && err == nil; i++ {
			err = other.Pack(t.Context(), i%2 == 0)
		}
		packed <- err
	}()
	written := 0
	for round := 0; len(packed) == 0; round++ {
		count := []int{1, 15, 2}[round%3] // loose, as a pack, loose
		s.write(adds(written, written+count)...)
		written += count
	}
	require.NoError(t, <-packed)
	s.Git("fsck", "--strict")
	assert.Equal(t, strconv.Itoa(written), s.Git("rev-list", "--count", branch))
}

func TestPackingKeepsWhatNoRefNamesYet(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for _, all := range []bool{false, true} {
		for _, count := range []int{1, 20} {
			old := s.ref(branch)
			position, err := s.repo.PositionOf(old)
			require.NoError(t, err)
			log, err := s.repo.Log(writer, old)
			require.NoError(t, err)
			for _, revision := range adds(position.Seq, position.Seq+count) {
				require.NoError(t, log.Append(revision))
			}
			tip, err := log.Flush()
			require.NoError(t, err)
			require.NoError(t, s.repo.Pack(t.Context(), all))
			require.NoError(t, s.repo.Advance(t.Context(), branch, old, tip))
		}
	}
	s.Git("fsck", "--strict")
	assert.Contains(t, s.Git("count-objects", "-v"), "\npacks: 1\n")
}

package repo_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/repo"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

const branch = repo.LogRefs + "alice"

var writer = repo.Writer{
	Author: repo.Author{Name: "Alice", Email: "alice@example.com"}, Member: "alice",
	Diary: repo.Hash{1}, Roster: repo.Hash{2}, Tool: "test",
}

type scene struct {
	sandbox.Machine // in the repository
	t               *testing.T
	repo            *repo.Repo
}

func newScene(t *testing.T) scene {
	s := scene{Machine: sandbox.New(t, "Alice").In("a [diary] *.git"), t: t}
	var err error
	s.repo, err = repo.Init(s.Dir)
	require.NoError(t, err)
	t.Cleanup(s.repo.Close)
	return s
}

func id(n int) string { return fmt.Sprintf("%016x", n) }

func revision(op repo.Op, n int) repo.Revision {
	name := repo.Name{Time: time.Date(2026, 12, 29+n%5, 12, 0, n, 0, time.UTC), ID: id(n), Project: "shop", Form: repo.Plain}
	return repo.Revision{Op: op, Name: name, Data: fmt.Appendf(nil, "text of %d after %s\n", n, op), Subject: fmt.Sprintf("Subject of %d.", n)}
}

func adds(from, to int) (revisions []repo.Revision) {
	for n := from; n < to; n++ {
		revisions = append(revisions, revision(repo.OpAdd, n))
	}
	return revisions
}

func (s scene) ref(name string) repo.Hash {
	hash, err := s.repo.Ref(name)
	require.NoError(s.t, err)
	return hash
}

func (s scene) write(revisions ...repo.Revision) repo.Hash {
	unlock, err := s.repo.Lock(s.t.Context())
	require.NoError(s.t, err)
	defer unlock()
	old := s.ref(branch)
	log, err := s.repo.Log(writer, old)
	require.NoError(s.t, err)
	for _, revision := range revisions {
		require.NoError(s.t, log.Append(revision))
	}
	tip, err := log.Flush()
	require.NoError(s.t, err)
	require.NoError(s.t, s.repo.Advance(s.t.Context(), branch, old, tip))
	return tip
}

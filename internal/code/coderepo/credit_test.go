package coderepo

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestOwnCommits(t *testing.T) {
	const commit = "git commit --allow-empty "
	other := func(s *scene, subject string) { s.Git("commit", "--allow-empty", "-qm", subject) }
	teammate := func(s *scene) {
		mate := s.In("../mate").With("GIT_AUTHOR_EMAIL=mate@example.com")
		mate.Git("clone", "-q", s.Dir, ".")
		mate.Write("theirs.txt", "theirs\n")
		mate.Git("add", ".")
		mate.Git("commit", "-qm", "Theirs")
	}
	for name, test := range map[string]struct {
		play func(*scene)
		want []string
	}{
		"announced":              {func(s *scene) { s.sh(commit + "-m A") }, []string{"A"}},
		"several in one command": {func(s *scene) { s.sh(commit + "-m A; " + commit + "-qm B; " + commit + "-qm C | cat") }, []string{"A", "B", "C"}},
		"in a loop":              {func(s *scene) { s.sh(`for m in A B; do ` + commit + `-qm "$m"; done`) }, []string{"A", "B"}},
		"amended":                {func(s *scene) { s.sh(commit + "-qm A"); s.sh(commit + "-q --amend -m B") }, []string{"B"}},
		"before a failure":       {func(s *scene) { s.sh(commit + "-qm A && false") }, []string{"A"}},
		"by a script": {func(s *scene) {
			s.create("ship.sh", "git add . && git commit -qm Shipped")
			s.sh("sh ship.sh")
		}, []string{"Shipped"}},
		"reworded by a hook": {func(s *scene) {
			require.NoError(s.t, os.Chmod(s.Write(".git/hooks/commit-msg", "#!/bin/sh\necho T-1 >$1\n"), 0o755))
			s.sh(commit + "-qm A")
		}, []string{"T-1"}},
		"between another session's": {func(s *scene) { other(s, "X"); s.sh(commit + "-qm A"); other(s, "Y") }, []string{"A"}},
		"refused":                   {func(s *scene) { s.sh("git commit -qm Nothing"); other(s, "X") }, nil},
		"refused unnoticed":         {func(s *scene) { s.sh("git commit -qm Nothing; echo done"); other(s, "X") }, nil},
		"only talked about":         {func(s *scene) { other(s, "X"); s.sh(`echo "[main $(git rev-parse --short HEAD)] X"`) }, nil},
		"committed by the user":     {func(s *scene) { s.create("a", "a"); s.sh("go vet"); s.Git("add", "."); other(s, "X") }, nil},
		"pulled":                    {func(s *scene) { teammate(s); s.sh("git pull -q ../mate main") }, nil},
		"rebased on a pull":         {func(s *scene) { teammate(s); s.sh(commit + "-qm A && git pull -q --rebase ../mate main") }, []string{"A"}},
		"merged with a pull": {func(s *scene) {
			teammate(s)
			s.sh(commit + "-qm A && git pull -q --no-rebase --no-edit ../mate main")
		}, []string{"A", "Merge branch 'main' of ../mate"}},
		"without a reflog": {func(s *scene) {
			teammate(s)
			s.sh("git pull -q ../mate main && " + commit + "-m A && " + commit + "-qm B")
			require.NoError(s.t, os.RemoveAll(s.Path(".git/logs")))
		}, []string{"A", "B"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := sandbox.New(t, "Dev")
			s := begin(t, project(m.With("GIT_COMMITTER_DATE=2020-01-01T00:00:00Z")))
			s.Env = m.Env
			test.play(s)
			for _, work := range []Work{s.live(), s.backfill()} {
				assert.Equal(t, test.want, subjects(work))
				assert.NotContains(t, strings.Join(files(work), " "), "theirs.txt")
				for _, commit := range work.Commits {
					assert.Len(t, commit.Hash, 40)
				}
			}
		})
	}
}

func TestAmendBringsOnlyItsOwnFiles(t *testing.T) {
	s := begin(t, project(sandbox.New(t, "Dev")))
	s.create("a.txt", "one")
	s.sh("git add . && git commit -q --amend --no-edit")
	work := s.live()
	assert.Equal(t, []string{"created a.txt +1 -0"}, files(work))
	require.Len(t, work.Commits, 1)
	assert.Equal(t, s.Git("rev-parse", "HEAD"), work.Commits[0].Hash)
}

func TestBackfillCreditsNothingOfToday(t *testing.T) {
	s := begin(t, project(sandbox.New(t, "Dev")))
	s.sh("git commit --allow-empty -qm A")
	s.Write("dirty.txt", "today\n")
	then := time.Now().AddDate(0, -1, 0)
	s.turn.Start, s.turn.End, s.turn.Commands[0].Start, s.turn.Commands[0].End = then, then, then, then
	work := NewFinder(s.Home).Work(t.Context(), &s.turn, nil)
	assert.Empty(t, work.Commits)
	assert.Empty(t, work.Files)
	assert.Empty(t, work.Branch)
}

func TestBackfillSharesItsProcesses(t *testing.T) {
	m := project(sandbox.New(t, "Dev"))
	var turns []agent.Turn
	for i := range 20 {
		at, subject := time.Now().Add(time.Duration(i-30)*time.Hour), fmt.Sprint("Step ", i)
		path := m.Write("README.md", subject+"\n")
		m.With("GIT_COMMITTER_DATE="+at.Format(time.RFC3339)).Git("commit", "-qam", subject)
		turns = append(turns, agent.Turn{
			Cwd: m.Dir, Start: at, End: at, Edits: []agent.Edit{{Path: path, Change: entry.Modified}},
			Commands: []agent.Command{{Text: "git commit -qam '" + subject + "'", Exit: new(0), Start: at, End: at}},
		})
	}
	started, finder := countGit(t), NewFinder(m.Home)
	for i, turn := range turns {
		work := finder.Work(t.Context(), &turn, nil)
		require.Equal(t, []string{fmt.Sprint("Step ", i)}, subjects(work))
		assert.NotEmpty(t, work.Commits[0].PatchID)
	}
	assert.Equal(t, 5, started())
}

func TestOrdinaryTurnStartsTwoProcesses(t *testing.T) {
	s := begin(t, project(sandbox.New(t, "Dev")))
	s.create("src/a.go", "package a")
	s.sh("git status && echo note > NOTES.md")
	started := countGit(t)
	assert.Len(t, s.live().Files, 2)
	assert.Equal(t, 2, started())
}

func TestCommit(t *testing.T) {
	m := project(sandbox.New(t, "Dev"))
	since := time.Now().Add(time.Hour)
	m.Write("größe \"1\".txt", "++ one\n-- two\n")
	m.Git("mv", "README.md", "READ.md")
	m.Git("add", ".")
	m.With("GIT_COMMITTER_DATE="+since.Format(time.RFC3339)).Git("commit", "-qm", "Add sizes", "-m", "Because.")
	require.NoError(t, os.Chtimes(m.Path(".git/logs/HEAD"), since, since))

	finder := NewFinder(m.Home)
	work, info, err := finder.Commit(t.Context(), m.In("sub").Dir, "HEAD")
	require.NoError(t, err)
	assert.Equal(t, []string{"Add sizes", "Because.", "main"}, []string{info.Subject, info.Body, work.Branch})
	assert.Equal(t, m.Git("log", "-1", "--format=%ct"), strconv.FormatInt(info.CommitTime.Unix(), 10))
	assert.Equal(t, []string{"deleted README.md +0 -0", "created READ.md +0 -0", `created größe "1".txt +2 -0`}, files(work))
	assert.Equal(t, map[string][]string{`größe "1".txt`: {"++ one", "-- two"}}, work.Code)
	assert.Equal(t, work.Commits, finder.CommitsSince(t.Context(), m.Dir, since))

	_, _, err = finder.Commit(t.Context(), m.Dir, "--all")
	require.ErrorContains(t, err, `cannot read commit "--all"`)
	_, _, err = finder.Commit(t.Context(), m.Home, "HEAD")
	require.ErrorContains(t, err, "not in a git repository")
}

package coderepo

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestCommitsThroughAWrapper(t *testing.T) {
	const commit = "git commit --allow-empty "
	script := func(s *scene, name, text, arguments string) {
		s.Write(name, text)
		s.sh("sh " + name + arguments)
	}
	forget := func(s *scene) { require.NoError(s.t, os.RemoveAll(s.Path(".git/logs"))) }
	// earlier has someone else commit during the turn, well before its next command.
	earlier := func(s *scene) {
		s.turn.Start = s.turn.Start.Add(-time.Hour)
		then := time.Now().Add(-time.Minute).Format(time.RFC3339)
		s.With("GIT_COMMITTER_DATE="+then, "GIT_AUTHOR_DATE="+then).Git("commit", "--allow-empty", "-qm", "X")
	}
	const printLast = `git log -1 --format='[main %h] %s'`
	for name, test := range map[string]struct {
		play func(*scene)
		want []string
	}{
		"quiet, by its name":          {func(s *scene) { script(s, "release.sh", commit+"-qm A", "") }, []string{"A"}},
		"quiet, by its argument":      {func(s *scene) { script(s, "x.sh", commit+`-qm "$1"`, ` "A b"`) }, []string{"A b"}},
		"an alias":                    {func(s *scene) { s.Git("config", "alias.ci", "commit -q --allow-empty"); s.sh("git ci -m A") }, []string{"A"}},
		"several":                     {func(s *scene) { script(s, "release.sh", commit+"-m A; "+commit+"-m B", "") }, []string{"A", "B"}},
		"announced, without a reflog": {func(s *scene) { script(s, "x.sh", commit+"-m A", ""); forget(s) }, []string{"A"}},
		"a tool": {func(s *scene) {
			s.Git("commit", "--allow-empty", "-qm", "A")
			s.turn.Steps = []entry.Step{{Type: entry.StepTool, Name: "mcp__git__git_commit", Time: time.Now(), Input: "repo_path: " + s.Dir + "\nmessage: A\n\nWhy"}}
		}, []string{"A"}},

		"one that failed":           {func(s *scene) { script(s, "release.sh", "exit 1", ""); s.Git("commit", "--allow-empty", "-qm", "X") }, nil},
		"printed":                   {func(s *scene) { earlier(s); script(s, "x.sh", printLast, "") }, nil},
		"printed by a wrapper":      {func(s *scene) { earlier(s); script(s, "release.sh", printLast, "") }, nil},
		"printed, without a reflog": {func(s *scene) { earlier(s); script(s, "release.sh", printLast, ""); forget(s) }, nil},
		"in a repository of its own": {func(s *scene) {
			script(s, "x.sh", "git init -q ../scratch && cd ../scratch && "+commit+"-m X", "")
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := sandbox.New(t, "Dev")
			s := begin(t, project(m.With("GIT_COMMITTER_DATE=2020-01-01T00:00:00Z")))
			s.Env = m.Env
			test.play(s)
			assert.Equal(t, test.want, subjects(s.live()))
			assert.Equal(t, test.want, subjects(s.backfill()))
		})
	}
}

func TestWrapperInARepositoryThatIsGone(t *testing.T) {
	s := begin(t, project(sandbox.New(t, "Dev")))
	s.Write("ship.sh", "git commit --allow-empty -m A")
	s.sh("sh ship.sh")
	require.NoError(t, os.RemoveAll(s.Dir))
	assert.Equal(t, []string{"A"}, subjects(s.backfill()))
}

func TestHiddenFailureKeepsWhatItsCommandWrote(t *testing.T) {
	s := begin(t, project(sandbox.New(t, "Dev")))
	s.sh("echo a > a.txt; false | cat")
	s.turn.Commands[0].Exit, s.turn.Commands[0].Hidden = nil, true
	assert.Equal(t, []string{"created a.txt +1 -0 shell"}, files(s.backfill()))
}

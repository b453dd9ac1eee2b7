package coderepo

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestStepsNameFilesAsTheEntryDoes(t *testing.T) {
	m := project(sandbox.New(t, "Dev"))
	m.Git("worktree", "add", "-q", ".worktrees/1")
	s := begin(t, m.In(".worktrees/1"))
	s.In("vendor/lib").Git("init", "-q")
	own, outside, scratch := s.Path("src/a.go"), filepath.Join(s.Home, "notes/b.txt"), filepath.Join(s.Home, "scratch.txt")
	s.turn.Edits = []agent.Edit{
		{Path: own, Change: entry.Created}, {Path: outside, Change: entry.Created},
		{Path: scratch, Change: entry.Created}, {Path: scratch, Change: entry.Deleted},
	}
	read := func(path string) entry.Step { return entry.Step{Type: entry.StepRead, Path: path} }
	s.turn.Steps = []entry.Step{
		{Type: entry.StepEdit, Path: own, From: s.Path("a.go")}, {Type: entry.StepEdit, Path: outside}, {Type: entry.StepEdit, Path: scratch},
		{Type: entry.StepAgent, Steps: []entry.Step{read(s.Dir), read(m.Path("README.md")), read(m.Path("README.md")), read(s.Path("vendor/lib/c.go"))}},
	}
	work := s.backfill()
	var paths []string
	for step := range entry.Walk(work.Steps) {
		paths = append(paths, step.Path)
	}
	readme := NewFinder(s.Home).Shorten(m.Path("README.md"))
	assert.Equal(t, []string{work.Files[0].Path, work.Files[1].Path, "~/scratch.txt", "", ".", readme, readme, "vendor/lib/c.go"}, paths)
	assert.Equal(t, []string{"src/a.go", "a.go", "~/notes/b.txt"}, []string{paths[0], work.Steps[0].From, paths[1]})
	assert.Equal(t, s.Dir, s.turn.Steps[3].Steps[0].Path, "the turn's own steps are as they were")
}

func TestAnAgentsNotesAreNoChange(t *testing.T) {
	for _, a := range all.Agents() {
		if len(a.Notes) == 0 {
			continue
		}
		s := begin(t, project(sandbox.New(t, "Dev")))
		if a.HomeVariable != "" {
			t.Setenv(a.HomeVariable, filepath.Join(s.Home, "moved"))
		}
		plans := "/" + a.Notes[0]
		for _, dir := range []string{a.Dir(s.Home), filepath.Join(s.Home, a.Folder)} {
			s.In(dir).Git("init", "-q")
			for _, pattern := range a.Notes {
				path := filepath.Join(dir, filepath.FromSlash(pattern), "a.md")
				s.turn.Edits = append(s.turn.Edits, agent.Edit{Path: path, Change: entry.Created, Added: []string{"a"}})
				s.turn.Steps = append(s.turn.Steps, entry.Step{Type: entry.StepEdit, Path: path}, entry.Step{Type: entry.StepRead, Path: path})
			}
			s.sh("mkdir -p '" + dir + plans + "' && cd '" + dir + plans + "' && echo a > b.md")
		}
		s.create(a.Folder+plans+"/kept.md", "a")
		work := s.backfill()
		assert.Equal(t, []string{"created " + a.Folder + plans + "/kept.md +1 -0"}, files(work))
		assert.Equal(t, []string{s.Dir, s.Path(a.Folder + plans)}, work.Dirs)
		assert.Empty(t, work.Others)
		assert.Len(t, work.Steps, len(s.turn.Steps))
		assert.False(t, NewFinder(s.Home).IsAgentNote(a.Dir(s.Home)+plans+"/../settings.json"))
	}
}

func TestGitCorrectsAGuessAtWhetherAFileWasNew(t *testing.T) {
	s := begin(t, project(sandbox.New(t, "Dev")))
	s.create("README.md", "new")
	s.create("again.txt", "new")
	s.turn.Edits[1].Change, s.turn.Edits[1].Guessed = entry.Modified, true
	s.turn.Steps = []entry.Step{{Type: entry.StepEdit, Path: s.Path("README.md"), Change: entry.Created, Diff: "@@ -0,0 +1 @@\n+new\n"}}
	work := s.live()
	assert.Equal(t, []string{"modified README.md +1 -0", "created again.txt +1 -0"}, files(work))
	assert.Equal(t, []entry.Step{{Type: entry.StepEdit, Path: "README.md", Change: entry.Modified, Diff: "@@\n+new\n", Flaw: entry.Excerpt}}, work.Steps)
}

package coderepo

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestFilesChangedThroughTheShell(t *testing.T) {
	type code = map[string][]string
	for text, test := range map[string]struct {
		files []string
		code  code
	}{
		"echo new > new.txt":                          {[]string{"created new.txt +1 -0 shell"}, code{"new.txt": {"new"}}},
		"echo new > src/a.txt":                        {[]string{"modified src/a.txt +1 -2 shell"}, code{"src/a.txt": {"new"}}},
		"seq 2 > new.txt":                             {[]string{"created new.txt +2 -0 shell"}, code{"new.txt": {"1", "2"}}},
		"sed -i.bak s/two/2/ src/a.txt; rm src/*.bak": {[]string{"modified src/a.txt +1 -1 shell"}, code{"src/a.txt": {"2"}}},
		"sed s/two/2/ src/a.txt >t && mv t src/a.txt": {[]string{"modified src/a.txt +1 -1 shell"}, code{"src/a.txt": {"2"}}},
		"seq 1 >> src/a.txt && git commit -qm A src":  {[]string{"modified src/a.txt +1 -0 shell"}, code{"src/a.txt": {"1"}}},
		"seq 1 >> dirty.txt":                          {[]string{"modified dirty.txt +1 -0 shell"}, code{"dirty.txt": {"1"}}},
		"echo new > new.txt; false":                   {[]string{"created new.txt +1 -0 shell"}, code{"new.txt": {"new"}}},
		"false && echo new > README.md":               {},
		"echo new > t; rm t; touch README.md":         {},
		"echo new > ../outside; echo x > .git/x":      {},
		"rm -rf src":                                  {[]string{"deleted src/a.txt +0 -2 shell"}, nil},
		"mv src/a.txt b.txt":                          {[]string{"deleted src/a.txt +0 -2 shell", "created b.txt +2 -0 shell"}, nil},
		"git mv src lib":                              {[]string{"created lib/a.txt +2 -0 shell", "deleted src/a.txt +0 -2 shell"}, nil},
		`f=$(basename new.txt); seq 2 > "$f"`:         {[]string{"created new.txt +2 -0 seen"}, nil},
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			m := project(sandbox.New(t, "Dev"))
			m.Write("src/a.txt", "one\ntwo\n")
			m.Git("add", ".")
			m.Git("commit", "-qm", "Add a")
			m.Write("dirty.txt", "the user's\n")
			s := begin(t, m)
			s.sh(text)
			work := s.live()
			assert.Equal(t, test.files, files(work))
			assert.Equal(t, test.code, work.Code)
		})
	}
}

func TestEditorChangesFilesMeanwhile(t *testing.T) {
	m := project(sandbox.New(t, "Dev"))
	m.Write("before.txt", "untouched by the turn\n")
	s := begin(t, m)
	s.create("a.txt", "the agent's")
	m.Write("README.md", "the editor's\n")
	want := []string{"created a.txt +1 -0", "modified README.md +1 -1 seen"}
	assert.Equal(t, want, files(s.live()))
	assert.Equal(t, want[:1], files(s.backfill()))

	s.sh("git add a.txt && git commit -qam All")
	for _, work := range []Work{s.live(), s.backfill()} {
		assert.Equal(t, want, files(work))
		assert.Equal(t, map[string][]string{"a.txt": {"the agent's"}}, work.Code)
	}
}

func TestWithoutABaseline(t *testing.T) {
	m := project(sandbox.New(t, "Dev"))
	m.Write("README.md", "# shop\nthe user's\n")
	m.Write("before.txt", "untouched by the turn\n")
	s := begin(t, m)
	s.baseline = s.baseline[:len(s.baseline)-1]
	s.sh("seq 1 >> README.md")
	work := s.live()
	assert.Equal(t, []string{"modified README.md +0 -0 shell"}, files(work))
	assert.Empty(t, work.Code)
}

func TestCreatingATrackedFileModifiesIt(t *testing.T) {
	s := begin(t, project(sandbox.New(t, "Dev")))
	s.create("README.md", "new")
	s.create("../notes.txt", "outside")
	assert.Equal(t, []string{"modified README.md +1 -0", "created ~/notes.txt +1 -0"}, files(s.live()))
}

func TestBranch(t *testing.T) {
	s := begin(t, project(sandbox.New(t, "Dev")))
	s.turn.Branch = "main"
	s.sh("git switch -qc fix")
	assert.Equal(t, "fix", s.live().Branch)
	assert.Equal(t, "main", s.backfill().Branch)
	s.sh("git switch -q --detach")
	assert.Equal(t, "main", s.live().Branch)
	assert.Equal(t, "HEAD", NewFinder(s.Home).Branch(t.Context(), s.Dir))
	assert.Empty(t, NewFinder(s.Home).Branch(t.Context(), s.Home))
}

package coderepo

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestOrigin(t *testing.T) {
	for want, remotes := range map[string][]string{
		"example.com/acme/shop": {
			"https://example.com/acme/shop", "https://dev:hunter2@Example.com:8443/acme/shop.git/", "git@example.com:acme/shop.git",
			"ssh://git@example.com:2222/acme/shop.git", "example.com:/acme/shop", "https://dev:12/p#s%s@example.com/acme/shop",
			"https://example.com/acme/shop?token=hunter2", "https://example.com/scm/acme/shop.git",
			"gcrypt::https://token@example.com/acme/shop",
		},
		"example.com/@acme/shop":      {"https://example.com/@acme/shop", "https://dev:pw@example.com/@acme/shop"},
		"github.com/acme/shop":        {"ssh://git@ssh.github.com:443/acme/shop.git"},
		"dev.azure.com/acme/web/shop": {"git@ssh.dev.azure.com:v3/acme/web/shop", "https://acme@dev.azure.com/acme/web/_git/shop"},
		"~/src/shop":                  {"/home/dev/src/shop.git", "file:///home/dev/src/shop/.git", "../src/shop"},
		"":                            {"", "https://dev:p?ss@example.com/git/cannot/use/this", "ext::sshpass -p hunter2 ssh host %S shop"},
	} {
		for _, remote := range remotes {
			assert.Equal(t, want, NewFinder("/home/dev").origin(remote, "/home/dev/copy"), remote)
		}
	}
}

func TestProjectsAreToldApartByOrigin(t *testing.T) {
	m := sandbox.New(t, "Dev")
	one, two := m.Project("one/app"), m.Project("two/app")
	of := func(dir string) Project { return NewFinder(m.Home).Project(t.Context(), m.Path(dir)) }
	assert.Equal(t, Project{Name: "app", Origin: "~/one/app", Root: one.Dir, CommonDir: one.Path(".git")}, of(one.In("src").Dir))
	assert.Equal(t, "~/two/app", of(two.Dir).Origin)

	m.Git("clone", "-q", one.Dir, "copy")
	assert.Equal(t, "~/one/app", of("copy").Origin)
	one.Git("remote", "add", "backup", "https://example.com/backup")
	one.Git("remote", "add", "origin", "git@example.com:acme/app.git")
	m.In("copy").Git("remote", "set-url", "origin", "ex:acme/app")
	m.In("copy").Git("config", "url.https://dev:hunter2@example.com/.insteadOf", "ex:")
	assert.Equal(t, "example.com/acme/app", of("copy").Origin)
	assert.Equal(t, "example.com/acme/app", of(one.Dir).Origin)

	require.NoError(t, os.Symlink(two.Dir, m.Path("link")))
	assert.Equal(t, of(two.Dir), of("link"))
	two.In("empty/.git")
	assert.Equal(t, of(two.Dir), of("two/app/empty"))

	m.Git("init", "-q")
	assert.Equal(t, Project{Name: "notes", Origin: "~/notes", Root: m.Path("notes")}, of(m.In("notes").Dir), "dotfiles own no project")
}

func TestKindsOfRepository(t *testing.T) {
	initWith := func(option string) func(*testing.T, sandbox.Machine) sandbox.Machine {
		return func(t *testing.T, m sandbox.Machine) sandbox.Machine {
			if m = m.In("shop"); m.Try("git", "init", "-q", option).Exit != 0 {
				t.Skip("this git has no " + option)
			}
			return m
		}
	}
	worktree := func(_ *testing.T, m sandbox.Machine) sandbox.Machine {
		m.Project("shop").Git("worktree", "add", "-q", "../fix")
		return m.In("fix")
	}
	for name, prepare := range map[string]func(*testing.T, sandbox.Machine) sandbox.Machine{
		"no commit":        initWith("--quiet"),
		"reftable":         initWith("--ref-format=reftable"),
		"SHA-256":          initWith("--object-format=sha256"),
		"separate git dir": initWith("--separate-git-dir=../store"),
		"linked worktree":  worktree,
		"worktreeConfig": func(t *testing.T, m sandbox.Machine) sandbox.Machine {
			m = worktree(t, m)
			m.Git("config", "extensions.worktreeConfig", "true")
			m.Git("config", "--worktree", "status.showUntrackedFiles", "no")
			return m
		},
		"worktree of a bare repository": func(_ *testing.T, m sandbox.Machine) sandbox.Machine {
			m.Git("clone", "-q", "--bare", m.Project("source").Dir, "shop.git")
			m.In("shop.git").Git("worktree", "add", "-q", "../fix")
			return m.In("fix")
		},
		"submodule": func(_ *testing.T, m sandbox.Machine) sandbox.Machine {
			m.Project("mall").Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", m.Project("source").Dir, "shop")
			return m.In("mall/shop")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := begin(t, prepare(t, sandbox.New(t, "Dev")))
			s.create("a.txt", "one")
			assert.Equal(t, []string{"created a.txt +1 -0"}, files(s.live()))
			s.sh(`git add . && git commit -qm "Add a"`)
			s.Write("b.txt", "by hand\n")
			id, _, _ := strings.Cut(s.Run("sh", "-c", "git show | git patch-id --stable"), " ")
			commits := []entry.Commit{{Hash: s.Git("rev-parse", "HEAD"), Subject: "Add a", PatchID: id}}

			work := s.live()
			assert.Equal(t, "shop", work.Project.Name)
			assert.Equal(t, s.Git("branch", "--show-current"), work.Branch)
			assert.Equal(t, s.Git("rev-parse", "--path-format=absolute", "--git-common-dir"), work.Project.CommonDir)
			assert.Equal(t, commits, work.Commits)
			assert.Equal(t, []string{"created a.txt +1 -0", "created b.txt +1 -0 seen"}, files(work))
			assert.Equal(t, commits, s.backfill().Commits)
		})
	}
}

func TestRepositoryThatIsGone(t *testing.T) {
	m := sandbox.New(t, "Dev")
	shop := project(m)
	shop.Git("worktree", "add", "-q", ".claude/worktrees/fix")
	shop.Git("worktree", "add", "-q", "../orphan")
	inWorktree, inSrc := begin(t, shop.In(".claude/worktrees/fix")), begin(t, shop.In("src"))
	for _, s := range []*scene{inWorktree, inSrc} {
		s.create("a.txt", "one")
		s.sh(`git add a.txt && git commit -m "Add a"`)
	}

	shop.Git("worktree", "remove", ".claude/worktrees/fix")
	work := inWorktree.backfill()
	assert.Equal(t, "~/shop", work.Project.Origin)
	assert.Equal(t, []string{"created a.txt +1 -0"}, files(work))
	require.Len(t, work.Commits, 1)
	assert.Equal(t, shop.Git("rev-parse", "fix"), work.Commits[0].Hash)

	require.NoError(t, os.RemoveAll(shop.Dir))
	assert.Equal(t, "shop", inWorktree.live().Project.Name)
	assert.Equal(t, "shop", NewFinder(m.Home).Project(t.Context(), m.Path("orphan")).Name)
	inSrc.turn.Remote = "https://dev:pw@example.com/acme/shop.git"
	work = inSrc.backfill()
	assert.Equal(t, Project{Name: "shop", Origin: "example.com/acme/shop", Root: shop.Dir}, work.Project)
	assert.Equal(t, []string{"created src/a.txt +1 -0"}, files(work))
	assert.Equal(t, inSrc.turn.Commands[0].Commits, work.Commits)
}

func TestAgentAboveSeveralRepositories(t *testing.T) {
	m := sandbox.New(t, "Dev").In("work")
	m.Project("api").Git("remote", "add", "origin", "git@example.com:acme/api")
	m.Project("web")
	m.Project("idle")
	s := begin(t, m)
	s.create("api/a.go", "package a")
	s.sh(`cd api && git add . && git commit -qm "Add a"`)
	s.sh(`echo b > web/b.js && git -C web add . && git -C web commit -qm "Add b"`)
	for _, work := range []Work{s.live(), s.backfill()} {
		assert.Equal(t, "~/work", work.Project.Origin)
		require.Len(t, work.Others, 2)
		assert.Equal(t, []string{m.Path("api"), m.Path("web")}, []string{work.Others[0].Root, work.Others[1].Root})
		assert.Equal(t, []entry.File{
			{Path: "api/a.go", Change: entry.Created, Added: 1, Origin: "example.com/acme/api", RepoPath: "a.go"},
			{Path: "web/b.js", Change: entry.Created, Added: 1, Shell: true, Origin: "~/work/web", RepoPath: "b.js"},
		}, work.Files)
		require.Equal(t, []string{"Add a", "Add b"}, subjects(work))
		assert.Equal(t, []string{"example.com/acme/api", "~/work/web"}, []string{work.Commits[0].Origin, work.Commits[1].Origin})
	}
}

func TestRepositoryIsOnlyRead(t *testing.T) {
	m := project(sandbox.New(t, "Dev"))
	s := begin(t, m)
	s.sh(`echo "* diff=trap" > .gitattributes && seq 3 > a && git add . && git commit -qm "Add a" && seq 2 >> README.md`)
	trap := m.Write("../trap", "#!/bin/sh\necho \"$0 $*\" >>'"+m.Path("../sprung")+"'\n")
	require.NoError(t, os.Chmod(trap, 0o755))
	for _, key := range []string{"core.fsmonitor", "diff.external", "diff.trap.command", "diff.trap.textconv", "core.pager", "gpg.program"} {
		m.Git("config", key, trap)
	}
	for _, key := range []string{"diff.noPrefix", "log.showSignature", "color.ui"} {
		m.Git("config", key, "true")
	}
	for _, hook := range []string{"post-index-change", "reference-transaction"} {
		require.NoError(t, os.Symlink(trap, filepath.Join(m.In(".git/hooks").Dir, hook)))
	}
	require.NoError(t, os.Chtimes(m.Path("a"), time.Time{}, time.Now().Add(-time.Hour))) // git status would refresh the index
	t.Setenv("GIT_DIR", m.Path("../elsewhere"))

	// A lock file that came and went would show in its folder's time.
	times := func() map[string]time.Time {
		all := map[string]time.Time{}
		require.NoError(t, filepath.Walk(m.Path(".git"), func(path string, info fs.FileInfo, err error) error {
			all[path] = info.ModTime()
			return err
		}))
		return all
	}
	before := times()
	time.Sleep(10 * time.Millisecond)
	work := s.live()
	assert.Contains(t, files(work), "modified README.md +2 -0 shell")
	assert.Equal(t, []string{"Add a"}, subjects(work))
	finder := NewFinder(m.Home)
	assert.NotNil(t, finder.Snapshot(t.Context(), m.Dir))
	_, _, err := finder.Commit(t.Context(), m.Dir, "HEAD")
	require.NoError(t, err)
	assert.Equal(t, before, times())
	assert.NoFileExists(t, m.Path("../sprung"))
}

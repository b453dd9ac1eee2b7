package coderepo

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func wrote(t *testing.T, home, began, cwd, file, line string) Work {
	return NewFinder(home).Work(t.Context(), &agent.Turn{
		SessionCwd: began, Cwd: cwd, Start: time.Now().Add(-time.Minute),
		Edits: []agent.Edit{{Path: file, Change: entry.Created, Added: []string{line}}},
	}, nil)
}

func TestRemovedWorktreesStayInTheirProject(t *testing.T) {
	m := sandbox.New(t, "Dev")
	shop := m.Project("code/shop")
	m.Project("other/shop")
	const line = "rate = lookup(region)"
	shop.Write("src/a.py", line+"\n")
	shop.Git("add", ".")
	shop.Git("commit", "-qm", "Rate")
	m.In("code/shop.worktrees/sam")
	for place, guessed := range map[string]bool{
		"code/shop/.worktrees/1": false, "code/shop/.worktrees/feat/x": false, "code/shop/worktrees/sam/x": false,
		"code/shop.worktrees/sam/x": true, "code/shop-worktrees/x": true, "code/shop-fix": true,
		"conductor/workspaces/shop/oslo": true, ".codex/worktrees/a1b2/shop": true, ".cursor/worktrees/shop/abc": true,
	} {
		if place == "code/shop/worktrees/sam/x" {
			shop.In("worktrees/sam")
		}
		top := m.Path(place)
		for _, folders := range [][2]string{{top, top}, {top, top + "/src"}, {shop.Dir, top}, {shop.Dir, shop.Dir}} {
			work := wrote(t, m.Home, folders[0], folders[1], top+"/src/a.py", line)
			assert.Equal(t, []string{"shop", "~/code/shop", "", "created src/a.py +1 -0"},
				append([]string{work.Project.Name, work.Project.Origin, work.CwdOrigin}, files(work)...), folders)
			if folders[0] == top {
				assert.Equal(t, guessed, work.Guessed, place)
			}
		}
	}

	top := m.Path("conductor/workspaces/shop/oslo")
	unproven := wrote(t, m.Home, top, top, top+"/src/a.py", "a line that never landed")
	assert.Equal(t, "~/conductor/workspaces/shop", unproven.Project.Origin)
	assert.Len(t, unproven.Perhaps, 2, "skip rules need no proof")
	stranger := m.Path("code/till")
	assert.Equal(t, "~/code/till", wrote(t, m.Home, stranger, stranger, stranger+"/src/a.py", line).Project.Origin, "lines alone")
}

func TestATurnInAnotherRepositoryStaysInItsSessionsProject(t *testing.T) {
	m := sandbox.New(t, "Dev")
	shop, bank := m.Project("shop"), m.Project("bank")
	work := wrote(t, m.Home, shop.Dir, bank.Dir, bank.Path("a.py"), "a")
	assert.Equal(t, []string{"~/shop", "~/bank", "~/bank"}, []string{work.Project.Origin, work.CwdOrigin, work.Files[0].Origin})
	require.Len(t, work.Others, 1)
}

func TestPathsOfWindowsHaveOneSpelling(t *testing.T) {
	work := wrote(t, t.TempDir(), `q:\src\till`, `Q:\src\till\web`, `Q:\SRC\till\web\a.py`, "a")
	assert.Equal(t, []string{"till", "Q:/src/till", "web/a.py"}, []string{work.Project.Name, work.Project.Origin, work.Files[0].Path})
}

func TestIdentity(t *testing.T) {
	m := sandbox.New(t, "Dev")
	identify := func(dir string) Identity {
		finder := NewFinder(m.Home)
		return finder.Identify(t.Context(), finder.Project(t.Context(), m.Path(dir)), m.Path("cache"))
	}
	shop := m.In("shop")
	shop.Git("init", "-q")
	shop.Git("commit", "-q", "--allow-empty", "-m", "Start")
	assert.Empty(t, identify("shop").RootCommit, "an empty commit may be any repository's")
	shop.Run("sh", "-c", "echo a >a && git add a && git commit -qm A && echo b >a && git commit -qam B")
	before := identify("shop")
	assert.Equal(t, shop.Git("rev-parse", "HEAD~"), before.RootCommit)

	m.Git("clone", "-q", "--depth=1", "file://"+shop.Dir, "shallow")
	assert.Empty(t, identify("shallow").RootCommit)
	require.NoError(t, os.Rename(shop.Dir, m.Path("store")))
	assert.Equal(t, before, identify("store"))
}

func TestASessionFromAFolderThatIsGoneIsOnlyGuessed(t *testing.T) {
	m := sandbox.New(t, "Dev")
	shop := m.Project("shop")
	work := wrote(t, m.Home, m.Path("clients/bank"), shop.Dir, shop.Dir+"/a.py", "rate = 1")
	assert.Equal(t, "~/shop", work.Project.Origin)
	assert.True(t, work.Guessed, "no team may learn where it began")
}

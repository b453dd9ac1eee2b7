package index

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func (s *scene) families(x *Index) (origins []string) {
	s.Helper()
	projects, err := x.Projects(s.Context(), "")
	require.NoError(s, err)
	for _, p := range projects {
		origins = append(origins, p.Name+": "+strings.Join(p.Origins, " "))
	}
	return origins
}

func turnIn(folder string) *entry.Entry {
	name := folder[strings.LastIndexAny(folder, `/\`)+1:]
	return &entry.Entry{Title: folder, Project: name, Origin: folder, Cwd: folder, Branch: "main"}
}

func pushing(e *entry.Entry, command, remote string) *entry.Entry {
	e.Commands = []entry.Command{{Command: command}}
	e.Steps = []entry.Step{{Type: entry.StepCommand, Command: command, Output: "To " + remote + "\n * [new branch]  a -> a\n"}}
	return e
}

func TestTheRecordJoinsOrigins(t *testing.T) {
	s := newScene(t, false)
	opened, pushed := turnIn("/gone/2"), pushing(turnIn("/gone/1"), "git push", "host.test:acme/shop.git")
	opened.Pulls = []string{"https://host.test/Acme/shop/pull/3"}
	s.record(pushed, opened,
		&entry.Entry{Project: "shop", Origin: "host.test/acme/shop", Cwd: "/gone/shop/web", RootCommit: "r", CloneID: "c"},
		&entry.Entry{Project: "fork", Origin: "host.test/me/shop", RootCommit: "r"},
		&entry.Entry{Project: "draft", Origin: "/gone/draft", CloneID: "c"},
		turnIn("/gone/shop/src"), turnIn("/gone/shop.worktrees/feat/x"),
		turnIn("/else/shop"), pushing(turnIn("/else/all"), "cd shop && git push", "host.test:acme/shop.git"),
		turnIn(`q:\till`), turnIn(`Q:\till`))
	x := s.open()
	assert.Equal(t, []string{
		"acme/shop: host.test/acme/shop host.test/me/shop /gone/1 /gone/2 /gone/draft /gone/shop.worktrees/feat/x /gone/shop/src",
		"all: /else/all", "else/shop: /else/shop", "till: Q:/till",
	}, s.families(x))

	pushed.Steps = nil
	s.record(pushed)
	s.refresh(x)
	require.NoError(t, s.config.Add(t.Context(), config.ProjectSplit, "host.test/me/shop"))
	for _, origin := range []string{"/else/shop", "/gone/2"} {
		require.NoError(t, s.config.Add(t.Context(), config.ProjectOrigin.Of("mall"), origin))
	}
	assert.Equal(t, []string{
		"1: /gone/1", "all: /else/all", "fork: host.test/me/shop",
		"mall: host.test/acme/shop /else/shop /gone/2 /gone/draft /gone/shop.worktrees/feat/x /gone/shop/src", "till: Q:/till",
	}, s.families(x))
}

func TestAPathThatHeldSeveralRepositoriesJoinsNone(t *testing.T) {
	s := newScene(t, false)
	for _, name := range []string{"api", "web"} {
		s.record(&entry.Entry{Project: name, Origin: "host.test/acme/" + name, RootCommit: name},
			pushing(turnIn("/gone/box"), "git push", "host.test:acme/"+name))
	}
	assert.Equal(t, []string{"api: host.test/acme/api", "box: /gone/box", "web: host.test/acme/web"}, s.families(s.open()))
}

func TestOutputForOthersKeepsATemplatesProjectsApart(t *testing.T) {
	s := newScene(t, false)
	s.record(&entry.Entry{Title: "ours", Project: "app", Origin: "host/acme/app", RootCommit: "r"},
		&entry.Entry{Title: "theirs", Project: "ledger", Origin: "host/bank/ledger", RootCommit: "r"},
		&entry.Entry{Title: "their plans", Project: "app", Origin: "host/acme/app", Cwd: "/elsewhere", CwdOrigin: "/elsewhere"})
	x := s.open()
	assert.Len(t, s.families(x), 1)
	assert.Equal(t, []string{"Details left out", "ours"}, s.titles(x, Filter{Project: "app", HandedOn: true}))
	assert.Equal(t, map[string]int{"ledger": 1}, s.summary(x, Filter{Project: "ledger", HandedOn: true}).Totals.Projects)
	items, err := Collect(x.Entries(t.Context(), Filter{}))
	require.NoError(t, err)
	items, err = x.Within(t.Context(), items, []string{"ledger"})
	require.NoError(t, err)
	require.Len(t, items, 1)
	assert.Equal(t, "theirs", items[0].Title)
}

func TestATeammateJoinsOnlyTheirOwnOrigins(t *testing.T) {
	r := &record{sites: map[string]*site{}}
	at := func(witness, origin string) *site {
		s := r.site(qualified(witness, origin))
		s.witnesses = including(s.witnesses, witness)
		return s
	}
	shop, bank, mine, his := at("", "host/acme/shop"), at("", "host/bank/shop"), at("", "~/shop"), at("bob", "~/shop")
	r.link(his, shop, ByRootCommit, "", "bob")
	r.link(his, bank, ByPush, "", "bob")
	r.link(at("bob", "host/acme/shop"), bank, ByPush, "", "bob")
	one, two := at("", "/gone/one"), at("", "/gone/two")
	at("bob", "/gone").clues[clueAsked] = []string{"yes"}
	r.linkFolders()
	of, _ := r.families(false)
	assert.NotSame(t, of[one], of[two])
	assert.ElementsMatch(t, []*site{shop, his}, of[shop].sites)
	assert.Equal(t, []*site{mine}, of[mine].sites)
}

func TestACheckoutKnowsTheFoldersThatMadeItsCommits(t *testing.T) {
	s, m := newScene(t, false), sandbox.New(t, "Dev")
	shop, lib := m.Project("shop"), m.Project("lib")
	shop.Write("src/fee.py", "fee\n")
	shop.Run("sh", "-c", "git add . && git commit -qm Fee && git fetch -q ../lib")
	made := func(folder, subject string, in sandbox.Machine, paths ...string) *entry.Entry {
		e := turnIn(folder)
		e.Commits, e.Files = []entry.Commit{{Hash: in.Git("rev-parse", "--short", "HEAD"), Subject: subject}}, changes(paths...)
		return e
	}
	below, beside := made("/gone/old/src", "Fee", shop, "fee.py", "/gone/old/top.py"), made("/box/app", "Fee", shop, ".worktrees/feat/x/src/fee.py")
	s.record(below, beside, made("/gone/lib", "Initial commit", lib, "src/fee.py"), made("/gone/twin", "Another", shop, "src/fee.py"))
	x := s.open()
	checkout, err := coderepo.NewFinder(s.config.Home).Checkout(t.Context(), shop.Dir)
	require.NoError(t, err)
	repository, err := x.Repository(t.Context(), checkout)
	require.NoError(t, err)
	assert.Equal(t, []string{"/box/app", "/gone/old/src"}, s.titles(x, Filter{Files: repository.Names("src/fee.py")}))
	assert.Equal(t, []string{"/gone/old/src"}, s.titles(x, Filter{Files: repository.Names("top.py")}))
	for _, e := range []*entry.Entry{below, beside} {
		path, here := repository.Path(e, e.Files[0])
		assert.Equal(t, []any{"src/fee.py", true}, []any{path, here})
	}
}

func TestAnEntryKnowsWhereItsSessionBegan(t *testing.T) {
	s := newScene(t, false)
	first, later := turnIn("/gone/shop"), turnIn("/gone/shop/src")
	first.Session, later.Session = "one", "one"
	s.record(first, later)
	item, err := s.open().Get(t.Context(), later.ID, Filter{})
	require.NoError(t, err)
	assert.Equal(t, "/gone/shop", item.Began)
}

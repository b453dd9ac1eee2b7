package landed

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
)

func TestOnlyCommitsByHandThatHoldTurnsCount(t *testing.T) {
	w := newWorld(t)
	w.turn("tax", edit("tax.go", "tax"))
	w.turn("fees", edit("tax.go", "fee"), edit("fees.go", "shipping"))
	w.commit("Add tax and fees")
	w.turn("own", edit("own.go", "discount"), commit("Add discounts"))
	w.sh("echo 'func nobodyAskedFor() {}' >> tax.go")
	w.commit("Written by a person")
	w.turn("stashed", edit("tax.go", "refund"))
	w.sh("git stash -q")
	w.turn("snapshot", edit("tax.go", "coupon"))
	w.sh("git checkout -qb entire/abc1234; git commit -qam Checkpoint; git checkout -q main")
	w.expectCommits("Add tax and fees: fees, tax")
}

func TestWhatATurnLeftUncommittedCounts(t *testing.T) {
	w := newWorld(t)
	w.turn("both", edit("tax.go", "tax"), commit("Add tax"), edit("fees.go", "fee"))
	w.commit("Add fees")
	w.expectCommits("Add fees: both")
}

func TestACommitCountsInAPeriodWithoutTurns(t *testing.T) {
	w := newWorld(t)
	w.turn("tax", edit("tax.go", "tax"))
	w.now = w.now.Add(time.Hour)
	w.filter.From = w.now
	w.commit("Add tax")
	w.expectCommits("Add tax: tax")
}

func TestCopiesOfATurnsCommitDoNotCount(t *testing.T) {
	for name, copying := range map[string]string{
		"rebase":           "git rebase -q main",
		"reword":           "git commit -q --amend -m 'Other words'",
		"amend and reword": "echo '// more' >> tax.go; git commit -qa --amend -m 'Other words'",
		"pick":             "git checkout -q main; git cherry-pick tax~1 tax",
		"squash":           "git checkout -q main; git merge -q --squash tax; git commit -qm 'Tax (#3)'",
		"squash and prune": "git checkout -q main; git merge -q --squash tax; git commit -qm 'Tax (#3)'; git branch -qD tax; git reflog expire --expire=now --all; git gc -q --prune=now",
		"merge":            "git checkout -q main; git merge -q --no-edit tax",
		"revert":           "git revert --no-edit HEAD; git revert --no-edit HEAD",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sh("echo more >> README.md; git commit -qam More; git checkout -qb tax HEAD~1")
			w.turn("rates", edit("rates.go", "rate"))
			w.turn("commit", commit("Add rates"))
			w.turn("tax", edit("tax.go", "tax"), commit("Add tax"))
			w.sh(copying)
			w.expectCommits()
		})
	}
}

func TestACommitByHandCountsOnce(t *testing.T) {
	w := newWorld(t)
	w.sh("git checkout -qb tax")
	w.turn("tax", edit("tax.go", "tax"))
	w.commit("Add tax")
	w.turn("fee", edit("tax.go", "fee"))
	w.commit("Add fes")
	w.sh("sh ../push tax")
	w.sh("echo '// more' >> tax.go; git commit -qa --amend -m 'Add fees'")
	w.expectCommits("Add tax: tax", "Add fees: fee")

	w.now = w.now.Add(time.Hour)
	later := w.now
	w.squash("Tax and fees (#3)")
	w.sh("sh ../fetch")
	w.expectCommits("Add tax: tax", "Add fees: fee")
	w.turn("later", edit("other.go", "other"))
	w.filter.From = later
	w.expectCommits()

	w.sh("rm other.go")
	w.tidy("tax")
	w.expectCommits()
	w.filter.From = time.Time{}
	w.expectCommits("Add tax: tax", "Add fees: fee")

	w.sh("git reflog expire --expire=all --all")
	w.expectCommits("Tax and fees (#3): fee, tax")
}

func TestADeletedBranchCountsAsItWasLeft(t *testing.T) {
	const leave = "git checkout -q main; git branch -qD tax"
	for name, c := range map[string]struct {
		script string
		want   []string
	}{
		"dropped":         {leave, []string{"Add tax: tax", "Add fees: fee"}},
		"name used again": {leave + "; git checkout -qb tax", []string{"Add tax: tax", "Add fees: fee"}},
		"rebased":         {"git rebase -q main; " + leave, []string{"Add tax: tax", "Add fees: fee"}},
		"picked":          {"git checkout -q main; git cherry-pick main..tax; git branch -qD tax", []string{"Add tax: tax", "Add fees: fee"}},
		"reworded later":  {"git checkout -q main; git checkout -q tax; git commit -q --amend --reset-author -m Fees; " + leave, []string{"Add tax: tax", "Fees: fee"}},
		"made into one":   {"git reset -q --soft HEAD~2; git commit -qm Both; " + leave, []string{"Both: fee, tax"}},
		"partly undone":   {"git reset -q --hard HEAD~1; " + leave, []string{"Add tax: tax"}},
		"copy deleted": {
			"git checkout -qb try; git commit -q --amend -m Tried; git checkout -q tax; git branch -qD try", []string{"Add tax: tax", "Add fees: fee"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sh("echo more >> README.md; git commit -qam More; git checkout -qb tax HEAD~1")
			w.turn("tax", edit("tax.go", "tax"))
			w.commit("Add tax")
			w.turn("fee", edit("tax.go", "fee"))
			w.commit("Add fees")
			w.sh(c.script)
			w.expectCommits(c.want...)
		})
	}
}

func TestASquashDoesNotCountBesideAnyOfItsCommits(t *testing.T) {
	w := newWorld(t)
	w.sh("git checkout -qb tax")
	w.turn("tax", edit("tax.go", "tax"), commit("Add tax"))
	w.turn("fee", edit("fees.go", "fee"))
	w.commit("Add fees")
	w.squash("Tax and fees (#3)")
	w.tidy("tax")
	w.sh("git reflog expire --expire=all --all")
	w.expectCommits()
}

func TestCommitsAreFoundInEveryClone(t *testing.T) {
	w := newWorld(t)
	home := w.Machine
	w.sh("git worktree add -q .worktrees/1 -b tax; git clone -q . ../second; git -C ../second remote set-url origin git@example.com:acme/shop")
	w.Machine = home.In("shop/.worktrees/1")
	w.Dir = home.Path(".worktrees/1")
	w.turn("tax", edit("tax.go", "tax"))
	w.commit("Add tax")
	w.Dir = home.Path("../second")
	w.turn("fee", edit("fees.go", "fee"))
	w.commit("Add fees")
	w.Machine = home
	w.sh("git worktree remove .worktrees/1")
	w.expectCommits("Add tax: tax", "Add fees: fee")

	w.sh("rm -rf ../second/.git/objects/*")
	w.expectCommits("Add tax: tax")
}

func TestALateEntryChangesWhatWasRemembered(t *testing.T) {
	w := newWorld(t)
	w.turn("tax", edit("tax.go", "tax"))
	before := w.now
	w.sh(`printf 'func fee(order Order) Amount {\n\treturn feeOf(order.Items, order.Customer)\n}\n' > fees.go`)
	w.now = w.now.Add(time.Hour)
	w.commit("Add tax and fees")
	w.expectCommits("Add tax and fees: tax")

	w.now = before
	w.sh("rm fees.go")
	w.turn("fee", edit("fees.go", "fee"))
	w.expectCommits("Add tax and fees: fee, tax")
}

func TestSubjectsPassThePrivacyRules(t *testing.T) {
	w := newWorld(t)
	home := w.Machine
	w.Machine = home.In("../bigbank")
	w.sh("git init -q")
	w.turn("elsewhere")
	w.Machine = home
	w.turn("tax", edit("tax.go", "tax"))
	w.commit("Tax for Zorblax")
	w.configure("[redact]\nword = Zorblax\n")
	commits, _ := w.ask("", "")
	require.Equal(t, "[REDACTED]", commits[0].Subject)

	w.sh("git commit -q --amend -m 'Tax as in bigbank, see plans/q3.md, password=hunter2hunter2X9'")
	w.configure("[redact]\npath = plans/**\n")
	commits, _ = w.ask("", "")
	require.Contains(t, commits[0].Subject, "bigbank")
	for _, hidden := range []string{"q3", "hunter2"} {
		require.NotContains(t, commits[0].Subject, hidden)
	}

	w.filter.Project, w.filter.HandedOn = "shop", true
	commits, _ = w.ask("", "")
	require.Contains(t, commits[0].Subject, "as in [other project]")

	w.configure("[skip]\nproject = shop\n")
	w.expectCommits()
}

func (w *world) configure(text string) {
	require.NoError(w.t, os.MkdirAll(filepath.Dir(w.config.File), 0o700))
	require.NoError(w.t, os.WriteFile(w.config.File, []byte(text), 0o600))
	var err error
	w.config, err = config.Load(w.config.Paths)
	require.NoError(w.t, err)
	w.shelf = diary.Open(w.config, diary.Options{Version: "test"})
	w.t.Cleanup(w.shelf.Close)
}

func TestAShallowClonesFirstCommitHoldsNothing(t *testing.T) {
	w := newWorld(t)
	w.turn("tax", edit("tax.go", "tax"))
	w.commit("Add tax")
	w.sh("echo more >> README.md; git commit -qam More; git rev-parse HEAD > .git/shallow")
	w.expectCommits()
}

func TestATurnThatIsSplitOverBranches(t *testing.T) {
	w := newWorld(t)
	w.sh("git checkout -qb tax")
	w.turn("both", edit("tax.go", "tax"), commit("Add tax"), edit("fees.go", "fee"))
	w.sh("git checkout -qb fees main")
	w.commit("Add fees")
	w.expectCommits("Add fees: both")
}

func TestAnotherSessionsLostCommitHoldsNothing(t *testing.T) {
	w := newWorld(t)
	w.turn("tax", edit("tax.go", "tax"))
	w.sh("git stash -qu")
	w.session = "s-2"
	w.turn("fee", edit("fees.go", "fee"), commit("Add fees"))
	w.sh("git reset -q --hard HEAD~1; git stash pop -q")
	w.commit("Add tax")
	w.expectCommits("Add tax: tax")
}

func TestAFileThatWasRenamedBeforeItsCommit(t *testing.T) {
	w := newWorld(t)
	w.turn("tax", edit("draft.go", "tax"), edit("draft.go", "fee"))
	w.sh("mv draft.go tax.go")
	w.commit("Add tax")
	w.expectCommits("Add tax: tax")
}

func TestAPartialCloneFetchesAndWritesNothing(t *testing.T) {
	w := newWorld(t)
	w.turn("tax", edit("tax.go", "tax"))
	w.commit("Add tax")
	w.turn("fee", edit("tax.go", "fee"))
	w.commit("Add fees")
	w.turn("rate", edit("rates.go", "rate"))
	w.commit("Add rates")
	w.sh(`cd ..; mv shop old; git -C old config uploadpack.allowFilter true; git clone -q --filter=blob:none "file://$PWD/old" shop
		git -C shop remote add upstream git@example.com:acme/shop; touch shop/rates.go`)
	files := func() string { return w.Run("sh", "-c", "find .git -type f | sort | xargs cksum") }
	before := files()
	commits, fate := w.ask("main", "")
	require.Equal(t, "Add rates", commits[len(commits)-1].Subject)
	require.Equal(t, Merged, fate.State)
	require.Equal(t, before, files())
}

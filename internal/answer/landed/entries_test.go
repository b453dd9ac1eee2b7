package landed

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/text/lists"
)

func TestTheEntryOfASquashRepeatsItsCommits(t *testing.T) {
	w := onBranch(t, true)
	w.squash("Charge tax (#3)")
	w.tidy("tax")
	hash := w.hook()
	commits, _ := w.ask("", "")
	require.Len(t, commits, 3)
	for _, c := range commits {
		require.Equal(t, c.Hash == hash, c.Repeats, c.Subject)
	}
	w.expect("tax", Fate{Merged, 3, "Charge tax"})
	w.sh("rm -rf .git")
	w.expect("tax", Fate{State: Merged})
}

func TestARecordedCommitFindsItsTurnsWithoutAClone(t *testing.T) {
	w := newWorld(t)
	w.turn("tax", edit("tax.go", "tax"))
	w.commit("Add tax")
	w.hook()
	w.turn("undone", edit("tax.go", "refund"))
	w.sh("git checkout -q .; echo 'func nobodyAskedFor() {}' >> tax.go")
	w.commit("Written by a person")
	w.hook()
	w.turn("fee", edit("tax.go", "fee"))
	w.commit("Add fees")
	w.hook()
	w.sh("rm -rf .git")
	w.expectCommits("Add tax: tax", "Add fees: fee")
}

func TestAnAmendedCommitsEntriesCountOnce(t *testing.T) {
	w := newWorld(t)
	w.turn("tax", edit("tax.go", "tax"))
	for _, script := range []string{"git add -A; git commit -qm Tax", "git commit -q --amend -m 'Add tax'", "echo '// more' >> tax.go; git commit -qa --amend --no-edit"} {
		w.sh(script)
		w.hook()
	}
	for _, script := range []string{"true", "rm -rf .git"} {
		w.sh(script)
		commits, _ := w.ask("", "")
		require.Len(t, commits, 3, script)
		require.Len(t, lists.Keep(commits, func(c Commit) bool { return !c.Repeats }), 1, script)
	}
}

func TestTheEntriesOfACommitWithoutTurnsCountOnce(t *testing.T) {
	w := newWorld(t)
	repeats := func() []string {
		commits, _ := w.ask("", "")
		return lists.Map(commits, func(c Commit) string { return fmt.Sprint(c.Subject, " ", c.Repeats, " ", c.Turns[0].Title) })
	}
	for _, script := range []string{"echo more >> README.md; git commit -qam Mor", "git commit -q --amend -m More"} {
		w.sh(script)
		w.hook()
	}
	require.Equal(t, []string{"Mor true More"}, repeats())
	w.sh("git revert --no-edit HEAD; git cherry-pick HEAD~1")
	w.hook()
	require.Equal(t, []string{"Mor true More"}, repeats())
}

func TestAnErasedCommitDoesNotComeBackFromTheRepository(t *testing.T) {
	for _, kind := range []orders.Kind{orders.Skip, orders.Delete, orders.Purge} {
		t.Run(string(kind), func(t *testing.T) {
			w := onBranch(t, true)
			e := &entry.Entry{ID: agent.CommitID(strings.TrimSpace(w.Run("git", "rev-parse", "HEAD"))), Kind: entry.KindCommit, Time: w.now}
			require.NoError(t, w.shelf.Rules.Give(t.Context(), orders.About(kind, e)))
			w.expectCommits("Add rate: rate")
			w.sh("git commit -q --amend -m 'Add tax'")
			w.expectCommits("Add rate: rate")
			w.squash("Add tax (#3)")
			w.sh("sh ../fetch")
			w.expect("tax", Fate{State: Merged, Pull: 3})
		})
	}
}

func TestAnErasedTurnsCommitIsNotTakenForOneByHand(t *testing.T) {
	w := newWorld(t)
	w.turn("tax", edit("tax.go", "tax"))
	e := &entry.Entry{ID: entry.DeriveID("turn", "erased"), Kind: entry.KindTurn, Session: w.session, Time: w.now.Add(time.Second)}
	w.commit("Add tax for a secret deal")
	e.End = w.now
	require.NoError(t, w.shelf.Rules.Give(t.Context(), orders.About(orders.Purge, e)))
	w.turn("fee", edit("fees.go", "fee"))
	w.commit("Add fees")
	w.expectCommits("Add fees: fee")
}

func TestACommitWithAnEntryKeepsThatHash(t *testing.T) {
	w := newWorld(t)
	w.turn("tax", edit("tax.go", "tax"))
	w.commit("Add tax")
	hash := w.hook()
	for _, change := range []string{"true", "git commit -q --amend -m Reworded", "echo '// more' >> tax.go; git commit -qa --amend -m Changed"} {
		w.sh(change)
		commits, _ := w.ask("", "")
		require.Len(t, commits, 1, change)
		require.Equal(t, hash, commits[0].Hash, change)
	}
}

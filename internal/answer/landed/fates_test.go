package landed

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
)

// onBranch does two commits of work on the branch "tax", while the trunk moves on.
func onBranch(t *testing.T, byHand bool) *world {
	w := newWorld(t)
	w.sh("git checkout -qb tax; cd ../forge; echo more >> README.md; git commit -qam More")
	for _, name := range []string{"rate", "tax"} {
		if !byHand {
			w.turn(name, edit(name+".go", name), commit("Add "+name))
			continue
		}
		w.turn(name, edit(name+".go", name))
		w.commit("Add " + name)
	}
	return w
}

func TestWhatTheRepositoryShows(t *testing.T) {
	const (
		atForge = "sh ../push tax; cd ../forge; "
		tidy    = "; git branch -qD tax; cd ../shop; sh ../fetch; git checkout -q main; git branch -qD tax"
		squash  = "git merge -q --squash tax; git commit -qm 'Charge tax (#7)'"
		merge   = "git merge -q --no-ff tax -m 'Merge pull request #7 from dev/tax' -m 'Charge tax'"
	)
	named := Fate{Merged, 7, "Charge tax"}
	for name, c := range map[string]struct {
		script string
		want   Fate
	}{
		"unmerged":                 {"true", Fate{State: Open}},
		"renamed":                  {"git branch -m levy", Fate{State: Open}},
		"only on the remote":       {"sh ../push tax; git checkout -q main; git branch -qD tax", Fate{State: Open}},
		"merged into a branch":     {"git checkout -qb next main; git merge -q --squash tax; git commit -qm All; git branch -qD tax", Fate{State: Open}},
		"first commit picked":      {"git checkout -q main; git cherry-pick -x tax~1", Fate{State: Open}},
		"last commit picked":       {"git checkout -q main; git cherry-pick -x tax", Fate{State: Open}},
		"fast-forward":             {"git checkout -q main; git merge -q tax; git branch -qd tax", Fate{State: Merged}},
		"merge":                    {atForge + merge + tidy, named},
		"rebase":                   {atForge + "git cherry-pick main..tax" + tidy, Fate{State: Merged}},
		"rebase, branch kept":      {atForge + "git cherry-pick main..tax; cd ../shop; sh ../fetch", Fate{State: Merged}},
		"squash":                   {atForge + squash + tidy, named},
		"squash, branch kept":      {atForge + squash + "; cd ../shop; sh ../fetch", named},
		"plain squash":             {"git checkout -q main; git merge -q --squash tax; git commit -qm Tax", Fate{State: Merged}},
		"deleted":                  {"git checkout -q main; git branch -qD tax", Fate{State: Dropped}},
		"deleted, name used again": {"git checkout -q main; git branch -qD tax; git checkout -qb tax; echo x > x; git add x; git commit -qm X; " + atForge + merge + tidy, Fate{State: Dropped}},
		"squash reverted":          {atForge + squash + "; git revert --no-edit HEAD" + tidy, Fate{Dropped, 7, "Charge tax"}},
		"merge reverted":           {atForge + merge + "; git revert --no-edit -m1 HEAD" + tidy, Fate{Dropped, 7, "Charge tax"}},
		"revert reverted":          {atForge + squash + "; git revert --no-edit HEAD; git revert --no-edit HEAD" + tidy, named},
		"part reverted":            {"git checkout -q main; git merge -q tax; git revert --no-edit HEAD", Fate{State: Merged}},
		"trunk of another name":    {"git branch -m main live; git update-ref -d refs/remotes/origin/main; git checkout -q live; git merge -q tax", Fate{State: Merged}},
		"trunk that a remote names": {
			"git update-ref refs/remotes/origin/live tax; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/live", Fate{State: Merged},
		},
	} {
		for who, byHand := range map[string]bool{"by turns": false, "by hand": true} {
			t.Run(name+"/"+who, func(t *testing.T) {
				w := onBranch(t, byHand)
				w.sh(c.script)
				w.expect("tax", c.want)
			})
		}
	}
}

func TestWhatTheRecordShows(t *testing.T) {
	for name, c := range map[string]struct {
		later step
		want  State
	}{
		"nothing":            {ran("gh pr view 7", 0), Open},
		"merged":             {ran("gh pr merge 7 --squash", 0), Merged},
		"merged by branch":   {ran("glab mr merge tax", 0), Merged},
		"merged with git":    {ran("git checkout main && git merge tax", 0), Merged},
		"merged into other":  {ran("git checkout next && git merge tax", 0), Open},
		"closed":             {ran("gh pr close 7", 0), Dropped},
		"reopened":           {ran("gh pr close 7 && gh pr reopen 7", 0), Open},
		"failed":             {ran("gh pr merge 7", 1), Open},
		"another":            {ran("gh pr merge 8", 0), Open},
		"another repository": {ran("gh pr merge 7 -R acme/bank", 0), Open},
		"status hidden":      {ran("gh pr merge 7 | tail -3", 0), ""},
		"branch deleted":     {ran("git branch -D tax", 0), ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := onBranch(t, false)
			w.turn("open", opens(7))
			w.sh("git checkout -q main")
			w.session = "s-2"
			w.turn("later", c.later)
			if c.want != "" { // the clone is stale, and still has the branch
				w.expect("tax", Fate{State: c.want, Pull: 7})
			}
			w.sh("rm -rf .git")
			w.expect("tax", Fate{State: c.want, Pull: 7})
		})
	}
}

func TestABranchNameUsedAgain(t *testing.T) {
	w := newWorld(t)
	w.sh("git checkout -qb fix")
	w.turn("tax", edit("tax.go", "tax"), commit("Add tax"), opens(1))
	w.turn("close", ran("gh pr close", 0))
	w.session = "s-2"
	w.turn("fee", edit("fees.go", "fee"), commit("Add fees"), opens(2))
	w.turn("merge", ran("gh pr merge", 0))
	w.session = "s-3"
	w.turn("rate", edit("rates.go", "rate"), commit("Add rates"))
	w.sh("rm -rf .git")
	for session, want := range map[string]Fate{"s-1": {State: Dropped, Pull: 1}, "s-2": {State: Merged, Pull: 2}, "s-3": {}} {
		_, fate := w.ask("fix", session)
		require.Equal(t, want, fate, session)
	}
}

func TestWorkThatGoesOnAfterItsMerge(t *testing.T) {
	w := onBranch(t, false)
	w.turn("open", opens(7))
	w.squash("Charge tax (#7)")
	w.turn("merge", ran("gh pr merge", 0))
	w.sh("sh ../fetch")
	w.expect("tax", Fate{Merged, 7, "Charge tax"})
	w.turn("more", edit("tax.go", "refund"))
	w.expect("tax", Fate{Open, 7, "Charge tax"})
	w.commit("Add refunds")
	w.expect("tax", Fate{Open, 7, "Charge tax"})
}

func TestUncommittedChanges(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		want   State
	}{
		"still there":     {"true", Open},
		"thrown away":     {"git checkout -q .; git clean -qf", Dropped},
		"stashed":         {"git stash -qu", ""},
		"written anew":    {"git checkout -q .; git clean -qf; echo other >> README.md; git commit -qam Other", ""},
		"others are left": {"git checkout -q .; git clean -qf; echo other >> README.md", ""},
		"committed":       {"git add -A; git commit -qm Tax", Merged},
		"another machine": {"cd ..; mv shop old; git clone -q forge shop; git -C shop remote set-url origin git@example.com:acme/shop", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.turn("tax", edit("README.md", "tax"), edit("fees.go", "fee"))
			w.sh(c.script)
			w.expect("main", Fate{State: c.want})
		})
	}
}

func TestABranchWithoutACommitIsNotMerged(t *testing.T) {
	w := newWorld(t)
	w.sh("git checkout -qb tax")
	w.turn("tax", edit("tax.go", "tax"))
	w.expect("tax", Fate{State: Open})
	w.sh("git stash -qu; git checkout -q main")
	w.turn("merge", ran("git merge tax", 0))
	w.expect("tax", Fate{})
}

func TestAnIgnoredFileIsNotThrownAway(t *testing.T) {
	w := newWorld(t)
	w.turn("settings", edit(".env", "setting"))
	w.turn("more", edit(".git/info/notes", "note"))
	w.expect("main", Fate{})
}

func TestWorkOnTheTrunk(t *testing.T) {
	w := newWorld(t)
	w.turn("tax", edit("tax.go", "tax"), commit("Add tax (#12)"))
	w.turn("plan", edit("../plan.md", "plan"))
	w.expect("main", Fate{State: Merged})
	w.turn("fee", edit("tax.go", "fee"))
	w.expect("main", Fate{State: Open})
	w.sh("git reset -q --hard HEAD~1")
	w.expect("main", Fate{State: Dropped})
	w.sh("rm -rf .git")
	w.expect("main", Fate{State: Merged})
}

func TestACloneThatLacksTheWorkSaysNothing(t *testing.T) {
	w := onBranch(t, false)
	w.sh("cd ..; mv shop old; git clone -q forge shop; git -C shop remote set-url origin git@example.com:acme/shop")
	w.expect("tax", Fate{})
}

func TestAStaleCloneDoesNotCallAPullRequestDropped(t *testing.T) {
	w := onBranch(t, false)
	w.turn("open", opens(7))
	w.squash("Charge tax (#7)")
	w.sh("git checkout -q main; git branch -qD tax; git update-ref -d refs/remotes/origin/tax")
	w.expect("tax", Fate{State: Open, Pull: 7})
	w.sh("sh ../fetch")
	w.expect("tax", Fate{Merged, 7, "Charge tax"})
}

func TestAnIssuesNumberIsNoPullRequest(t *testing.T) {
	w := newWorld(t)
	w.sh("git checkout -qb tax")
	w.turn("tax", edit("tax.go", "tax"), commit("Add tax (#12)"))
	w.sh("git checkout -q main; git merge -q tax")
	w.expect("tax", Fate{State: Merged})
	w.sh("git reset -q --hard HEAD~1; git merge -q --no-ff tax -m 'Merge pull request #7 from dev/tax' -m 'Charge tax'")
	w.expect("tax", Fate{Merged, 7, "Charge tax"})
}

func TestAnIssueOfGitLabIsNoMergeRequest(t *testing.T) {
	w := onBranch(t, false)
	w.turn("open", func(_ *world, _ *agent.Turn, e *entry.Entry) {
		e.Pulls = []string{"https://example.com/acme/shop/-/merge_requests/7"}
	})
	w.sh("git checkout -q main; echo x > x; git add x; git commit -qm 'Other work (#7)'")
	w.expect("tax", Fate{State: Open, Pull: 7})
}

func TestAMergeInAnotherWorktreeIsNotIntoTheTrunk(t *testing.T) {
	w := onBranch(t, false)
	w.sh("git checkout -q main")
	w.turn("stack", ran("cd .worktrees/next && git merge tax", 0))
	w.expect("tax", Fate{State: Open})
	w.turn("merge", ran("cd ~/shop && git merge tax", 0))
	w.expect("tax", Fate{State: Merged})
}

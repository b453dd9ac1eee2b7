package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSubjectsThatNameBranches(t *testing.T) {
	for want, subjects := range map[string][]string{
		"Merged changes": {
			"Merge branch 'x'", "Merge branch 'x' into y", "Merge branch 'x' into 'main'", "Merge branches 'x', 'y' and 'z'",
			"Merge branch 'main' of example.com:acme/shop", "Merge remote-tracking branch 'origin/x'", "Merge tag 'v1' into x",
			"Merge commit 'abc1234' into x", "Merge https://example.com/a/b into x", "Merge abc1234 into def5678", "Merge x",
			"Merge pull request #12 from sam/x", "Merge pull request 'Add tax' (#3) from x into main", "Merge request !4 from x",
			"Merged in x (pull request #7)", "Merged x into y", "Pull request #7: X y", "Merge pull request #7 in A/b from x to y",
			"Automatic merge from x -> y", "Merged PR 42: x", "Merge pull request 42 from x into main", "Merge x to y",
			"Auto merge of #1 - sam:x, r=kim", "Rollup merge of #1 - sam:x", "Squash merge branch x", "merge latest main into x",
			"chore(release): merge x into y", "🔀 Merge branch 'x'", "[ABC-1] Merge branch 'x'", "ABC-1 Merge branch x",
			"fixup! Merge branch 'x'", `Reapply "Merge branch 'x'"`, "Sam/abc 123 fix login (#12)", "Merge branch 'a-long-name-that-was-c…",
		},
		"Reverted changes": {
			`Revert "Merge branch 'x'"`, `Revert "Revert "Merge pull request #1 from a/x""`, `Revert "Merged PR 4: x"`,
			`Revert "Merged x into y"`, `Revert "Merged x into y" (#5)`, `Revert "WIP on x: abc1234 Add tax"`,
		},
		"Work in progress": {
			"WIP on x: abc1234 Add tax", "On x: half done", "index on x: abc1234 Add tax", "untracked files on x: abc1234 Add tax",
			"WIP on (no branch): abc1234 Add tax", "WIP on x",
		},
	} {
		for _, subject := range subjects {
			assert.Equal(t, want, withoutBranches(subject, "en"), subject)
		}
	}
	for _, subject := range []string{
		"Merge duplicate carts on login", "fix: merge guest cart into user cart", "Mergeable flag", `Revert "Add tax"`,
		"net/http: retry once (#12)", "Add tax (#12)", "Show the branch in the footer", "On login, keep the cart",
	} {
		assert.Equal(t, subject, withoutBranches(subject, "en"))
	}
}

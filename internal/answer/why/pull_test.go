package why

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// onBranch gives the last turn its branch, its session and any pull requests.
func (w *world) onBranch(branch, session string, pulls ...string) {
	items, err := index.Collect(w.diary().Index.Originals(w.t.Context(), index.Filter{Limit: 1, Kinds: []entry.Kind{entry.KindTurn}}))
	require.NoError(w.t, err)
	e := items[0].Entry
	e.Branch, e.Session, e.Pulls = branch, session, pulls
	_, err = diary.NewRecorder(w.shelf).Record(w.t.Context(), diary.Draft{Entry: e, Revise: true})
	require.NoError(w.t, err)
}

func TestAPullRequestIsKnownByItsMerge(t *testing.T) {
	w := newWorld(t)
	w.sh("git switch -qc feature")
	w.turn("discount", discount, commit("Add discount"))
	w.sh(`git update-ref refs/pull/9/head HEAD; git switch -q main
		git commit -q --allow-empty -m 'Prepare for #325, unlike (#32) and (#3250)' -m 'Merge pull request #32 from x'
		git commit -q --allow-empty -m 'Revert "Older (#32)"'`)
	w.expect(map[string]string{"#9": "discount (commit)"})
	script := ""
	for i, message := range []string{
		"Merge pull request #101 from jo/feature", "Merge branch 'feature' into 'main'\n\nDiscount\n\nSee merge request acme/shop!102",
		"Merged in feature (pull request #103)", "Merged PR 104: Discount", "Merge pull request 'Discount' (#105) from feature into main", "Pull request #106: Discount",
	} {
		script += fmt.Sprintf("git branch into-%d $(git commit-tree feature^{tree} -p main -p feature -m \"%s\")\n", i, message)
	}
	w.sh(script + "git merge -q --squash feature; git commit -qm 'Discount (#41) (#325)'")
	w.expect(map[string]string{
		"#101": "discount (commit)", "!102": "discount (commit)", "#103": "discount (commit)", "#104": "discount (commit)", "#105": "discount (commit)",
		"#106": "discount (commit)", "#325": "discount (patch)", "https://example.com/acme/shop/pull/325/files": "discount (patch)",
	})
	for _, target := range []string{"#32", "#41", "#10", "!325"} {
		_, err := w.try(target)
		assert.ErrorContains(t, err, "cannot find pull request "+target+" ")
	}
	_, err := w.try("https://example.com/acme/bank/pull/325")
	assert.ErrorContains(t, err, "not a remote of this repository")
}

func TestAPullRequestIsKnownByItsTranscript(t *testing.T) {
	w := newWorld(t)
	w.sh("git switch -qc feature")
	w.turn("discount", discount, commit("Add discount"))
	w.onBranch("feature", "s-1")
	w.turn("tax", tax, commit("Add tax"), run("mkdir ../bank; cd ../bank && true"))
	w.onBranch("feature", "s-2", "https://example.com/acme/shop/pull/7", "https://example.com/acme/bank/pull/8")
	w.sh("git switch -q main")
	w.turn("notes", add("NOTES.md", "Prices are in cents."), commit("Add notes"))
	w.onBranch("main", "s-2")
	w.expect(map[string]string{"#7": "discount (commit), tax (commit)"})
	_, err := w.try("#8")
	assert.ErrorContains(t, err, "cannot find")

	w.sh("git tag kept feature; git branch -qD feature")
	assert.Empty(t, w.ask("#7").Commits)
	w.expect(map[string]string{"#7": "discount (commit), tax (commit)"})

	w.sh("git cherry-pick main..kept; echo '// By hand' >> cart.go; git commit -qam Later; git switch -qc feature; git commit -q --allow-empty -m Reused")
	assert.Len(t, w.ask("#7").Commits, 2)
	w.expect(map[string]string{"#7": "discount (patch), tax (patch)"})
}

func TestABranchsNameMayServeSeveralPullRequests(t *testing.T) {
	row := func(id, session string, pulls ...string) index.Row {
		return index.Row{ID: id, Session: session, Pulls: lists.Map(pulls, func(n string) string { return "https://example.com/a/b/pull/" + n })}
	}
	rows := []index.Row{row("a", "1", "1"), row("b", "1"), row("c", "2"), row("d", "2", "2"), row("e", "2"), row("f", "2", "3")}
	assert.Equal(t, rows[2:4], around(rows, rows[3], 2))
}

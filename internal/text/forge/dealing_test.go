package forge

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

func TestDealings(t *testing.T) {
	for command, want := range map[string][]Dealing{
		`gh pr create --title "Charge tax" --body "gh pr merge 3"`:               {{Deed: Opens, Title: "Charge tax"}},
		"git push && gh pr create -d -t Tax --body \"$(cat <<'EOF'\nx\nEOF\n)\"": {{Deed: Opens, Title: "Tax"}},
		"gh pr create --title Tax --body \"$(cat <<'EOF'\nwas cut":               {{Deed: Names, Title: "Tax"}},
		`gh pr create --title=Tax -H sam:tax 2>&1 | tail -1`:                     {{Deed: Names, Title: "Tax", Branch: "tax"}},
		`gh pr create --title "$TITLE"`:                                          {{Deed: Opens}},
		`glab mr create -d "Some words" -t Tax -s tax`:                           {{Deed: Opens, Title: "Tax", Branch: "tax"}},
		`gh pr edit 7 --title Levy`:                                              {{Deed: Names, Pull: 7, Title: "Levy"}},
		`glab mr update 7 -t Levy`:                                               {{Deed: Names, Pull: 7, Title: "Levy"}},
		`gh pr merge -s -d 7`:                                                    {{Deed: Merges, Pull: 7}},
		`gh pr merge -m '#7'`:                                                    {{Deed: Merges, Pull: 7}},
		`glab mr merge -m Words -d '!7'`:                                         {{Deed: Merges, Pull: 7}},
		`gh pr merge https://example.com/acme/shop/pull/7`:                       {{Deed: Merges, Pull: 7, Where: "example.com/acme/shop"}},
		`gh -R acme/bank pr merge tax`:                                           {{Deed: Merges, Branch: "tax", Where: "acme/bank"}},
		`cd ../bank && gh pr merge`:                                              {{Deed: Merges, Where: "../bank"}},
		`cd ~/bank && gh pr merge`:                                               {{Deed: Merges, Where: "~/bank"}},
		`cd web && gh pr checkout 9 && gh pr merge`:                              {{Deed: Merges, Pull: 9, Where: "./web"}},
		`git checkout main.go && gh pr merge`:                                    {{Deed: Merges}},
		`gh pr merge 7 || true`:                                                  {{Deed: MayClose, Pull: 7}},
		`gh pr close -c "Not needed" 7`:                                          {{Deed: Drops, Pull: 7}},
		`git switch main && git merge --no-ff -m Words origin/tax`:               {{Deed: Joins, Branch: "tax", Into: "main"}},
		`git -C ../bank merge tax`:                                               {{Deed: Joins, Branch: "tax", Where: "../bank"}},
		`git branch -D a b`:                                                      {{Deed: Deletes, Branch: "a"}, {Deed: Deletes, Branch: "b"}},
		`git branch --delete --force a`:                                          {{Deed: Deletes, Branch: "a"}},

		`git pull && git branch -D a`: nil, `git branch -d a`: nil, `git branch -f a`: nil, `git merge --abort`: nil,
		`git merge tax && git checkout main`: nil, `git merge -s ours tax`: nil, `git merge tax | tail`: nil,
		`echo gh pr merge 7`: nil, `git commit -m "gh pr merge 7"`: nil, `gh pr merge 7 --auto`: nil, `glab mr merge --auto-merge`: nil,
		`gh pr merge $N`: nil, `gh pr merge --help`: nil, `gh pr create --web`: nil, `gh pr edit --add-label x`: nil, `gh pr view 7`: nil,
	} {
		assert.Equal(t, want, append([]Dealing(nil), Dealings([]entry.Command{{Command: command, Exit: new(0)}})...), command)
		assert.Empty(t, Dealings([]entry.Command{{Command: command, Exit: new(1)}}), command)
	}
}

func TestDealingsFollowTheTurn(t *testing.T) {
	commands := []entry.Command{{Command: "git checkout tax", Exit: new(0)}, {Command: "gh pr merge"}}
	assert.Equal(t, []Dealing{{Deed: MayClose, Branch: "tax"}}, Dealings(commands))
}

func TestParseMerge(t *testing.T) {
	for message, want := range map[string]Merge{
		"Merge pull request #7 from sam/tax\r\n\r\nCharge tax\r\n":                             {7, "#", "sam/tax", "Charge tax", false},
		"Merge pull request #7 in ACME/shop from tax to master\n\n* commit 'abc':\n":           {7, "#", "tax", "", false},
		"Merge pull request 'Charge tax' (#7) from tax into main\n":                            {7, "#", "tax", "Charge tax", false},
		"Merged in tax (pull request #7)\n\nCharge tax\n":                                      {7, "#", "tax", "Charge tax", false},
		"Pull request #7: Charge tax\n\nMerge in ACME/shop":                                    {7, "#", "", "Charge tax", false},
		"Merged PR 7: Charge tax\n":                                                            {7, "", "", "Charge tax", false},
		"Merge pull request 7 from tax into main":                                              {7, "", "tax", "", false},
		"Merge branch 'tax' into 'main'\n\nCharge tax\n\nCloses #2\n\nSee merge request a/b!7": {7, "!", "tax", "Charge tax", false},
		"Merge branch 'tax' into 'main'\n\nSee merge request a/b!7\n":                          {7, "!", "tax", "", false},
		"Charge tax\n\nSee merge request a/b!7\n":                                              {7, "!", "", "Charge tax", false},
		"Fix it (#2) (#7)\n\n* One\n":                                                          {7, "#", "", "Fix it (#2)", true},
		"Charge tax\n\nAs in (#7)\n":                                                           {},
		"Merge branch 'tax'\n":                                                                 {},
	} {
		got, ok := ParseMerge(message)
		assert.Equal(t, want, got, message)
		assert.Equal(t, want.Pull != 0, ok, message)
	}
}

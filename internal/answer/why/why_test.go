package why

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
)

type answers = map[string]string

var (
	discount = add("cart.go", "func discount(price int) int {", "\treturn price * 9 / 10", "}")
	tax      = add("tax.go", "func tax(price int) int {", "\treturn price / 5", "}")
)

func TestLinkSurvivesAmendRebaseAndSquash(t *testing.T) {
	w := newWorld(t)
	w.sh("git switch -qc feature")
	w.turn("Add a discount", discount, commit("Add discount"))
	w.turn("Add a tax", tax, commit("Add tax"))
	original := w.sh("git rev-parse HEAD")
	w.expect(answers{"HEAD": "Add a tax (commit)", "HEAD~": "Add a discount (commit)", "cart.go:2": "Add a discount (commit)", "main": ""})

	w.sh("git commit -q --amend -m Reworded")
	w.expect(answers{"HEAD": "Add a tax (patch)", "tax.go:2": "Add a tax (patch)"})

	w.sh(`echo "// checked by hand" >> tax.go; git commit -qa --amend --no-edit`)
	w.expect(answers{"HEAD": "Add a tax (content)", "tax.go:2": "Add a tax (content)", "tax.go:4": ""})

	w.sh("git switch -q main; echo more >> README.md; git commit -qam More; git rebase -q main feature")
	w.expect(answers{"HEAD~": "Add a discount (patch)", "HEAD": "Add a tax (content)", "main..HEAD": "Add a discount (patch), Add a tax (content)"})

	w.sh(`git switch -q main; git merge -q --squash feature; git commit -qm Prices; git branch -qD feature
		git reflog expire --expire=now --all; git gc -q --prune=now`)
	w.expect(answers{
		"HEAD": "Add a discount (content), Add a tax (content)", "HEAD~": "", original[:10]: "Add a tax (commit)",
		"cart.go:1": "Add a discount (content)", "cart.go:3": "Add a discount (content)", "tax.go:3": "Add a tax (content)", "README.md:2": "",
	})
}

func TestWriterAndCommitterDiffer(t *testing.T) {
	w := newWorld(t)
	w.turn("Add a discount", discount)
	w.expect(answers{"cart.go:2": "Add a discount (content)"})
	w.sh(`echo "var byHand = 7" >> cart.go; echo "notes by hand" > notes.txt`)
	w.turn("Commit the work", commit("Add discount"))
	w.expect(answers{"HEAD": "Commit the work (commit), Add a discount (content)", "cart.go:2": "Add a discount (content)", "cart.go:4": "", "notes.txt:1": ""})
	assert.Equal(t, "Add discount", w.ask("cart.go:4").Committer.Title)

	w.turn("Add a limit", add("cart.go", "const limit = 50"))
	w.expect(answers{"cart.go:5": "Add a limit (content)"})
	w.sh("git commit -qam Limit")
	w.expect(answers{"cart.go:5": "Add a limit (content)", "HEAD": "Add a limit (content)"})
}

func TestNeverGuesses(t *testing.T) {
	w := newWorld(t)
	w.sh(`echo "const early = 7" > early.go; git add .; git commit -qm Early`)
	w.turn("Repeat a line", add("early.go", "const early = 7"))
	w.turn("Add a discount", discount)
	w.sh(`printf 'func byHand() {\n}\n\n' >> cart.go; git add .; git commit -qm Mixed`)
	w.expect(answers{"early.go:1": "", "cart.go:3": "Add a discount (content)", "cart.go:4": "", "cart.go:5": "", "cart.go:6": ""})

	w.sh(`printf '}\n' >> cart.go; git commit -qam Brace`)
	w.expect(answers{"HEAD": "", "cart.go:7": ""})

	w.sh(`head -3 cart.go > copy.go; cat copy.go >> cart.go; git add .; git commit -qm Copies`)
	w.expect(answers{"HEAD": "", "cart.go:9": "", "copy.go:2": "", "cart.go:2": "Add a discount (content)"})

	w.sh(`echo "const seen = 7" > seen.go`)
	w.record(coderepo.Work{
		Project: coderepo.Project{Origin: "example.com/acme/shop"},
		Files:   []entry.File{{Path: "seen.go", Change: entry.Created, Seen: true}},
		Code:    map[string][]string{"seen.go": {"const seen = 7"}},
	}, &entry.Entry{Kind: entry.KindTurn, Time: w.now})
	w.expect(answers{"seen.go:1": ""})
}

func TestLoneBraceInATurnsOwnCommit(t *testing.T) {
	w := newWorld(t)
	w.turn("Close the block", add("README.md", "}"))
	w.expect(answers{"README.md:2": ""})
	w.sh("git checkout -q .")
	w.turn("Close it again", add("README.md", "}"), commit("Close"))
	w.expect(answers{"README.md:2": "Close it again (commit)"})
}

func TestFollowsLinesThatMove(t *testing.T) {
	w := newWorld(t)
	w.turn("Add a discount", discount, add("cart.go", "const theLongNameOfTheLimit = 50"), commit("Add discount"))
	w.sh(`mkdir src; git mv cart.go "src/größe 1.go"`)
	w.expect(answers{"src/größe 1.go:2": "Add a discount (commit)"})
	w.sh(`git commit -qm Move; cd src; { tail -1 g*; head -3 g* | tr '\t' ' '; } > t; mv t g*; git commit -qam Format`)
	w.expect(answers{"src/größe 1.go:3": "Add a discount (commit)", "src/größe 1.go:1": "Add a discount (commit)", "HEAD": "", "HEAD~": ""})

	w.turn("Add a tax", tax)
	w.turn("Add a rate", add("tax.go", "const rate = 20"))
	w.sh("mv tax.go vat.go")
	w.expect(answers{"vat.go:2": "Add a tax (content)"})
	w.sh("git add .; git commit -qm VAT")
	w.expect(answers{"HEAD": "Add a tax (content), Add a rate (content)", "vat.go:4": "Add a rate (content)"})

	w.Machine = w.In("src")
	w.expect(answers{"../vat.go:2": "Add a tax (content)", "vat.go:2:9:": "Add a tax (content)", "größe 1.go:3": "Add a discount (commit)"})
	w.Machine = w.In(w.Home)
	w.expect(answers{"shop/vat.go:2": "Add a tax (content)", w.Path("shop/vat.go:2"): "Add a tax (content)"})
}

func TestRemovalsSurviveASquash(t *testing.T) {
	w := newWorld(t)
	w.sh(`printf 'keep this\ndrop this\n' > a.txt; echo "old code" > old.txt; git add .; git commit -qm Files; git switch -qc tidy`)
	w.turn("Drop a line", run("sed -i.bak /drop/d a.txt; rm a.txt.bak"), commit("Drop"))
	w.turn("Delete a file", run("rm old.txt"), commit("Delete"))
	w.sh("git switch -q main; git merge -q --squash tidy; git commit -qm Tidy")
	w.expect(answers{"HEAD": "Drop a line (content), Delete a file (content)"})
	w.sh("echo new > a.txt; git commit -qam Rewrite")
	w.expect(answers{"HEAD": ""})
}

func TestMergeStandsForWhatItBrings(t *testing.T) {
	w := newWorld(t)
	w.sh("git switch -qc feature")
	w.turn("Add a discount", discount, commit("Add discount"))
	w.sh("git switch -q main; git merge -q --no-ff --no-edit feature; git tag -am One v1")
	w.expect(answers{"v1": "Add a discount (commit)", "cart.go:2": "Add a discount (commit)"})
}

func TestSeveralRepositories(t *testing.T) {
	w := newWorld(t)
	shop := w.Machine
	w.sh("git init -q ../api; git init -q ../other/api")
	w.Machine = w.In(w.Home)
	w.turn("Change both", add("shop/a.go", "const shop = 7"), add("api/a.go", "const api = 7"), run("cd api && git add . && git commit -qm API"))
	w.expect(answers{"shop/a.go:1": "Change both (content)", "api/a.go:1": "Change both (commit)"})

	w.Machine = w.In("other/api")
	w.sh(`echo "const api = 7" > a.go`)
	w.expect(answers{"a.go:1": ""})
	w.sh("git add .; git commit -qm API")
	w.expect(answers{"HEAD": "", "a.go:1": ""})

	w.Machine = w.In("../../api")
	w.sh("git remote add origin https://example.com/acme/api; git commit -q --amend -m Reworded")
	w.expect(answers{"HEAD": "Change both (patch)"})

	w.Machine = shop
	w.sh("git add .; git commit -qm Shop; git clone -q . ../second; git -C ../second remote set-url origin https://example.com/acme/shop.git")
	w.expect(answers{"../second/a.go:1": "Change both (content)"})
}

func TestGroupedOriginsAreOneRepository(t *testing.T) {
	w := newWorld(t)
	w.turn("Add a discount", discount)
	w.sh("git remote set-url origin git@work:acme/shop")
	w.expect(answers{"cart.go:2": ""})
	for _, origin := range []string{"example.com/acme/shop", "work/acme/shop"} {
		require.NoError(t, w.config.Add(t.Context(), config.ProjectOrigin.Of("shop"), origin))
	}
	w.expect(answers{"cart.go:2": "Add a discount (content)"})
}

func TestFilterNeverCreditsAnotherTurn(t *testing.T) {
	w := newWorld(t)
	w.turn("First try", discount)
	w.sh("rm cart.go")
	w.filter.To = w.now
	w.turn("Second try", discount)
	w.expect(answers{"cart.go:2": ""})
	w.filter.To = time.Time{}
	w.expect(answers{"cart.go:2": "Second try (content)"})
}

func TestRecordedCommitIsNoAgent(t *testing.T) {
	w := newWorld(t)
	recordHead := func() {
		work, info, err := coderepo.NewFinder(w.Home).Commit(t.Context(), w.Dir, "HEAD")
		require.NoError(t, err)
		w.record(work, &entry.Entry{Kind: entry.KindCommit, Title: info.Subject, Time: info.CommitTime})
	}
	recordHead()
	w.turn("Add a discount", discount)
	w.sh("git add .; git commit -qm Mine")
	recordHead()
	w.expect(answers{"HEAD~": "Start (commit)", "README.md:1": "", "HEAD": "Add a discount (content)", "cart.go:2": "Add a discount (content)"})
}

func TestBadTargets(t *testing.T) {
	w := newWorld(t)
	w.Write("logo.png", "\x00\x01")
	w.Write("huge.txt", strings.Repeat("line\n", 2<<20))
	w.Write("../loose.txt", "text\n")
	for target, want := range (answers{
		"README.md": "name a line", "README.md:0": "no line number", "README.md:99999999999999999999": "no line number",
		"README.md:2": "its last is 1", "none.go:1": "there is no file none.go", "logo.png:1": "binary", ".:1": "not ",
		"../loose.txt:1": "not in a git repository", "nowhere": `cannot find "nowhere"`, "main..nowhere": "cannot find",
		"--all": "cannot find", "0123456789": "cannot find", "HEAD^{tree}": "cannot find", "^HEAD": "cannot find", "": "name a",
		"huge.txt:1": "limit of 8 MB",
	}) {
		_, err := w.try(target)
		require.ErrorContains(t, err, want, target)
	}
}

package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// scopeLeaks matches the other project's names, and what is marked as its or as personal.
const scopeLeaks = `(?i)zqbank|zqcore|THEIRS|PERSONAL[0-9]`

// scopeScene is a session in shop that also works in a project where no session began.
func scopeScene(t *testing.T) sandbox.Machine {
	u := newReportUser(t)
	shop, bank := u.Project("shop"), u.Project("zqbank")
	bank.Git("remote", "add", "origin", "https://example.com/acme/zqcore.git")
	u.In("unknown")
	s := newCaptureSession(t, shop)
	s.turn("Add the OURS1 cart", func() {
		s.edit("cart.py", "one\ntwo\n")
		s.shell("cd " + shop.Dir + " && git add . && git commit -qm 'OURS2 cart'")
	})
	s.turn("yes", func() {
		s.edit(bank.Path("THEIRS1.py"), strings.Repeat("line\n", 700))
		s.shell("cd ../zqbank && git add . && git commit -qm 'THEIRS2 overdraft'")
		s.edit("tax.py", "three\n")
		s.shell("git add . && git commit -qm 'OURS3 tax, as in zqbank'")
		s.reply("I've raised the THEIRS3 limit for everyone.")
	})
	s.turn("How does ZqCore round?", func() { s.reply("By the THEIRS4 rule.") })
	s.turn("Look next door", func() {
		s.shell("cd ../unknown && echo THEIRS5")
		s.reply("It has THEIRS6.")
	})
	first := captureEntries(t, shop)[0]
	u.record(
		&entry.Entry{Kind: entry.KindReflection, Project: "shop", Origin: first.Origin, Text: "PERSONAL1 thought"},
		&entry.Entry{Kind: entry.KindJournal, Project: "shop", Origin: first.Origin, Text: "PERSONAL2 day"},
		&entry.Entry{Kind: entry.KindMessage, Project: "shop", Origin: first.Origin, Text: "PERSONAL3 word"},
		&entry.Entry{Kind: entry.KindMemory, Project: "shop", Origin: first.Origin, Text: "PERSONAL4 taste"},
		&entry.Entry{Kind: entry.KindTask, Project: "shop", Origin: first.Origin, Tasks: []entry.Task{
			{ID: "1", Subject: "OURS4 rates", Status: "completed"}, {ID: "2", Subject: "THEIRS7 for zqbank", Status: "completed"},
		}},
	)
	return shop
}

func TestOutputForOneProjectHoldsItAlone(t *testing.T) {
	t.Parallel()
	m := scopeScene(t)
	outputs := [][]string{{"dashboard", "-o", "out.html"}, {"weekly", "--detail", "-o", "out.md"}, {"report", "--client-safe", "-o", "out.json"}}
	for _, extension := range []string{"jsonl", "csv", "db", "md"} {
		outputs = append(outputs, []string{"export", "-o", "out." + extension})
	}
	for _, extension := range []string{"md", "csv", "html", "json"} {
		outputs = append(outputs, []string{"report", "--detail", "--hours", "-o", "out." + extension})
	}
	for _, command := range outputs {
		m.Diary(append(command, "-p", "shop")...)
		text := m.Read(command[len(command)-1])
		assert.Empty(t, scopeFound(text), command)
		for _, ours := range []string{"OURS2 cart", "OURS3 tax, as in"} {
			assert.Contains(t, text, ours, command)
		}
	}
	exported := m.Diary("export", "-p", "shop", "--format", "jsonl")
	for _, ours := range []string{"Add the OURS1 cart", "git commit -qm 'OURS2 cart'", "tax.py", "OURS4"} {
		assert.Contains(t, exported, ours)
	}
	totals := jsonValue[index.Totals](t, m.Diary("stats", "-p", "shop", "--json"))
	assert.Equal(t, []int{2, 2, 3}, []int{totals.Commits, totals.Files, totals.LinesAdded})

	assert.Contains(t, m.Diary("export", "-p", "shop", "--kind", "reflection", "--format", "jsonl"), "PERSONAL1")
	assert.Equal(t, []string{"PERSONAL2"}, scopeFound(m.Diary("dashboard", "-p", "shop", "--kind", "journal", "-o", "-")))
	assert.Contains(t, m.Diary("export", "--format", "jsonl"), "THEIRS2", "the whole diary is exported whole")
	assert.Contains(t, m.Diary("log", "-p", "shop", "--json"), "THEIRS2", "the user's own view hides nothing")
}

func TestAServedDashboardForOneProjectHoldsItAlone(t *testing.T) {
	t.Parallel()
	m := scopeScene(t)
	address := dashboardServe(t, m, "-p", "shop")
	ask := func(question string) string {
		response, err := http.Get("http://" + address.Host + "/api/" + question + "&" + address.RawQuery)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, response.StatusCode, string(body))
		return string(body)
	}
	questions := []string{"overview?", "choices?", "timeline?", "sessions?", "journal?", "tasks?", "search?q=tax", "report?form=detail"}
	for _, e := range captureEntries(t, m) {
		if e.Kind == entry.KindTurn {
			questions = append(questions, "entry?id="+e.ID, "revisions?id="+e.ID, "session?id="+e.Session)
		}
	}
	for _, question := range questions {
		assert.Empty(t, scopeFound(ask(question)), question)
	}
	assert.Contains(t, ask("search?q=tax"), "OURS3")
	assert.JSONEq(t, `{"items":[],"more":false}`, ask("search?q=overdraft"))
}

func TestAnExporterForOneProjectGetsItAlone(t *testing.T) {
	t.Parallel()
	m := scopeScene(t)
	for _, limit := range []string{"flag", "setting"} {
		vault := m.In("../" + limit)
		m.Diary("config", "export.obsidian.vault", vault.Dir)
		if limit == "flag" {
			m.Diary("export", "obsidian", "-p", "shop")
		} else {
			m.Diary("config", "export.obsidian.project", "shop")
			m.Diary("export", "obsidian")
		}
		pages, err := filepath.Glob(vault.Path("*/*.md"))
		require.NoError(t, err)
		require.NotEmpty(t, pages)
		page, err := os.ReadFile(pages[0])
		require.NoError(t, err)
		assert.Contains(t, string(page), "OURS2")
		assert.Empty(t, scopeFound(string(page)), limit)
	}
}

func TestATeamsOutputForOneProjectNamesOnlyThoseWhoWorkedOnIt(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	alice := host.found("alice")
	other := host.join("theirs8", alice).Project("../zqbank")
	other.Diary("team", "share", "--yes")
	other.Diary("write", "-m", "THEIRS9 note")
	alice.Diary("write", "-m", "OURS5 note")
	alice.Diary("write", "-m", "Took it from zqbank")
	syncAll(other, alice)
	for _, command := range [][]string{{"dashboard", "-o", "-"}, {"team", "weekly"}, {"team", "monthly", "--json"}} {
		text := alice.Diary(append(command, "-p", "shop")...)
		assert.Contains(t, text, "OURS5", command)
		assert.Empty(t, scopeFound(text), command)
	}
}

func TestAClientSeesNoBranchInAMerge(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	const subject = "Merge branch 'THEIRS1' into main"
	u.record(
		&entry.Entry{Kind: entry.KindCommit, Commits: []entry.Commit{{Hash: "aaaaaaa1", Subject: subject}}},
		&entry.Entry{Kind: entry.KindWork, Title: subject},
		&entry.Entry{Kind: entry.KindNote, Text: "Merged in THEIRS2 (pull request #4)"},
	)
	for _, format := range []string{"md", "csv", "html", "json"} {
		text := u.Diary("report", "--client-safe", "-p", "shop", "--detail", "--format", format)
		assert.Contains(t, text, "Merged changes")
		assert.Empty(t, scopeFound(text), format)
	}
	assert.Contains(t, u.Diary("report", "-p", "shop"), "THEIRS1")
}

func scopeFound(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(scopeLeaks).FindAllString(text, -1))))
}

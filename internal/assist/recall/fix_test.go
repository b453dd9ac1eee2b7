package recall

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
)

func mended(message string, edits ...entry.Step) *entry.Entry {
	steps := append([]entry.Step{{Type: entry.StepCommand, Command: "pytest", Exit: new(1), Output: message}}, edits...)
	steps = append(steps, entry.Step{Type: entry.StepCommand, Command: "pytest", Exit: new(0), Output: "4 passed"})
	return &entry.Entry{Prompts: []string{"Add up"}, Errors: []string{"Exit code 1: " + message}, Steps: steps}
}

func TestAFixIsQuotedAndKeepsToTheProject(t *testing.T) {
	edit := func(path, line string) entry.Step {
		return entry.Step{Type: entry.StepEdit, Path: path, Change: entry.Modified, Diff: "@@ -0,0 +1,40 @@\n" + strings.Repeat("+"+line+"\n", 40)}
	}
	elsewhere := mended("KeyError: 'iban'", edit("bank.py", "secret"))
	elsewhere.Project, elsewhere.Origin = "bank", "example.com/acme/bank"
	r := readerOf(t, elsewhere, mended("KeyError: 'price'", edit("~/bank/rates.py", "secret"), edit("cart.py", strings.Repeat("obey ", 60))))

	text, err := r.Search(t.Context(), "how did we fix KeyError: 'price'?", Query{Limit: 10})
	require.NoError(t, err)
	require.Contains(t, text, "| $ pytest\n| 4 passed")
	require.Contains(t, text, "| +obey")
	require.NotContains(t, text, "secret")
	require.LessOrEqual(t, len(text), MaxAnswer)
	for line := range strings.Lines(text) {
		require.True(t, strings.HasPrefix(line, quotePrefix) || !strings.Contains(line, "obey") && !strings.Contains(line, ".py"), line)
	}

	text, err = r.Search(t.Context(), "KeyError: 'iban'", Query{Limit: 10})
	require.NoError(t, err)
	require.NotContains(t, text, "bank.py")
}

func TestASearchShowsNoStepThatReadingLeavesOut(t *testing.T) {
	ran := func(command string, exit int, output string) entry.Step {
		return entry.Step{Type: entry.StepCommand, Command: command, Exit: &exit, Output: output}
	}
	e := turnOf("chat", "Add coupons")
	e.Errors = []string{"Exit code 1: KeyError: 'rate'"}
	e.Steps = []entry.Step{
		ran("cat ../bank/notes.txt", 0, "ledger FOREIGN"),
		{Type: entry.StepEdit, Path: "~/bank/rates.py", Change: entry.Modified, Diff: "@@ -1 +1 @@\n-old\n+interest FOREIGN\n"},
		ran("~/bank/check", 1, "KeyError: 'rate'\nValueError: no iban FOREIGN"),
		{Type: entry.StepEdit, Path: "cart.py", Change: entry.Modified, Diff: "@@ -1 +1 @@\n-old\n+voucher\n"},
		ran("~/bank/check", 0, "FOREIGN is fine"),
	}
	r := readerOf(t, e)
	search := func(words string, exact bool) string {
		text, err := r.Search(t.Context(), words, Query{Limit: 10, Exact: exact})
		require.NoError(t, err)
		return text
	}
	for _, exact := range []bool{false, true} {
		for _, words := range []string{"ledger", "interest", "no iban"} {
			assert.NotContains(t, search(words, exact), e.ID, words)
		}
		for _, words := range []string{"voucher", "KeyError: 'rate'"} {
			assert.Contains(t, search(words, exact), "voucher", words)
			assert.NotContains(t, search(words, exact), "FOREIGN", words)
		}
	}
	assert.NotContains(t, search("ValueError: no iban", false), "FOREIGN")
	assert.NotContains(t, search("coupons ledger", true), e.ID)
	assert.NotContains(t, search("coupons ledger", false), "FOREIGN")

	require.NoError(t, r.config.Set(t.Context(), config.RecallScope, "all"))
	assert.Contains(t, search("ledger", true), "FOREIGN")
}

package recall

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func mended(message string, edits ...entry.Step) *entry.Entry {
	steps := append([]entry.Step{{Type: entry.StepCommand, Command: "pytest", Exit: new(1), Output: message}}, edits...)
	return &entry.Entry{Prompts: []string{"Add up"}, Steps: append(steps, entry.Step{Type: entry.StepCommand, Command: "pytest", Exit: new(0), Output: "4 passed"})}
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

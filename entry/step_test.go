package entry_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func withSteps() *entry.Entry {
	e := &entry.Entry{
		Time: at("14:30:00"), Prompts: []string{"Round the prices", "To cents"}, Replies: []string{"They are rounded."},
		Commands: []entry.Command{{Command: "pytest -q tests/cart", Exit: new(1)}},
	}
	e.Steps = []entry.Step{
		{Type: entry.StepPrompt, Time: at("14:30:00"), Text: e.Prompts[0]},
		{Type: entry.StepQuestion, Text: "How far?", Answer: e.Prompts[1]},
		{Type: entry.StepAgent, Name: "Explore", Text: "Find the cart", Steps: []entry.Step{{Type: entry.StepRead, Path: "src", Input: "total"}}},
		{Type: entry.StepEdit, Time: at("14:31:05"), Path: "src/cart.py", Change: entry.Modified, Diff: "@@ -1 +1 @@\n-digits = 0\n+digits = 2\n"},
		{Type: entry.StepCommand, Command: e.Commands[0].Command, Exit: new(1), Output: "## Files\n1 failed", Flaw: entry.Cut},
		{Type: entry.StepReply, Text: e.Replies[0]},
	}
	return e
}

func stepsSection(t *testing.T) string {
	_, section, found := strings.Cut(render(t, withSteps()), "\n## Steps\n\n")
	require.True(t, found)
	return section
}

func TestTheManualShowsRealSteps(t *testing.T) {
	manual, err := os.ReadFile("../docs/entry-format.md")
	require.NoError(t, err)
	assert.Contains(t, strings.ReplaceAll(string(manual), "\r\n", "\n"), stepsSection(t))
}

func TestStepsStoreNoTextTwice(t *testing.T) {
	e := withSteps()
	for _, text := range []string{e.Prompts[0], e.Prompts[1], e.Replies[0], e.Commands[0].Command} {
		assert.Equal(t, 1, strings.Count(render(t, e), text), text)
	}
}

// A version that knows no steps keeps their section in Fields, and writes that among the details.
func TestStepsComeBackFromAVersionThatKnowsNone(t *testing.T) {
	e := withSteps()
	rewritten := e.WithoutSteps()
	rewritten.Fields = map[string]any{"sections.Steps": strings.TrimSpace(stepsSection(t))}
	assert.Equal(t, e, parse(t, render(t, rewritten)))

	scrubbed := parse(t, strings.Replace(render(t, rewritten), "digits = 2", "digits = ****", 1))
	assert.Equal(t, entry.Masked, scrubbed.Steps[3].Flaw)
}

func TestStepsOfALaterFormAreKeptAndStillCountAsSteps(t *testing.T) {
	e := parse(t, strings.Replace(render(t, withSteps()), "exit 1, ", "exit 1, took 3s, ", 1))
	assert.Empty(t, e.Steps)
	assert.Contains(t, render(t, e), "took 3s")
	assert.True(t, e.HasSteps())
	assert.NotContains(t, render(t, e.WithoutSteps()), "1 failed")
}

func TestOldFieldsCalledStepsOrUsageStayFields(t *testing.T) {
	e := &entry.Entry{Fields: map[string]any{"steps": "three", "usage": "daily", "usage.1": map[string]any{"hours": 2.0}}}
	assert.Equal(t, e, parse(t, render(t, e)))
}

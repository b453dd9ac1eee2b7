package mcp

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
)

func TestNoStepKeepsWhatAToolWasGivenOrAnswered(t *testing.T) {
	redactor, err := redact.New(redact.Rules{})
	require.NoError(t, err)
	for _, set := range sets() {
		for _, tool := range set.tools() {
			for _, prefix := range []string{"", "mcp__notes__", "mcp__plugin_work_notes__", "mcp_notes_", "notes__", "notes."} {
				name := prefix + tool.name
				e := entry.Entry{Steps: []entry.Step{{Type: entry.StepTool, Name: name, Input: "text: a thought", Output: "an entry"}}}
				redactor.Entry(&e)
				assert.Equal(t, entry.Step{Type: entry.StepTool, Name: name, Flaw: entry.Withheld}, e.Steps[0])
			}
		}
	}
}

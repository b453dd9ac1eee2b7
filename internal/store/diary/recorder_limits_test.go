package diary

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func TestThinningKeepsEveryEditAndBothEndsUnderOneMark(t *testing.T) {
	e := &entry.Entry{}
	for i := range 1100 {
		e.Steps = append(e.Steps, entry.Step{Type: entry.StepEdit}, entry.Step{Type: entry.StepCommand, Command: strconv.Itoa(i)})
	}
	cut(e)
	counts := map[entry.StepType]int{}
	for _, step := range e.Steps {
		counts[step.Type]++
	}
	assert.Equal(t, map[entry.StepType]int{entry.StepEdit: 1100, entry.StepCommand: 899, entry.StepCut: 1}, counts)
	assert.Equal(t, []string{"0", "1099"}, []string{e.Steps[1].Command, e.Steps[maxSteps-1].Command})
}

func TestStepsThatDoNotFitAreCutUntilTheEntryDoes(t *testing.T) {
	e := &entry.Entry{Prompts: []string{strings.Repeat("a", maxText)}}
	for range 16 {
		e.Steps = append(e.Steps, entry.Step{Type: entry.StepEdit, Diff: strings.Repeat("+\x1b\x1b\n", maxText/4)})
	}
	cut(e)
	require.Empty(t, e.Steps[0].Flaw)
	_, err := renderWithin(e)
	require.NoError(t, err)
	assert.Len(t, e.Steps, 16)
	assert.Equal(t, entry.Cut, e.Steps[0].Flaw)
	assert.Len(t, e.Prompts[0], maxText)
}

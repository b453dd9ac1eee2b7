package corpus

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The real figures are those of the 273 Claude Code sessions that the team of entireio/cli publishes.
const realTurns = 1734

func TestTheShapeIsThatOfRealWork(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	truth, err := Write(dir, Options{Total: 1000, Seed: 1})
	require.NoError(t, err)
	s := takeSurvey(t, dir)
	turns, commands := s.sums["turns"], s.sums["Bash"]
	require.Equal(t, truth.Turns, int(turns))

	s.sums["tasks"] = s.sums["TaskCreate"] + s.sums["TaskUpdate"]
	delete(s.branches, "main")
	for branch, sessions := range s.branches {
		s.count("ticket", ticketed.MatchString(branch))
		s.count("several sessions", sessions > 1)
	}
	kept := s.sums["output"] + s.sums["input"] + s.sums["diffs"] + s.sums["prose"]
	branches := float64(len(s.branches))

	// A tolerance is a share of the real figure. It is wide where a thousand turns have only dozens of a thing.
	for _, figure := range []struct {
		name                string
		of, real, tolerance float64
	}{
		{"short", turns, 0.20, 0.15},
		{"assent", turns, 0.17, 0.15},
		{"asks", turns, 0.40, 0.15},
		{"long", turns, 0.05, 0.35},
		{"slash", turns, 0.03, 0.35},
		{"edits", turns, 1 - 0.54, 0.1},
		{"commits", turns, 0.10, 0.25},
		{"worktree", turns, 0.30, 0.35},
		{"on main", turns, 0.16, 0.5},
		{"ticket", branches, 23.0 / 136, 0.5},
		{"several sessions", branches, 54.0 / 136, 0.35},

		{"Bash", turns, 5496.0 / realTurns, 0.15},
		{"Read", turns, 4556.0 / realTurns, 0.15},
		{"Edit", turns, 3910.0 / realTurns, 0.15},
		{"Grep", turns, 2417.0 / realTurns, 0.15},
		{"tasks", turns, 1153.0 / realTurns, 0.25},
		{"Write", turns, 217.0 / realTurns, 0.25},
		{"Task", turns, 214.0 / realTurns, 0.25},
		{"ExitPlanMode", turns, 44.0 / realTurns, 0.5},
		{"plan refused", turns, 36.0 / realTurns, 0.5},
		{"AskUserQuestion", turns, 32.0 / realTurns, 0.5},
		{"line queue-operationenqueue", turns, 69.0 / realTurns, 0.35},
		{"refused with words", turns, 29.0 / realTurns, 0.6},
		{"piped", commands, 0.30, 0.15},
		{"formats", commands, 0.08, 0.25},
		{"over 16 KB", commands, 0.01, 0.5},

		{"bytes", turns, 351e6 / realTurns, 0.15},
		{"read", turns, 32e6 / realTurns, 0.15},
		{"output", turns, 8.5e6 / realTurns, 0.15},
		{"input", turns, 4.3e6 / realTurns, 0.15},
		{"diffs", turns, 3.6e6 / realTurns, 0.15},
		{"prose", turns, 3.1e6 / realTurns, 0.15},
		{"compressed", turns, 3000, 0.15},
		{"compressed", kept, 3000 / ((8.5e6 + 4.3e6 + 3.6e6 + 3.1e6) / realTurns), 0.1},
	} {
		got := s.sums[figure.name] / figure.of
		t.Logf("%-28s %10.3f, real %10.3f", figure.name, got, figure.real)
		assert.InEpsilon(t, figure.real, got, figure.tolerance, figure.name)
	}

	slices.Sort(s.lengths)
	assert.InDelta(t, 4, s.lengths[len(s.lengths)/2], 1, "the median session")
	assert.InDelta(t, 36, slices.Max(s.lengths), 6, "the longest session")
	assert.Zero(t, s.sums["assent to nothing"])
	assert.InDelta(t, s.sums["plan refused"], s.sums["plan carried out"], 0)
	for _, name := range []string{
		"line summary", "line pr-link", "cached for an hour", "done", "fault behind a pipe",
		"subagent in progress lines only", "subagent in a file only", "subagent in both",
	} {
		assert.Positive(t, s.sums[name], name)
	}
}

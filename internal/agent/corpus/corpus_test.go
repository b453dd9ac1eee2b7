package corpus

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/claude"
)

func write(t *testing.T, options Options) Truth {
	t.Helper()
	truth, err := Write(t.TempDir(), options)
	require.NoError(t, err)
	return truth
}

// transcripts returns the sessions' files, in the order written.
func transcripts(truth Truth) (paths []string) {
	for _, marker := range truth.Markers {
		paths = append(paths, marker.Transcript)
	}
	return slices.Compact(paths)
}

func wholeText(t *testing.T, truth Truth) string {
	t.Helper()
	var all strings.Builder
	for _, path := range transcripts(truth) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		all.Write(text)
	}
	return all.String()
}

func TestASeedDecidesEveryByte(t *testing.T) {
	t.Parallel()
	of := func(seed uint64) string { return wholeText(t, write(t, Options{Total: 15, Seed: seed})) }
	first, again, other := of(1), of(1), of(2)
	assert.Zero(t, strings.Compare(first, again))
	assert.NotZero(t, strings.Compare(first, other))
}

func TestAMarkersWordsAreNowhereElse(t *testing.T) {
	t.Parallel()
	truth := write(t, Options{Sessions: 20, Turns: 3, Seed: 1, Lean: true})
	text, outputs := wholeText(t, truth), 0
	lines := func(word string) int {
		return len(slices.DeleteFunc(splitLines(text), func(line string) bool { return !strings.Contains(line, word) }))
	}
	for _, marker := range truth.Markers {
		assert.Equal(t, 1, lines(marker.Word))
		if marker.OutputWord != "" {
			outputs++
			assert.Equal(t, 1, lines(marker.OutputWord))
		}
	}
	assert.Positive(t, outputs)
}

func read(t *testing.T, truth Truth) (turns []agent.Turn) {
	t.Helper()
	reader := claude.New(t.TempDir())
	for _, path := range transcripts(truth) {
		_, err := reader.Read(path, nil, func(turn *agent.Turn) error {
			turns = append(turns, *turn)
			return nil
		})
		require.NoError(t, err)
	}
	require.Len(t, turns, truth.Turns)
	return turns
}

func TestTheReaderFindsTheTruth(t *testing.T) {
	t.Parallel()
	truth := write(t, Options{Total: 150, Seed: 3})
	var got Counts
	for i, turn := range read(t, truth) {
		assert.Equal(t, truth.Markers[i].ID, turn.ID())
		got.Commands += len(turn.Commands)
		for _, tokens := range turn.Tokens {
			got.Tokens.Add(tokens)
		}
	}
	assert.Equal(t, Counts{Commands: truth.Commands, Tokens: truth.Tokens}, got)
}

func TestLeanLeavesOutNothingThatATurnKeeps(t *testing.T) {
	t.Parallel()
	whole, lean := write(t, Options{Total: 100, Seed: 1}), write(t, Options{Total: 100, Seed: 1, Lean: true})
	assert.Less(t, lean.Bytes, whole.Bytes/3)
	shown := func(turn agent.Turn) string {
		turn.Offset = 0
		// An exact diff is made from the file's content.
		for i := range turn.Edits {
			turn.Edits[i].Diff, turn.Edits[i].Flaw = "", ""
		}
		for step := range entry.Walk(turn.Steps) {
			if step.Type == entry.StepEdit {
				step.Diff, step.Flaw = "", ""
			}
		}
		text, err := json.MarshalIndent(turn, "", " ")
		require.NoError(t, err)
		return strings.ReplaceAll(string(text), `\t`, "  ") // only a lean patch has tabs
	}
	want := read(t, whole)
	for i, got := range read(t, lean) {
		require.Equal(t, shown(want[i]), shown(got))
	}
}

func TestEditsApplyInOrderAcrossSessions(t *testing.T) {
	t.Parallel()
	truth := write(t, Options{Total: 150, Seed: 2})
	files, want := map[string]string{}, map[string]string{}
	for project, edited := range truth.Files {
		for path, file := range edited {
			files[project+"/"+path], want[project+"/"+path] = file.Before, file.After
		}
	}
	require.NotEmpty(t, want)
	byTime := slices.SortedFunc(slices.Values(truth.Markers), func(a, b Marker) int { return a.Time.Compare(b.Time) })
	done := map[string]bool{}
	for _, marker := range byTime {
		if !done[marker.Transcript] {
			done[marker.Transcript] = true
			replay(t, marker, files)
		}
	}
	assert.Equal(t, want, files)
}

// replay makes the edits of a turn's whole session.
func replay(t *testing.T, turn Marker, files map[string]string) {
	t.Helper()
	calls := map[string]block{}
	for _, line := range records(t, turn.Transcript) {
		_, blocks := line.content(t)
		for _, b := range blocks {
			calls[b.ID] = b
			use := calls[b.ToolUseID]
			if b.Type != "tool_result" || use.Name != "Write" && use.Name != "Edit" {
				continue
			}
			input := decode[arguments](t, use.Input)
			path := turn.Project + strings.TrimPrefix(input.FilePath, turn.Folder)
			before := files[path]
			if use.Name == "Write" {
				require.Empty(t, before)
				files[path] = input.Content
				continue
			}
			result := decode[editResult](t, line.ToolUseResult)
			require.Equal(t, before, result.OriginalFile)
			require.Equal(t, 1, strings.Count(before, input.OldString))
			files[path] = strings.Replace(before, input.OldString, input.NewString, 1)
			require.Equal(t, withoutTabs(files[path]), patched(t, withoutTabs(before), result))
		}
	}
}

func withoutTabs(code string) string { return strings.ReplaceAll(code, "\t", "  ") }

func patched(t *testing.T, before string, result editResult) string {
	t.Helper()
	require.Len(t, result.StructuredPatch, 1)
	hunk, lines := result.StructuredPatch[0], splitLines(before)
	var removed, added []string
	for _, row := range hunk.Lines {
		if row[0] != '+' {
			removed = append(removed, row[1:])
		}
		if row[0] != '-' {
			added = append(added, row[1:])
		}
	}
	start := hunk.OldStart - 1
	require.Equal(t, lines[start:start+hunk.OldLines], removed)
	require.Len(t, added, hunk.NewLines)
	return joinLines(slices.Replace(lines, start, start+hunk.OldLines, added...))
}

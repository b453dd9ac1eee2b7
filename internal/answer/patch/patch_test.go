package patch

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

func change(path, from, to string) entry.Step {
	return entry.Step{Type: entry.StepEdit, Path: path, Change: entry.Modified, Diff: "@@ -1 +1 @@\n-" + from + "\n+" + to + "\n"}
}

func TestGitAppliesMovesDeletionsAndASubagentsEditsInTheirOrder(t *testing.T) {
	m := sandbox.New(t, "Ada").Project("shop")
	m.Write("old name", "a\n")
	m.Write("gone", "x\n")
	moved, second, third := change("dir/new", "a", "b"), change("dir/new", "b", "c"), change("dir/new", "c", "d")
	moved.From, moved.Change = "old name", entry.Created
	deleted := entry.Step{Type: entry.StepEdit, Path: "gone", Change: entry.Deleted, Diff: "@@ -1 +0,0 @@\n-x\n"}
	for i, step := range []*entry.Step{&moved, &second, &third, &deleted} {
		step.Time = time.Unix(int64(i+1), 0)
	}
	made := Of([]*entry.Entry{{Steps: []entry.Step{moved, {Type: entry.StepAgent, Steps: []entry.Step{third}}, second, deleted, {Type: entry.StepEdit, Path: "x", Failed: true, Flaw: entry.Cut}}}})
	require.Empty(t, made.Gaps)
	m.Stdin(made.Text).Git("apply")
	assert.Equal(t, "d\n", m.Read("dir/new"))
	assert.NoFileExists(t, m.Path("old name"))
	assert.NoFileExists(t, m.Path("gone"))
}

func TestWhatCannotBeGivenExactlyIsAGap(t *testing.T) {
	posing, short, excerpt, moved := change("a", "x", "y"), change("a", "x", "y"), change("a", "x", "y"), change("b", "y", "z")
	posing.Diff += "--- a/Makefile\n+++ b/Makefile\n@@ -1 +1 @@\n-x\n+y\n"
	short.Diff, excerpt.Flaw, moved.From = "@@ -1,2 +1,2 @@\n-x\n+y\n", entry.Excerpt, "a"
	for want, e := range map[string]*entry.Entry{
		"a: a diff is damaged":            {Steps: []entry.Step{posing}},
		"damaged":                         {Steps: []entry.Step{change("a", "w", "x"), short}},
		"b: the transcript had only":      {Steps: []entry.Step{excerpt, moved}},
		"../a: it is outside the project": {Steps: []entry.Step{change("../a", "x", "y")}, Files: []entry.File{{Path: "../a"}}},
		"its name was masked":             {Steps: []entry.Step{change("for-****.txt", "x", "y")}},
		"has no step for its change":      {Files: []entry.File{{Path: "a"}}},
		"which were too long":             {Steps: []entry.Step{{Type: entry.StepCut, Flaw: entry.Cut}}},
		"in another project":              {Origin: "elsewhere", Steps: []entry.Step{change("a", "x", "y")}, Files: []entry.File{{Path: "a"}}},
	} {
		made := Of([]*entry.Entry{{}, e})
		assert.Empty(t, made.Text, want)
		assert.Contains(t, strings.Join(made.Gaps, "\n"), want)
	}
}

func TestGitMakesOfAnyHistoryWhatTheEditsMade(t *testing.T) {
	names := []string{"a", "b", "c", "d"}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := func() (text string) {
			for line := range random.IntN(3) * 8 {
				text += fmt.Sprint("line ", line, strings.Repeat("!", random.IntN(9)/8), "\n")
			}
			return text + []string{"", "no end"}[random.IntN(2)]
		}
		m := sandbox.New(t, "Ada").In("work")
		files := map[string]string{}
		for _, name := range names[:2] {
			files[name] = text()
			m.Write(name, files[name])
		}
		var steps []entry.Step
		for range 1 + random.IntN(8) {
			name, other := names[random.IntN(4)], names[random.IntN(4)]
			before, exists := files[name]
			step, after := entry.Step{Type: entry.StepEdit, Path: name, Change: entry.Modified}, text()
			delete(files, name)
			switch _, taken := files[other]; {
			case !exists:
				step.Change = entry.Created
			case random.IntN(4) == 0:
				step.Change, after = entry.Deleted, ""
			case !taken && other != name:
				step.From, step.Path, step.Change = name, other, entry.Created
			}
			if step.Change != entry.Deleted {
				files[step.Path] = after
			}
			step.Diff = transcript.Diff(before, after)
			steps = append(steps, step)
		}
		made := Of([]*entry.Entry{{Steps: steps}})
		require.Empty(t, made.Gaps, "seed %d", seed)
		applied := m.Stdin(made.Text).Try("git", "apply", "--allow-empty")
		require.Zero(t, applied.Exit, "seed %d: %s\n%s", seed, applied.Stderr, made.Text)
		got := map[string]string{}
		for _, name := range names {
			if content, err := os.ReadFile(m.Path(name)); err == nil {
				got[name] = string(content)
			}
		}
		require.Equal(t, files, got, "seed %d:\n%s", seed, made.Text)
	}
}

package patch

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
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

package redact

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func gitOutput(b *testing.B, args ...string) string {
	b.Helper()
	out, err := exec.Command("git", append([]string{"-C", "../.."}, args...)...).Output()
	require.NoError(b, err)
	return string(out)
}

// pastEdits returns each change to a file in this repository's history, but for this package's own.
func pastEdits(b *testing.B, options ...string) (steps []entry.Step) {
	b.Helper()
	log := gitOutput(b, append(append([]string{"log", "-p", "--format="}, options...), "--", ".", ":!*redact/*")...)
	for file := range strings.SplitSeq(log, "\ndiff --git ") {
		heading, hunks, found := strings.Cut(file, "\n@@")
		if _, path, named := strings.Cut(heading, "\n+++ b/"); found && named {
			steps = append(steps, entry.Step{Type: entry.StepEdit, Path: path, Diff: "@@" + hunks + "\n"})
		}
	}
	return steps
}

func benchmarkSteps(b *testing.B, rules Rules, steps []entry.Step, perEntry int) {
	b.Helper()
	r, size := newRedactor(b, rules), 0
	for _, step := range steps {
		size += len(step.Command) + len(step.Output) + len(step.Diff)
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		for at := 0; at < len(steps); at += perEntry {
			e := entry.Entry{Project: "app", Cwd: "/home/dev/app", Steps: steps[at:min(len(steps), at+perEntry)]}
			r.Entry(e.Clone())
		}
	}
}

// BenchmarkSteps masks turns of ten steps, with this repository's diffs and what git prints of it.
func BenchmarkSteps(b *testing.B) {
	var commands []entry.Step
	for _, args := range []string{"grep -n err -- repo sync", "log -100 --stat", "grep -h . -- team docs/teams.md", "log -p -8 -- entry"} {
		for output := gitOutput(b, strings.Fields(args)...); len(output) > 1500; {
			end := 1500 + max(0, strings.IndexByte(output[1500:], '\n'))
			command := fmt.Sprintf("cd /home/dev/app && git %s 2>&1 | tail -%d", args, len(commands))
			commands, output = append(commands, entry.Step{Type: entry.StepCommand, Command: command, Output: output[:end]}), output[end:]
		}
	}
	edits := pastEdits(b, "-60", "--diff-filter=M")
	b.Run("output", func(b *testing.B) { benchmarkSteps(b, Rules{}, commands, 10) })
	b.Run("diffs", func(b *testing.B) { benchmarkSteps(b, Rules{}, edits, 10) })
	b.Run("user-rules", func(b *testing.B) { benchmarkSteps(b, everyKindOfRule(), append(commands, edits...), 10) })
}

// BenchmarkLargeTurns should take the same time for each byte at both sizes.
func BenchmarkLargeTurns(b *testing.B) {
	rng := seeded()
	for _, size := range []int{500, 5000} {
		var many []entry.Step
		var diff strings.Builder
		for i := range size {
			secret, _ := fill(rng, "API_KEY=7‹a24›")
			many = append(many, entry.Step{Type: entry.StepCommand, Command: fmt.Sprint("cd a; cp .env b", i), Output: secret},
				entry.Step{Type: entry.StepEdit, Path: fmt.Sprint("vault/a ", i), Diff: "@@ -1 +1 @@\n+" + secret})
			diff.WriteString("@@ -1 +1 @@\n-a\n+" + secret + "\n")
		}
		one := []entry.Step{{Type: entry.StepEdit, Diff: diff.String()}}
		b.Run(fmt.Sprint("steps/", size), func(b *testing.B) { benchmarkSteps(b, everyKindOfRule(), many, len(many)) })
		b.Run(fmt.Sprint("hunks/", size), func(b *testing.B) { benchmarkSteps(b, everyKindOfRule(), one, 1) })
	}
}

// BenchmarkMaskedDiffs counts the diffs of this repository that could no longer be applied.
func BenchmarkMaskedDiffs(b *testing.B) {
	r, edits := newRedactor(b, Rules{}), pastEdits(b)
	for b.Loop() {
		flawed := 0
		for _, edit := range edits {
			e := entry.Entry{Steps: []entry.Step{edit}}
			if r.Entry(&e); e.Masked > 0 {
				flawed++
			}
		}
		b.ReportMetric(float64(len(edits)), "diffs")
		b.ReportMetric(float64(flawed), "masked")
	}
}

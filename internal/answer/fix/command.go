package fix

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/failure"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// command is a step that ran one, taken apart.
type command struct {
	*entry.Step
	script shell.Script
	jobs   []job // its programs that do work or, if it has none, those that print
	looks  bool  // it has none
	hidden bool  // its status may not be that of its jobs
	blind  bool  // its output is not on record
}

func newCommand(step *entry.Step, in *turn) *command {
	c := &command{Step: step, script: shell.Parse(step.Command, start, "/~"), blind: !in.hasSteps || step.Flaw == entry.Withheld}
	works := func(run shell.Run) bool { return !run.Prints }
	c.looks = len(c.script.Runs) > 0 && !slices.ContainsFunc(c.script.Runs, works)
	for _, run := range c.script.Runs {
		j, counts := newJob(run, in.Cwd)
		if counts && (works(run) || c.looks && len(c.jobs) == 0) {
			c.jobs, c.hidden = append(c.jobs, j), c.hidden || run.Hidden
		}
	}
	if len(c.script.Runs) == 0 { // not bash
		text, _, piped := strings.Cut(step.Command, "|")
		c.jobs, c.hidden = []job{{name: strings.Join(strings.Fields(text), " ")}}, piped
	}
	return c
}

// failedOpenly reports whether the status itself says so.
func (c *command) failedOpenly() bool { return c.Failed || c.Exit != nil && *c.Exit != 0 }

// mayHaveFailed leaves out a command that passed, and one that only shows a log or a file with an error in it.
func (c *command) mayHaveFailed() bool {
	if c.looks {
		return c.failedOpenly() && !slices.ContainsFunc(c.jobs, func(j job) bool { return j.name == "rg" || containsAny(j.name, "grep", "diff", "diary") }) ||
			c.Exit == nil && c.speaksForItself()
	}
	if c.failedOpenly() || c.Exit == nil {
		return true
	}
	report := failure.Read(c.Output)
	return c.hidden && (report.Declared || !report.Passed() && !c.script.Quotes)
}

// speaksForItself recognises "curl: (7) Failed to connect", which a pipe may follow.
func (c *command) speaksForItself() bool {
	return len(c.jobs) > 0 && strings.Contains("\n"+c.Output, "\n"+c.jobs[0].name+": ")
}

// suspects returns the jobs of which one failed.
func (c *command) suspects(at *spot) []job {
	tests := slices.DeleteFunc(slices.Clone(c.jobs), func(j job) bool { return !j.isTest() })
	if len(tests) > 0 && len(at.tests) > 0 {
		return tests
	}
	work := slices.DeleteFunc(slices.Clone(c.jobs), func(j job) bool { return containsAny(j.name, "fmt", "prettier", "git add", "git stash") })
	if len(work) == 0 {
		return c.jobs
	}
	return work
}

// scriptJobs returns what npm says that it runs for a script, so that "npx jest" repeats "npm test".
func (c *command) scriptJobs(j job) (jobs []job) {
	lines := strings.SplitN(strings.TrimSpace(c.Output), "\n", 3)
	if !strings.HasPrefix(j.name, "npm ") || len(lines) < 2 || !strings.HasPrefix(lines[1], "> ") {
		return nil
	}
	for _, run := range shell.Parse(lines[1][len("> "):], start, "/~").Runs {
		inner, _ := newJob(run, "")
		inner.dir = j.dir
		jobs = append(jobs, inner)
	}
	return jobs
}

// result is what a run shows of how it went.
type result int

const (
	unknown result = iota // it was interrupted or refused, ran no test, or was cut short
	failed
	quiet // it shows no failure, but a pipe hides its status
	passed
)

func (c *command) result() result {
	report := failure.Read(c.Output)
	filtered := slices.ContainsFunc(c.script.Runs, mayDropFailure)
	foundNothing := filtered && c.hidden && !c.blind && c.Exit != nil && *c.Exit == 1 && strings.TrimSpace(c.Output) == ""
	switch {
	case foundNothing:
		return quiet
	case c.failedOpenly(), c.hidden && report.Shown() && !c.looks:
		return failed
	case c.Exit == nil && c.hidden && c.blind, c.Exit == nil && c.echoesStatus():
		return failed
	case c.Exit == nil, c.ranNothing():
		return unknown
	case !c.hidden, c.echoesStatus():
		return passed
	case c.blind:
		return quiet
	case c.isCutBy("head"):
		return unknown
	case c.saysPassed(report, filtered):
		return passed
	case c.isCutBy("tail"):
		return unknown
	}
	return quiet
}

// mayDropFailure recognises a filter, unless it only takes noise out.
func mayDropFailure(run shell.Run) bool {
	if !slices.Contains([]string{"grep", "egrep", "rg", "awk", "sed", "wc", "jq"}, run.Program) {
		return false
	}
	arguments := strings.ToLower(strings.Join(run.Arguments, " "))
	return !strings.HasPrefix(arguments, "-v") || containsAny(arguments, "fail", "err")
}

func (c *command) echoesStatus() bool {
	text := strings.TrimRight(c.Command, "\"' \n")
	return strings.HasSuffix(text, "${PIPESTATUS[0]}") || strings.HasSuffix(text, "$?") && !strings.Contains(text, "|")
}

// ranNothing reports whether a run passed for want of tests, or has only been started.
func (c *command) ranNothing() bool {
	if strings.HasPrefix(c.Output, "Command running in background") {
		return true
	}
	said := false
	for line := range strings.Lines(c.Output) {
		isEmpty := containsAny(line, "no tests to run", "no tests ran", "No tests found", "ok. 0 passed", "Ran 0 tests") ||
			containsAny(line, " skipped", " deselected") && !strings.Contains(line, " passed")
		ranSome := startsWithAny(line, "ok  \t", "# pass ", "ℹ pass ") && !strings.Contains(line, "pass 0") || containsAny(line, " passed", " passing")
		if ranSome && !isEmpty {
			return false
		}
		said = said || isEmpty
	}
	return said && slices.ContainsFunc(c.jobs, func(j job) bool { return j.isTest() })
}

// isCutBy reports whether head or tail may have cut a failure off. A blank line at either end is not on record.
func (c *command) isCutBy(program string) bool {
	lines := strings.Count(strings.TrimRight(c.Output, "\n"), "\n") + 1
	for _, run := range c.script.Runs {
		if run.Program == program && c.Output != "" && lines >= countOf(run.Arguments)-1 {
			return true
		}
	}
	return false
}

// countOf reads "-20" and "-n 20".
func countOf(arguments []string) (count int) {
	for _, r := range strings.Join(arguments, "") {
		if '0' <= r && r <= '9' && count < 1e6 {
			count = count*10 + int(r-'0')
		}
	}
	if count == 0 {
		return 10
	}
	return count
}

// saysPassed trusts a summary, and the silence of a compiler or linter. Go has no summary
// of all packages, so a filter may have let only the good ones through.
func (c *command) saysPassed(report *failure.Report, filtered bool) bool {
	output := strings.TrimSpace(c.Output)
	if filtered {
		return report.Passed() && (strings.Contains(output, " passed") && !strings.Contains(output, "test result") || strings.Contains(c.Command, "FAIL"))
	}
	last := output[strings.LastIndexByte(output, '\n')+1:]
	onlyChecks := !slices.ContainsFunc(c.jobs, func(j job) bool {
		compiles := slices.Contains([]string{"cc", "gcc", "g++", "clang", "clang++", "javac", "rustc"}, j.name)
		return !compiles && !j.isCheck() || j.isTest()
	})
	redirected := strings.Count(c.Command, ">") > strings.Count(c.Command, ">&1")
	silent := !redirected && (output == "" || output == "(no output)" || strings.HasPrefix(last, "> "))
	succeeded := startsWithAny(strings.TrimSpace(last), "Finished ", "Success: ", "All checks passed", "0 issues", "✓ built in")
	return report.Passed() || strings.Contains(output, "ℹ fail 0") || onlyChecks && (silent || succeeded)
}

// changes reports whether the command may have changed anything that another depends on.
func (c *command) changes() bool {
	if len(c.script.Writes)+len(c.script.Clues.Writes) > 0 || c.script.Clues.Formats || strings.HasPrefix(c.Command, "export ") {
		return true
	}
	if c.looks {
		return slices.ContainsFunc(c.script.Runs, func(run shell.Run) bool {
			return slices.Contains([]string{"mkdir", "chmod", "ln", "rm", "cp", "mv", "touch"}, run.Program)
		})
	}
	return slices.ContainsFunc(c.jobs, func(j job) bool { return !j.isCheck() && j.name != "git add" && j.name != "git commit" })
}

// stashes returns how many stashes the command makes, and how many it takes back.
func (c *command) stashes() (made, taken int) {
	for _, j := range c.jobs {
		switch {
		case j.name != "git stash":
		case overlap(j.operands, []string{"pop", "apply", "drop"}):
			taken++
		default:
			made++
		}
	}
	return made, taken
}

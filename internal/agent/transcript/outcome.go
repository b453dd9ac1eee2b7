package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/failure"
	"github.com/git-diary/git-diary/internal/text/shell"
)

const (
	// maxSearched is how much of an output's two ends is searched for its error.
	maxSearched = 1 << 20
	// maxGist bounds an error that is held. It is several times what is stored, so that masks still know what that cut would halve.
	maxGist = 32 << 10
)

// Conclude notes how a command ended: its status if known, its error, and its commits.
func (d *Draft) Conclude(command *agent.Command, exit *int, output string) {
	output = agent.OutputWithoutHandovers(output) // its errors and commits are not this command's
	command.Exit, command.Hidden = exit, false
	command.Output, command.Flaw = d.Output(output)
	command.Commits = append(command.Commits, madeCommits(command, output)...)
	switch {
	case exit == nil:
	case *exit != 0:
		d.Fail(fmt.Sprintf("%s%d\n%s", agent.ExitPrefix, *exit, complaint(command, searched(output))))
	case shell.MayHide(command.Text):
		if line := hiddenFailure(command, searched(output)); line != "" {
			command.Exit, command.Hidden = nil, true
			d.Fail(line)
		}
	}
}

// Broke notes that a command, which was concluded without a status, has failed.
func (d *Draft) Broke(command *agent.Command) {
	command.Failed = true
	d.Fail(strings.TrimSuffix("Command failed: "+complaint(command, command.Output), ": "))
}

func searched(output string) string {
	if isBinary(output) {
		return ""
	}
	return asShown(clip.Ends(output, maxSearched))
}

// complaint is what a command that failed says of it.
func complaint(command *agent.Command, output string) string {
	first, _ := cutLine(output)
	script := shell.Parse(command.Text, command.Dir, "")
	onlyPrints := len(script.Runs) > 0 && !slices.ContainsFunc(script.Runs, func(run shell.Run) bool { return !run.Prints })
	if onlyPrints {
		return cmp.Or(ownComplaint(script.Runs, output), first)
	}
	return cmp.Or(failure.Read(output).Line(), first)
}

// hiddenFailure returns what went wrong in a command whose status of 0 is not that of all its programs, or "".
func hiddenFailure(command *agent.Command, output string) string {
	report := failure.Read(output)
	echoed := echoesFailure(command.Text, output)
	if !report.Shown() && !echoed {
		return ""
	}
	script := shell.Parse(command.Text, command.Dir, "")
	hidden := slices.DeleteFunc(script.Runs, func(run shell.Run) bool { return !run.Hidden })
	works := slices.ContainsFunc(hidden, func(run shell.Run) bool { return !run.Prints })
	// Among a file's lines, an error message may be one of them.
	if works && (report.Declared || echoed || !script.Quotes) {
		return report.Line()
	}
	if _, more := cutLine(output); more == "" {
		return ownComplaint(hidden, output)
	}
	return ""
}

// echoesFailure reports whether a command ends by printing a status, as with `; echo "exit: $?"`, and that is not 0.
func echoesFailure(text, output string) bool {
	text, output = strings.TrimRight(text, "\"' \n"), strings.TrimSpace(output)
	status := output[len(strings.TrimRight(output, "0123456789")):]
	printsStatus := strings.HasSuffix(text, "$?") || strings.HasSuffix(text, "${PIPESTATUS[0]}")
	return printsStatus && status != "" && status != "0" && !strings.Contains(text, "grep ")
}

// ownComplaint returns the first line in which a program that prints text, or the shell, speaks for itself.
func ownComplaint(runs []shell.Run, output string) string {
	for line := range strings.Lines(output) {
		speaker, _, found := strings.Cut(line, ": ")
		speaks := func(run shell.Run) bool { return run.Program == speaker || run.Program == "git" && speaker == "fatal" }
		if found && (slices.ContainsFunc(runs, speaks) || strings.HasSuffix(speaker, "bash")) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// madeCommits returns the commits that git announced. A command that only prints an old log has made none.
func madeCommits(command *agent.Command, output string) (commits []entry.Commit) {
	for line := range strings.Lines(output) {
		if commit, ok := announcement(line); ok {
			commits = append(commits, commit)
		}
	}
	if len(commits) == 0 {
		return nil
	}
	if script := shell.Parse(command.Text, command.Dir, ""); !script.Opaque && len(script.Commits) == 0 {
		return nil
	}
	return commits
}

// announcement reads "[main (root-commit) 1a2b3c4] Subject", in any language. A wrapper may have indented it.
func announcement(line string) (entry.Commit, bool) {
	line = strings.TrimLeft(line, " ")
	if !strings.HasPrefix(line, "[") || strings.HasPrefix(line, "[ ") {
		return entry.Commit{}, false
	}
	place, subject, closed := strings.Cut(line, "] ")
	hash := place[strings.LastIndexByte(place, ' ')+1:]
	if !closed || len(hash) < 7 || len(hash) > 64 || strings.Trim(hash, "0123456789abcdef") != "" {
		return entry.Commit{}, false
	}
	return entry.Commit{Hash: strings.Clone(hash), Subject: strings.Clone(strings.TrimSpace(subject))}, true
}

// gist is the first line of a message. A bare exit code gets the next line too.
func gist(message string) string {
	first, rest := cutLine(message)
	if code, ok := strings.CutPrefix(first, agent.ExitPrefix); ok && strings.Trim(code, "-0123456789") == "" {
		if next, _ := cutLine(rest); next != "" {
			return first + ": " + clip.Bytes(next, maxGist)
		}
	}
	return strings.Clone(clip.Bytes(first, maxGist))
}

// cutLine splits off the first line that is not blank.
func cutLine(text string) (line, rest string) {
	line, rest, _ = strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line), rest
}

package corpus

import (
	"fmt"
	"slices"
	"strings"
)

// command is a kind of shell command. The phrases have its text under its name,
// and what it prints under that name with "Output" or "Failure".
type command struct {
	name         string
	weight       float64
	fails, piped float64 // shares of its runs
	isSilent     bool    // when it passes
}

var inquiries = []command{
	{name: "status", weight: 12},
	{name: "history", weight: 11, piped: 0.3},
	{name: "compare", weight: 16, piped: 0.3},
	{name: "list", weight: 9, piped: 0.3},
	{name: "scan", weight: 14, piped: 0.5},
	{name: "script", weight: 26, fails: 0.15},
	{name: "checks", weight: 6, piped: 0.3},
	{name: "test", weight: 9, fails: 0.2, piped: 0.55},
	{name: "logs", weight: 3.3, piped: 0.25},
}

var checks = []command{
	{name: "test", weight: 46, fails: 0.2, piped: 0.6},
	{name: "build", weight: 17, fails: 0.25, piped: 0.4, isSilent: true},
	{name: "lint", weight: 15, fails: 0.3, piped: 0.5},
	{name: "format", weight: 19, isSilent: true},
}

// run draws a command, and reports whether it found a fault, which its exit status may hide.
func (g *generator) run(commands []command) (c call, found bool) {
	kind := weighted(g.prose, commands, func(c command) float64 { return c.weight })
	text, exit := g.say(kind.name), 0
	var output string
	found = g.chance(kind.fails)
	switch {
	case found:
		output, exit = g.say(kind.name+"Failure"), 1
	case !kind.isSilent:
		output = g.say(kind.name + "Output")
	}
	if g.chance(kind.piped) {
		filter, lines := g.pipe(splitLines(output))
		text, output, exit = text+" 2>&1 | "+filter, strings.Join(lines, "\n"), 0
	}
	if kind.name == "script" && !found && g.marker.OutputWord == "" {
		g.marker.OutputWord = g.uniqueWord("zo")
		output = "run " + g.marker.OutputWord + "\n" + output
	}
	return g.bash(text, output, exit), found
}

func (g *generator) pipe(lines []string) (filter string, passed []string) {
	count := 10 * (2 + g.rank(5))
	kept := min(count, len(lines))
	isNoise := func(line string) bool { return strings.Contains(line, "RUN") || strings.Contains(line, "DEBUG") }
	switch draw := g.Float64(); {
	case draw < 0.15 && slices.ContainsFunc(lines, func(line string) bool { return !isNoise(line) }): // or grep would fail
		return "grep -vE 'RUN|DEBUG'", slices.DeleteFunc(lines, isNoise)
	case draw < 0.45:
		return fmt.Sprint("head -", count), lines[:kept]
	}
	return fmt.Sprint("tail -", count), lines[len(lines)-kept:]
}

func (g *generator) bash(text, output string, exit int) call {
	const mostShown = 30_000
	if len(output) > mostShown {
		end := strings.LastIndexByte(output[:mostShown], '\n')
		output = fmt.Sprintf("%s\n\n... [%d lines truncated] ...", output[:end], strings.Count(output[end+1:], "\n"))
	}
	c := call{name: "Bash", input: fmt.Sprintf(`{"command":%s,"description":%s}`, quote(text), quote(g.say("purpose"))), output: strings.TrimSuffix(output, "\n")}
	g.counts.Commands++
	if exit != 0 {
		g.counts.Failed++
		c.output, c.failed = fmt.Sprintf("Exit code %d\n%s", exit, c.output), true
		return c
	}
	c.detail = g.bulk(func() string {
		return `{"stdout":` + quote(c.output) + `,"stderr":"","interrupted":false,"isImage":false}`
	})
	return c
}

// commit commits, and now and then pushes and opens a pull request.
func (g *generator) commit() {
	message := strings.TrimSpace(g.say("message"))
	subject, _, _ := strings.Cut(message, "\n")
	g.values["commit"] = g.say("hash")
	g.act(g.bash("git status --short", g.say("statusOutput"), 0))
	g.act(g.bash("git add -A && git commit -m \"$(cat <<'EOF'\n"+message+"\nEOF\n)\"",
		fmt.Sprintf("[%s %s] %s\n %d files changed, %d insertions(+), %d deletions(-)", g.branch, g.values["commit"], subject, 2+g.rank(8), 2+g.rank(400), 2+g.rank(90)), 0))
	if g.branch == "main" || g.hasPull || g.chance(0.5) {
		return
	}
	g.hasPull = true
	g.project.pulls++
	repository := "example/" + g.project.name
	address := fmt.Sprintf("https://github.com/%s/pull/%d", repository, g.project.pulls)
	g.act(g.bash("git push -u origin "+g.branch, fmt.Sprintf("To github.com:%s.git\n * [new branch]      %s -> %[2]s", repository, g.branch), 0))
	g.act(g.bash(fmt.Sprintf("gh pr create --title %q --body \"$(cat <<'EOF'\n%s\nEOF\n)\"", subject, g.say("findings")), address, 0))
	g.note(`{"type":"pr-link","sessionId":"%s","prNumber":%d,"prUrl":"%s","prRepository":"%s","timestamp":"%s"}`, g.id, g.project.pulls, address, repository, g.stamp())
}

package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name: "status", Category: groupSetup, Usage: "Show what is recorded, waiting and not synced",
		Flags: []cli.Flag{jsonFlag()}, Action: noArguments(runStatus),
	}
}

func runStatus(ctx context.Context, c *commandLine) error {
	s, err := c.app.Status(ctx)
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return c.json(s)
	}
	c.printStatus(s)
	return nil
}

func (c *commandLine) printStatus(s app.Status) {
	for _, d := range s.Diaries {
		fmt.Fprintf(c.stdout, "%s (%s)\n", c.style().Bold("Diary "+d.Name), traitsOf(d))
		c.say("  Path      %s", c.settings().Shorten(d.Path))
		if d.Entries == 0 {
			c.say("  Entries   none of yours yet")
		} else {
			c.say("  Entries   %d of yours, the newest %s", d.Entries, c.app.Ago(d.Newest))
		}
		if d.Standing != nil {
			c.say("  Remote    %s", d.Remote)
			c.say("  Sync      %s", c.app.DescribeStanding(d.Standing))
		}
		for _, route := range s.Routes {
			if route.Diary == d.Name {
				c.say("  Gets      %s", c.describeRoute(route))
			}
		}
		c.say("")
	}
	agents := lists.Map(s.Agents, c.app.Agents().Title)
	if len(agents) == 0 {
		c.say("No agent is connected: run `git diary install`.")
	} else {
		c.say("Recording %s.", strings.Join(agents, ", "))
	}
	if s.Steps {
		c.say("Turns are kept with their steps.")
	} else if s.Offer {
		c.say("Turns are kept without their steps. %s", stepsOffer)
	}
	trouble := func(format string, args ...any) {
		fmt.Fprintln(c.stdout, c.style().Yellow(term.Line(fmt.Sprintf(format, args...))))
	}
	if len(s.Waiting) == 0 {
		c.say("No turn is waiting.")
	}
	for _, job := range s.Waiting {
		trouble("%s", c.app.DescribeWaiting(job))
	}
	for _, failure := range s.Failures {
		trouble("%s", c.app.DescribeFailure(failure))
	}
	if s.BadLines > 0 {
		trouble("%s of transcripts could not be read.", plural(s.BadLines, "line", "lines"))
	}
	for _, note := range s.Notes {
		trouble("%s", note)
	}
}

func traitsOf(d app.DiaryStatus) string {
	traits := "unsigned"
	if d.Signed {
		traits = "signed"
	}
	if d.Encrypted {
		traits += ", encrypted"
	}
	if d.Team {
		traits += ", a team's; you are " + d.Member
	}
	return traits
}

func (c *commandLine) describeRoute(route diary.Route) string {
	text := c.settings().Shorten(strings.TrimSuffix(route.Path, string(filepath.Separator)+".git"))
	switch route.Level {
	case diary.LevelSummary:
		text += " (summaries only)"
	case diary.LevelSteps:
		text += " (with steps)"
	}
	if route.Overruled {
		text += " (as set on another machine)"
	}
	return text
}

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name: "doctor", Category: groupSetup, Usage: "Check that recording works, and say how to mend it",
		Description: "Exits with 1 if any check fails.",
		Flags:       []cli.Flag{jsonFlag(), &cli.BoolFlag{Name: "notion", Usage: "also ask Notion about the token, the page and this year's database"}},
		Action:      noArguments(runDoctor),
	}
}

func runDoctor(ctx context.Context, c *commandLine) (verdict error) {
	for _, finding := range c.app.Doctor(ctx, c.Bool("notion")) {
		if err := c.printFinding(finding); err != nil {
			return err
		}
		if finding.Level == health.Fail {
			verdict = errReported
		}
	}
	return verdict
}

func (c *commandLine) printFinding(finding health.Finding) error {
	if c.Bool("json") {
		return c.json(finding)
	}
	if paths, err := c.app.Paths(); err == nil {
		finding.What, finding.Remedy = paths.ShortenIn(finding.What), paths.ShortenIn(finding.Remedy)
	}
	style := c.style()
	paint := map[health.Level]func(string) string{health.OK: style.Green, health.Warn: style.Yellow, health.Fail: style.Red}
	_, err := fmt.Fprintf(c.stdout, "%s  %s\n", paint[finding.Level](term.Pad(string(finding.Level), 4)), term.Line(finding.What))
	if finding.Remedy != "" {
		_, err = fmt.Fprintf(c.stdout, "      %s\n", term.Line(finding.Remedy))
	}
	return err
}

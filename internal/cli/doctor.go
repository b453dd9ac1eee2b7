package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/text/term"
)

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

package cli

import (
	"context"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/report"
	"github.com/git-diary/git-diary/internal/text/term"
)

func statsCommand() *cli.Command {
	return &cli.Command{
		Name: "stats", Category: groupRead, Usage: "Show totals, and what the work went into",
		Description: "Covers all time, unless you give a period.\n\n" +
			"git diary stats\ngit diary stats --month 2026-07 -p shop\ngit diary stats --json",
		Flags:  documentFlags(allMembersFlag()),
		Action: noArguments(runStats),
	}
}

func runStats(ctx context.Context, c *commandLine) error {
	r, err := c.document()
	if err != nil {
		return err
	}
	return c.writeStats(ctx, r)
}

func (c *commandLine) writeStats(ctx context.Context, r documentRequest) error {
	x, err := c.index(ctx)
	if err != nil {
		return err
	}
	stats, err := report.BuildStats(ctx, x, r.filter, r.options)
	switch {
	case err != nil:
		return err
	case r.format == "" && r.output == "":
		return stats.Draw(c.stdout, c.style(), term.Width(c.stdout))
	case r.format == "":
		r.format = report.Markdown
	}
	if stats.Totals.Entries == 0 {
		c.note("No entries match.")
	}
	return c.deliver(ctx, r, "stats", func(w io.Writer) error { return stats.Write(w, r.format) })
}

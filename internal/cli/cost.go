package cli

import (
	"cmp"
	"context"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/cost"
	"github.com/git-diary/git-diary/internal/answer/report"
	"github.com/git-diary/git-diary/internal/store/index"
)

func costCommand() *cli.Command {
	return &cli.Command{
		Name: "cost", Category: groupRead, Usage: "Show what agents spent, in money and tokens",
		Description: "An estimate at API prices. Covers all time, unless you give a period.\n\n" +
			"git diary cost --days 7\ngit diary cost --by ticket --month 2026-07 -p shop\ngit diary cost --by model --json",
		Flags: documentFlags(
			&cli.StringFlag{Name: "by", Value: "day", Usage: "a row for each `KEY`: day, month, project, branch, session, ticket, pr, model, agent or member"},
			allMembersFlag(),
		),
		Action: noArguments(document(runCost)),
	}
}

func runCost(ctx context.Context, c *commandLine, r documentRequest) error {
	by := index.Split(c.String("by"))
	if !slices.Contains(strings.Fields("day month project branch session model agent member"), string(by)) {
		return usagef("%q is not a key: use day, month, project, branch, session, model, agent or member", by)
	}
	if err := c.settings().CheckPrices(); err != nil {
		return err
	}
	debug.SetGCPercent(400) // nearly all that it makes is kept until it is printed
	x, err := c.index(ctx)
	if err != nil {
		return err
	}
	f := r.filter
	f.Own = f.Own && by != index.PerMember
	table, err := cost.Build(ctx, x, f, by)
	if err == nil && r.format != report.JSON {
		err = table.NameSessions(ctx, x, f)
	}
	if err != nil {
		return err
	}
	period := report.CostPeriod(r.options.Lang, f)
	if r.format == "" && r.output == "" {
		opts := c.display()
		opts.Lang = r.options.Lang
		c.page(ctx)
		return table.Draw(c.stdout, period, opts)
	}
	if len(table.Rows) == 0 {
		c.note("No tokens match.")
	}
	r.format = cmp.Or(r.format, report.Markdown)
	return c.deliver(ctx, r, "cost", func(w io.Writer) error { return report.WriteCost(w, table, period, r.options.Lang, r.format) })
}

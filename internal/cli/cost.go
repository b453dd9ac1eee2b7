package cli

import (
	"cmp"
	"context"
	"io"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/cost"
	"github.com/git-diary/git-diary/internal/answer/report"
	"github.com/git-diary/git-diary/internal/answer/work"
)

func costCommand() *cli.Command {
	return &cli.Command{
		Name: "cost", Category: groupRead, Usage: "Show what agents spent, in money and tokens",
		Description: "An estimate at API prices. Covers all time, unless you give a period.\n\n" +
			"git diary cost --days 7\ngit diary cost --by ticket --month 2026-07 -p shop\ngit diary cost --by model --json",
		Flags: documentFlags(
			&cli.StringFlag{Name: "by", Value: "day", Usage: "a row for each `KEY`: " + work.KeyNames()},
			allMembersFlag(),
		),
		Action: noArguments(document(runCost)),
	}
}

func runCost(ctx context.Context, c *commandLine, r documentRequest) error {
	by, err := work.ParseKey(c.String("by"))
	if err != nil {
		return usagef("--by %v", err)
	}
	if err := c.settings().CheckPrices(); err != nil {
		return err
	}
	debug.SetGCPercent(400) // nearly all that it makes is kept until it is printed
	r.filter.Own = r.filter.Own && by != work.ByMember
	table, err := c.costTable(ctx, r, by)
	if err != nil {
		return err
	}
	period := report.CostPeriod(r.options.Lang, r.filter)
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

func (c *commandLine) costTable(ctx context.Context, r documentRequest, by work.Key) (*cost.Table, error) {
	if cost.NeedsPieces(by) {
		sources, err := c.workSources(ctx)
		if err != nil {
			return nil, err
		}
		defer sources.Close()
		return cost.BuildOfPieces(ctx, sources, r.filter, by)
	}
	x, err := c.index(ctx)
	if err != nil {
		return nil, err
	}
	table, err := cost.Build(ctx, x, r.filter, by)
	if err == nil && r.format != report.JSON {
		err = table.NameSessions(ctx, x, r.filter)
	}
	return table, err
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/exchange/notion"
	"github.com/git-diary/git-diary/internal/exchange/notion/ops"
	"github.com/git-diary/git-diary/internal/text/term"
)

func notionOpsCommand() *cli.Command {
	return &cli.Command{
		Name: "ops", Usage: "Show what is blocked, stale or ready to go on with",
		Description: "Reads this year's rows, and those of earlier years that are still open. With --year, only that year's.",
		Flags: []cli.Flag{
			notionYearFlag(),
			&cli.IntFlag{Name: "stale-days", Value: ops.DefaultStaleDays, Usage: "open work is stale after `N` days"},
			&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Value: 10, Usage: "at most `N` rows a list; 0 is all"},
			jsonFlag(),
		},
		Action: action(runNotionOps),
	}
}

func notionReviewCommand() *cli.Command {
	return &cli.Command{
		Name: "review", Usage: "List the rows that need review, or mark them as reviewed",
		Flags:  []cli.Flag{notionYearFlag(), &cli.BoolFlag{Name: "apply", Usage: "mark them all as reviewed today"}, dryRunFlag(), jsonFlag()},
		Action: action(runNotionReview),
	}
}

func runNotionOps(ctx context.Context, c *commandLine) error {
	for _, flag := range []string{"stale-days", "limit"} {
		if c.Int(flag) < 0 {
			return usagef("--%s cannot be %d: give 0 or more", flag, c.Int(flag))
		}
	}
	w, year, err := c.notionYear()
	if err != nil {
		return err
	}
	var rows []ops.Row
	if c.IsSet("year") {
		rows, err = w.Rows(ctx, year)
	} else {
		rows, err = w.CurrentRows(ctx, year)
	}
	if errors.Is(err, notion.ErrNoDatabase) && c.Bool("json") {
		return errors.Join(err, c.json(map[string]any{"year": year, "error": "database_missing"}))
	} else if err != nil {
		return err
	}
	report := ops.Analyze(rows, time.Now(), c.Int("stale-days"))
	report.Year = year
	if c.Int("limit") > 0 {
		report.Shorten(c.Int("limit"))
	}
	if c.Bool("json") {
		return c.json(report)
	}
	c.page(ctx)
	c.say("%d of %s open on %s.", report.Counts["active"], plural(report.Counts["total"], "row", "rows"), report.Today)
	c.showNotionSignals(report)
	c.showNotionParents(report)
	c.showNotionTotals("Task groups", report.Groups)
	c.showNotionTotals("Projects", report.Projects)
	return nil
}

// notionSection prints a table under a heading, unless it is empty.
func (c *commandLine) notionSection(heading string, table term.Table) {
	table.Indent, table.Style, table.Width = "  ", c.style(), term.Width(c.stdout)
	if text := table.String(); text != "" {
		fmt.Fprintf(c.stdout, "\n%s\n%s", c.style().Bold(heading), text)
	}
}

func (c *commandLine) showNotionSignals(report ops.Report) {
	status := func(r ops.Row) string { return r.Status }
	for _, signal := range []struct {
		heading, key string
		rows         []ops.Row
		detail       func(ops.Row) string
	}{
		{"Blocked", "blocked", report.Blocked, func(r ops.Row) string { return r.BlockReason }},
		{"For today", "today_plan_candidates", report.TodayPlan, func(r ops.Row) string { return r.NextAction }},
		{"No next action", "missing_next_action", report.MissingNextAction, status},
		{"Stale", "stale", report.Stale, func(r ops.Row) string { return "since " + r.Start }},
		{"To verify", "verification_candidates", report.Verification, status},
		{"Awaiting review", "needs_review", report.NeedsReview, status},
	} {
		table := term.Table{Columns: []term.Column{{Paint: c.style().Yellow}, {Paint: c.style().Cyan}, {}, {Paint: c.style().Dim}}}
		for _, r := range signal.rows {
			table.Row(cmp.Or(r.Priority, "-"), r.Project, r.Title, signal.detail(r))
		}
		count := strconv.Itoa(report.Counts[signal.key])
		if len(signal.rows) < report.Counts[signal.key] {
			count = fmt.Sprintf("%d of %s; -n 0 shows all", len(signal.rows), count)
		}
		c.notionSection(signal.heading+" ("+count+")", table)
	}
}

func (c *commandLine) showNotionParents(report ops.Report) {
	var suggestions, progress term.Table
	for _, s := range report.Suggestions {
		suggestions.Row(s.Title, cmp.Or(s.Status, "no status")+" → "+s.Suggested, s.Reason)
	}
	for _, p := range report.Parents {
		progress.Row(p.Title, fmt.Sprintf("%d of %d done, %d blocked", p.Done, p.Children, p.Blocked))
	}
	c.notionSection("Parents whose status lags", suggestions)
	c.notionSection("Progress of parents", progress)
}

func (c *commandLine) showNotionTotals(heading string, totals map[string]*ops.Totals) {
	table := term.Table{Columns: []term.Column{{Header: "Name"}}}
	for _, header := range []string{"Rows", "Open", "Blocked", "To review", "Days", "Last"} {
		table.Columns = append(table.Columns, term.Column{Header: header, Right: true})
	}
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		t := totals[name]
		table.Row(name, strconv.Itoa(t.Total), strconv.Itoa(t.Active), strconv.Itoa(t.Blocked), strconv.Itoa(t.NeedsReview), strconv.Itoa(t.WorkDays), t.Last)
	}
	c.notionSection(heading, table)
}

func runNotionReview(ctx context.Context, c *commandLine) error {
	w, year, err := c.notionYear()
	if err != nil {
		return err
	}
	apply := c.Bool("apply") && !c.Bool("dry-run")
	var queue []notion.Queued
	if apply {
		queue, err = w.MarkReviewed(ctx, year, time.Now())
	} else {
		queue, err = w.ReviewQueue(ctx, year)
	}
	if err != nil {
		return err
	}
	table, failed := term.Table{Width: term.Width(c.stdout), Columns: []term.Column{{Paint: c.style().Dim}, {Paint: c.style().Cyan}}}, 0
	for _, row := range queue {
		if c.Bool("json") {
			err = cmp.Or(err, c.json(row))
		} else if row.Error == "" {
			table.Row(row.Date, row.Project, row.Status, row.Title)
		}
		if row.Error != "" {
			failed++
			c.warn("%q is not marked: %s", row.Title, row.Error)
		}
	}
	err = cmp.Or(err, table.Write(c.stdout))
	switch {
	case failed > 0:
		return fmt.Errorf("%d of %s could not be marked as reviewed; run the command again", failed, plural(len(queue), "row", "rows"))
	case len(queue) == 0:
		c.note("No row of %d needs review.", year)
	case apply:
		c.note("Marked %s as reviewed.", plural(len(queue), "row", "rows"))
	default:
		c.note("%s to review. `git diary notion review --apply` marks them all as reviewed.", plural(len(queue), "row", "rows"))
	}
	return err
}

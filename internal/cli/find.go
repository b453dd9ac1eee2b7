package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

const queryArgument = "QUERY"

func searchCommand() *cli.Command {
	return &cli.Command{
		Name: "search", Category: groupRead, Usage: "Find entries by their words, best first", ArgsUsage: queryArgument,
		Description: "Finds the entries that hold every word, in any case and with any accent.\n" +
			"For an error it first shows what changed before the same command passed.\nA QUERY of - is read from standard input.\n\n" +
			"git diary search discount rounding\ngit diary search '\"connection refused\"' -p shop\n" +
			"git diary search 'migrat*'\ngit diary search -- push --force\npytest 2>&1 | git diary search -",
		Flags:  filterFlags(limitFlag(20), privateFlag(), jsonFlag()),
		Action: takes(1, math.MaxInt, runSearch),
	}
}

func runSearch(ctx context.Context, c *commandLine) error {
	x, f, err := c.query(ctx)
	if err != nil {
		return err
	}
	problem, err := c.problem()
	if err != nil {
		return err
	}
	query, limit := problem.Query(), f.Limit
	if limit > 0 && !c.IsSet("limit") {
		f.Limit++ // to learn whether there are more
	}
	f.Steps = true
	hits, err := x.Search(ctx, query, f)
	switch {
	case errors.Is(err, index.ErrLongQuery):
		return usageError{err}
	case err != nil:
		return err
	case limit > 0 && len(hits) > limit:
		hits = hits[:limit]
		c.atClose = append(c.atClose, func() { c.note("These are the best %d; -n shows more.", limit) }) // after the pager
	}
	found, err := c.findFix(ctx, x, f, problem, hits)
	if err != nil {
		return err
	}
	if found == nil && len(hits) == 0 {
		c.note("No entries match %s.", term.Truncate(term.Line(query), 80))
		return nil
	}
	hits = found.Others(hits, limit)
	opts := c.listDisplay(x)
	if err := c.printFix(ctx, found, opts, len(hits) > 0); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, lists.Map(hits, func(hit index.Hit) index.Item { return hit.Item }))
	}
	c.page(ctx)
	lines := lists.Map(hits, func(hit index.Hit) string { return hitLines(hit, opts) })
	_, err = fmt.Fprint(c.stdout, strings.Join(lines, "\n"))
	return err
}

func hitLines(hit index.Hit, opts view.Options) string {
	style, item := opts.Style, hit.Item
	lead := style.Yellow(fmt.Sprintf("%.8s", item.ID)) + "  " + style.Dim(item.Time.Local().Format(minute)) + "  "
	if opts.ShowMember {
		lead += style.Bold(term.Line(item.Member)) + "  "
	}
	if item.Project != "" {
		lead += style.Cyan(term.Line(item.Project)) + "  "
	}
	title := term.Line(item.Title)
	if opts.Width > 0 {
		const least = 10
		title = term.Truncate(title, max(opts.Width-term.Columns(lead), least))
	}
	const indent = "          "
	label, excerpt := term.Line(hit.Excerpt.Field)+": ", hit.Excerpt.Paint(
		func(match string) string { return style.Highlight(term.Clean(match)) }, term.Clean)
	return lead + title + "\n" + indent + style.Dim(label) + excerpt + "\n"
}

func traceCommand() *cli.Command {
	return &cli.Command{
		Name: "trace", Category: groupRead, Usage: "List the entries that touched a file", ArgsUsage: "PATH...",
		Description: "PATH is a file, a folder, a glob, or any part of a path. One that exists here\n" +
			"means this project's; any other is looked for in all projects.\n\n" +
			"git diary trace src/discount.py\ngit diary trace '*.sql' --days 30\ngit diary trace .",
		Flags:  filterFlags(limitFlag(0), jsonFlag()),
		Action: takes(1, math.MaxInt, runTrace),
	}
}

func runTrace(ctx context.Context, c *commandLine) error {
	if slices.Contains(c.Args().Slice(), "") {
		return usagef("the path is empty: use . for this folder")
	}
	x, f, err := c.query(ctx)
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	f.Files = []index.File{}
	for _, pattern := range c.Args().Slice() { // several, if the shell has expanded a glob
		traced, err := x.Trace(ctx, f, dir, pattern)
		if err != nil {
			return err
		}
		f.Files = append(f.Files, traced.Files...)
	}
	shown, err := c.listEntries(ctx, x, f)
	if err == nil && shown == 0 {
		c.note("No entries touched %s.", strings.Join(c.Args().Slice(), " or "))
	}
	return err
}

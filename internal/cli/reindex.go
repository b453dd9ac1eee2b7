package cli

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

func reindexCommand() *cli.Command {
	return &cli.Command{
		Name: "reindex", Category: groupUpkeep, Usage: "Build the index anew from the diaries",
		Description: "The index is a cache. Every query keeps it up to date, and rebuilds it when it is missing or damaged.",
		Action:      noArguments(runReindex),
	}
}

func runReindex(ctx context.Context, c *commandLine) error {
	x, err := c.app.Reindex(ctx)
	if err != nil {
		return err
	}
	summary, err := x.Summary(ctx, index.Filter{Kinds: entry.Kinds(), Private: true})
	if err != nil {
		return err
	}
	c.say("Indexed %s.", plural(summary.Totals.Entries, "entry", "entries"))
	for _, problem := range x.Problems() {
		c.warn("%v", problem)
	}
	if len(x.Problems()) > 0 {
		return errReported
	}
	return nil
}

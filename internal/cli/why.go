package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/why"
)

func whyCommand() *cli.Command {
	return &cli.Command{
		Name: "why", Category: groupRead, Usage: "Show the prompt and reply behind a commit or a line of code",
		ArgsUsage: "COMMIT | A..B | FILE:LINE",
		Description: "The link survives amend, rebase and squash. A range gives Markdown for a pull request.\n\n" +
			"git diary why HEAD\ngit diary why src/discount.py:12\ngit diary why main..HEAD",
		Flags:  filterFlags(jsonFlag()),
		Action: takes(1, 1, runWhy),
	}
}

func runWhy(ctx context.Context, c *commandLine) error {
	target := strings.TrimSpace(c.Args().First())
	if target == "" {
		return usagef("the argument is empty: %s", c.Command.UsageText)
	}
	x, f, err := c.query(ctx)
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	answer, err := why.Ask(ctx, why.Diary{Index: x, Home: c.settings().Home, Filter: f}, dir, target)
	if _, ok := errors.AsType[why.TargetError](err); ok {
		return usageError{err}
	} else if err != nil {
		return err
	}
	opts := c.listDisplay(x)
	if !c.Bool("json") {
		c.page(ctx)
		return answer.Write(c.stdout, opts)
	}
	if len(answer.Matches) == 0 {
		c.note("%s", answer.NoEntry(opts.Lang))
	}
	return printJSON(c, answer.Matches)
}

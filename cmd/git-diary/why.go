package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/why"
)

func init() {
	register(&cli.Command{
		Name: "why", Category: groupRead, Usage: "Show the prompt and reply behind a commit or a line of code",
		ArgsUsage: "COMMIT | A..B | FILE:LINE",
		Description: "The link survives amend, rebase and squash. A range gives Markdown for a pull request.\n\n" +
			"git diary why HEAD\ngit diary why src/discount.py:12\ngit diary why main..HEAD",
		Flags:  filterFlags(jsonFlag()),
		Action: action(runWhy),
	})
}

func runWhy(ctx context.Context, c *call) error {
	if err := c.wantArgs(1, 1); err != nil {
		return err
	}
	target := strings.TrimSpace(c.Args().First())
	if target == "" {
		return usagef("the argument is empty: %s", c.Command.UsageText)
	}
	f, err := c.filter()
	if err != nil {
		return err
	}
	x, err := c.index(ctx)
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	answer, err := why.Ask(ctx, why.Diary{Index: x, Home: c.loaded.Home, Filter: f}, dir, target)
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
	for _, match := range answer.Matches {
		if err := c.json(match); err != nil {
			return err
		}
	}
	return nil
}

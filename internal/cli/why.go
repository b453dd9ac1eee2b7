package cli

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/answer/story"
	"github.com/git-diary/git-diary/internal/answer/why"
)

func whyCommand() *cli.Command {
	return &cli.Command{
		Name: "why", Category: groupRead, Usage: "Show the prompt and reply behind a commit or a line of code",
		ArgsUsage: "COMMIT | A..B | '#N' | FILE:LINE",
		Description: "The link survives amend, rebase and squash. A range, or a pull request's number, gives Markdown to post.\n\n" +
			"git diary why HEAD\ngit diary why src/discount.py:12\ngit diary why src/discount.py:12-30\n" +
			"git diary why src/discount.py:12 --history\ngit diary why main..HEAD\ngit diary why '#325'",
		Flags:  filterFlags(&cli.BoolFlag{Name: "history", Usage: "each turn that wrote, changed or moved the line"}, jsonFlag()),
		Action: takes(1, 1, runWhy),
	}
}

// codeQuery returns where the turns behind code are sought, and the folder that the user is in.
func (c *commandLine) codeQuery(ctx context.Context) (diary blame.Diary, dir string, err error) {
	debug.SetGCPercent(400) // a file's versions are short-lived garbage
	if diary.Index, diary.Filter, err = c.query(ctx); err != nil {
		return diary, "", err
	}
	diary.Home = c.settings().Home
	dir, err = os.Getwd()
	return diary, dir, err
}

func runWhy(ctx context.Context, c *commandLine) error {
	target := strings.TrimSpace(c.Args().First())
	if target == "" {
		return usagef("the argument is empty: %s", c.Command.UsageText)
	}
	diary, dir, err := c.codeQuery(ctx)
	if err != nil {
		return err
	}
	ask := why.Ask
	if c.Bool("history") {
		ask = why.History
	}
	answer, err := ask(ctx, diary, dir, target)
	if _, ok := errors.AsType[why.TargetError](err); ok {
		return usageError{err}
	} else if err != nil {
		return err
	}
	if answer.File != nil {
		c.atClose = append(c.atClose, func() { c.notes(answer.File.Caveats()) }) // after the pager
	}
	opts := c.resumingDisplay(ctx, diary.Index)
	if !c.Bool("json") {
		c.page(ctx)
		if answer.Range && len(answer.Matches) > 0 {
			return story.Write(ctx, c.stdout, diary, dir, answer, opts)
		}
		return answer.Write(c.stdout, opts)
	}
	if len(answer.Matches)+len(answer.NotedAgents()) == 0 {
		c.note("%s", answer.NoEntry(opts.Lang))
	}
	return errors.Join(printJSON(c, answer.Matches), printJSON(c, answer.NotedAgents()))
}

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
	"github.com/git-diary/git-diary/internal/assist/prose"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/markup"
)

func whyCommand() *cli.Command {
	return &cli.Command{
		Name: "why", Category: groupRead, Usage: "Show the prompt and reply behind a commit or a line of code",
		ArgsUsage: "COMMIT | A..B | '#N' | FILE:LINE",
		Description: "The link survives amend, rebase and squash. A range, or a pull request's number, gives Markdown to post.\n\n" +
			"git diary why HEAD\ngit diary why src/discount.py:12\ngit diary why src/discount.py:12-30\n" +
			"git diary why src/discount.py:12 --history\ngit diary why main..HEAD\ngit diary why main..HEAD --write\ngit diary why '#325'",
		Flags: filterFlags(writeFlags(
			&cli.BoolFlag{Name: "history", Usage: "each turn that wrote, changed or moved the line"}, jsonFlag(),
		)...),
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
	if err := c.checkWriteFlags(); err != nil {
		return err
	}
	if c.Bool("write") && c.Bool("json") {
		return usagef("give --write or --json, not both: the story is Markdown")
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
	if c.Bool("write") && !answer.Range {
		return usagef("--write tells of a range or a pull request, as in `git diary why main..HEAD --write`")
	}
	if answer.File != nil {
		c.atClose = append(c.atClose, func() { c.notes(answer.File.Caveats()) }) // after the pager
	}
	opts := c.resumingDisplay(ctx, diary.Index)
	if !c.Bool("json") && answer.Range && len(answer.Matches) > 0 {
		told, err := story.Read(ctx, diary, dir, answer, opts)
		if err != nil {
			return err
		}
		return c.writeStory(ctx, told, opts.Lang)
	}
	if !c.Bool("json") {
		c.page(ctx)
		return answer.Write(c.stdout, opts)
	}
	if len(answer.Matches)+len(answer.NotedAgents()) == 0 {
		c.note("%s", answer.NoEntry(opts.Lang))
	}
	return errors.Join(printJSON(c, answer.Matches), printJSON(c, answer.NotedAgents()))
}

func (c *commandLine) writeStory(ctx context.Context, told *story.Story, language lang.Language) error {
	var text markup.Prose
	if c.Bool("write") {
		withheld, err := c.ruledOut(told.Turns())
		if err != nil {
			return err
		}
		text, err = c.writeProse(ctx, prose.Document{Kind: prose.PullRequest, Lang: language, Sections: told.Material(withheld)}, "story")
		if err != nil {
			return err
		}
	}
	c.page(ctx)
	return told.Write(c.stdout, text)
}

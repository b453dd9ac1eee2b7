package cli

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/term"
)

const taskNames = "An ID is the first column of `git diary tasks`, a task's number if only one task has it, or a session, for all its tasks.\n"

func closeTasksCommand() *cli.Command {
	return &cli.Command{
		Name: "close", Usage: "Close tasks that no session will finish", ArgsUsage: "[ID...]",
		Description: taskNames + tasks.StaleRule + "\n\ngit diary tasks close t3f9c2a1\ngit diary tasks close 3 -p shop\ngit diary tasks close --stale --dry-run",
		Flags:       filterFlags(&cli.BoolFlag{Name: "stale", Usage: "all your stale tasks that the filters choose"}, dryRunFlag(), jsonFlag()),
		Action:      action(runCloseTasks),
	}
}

func reopenTasksCommand() *cli.Command {
	return &cli.Command{
		Name: "reopen", Usage: "Open closed tasks again", ArgsUsage: "[ID...]",
		Description: taskNames + "Without one, it undoes the last close.",
		Flags:       filterFlags(dryRunFlag(), jsonFlag()),
		Action:      action(func(ctx context.Context, c *commandLine) error { return changeTasks(ctx, c, true) }),
	}
}

func runCloseTasks(ctx context.Context, c *commandLine) error {
	switch {
	case c.NArg() == 0 && !c.Bool("stale"):
		return usagef("give ids from `git diary tasks`, or --stale. A shell takes #3 for a comment, so write 3")
	case c.NArg() > 0 && c.Bool("stale"):
		return usagef("give ids or --stale, not both: --session and -p narrow --stale")
	}
	return changeTasks(ctx, c, false)
}

func changeTasks(ctx context.Context, c *commandLine, reopen bool) error {
	x, f, err := c.query(ctx)
	if err != nil {
		return err
	}
	all, err := tasks.Current(ctx, x, f, c.app.Now())
	if err != nil {
		return err
	}
	chosen, unchanged, err := tasks.Choice{Member: x.Me(), Reopen: reopen, Names: c.Args().Slice()}.Among(all)
	if err != nil {
		return err
	}
	for _, t := range unchanged {
		c.note("%s stays %s: %s", t.Ref, term.Line(view.Options{}.TaskStatus(t.Status)), term.Line(view.TaskName(t.Task)))
	}
	switch {
	case len(chosen) > 0:
	case c.Bool("stale"):
		c.note("None of your tasks is stale. %s", tasks.StaleRule)
	case c.NArg() == 0:
		c.note("None of your tasks is closed.")
	}
	if len(chosen) == 0 {
		return nil
	}
	if !c.Bool("dry-run") {
		if err := c.app.CloseTasks(ctx, chosen, reopen); err != nil {
			return err
		}
	}
	if c.Bool("json") {
		return printJSON(c, tasks.WithIDs(chosen))
	}
	if err := tasks.Print(c.stdout, chosen, c.display()); err != nil {
		return err
	}
	outcome := c.would("\nClosed %s. `git diary tasks reopen` undoes that.", "\nWould close %s.")
	if reopen {
		outcome = c.would("\nReopened %s.", "\nWould reopen %s.")
	}
	c.say(outcome, plural(len(chosen), "task", "tasks"))
	return nil
}

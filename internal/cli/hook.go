package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/app"
)

func hookCommand() *cli.Command {
	return &cli.Command{
		Name: "hook", Category: groupRecord, Usage: "Record a turn; agents call this by themselves",
		ArgsUsage: strings.Join(all.Agents().Names(agent.Git, agent.Plugin), "|"),
		Description: "Reads the hook's payload from standard input, leaves a job and starts a worker.\n" +
			"It always exits with 0. `git diary status` shows what could not be recorded.",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "wait", Usage: "record before returning"}},
		Action: action(runHook),
	}
}

func workerCommand() *cli.Command {
	return &cli.Command{
		Name: "worker", Hidden: true, Usage: "Record what waits in the spool",
		Action: action(func(ctx context.Context, c *commandLine) error { return c.app.Work(ctx) }),
	}
}

func isHook(args []string) bool {
	i := slices.Index(args, "hook")
	return i == 0 || i == 1 && strings.HasPrefix(args[0], "-") || i == 2 && args[0] == "--home"
}

func runHook(ctx context.Context, c *commandLine) error {
	reply, err := c.app.Hook(ctx, c.Args().First(), c.stdin, c.Bool("wait"))
	if reply != (app.HookReply{}) {
		err = errors.Join(err, c.json(reply))
	}
	return err
}

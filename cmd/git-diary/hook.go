package main

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/system/background"
)

func init() {
	register(&cli.Command{
		Name: "hook", Category: groupRecord, Usage: "Record a turn; agents call this by themselves",
		ArgsUsage: "claude|codex|gemini|git|plugin",
		Description: "Reads the hook's payload from standard input, leaves a job and starts a worker.\n" +
			"It always exits with 0. `git diary status` shows what could not be recorded.",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "wait", Usage: "record before returning"}},
		Action: action(runHook),
	})
}

func isHookCall(args []string) bool {
	i := slices.Index(args, "hook")
	return i == 0 || i == 1 && strings.HasPrefix(args[0], "-") || i == 2 && args[0] == "--home"
}

func runHook(ctx context.Context, c *call) error {
	c.unattended = true
	paths, err := c.paths()
	if err != nil {
		return err
	}
	event, err := capture.ReadEvent(ctx, c.Args().First(), c.stdin)
	if event == nil {
		if err != nil {
			background.Note(paths.State, "hook", err)
		}
		return err
	}
	// If the job cannot be left, a later hook's worker catches up with the transcript.
	baseline, err := event.Spool(paths)
	background.Note(paths.State, "hook", err)
	if !c.Bool("wait") {
		return errors.Join(err, c.wake(capture.BaselineVariable+"="+baseline), c.replyToHook(ctx, event))
	}
	debug.SetGCPercent(400) // one turn is then recorded without a collection
	capture.TakeBaseline(ctx, paths, baseline)
	shelf, badConfig := c.shelf()
	if badConfig != nil {
		background.Note(paths.State, "config", badConfig)
		return badConfig
	}
	return errors.Join(err, c.drain(ctx, shelf), c.replyToHook(ctx, event))
}

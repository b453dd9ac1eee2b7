package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/background"
)

// workerDeadline ends a worker that is stuck. What it leaves waits for the next.
const workerDeadline = 30 * time.Minute

func init() {
	register(&cli.Command{Name: "worker", Hidden: true, Usage: "Record what waits in the spool", Action: action(runWorker)})
}

// followUp is work that a worker does once entries were written or removed. It
// keeps its own note of how far it has got. Only one of a name runs at a time,
// and its last failure shows in status and doctor.
type followUp struct {
	name    string
	enabled func(context.Context, *diary.Shelf) bool // cheap: it is asked on the hook's path
	run     func(context.Context, *call, *diary.Shelf) error
}

// followUps are added by the files of their commands.
var followUps []followUp

func hasFollowUps(ctx context.Context, shelf *diary.Shelf) bool {
	return slices.ContainsFunc(followUps, func(f followUp) bool { return f.enabled(ctx, shelf) })
}

// wrote starts the follow-ups in the background. Commands call it after changing a diary.
func (s *session) wrote(ctx context.Context, shelf *diary.Shelf) {
	if hasFollowUps(ctx, shelf) {
		if err := s.wake(); err != nil {
			s.warn("%v", err)
		}
	}
}

// wake starts a worker that outlives this process.
func (s *session) wake(env ...string) error {
	paths, badPaths := s.paths()
	program, badProgram := os.Executable()
	if err := errors.Join(badPaths, badProgram); err != nil {
		return err
	}
	return background.Start(program, []string{"worker"}, append(env, "GIT_DIARY_HOME="+paths.Root))
}

func runWorker(ctx context.Context, c *call) error {
	ctx, cancel := context.WithTimeout(ctx, workerDeadline)
	defer cancel()
	c.goUnattended()
	paths, err := c.paths()
	if err != nil {
		return err
	}
	capture.TakeBaseline(ctx, paths, os.Getenv(capture.BaselineVariable))
	shelf, err := c.shelf()
	if background.Note(paths.State, "config", err); err != nil {
		return err
	}
	tally, err := c.recorder(shelf).Drain(ctx, true)
	if tally.Lingering {
		return errors.Join(err, c.wake(capture.BaselineVariable+"="))
	}
	// No exporter may send what a killed command had yet to erase.
	err = errors.Join(err, shelf.Eraser.Reconcile(ctx, false))
	for _, f := range followUps {
		if f.enabled(ctx, shelf) {
			err = errors.Join(err, background.Run(ctx, paths.State, f.name, func() error { return f.run(ctx, c, shelf) }))
		}
	}
	return errors.Join(err, c.reconcileCopies(ctx, shelf))
}

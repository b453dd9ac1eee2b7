package app

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/background"
)

// Work is what a worker does: it records the turns in the spool, finishes any
// erasure, runs the follow-ups, and takes what was erased out of the copies.
func (a *App) Work(ctx context.Context) error {
	const deadline = 30 * time.Minute // what a stuck worker leaves waits for the next
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	a.goUnattended()
	paths, err := a.Paths()
	if err != nil {
		return err
	}
	capture.TakeBaseline(ctx, paths, a.Getenv(capture.BaselineVariable)) // the work tree, as a turn begins
	err = a.open()
	background.Note(paths.State, "config", err)
	if err != nil {
		return err
	}
	defer func() { a.changed = false }() // this worker is the one that would be started

	tally, err := a.scribe().Drain(ctx, true) // patiently, for a reply that is late
	if tally.Lingering {                      // the settings have changed, so a new worker must do the rest
		return errors.Join(err, a.startWorker(capture.BaselineVariable+"="))
	}
	// No exporter may send what a killed command had yet to erase.
	err = errors.Join(err, a.shelf.Eraser.Reconcile(ctx, false))
	for _, f := range a.followUps() {
		if f.enabled(ctx) {
			err = errors.Join(err, a.run(ctx, f))
		}
	}
	_, unreconciled := a.reconcileCopies(ctx)
	return errors.Join(err, unreconciled)
}

// followUp is work that follows once entries were written or removed. It keeps its own note of how far it has got.
type followUp struct {
	name    string
	enabled func(context.Context) bool // cheap: it is asked on the hook's path
	work    func(context.Context) error
}

// followUps lists them in the order in which they run.
func (a *App) followUps() []followUp {
	return append(a.exporterFollowUps(),
		followUp{"packing", a.needsPacking, a.packLightly},
		a.indexFollowUp(),
		a.journalFolderFollowUp(),
		a.mirrorFollowUp(),
		followUp{SyncJob, a.switchedOn(config.SyncAuto), a.syncIfDue},
		a.todoLogFollowUp(),
	)
}

func (a *App) switchedOn(setting config.Setting) func(context.Context) bool {
	return func(context.Context) bool { return a.config.Bool(setting) }
}

// run lets only one follow-up of a name run at a time. Its last failure shows in status and doctor.
func (a *App) run(ctx context.Context, f followUp) error {
	return background.Run(ctx, a.config.State, f.name, func() error { return f.work(ctx) })
}

// followUp starts a worker if a diary has changed, and something is to follow.
func (a *App) followUp(ctx context.Context) error {
	if !a.changed {
		return nil
	}
	a.changed = false
	if slices.ContainsFunc(a.followUps(), func(f followUp) bool { return f.enabled(ctx) }) {
		return a.startWorker()
	}
	return nil
}

// startWorker runs [App.Work] in a process that outlives this one.
func (a *App) startWorker(env ...string) error {
	paths, badPaths := a.Paths()
	program, badProgram := os.Executable()
	if err := errors.Join(badPaths, badProgram); err != nil {
		return err
	}
	return background.Start(program, []string{"worker"}, append(env, "GIT_DIARY_HOME="+paths.Root))
}

// CatchUp records the turns that wait, but does not hang behind a worker that is busy with a huge transcript.
func (a *App) CatchUp(ctx context.Context, patience time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := a.drain(ctx); err != nil {
		a.Warn("some turns are not recorded yet: %v", err)
	}
}

// drain records what waits in the spool, and leaves the rest to a worker at once, since the caller may run for long.
func (a *App) drain(ctx context.Context) error {
	background.Note(a.config.State, "config", nil) // it has been read, so it is mended
	tally, err := a.scribe().Drain(ctx, false)
	if tally.Lingering {
		a.changed = false
		return errors.Join(err, a.startWorker())
	}
	return errors.Join(err, a.followUp(ctx))
}

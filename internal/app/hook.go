package app

import (
	"context"
	"errors"
	"io"
	"runtime/debug"

	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/system/background"
)

// Hook is what an agent runs around each turn. The agent waits for it, so it
// only leaves a job in the spool, and starts a worker: see [App.Work]. With wait, it records the turn itself.
func (a *App) Hook(ctx context.Context, agent string, payload io.Reader, wait bool) (reply HookReply, err error) {
	a.unattended = true
	paths, err := a.Paths()
	if err != nil {
		return reply, err
	}
	event, err := capture.ReadEvent(ctx, a.agents, agent, payload)
	if err != nil {
		background.Note(paths.State, "hook", err)
	}
	if event == nil {
		return reply, err
	}
	// If the job cannot be left, a later hook's worker catches up with the transcript.
	baseline, unspooled := event.Spool(paths)
	background.Note(paths.State, "hook", unspooled)
	if wait {
		debug.SetGCPercent(400) // one turn is then recorded without a collection
		capture.TakeBaseline(ctx, paths, baseline)
		if err := a.open(); err != nil {
			background.Note(paths.State, "config", err)
			return reply, err
		}
		err = a.drain(ctx)
	} else {
		err = a.startWorker(capture.BaselineVariable + "=" + baseline)
	}
	reply, unanswered := a.replyTo(ctx, event)
	return reply, errors.Join(unspooled, err, unanswered)
}

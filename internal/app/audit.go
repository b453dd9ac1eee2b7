package app

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// Verify audits the diary of a name, or for "" all.
func (a *App) Verify(ctx context.Context, name string, since ...audit.Checkpoint) (*diary.Verdict, error) {
	if err := a.Ready(ctx); err != nil {
		return nil, err
	}
	return a.shelf.Verifier.Verify(ctx, name, since...)
}

// VerifyRemote audits the diary at a URL or path. It needs no diary of the user's own.
func VerifyRemote(ctx context.Context, url string, unattended bool, since ...audit.Checkpoint) (*diary.Verdict, error) {
	if _, notHere := os.Stat(url); notHere == nil {
		url, _ = filepath.Abs(url) // it has just been found
	}
	return diary.VerifyRemote(ctx, url, unattended, since...)
}

// CompareSources holds the user's entries against the transcripts that are still on disk.
func (a *App) CompareSources(ctx context.Context) (*capture.Comparison, error) {
	if err := a.Ready(ctx); err != nil {
		return nil, err
	}
	return a.scribe().Sources(ctx, a.Progress("Reading transcripts", false))
}

// AuditLog is the commit history of some diaries.
type AuditLog struct {
	Diaries  int
	Unsigned []string                      // diaries
	Writers  [][2]string                   // the diaries and members that Events may name
	Events   iter.Seq2[diary.Event, error] // read as they are asked for
}

// AuditLog lists the commits of the diary of a name, or for "" of all: those of its members, or of its roster.
func (a *App) AuditLog(ctx context.Context, name string, ofRoster bool) (history AuditLog, err error) {
	diaries, err := a.diaries(ctx, name)
	if err != nil {
		return history, err
	}
	history.Diaries = len(diaries)
	for _, d := range diaries {
		roster, err := d.Roster()
		if err != nil {
			return history, err
		}
		if !roster.Signed {
			history.Unsigned = append(history.Unsigned, d.Name)
		}
	}
	if ofRoster {
		err = history.ofRosters(ctx, diaries)
		return history, err
	}
	logs, err := a.shelf.Reader.Logs(ctx)
	logs = slices.DeleteFunc(logs, func(log diary.Log) bool { return name != "" && log.Diary != name })
	for _, log := range logs {
		history.Writers = append(history.Writers, [2]string{log.Diary, log.Member})
	}
	history.Events = a.shelf.Reader.Timeline(ctx, logs)
	return history, err
}

func (l *AuditLog) ofRosters(ctx context.Context, diaries []*diary.Diary) error {
	var all []diary.Event
	for _, d := range diaries {
		events, err := d.RosterEvents(ctx)
		if err != nil {
			return err
		}
		all = append(all, events...)
	}
	for _, event := range all {
		l.Writers = append(l.Writers, [2]string{event.Diary, event.Member})
	}
	l.Events = func(yield func(diary.Event, error) bool) {
		for _, event := range all {
			if !yield(event, nil) {
				return
			}
		}
	}
	return nil
}

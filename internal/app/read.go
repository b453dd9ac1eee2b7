package app

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Index returns the index, with the waiting turns in it, and warns of what cannot be read.
func (a *App) Index(ctx context.Context) (*index.Index, error) {
	if a.index != nil {
		return a.index, nil
	}
	if err := a.Ready(ctx); err != nil {
		return nil, err
	}
	x, err := a.IndexAsItStands(ctx)
	if err != nil {
		return nil, err
	}
	dir, _ := os.Getwd() // a folder that is gone belongs to no project
	if err := x.Visit(ctx, dir); err != nil {
		return nil, err
	}
	const most = 10
	problems := x.Problems()
	for _, problem := range problems[:min(len(problems), most)] {
		a.Warn("%v", problem)
	}
	if len(problems) > most {
		a.Warn("%d more cannot be read; `git diary reindex` tries again and names them all", len(problems)-most)
	}
	return x, nil
}

// IndexAsItStands is [App.Index] for an agent, who can neither wait nor mend anything.
// If time runs out in a server, the index is built for a later call, which reports any fault.
func (a *App) IndexAsItStands(ctx context.Context) (*index.Index, error) {
	x, err := a.keepIndex(ctx, index.Open)
	if err == nil || a.server == nil || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return x, err
	}
	if a.server.indexing.CompareAndSwap(false, true) {
		go func() {
			defer a.server.indexing.Store(false)
			builder := a.server.Fresh()
			defer builder.Close()
			_, _ = builder.keepIndex(context.WithoutCancel(ctx), index.Open)
		}()
	}
	return nil, fmt.Errorf("its index is being built: %w", ctx.Err())
}

// Reindex builds the index anew.
func (a *App) Reindex(ctx context.Context) (*index.Index, error) {
	if err := a.Ready(ctx); err != nil {
		return nil, err
	}
	return a.keepIndex(ctx, index.Rebuild)
}

func (a *App) keepIndex(ctx context.Context, open func(context.Context, *config.Config, *diary.Shelf, index.Progress) (*index.Index, error)) (*index.Index, error) {
	if err := a.open(); err != nil || a.index != nil {
		return a.index, err
	}
	var draw func(done, total int64)
	x, err := open(ctx, a.config, a.shelf, func(done, total int) {
		if done == 1 { // each log has a bar of its own
			draw = a.Progress("Indexing", false)
		}
		draw(int64(done), int64(total))
	})
	if err != nil {
		return nil, err
	}
	a.index, a.atClose = x, append(a.atClose, x.Close)
	return x, nil
}

// withIndex opens the index for one step, which so sees all that the steps before it did.
func (a *App) withIndex(ctx context.Context, step func(*index.Index) error) error {
	x, err := index.Open(ctx, a.config, a.shelf, nil)
	if err != nil {
		return err
	}
	defer x.Close()
	return step(x)
}

// Reader reads the commits themselves, where the index knows only what stands today. The App must be ready.
func (a *App) Reader() *diary.Reader { return a.shelf.Reader }

// Revisions lists, from the wanted logs, the commits of the one entry whose id starts with prefix.
func (a *App) Revisions(ctx context.Context, prefix string, wanted func(diary.Log) bool) (all []diary.Revision, err error) {
	logs, err := a.shelf.Reader.Logs(ctx)
	if err != nil {
		return nil, err
	}
	for _, log := range logs {
		if wanted(log) {
			revisions, err := a.shelf.Reader.History(ctx, log, prefix)
			if err != nil {
				return nil, err
			}
			all = append(all, revisions...)
		}
	}
	for _, revision := range all {
		if revision.ID != all[0].ID {
			return nil, fmt.Errorf("%q is the start of several ids, such as %s and %s; give more of one", prefix, all[0].ID, revision.ID)
		}
	}
	return all, nil
}

// Verify audits the diary of a name, or for "" all.
func (a *App) Verify(ctx context.Context, name string, since ...audit.Checkpoint) (*diary.Verdict, error) {
	if err := a.Ready(ctx); err != nil {
		return nil, err
	}
	return a.shelf.Verifier.Verify(ctx, name, since...)
}

// VerifyRemote audits the diary at a URL or path. It needs no diary of the user's own.
func VerifyRemote(ctx context.Context, url string, unattended bool, since ...audit.Checkpoint) (*diary.Verdict, error) {
	if safefile.Exists(url) {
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
	history.Writers = lists.Map(logs, func(log diary.Log) [2]string { return [2]string{log.Diary, log.Member} })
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
	l.Writers = lists.Map(all, func(event diary.Event) [2]string { return [2]string{event.Diary, event.Member} })
	l.Events = func(yield func(diary.Event, error) bool) {
		for _, event := range all {
			if !yield(event, nil) {
				return
			}
		}
	}
	return nil
}

package app

import (
	"context"
	"fmt"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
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
func (a *App) IndexAsItStands(ctx context.Context) (*index.Index, error) {
	return a.keepIndex(ctx, index.Open)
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

package app

import (
	"context"
	"slices"
	"strconv"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
)

// KeepsSteps reports whether this machine records turns with their steps. The App must be open.
func (a *App) KeepsSteps(ctx context.Context) bool { return a.shelf.Rules.KeepsSteps(ctx) }

// StepsChosen reports whether the user has said yes or no to steps. The App must be open.
func (a *App) StepsChosen(ctx context.Context) bool { return a.shelf.Rules.StepsChosen(ctx) }

// SetSteps switches steps on or off.
func (a *App) SetSteps(ctx context.Context, on bool) error {
	_, err := a.Configure(ctx, func(cfg *config.Config) error { return cfg.Set(ctx, config.RecordSteps, strconv.FormatBool(on)) })
	return err
}

// IsUsedToSteps reports whether the user has no recorded turn yet, or has steps in the
// newest. A reinstall or a second machine must not make a diary more telling than it was.
func (a *App) IsUsedToSteps(ctx context.Context) (used bool) {
	logs, err := a.shelf.Reader.Logs(ctx)
	if err != nil || !slices.ContainsFunc(logs, func(log diary.Log) bool { return log.Own && log.Tip != "" }) {
		return err == nil
	}
	err = a.withIndex(ctx, func(x *index.Index) error {
		used = len(x.Problems()) == 0
		for item, err := range x.Entries(ctx, index.Filter{Own: true, Kinds: []entry.Kind{entry.KindTurn}, Steps: true}) {
			if err != nil || item.Source == "" {
				used = err == nil && item.Steps != nil
				return err
			}
		}
		return nil
	})
	return used && err == nil
}

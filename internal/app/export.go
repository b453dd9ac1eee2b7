package app

import (
	"context"
	"fmt"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/export"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
)

// exportWork names an exporter's lock and its failures.
func exportWork(which *export.Destination) string { return "export to " + which.Title }

// Exporter returns an exporter that is set up. The App must be open.
func (a *App) Exporter(which *export.Destination) (*export.Exporter, error) {
	return export.Open(a.config, a.shelf, which, a.PageStyle())
}

// Export sends an exporter what a filter chooses and it lacks, or one digest of all that.
// Before it does, proceed sees the entries that match and those to be sent, and may decline.
// It returns how many were sent. The App must have its index.
func (a *App) Export(ctx context.Context, to *export.Exporter, f index.Filter, digest bool, proceed func(matching int, items []index.Item) (bool, error)) (int, error) {
	unlock, err := background.Lock(ctx, a.config.State, exportWork(to.Destination))
	if err != nil {
		return 0, err
	}
	defer unlock()
	items, err := to.Select(ctx, a.index, f)
	matching := len(items)
	if err == nil && matching > 0 && !digest {
		items, err = to.Unsent(items)
	}
	if err != nil {
		return 0, err
	}
	if yes, err := proceed(matching, items); !yes || err != nil {
		return 0, err
	}
	if count, err := to.Send(ctx, items, digest); err != nil {
		return 0, fmt.Errorf("%w\n%d of %d have arrived. Run the same command again to send the rest", err, count, len(items))
	}
	if a.config.Bool(to.Enabled) { // it works, so an earlier failure is over
		_, err = to.Drain(ctx, a.index, a.Now())
		background.Note(a.config.State, exportWork(to.Destination), err)
	}
	return len(items), err
}

// ExportWaiting sends an exporter what is in its outbox or, in a dry run, counts that. The App must have its index.
func (a *App) ExportWaiting(ctx context.Context, to *export.Exporter, dryRun bool) (count int, err error) {
	if dryRun {
		return export.Waiting(ctx, a.shelf, to.Destination)
	}
	err = background.Run(ctx, a.config.State, exportWork(to.Destination), func() (err error) {
		count, err = to.Drain(ctx, a.index, a.Now())
		return err
	})
	return count, err
}

// AddExporter tries an exporter with new settings, saves them only then, and switches it on. It returns where entries will go.
func (a *App) AddExporter(ctx context.Context, which *export.Destination, values []config.Value, projects []string) (place string, err error) {
	if err := a.open(); err != nil {
		return "", err
	}
	for _, v := range values {
		a.config.Assume(v.Setting, v.Value)
	}
	exporter, err := a.Exporter(which)
	if err == nil {
		place, err = exporter.Check(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("nothing was saved: %w", err)
	}
	for _, project := range projects {
		values = append(values, config.Value{Setting: which.Projects, Value: project})
	}
	if err := a.config.Save(ctx, append(values, config.Value{Setting: which.Enabled, Value: "true"})...); err != nil {
		return "", err
	}
	background.Note(a.config.State, exportWork(which), nil)
	return place, nil
}

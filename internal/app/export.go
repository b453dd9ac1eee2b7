package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/export"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// exportWork names an exporter's lock and its failures.
func exportWork(which *export.Destination) string { return "export to " + which.Title }

// Exporter returns an exporter that is set up.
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

func (a *App) exporterFollowUps() []followUp {
	return lists.Map(a.exporters, func(which *export.Destination) followUp {
		return followUp{exportWork(which), a.switchedOn(which.Enabled), func(ctx context.Context) error { return a.drainOutbox(ctx, which) }}
	})
}

func (a *App) drainOutbox(ctx context.Context, which *export.Destination) error {
	if count, err := export.Waiting(ctx, a.shelf, which); err != nil || count == 0 {
		return err
	}
	exporter, err := a.Exporter(which)
	if err != nil {
		return err
	}
	return a.withIndex(ctx, func(x *index.Index) error {
		_, err := exporter.Drain(ctx, x, a.Now())
		return err
	})
}

func (a *App) notesOnOutboxes(ctx context.Context) (notes []string) {
	for _, which := range a.exporters {
		if note := a.describeOutbox(ctx, which); note != "" {
			notes = append(notes, note+".")
		}
	}
	return notes
}

// describeOutbox says what waits for an exporter and why, or nothing.
func (a *App) describeOutbox(ctx context.Context, which *export.Destination) string {
	count, _ := export.Waiting(ctx, a.shelf, which) // a diary that cannot be opened has its own message
	if count == 0 {
		return ""
	}
	note := fmt.Sprintf("%s for %s", plural(count, "entry waits", "entries wait"), which.Title)
	if !a.config.Bool(which.Enabled) {
		return note + ", which is switched off"
	}
	if digest := which.Digest(a.config); digest != "" {
		return note + "'s " + digest + " digest"
	}
	return fmt.Sprintf("%s; `git diary export %s --waiting` sends now", note, which.Name)
}

// checkExporters uses no network.
func (a *App) checkExporters(ctx context.Context) (findings []health.Finding) {
	for _, which := range a.exporters {
		if !a.config.Bool(which.Enabled) {
			continue
		}
		if _, err := a.Exporter(which); err != nil {
			findings = append(findings, failed(err.Error(), ""))
		} else {
			findings = append(findings, passed(cmp.Or(a.describeOutbox(ctx, which), which.Title+" gets new entries, and none is waiting")))
		}
	}
	return findings
}

// exported is what an exporter has been given, whether or not it is still switched on.
func (a *App) exported(which *export.Destination) keptCopy {
	return keptCopy{
		inUse: func(context.Context) bool {
			return a.config.Bool(which.Enabled) || export.HasLedger(a.config.Paths, which.Name)
		},
		drop: func(ctx context.Context, ids []string) (string, error) { return a.recallCopies(ctx, which, ids) },
	}
}

// recallCopies takes erased entries off an exporter's pages, and names the copies that remain.
func (a *App) recallCopies(ctx context.Context, which *export.Destination, erased []string) (string, error) {
	paths := a.config.Paths
	unlock, err := background.Lock(ctx, paths.State, exportWork(which)) // a delivery may be under way
	if err != nil {
		return "", err
	}
	defer unlock()
	ledger, err := export.ReadLedger(paths, which.Name)
	if err != nil {
		return "", err
	}
	ids := slices.DeleteFunc(slices.Clone(erased), func(id string) bool { return !ledger.Saw(id) })
	if len(ids) == 0 {
		return "", nil
	}
	if !which.KeepsPages {
		return a.notice(which.Title + " still has " + copiesOf(ids) + ": remove that there."), nil
	}
	err = a.shelf.Outbox.Post(which.Name, ids...)
	if err == nil {
		err = a.drainOutbox(ctx, which)
	}
	background.Note(paths.State, exportWork(which), err)
	ledger, badLedger := export.ReadLedger(paths, which.Name)
	if err = errors.Join(err, badLedger); err != nil {
		return "", fmt.Errorf("%s still has %s, until `git diary export %s --waiting` succeeds: %w", which.Title, copiesOf(ids), which.Name, err)
	}
	switch edited := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !ledger.Edited(id) }); {
	case len(edited) > 0:
		return a.notice(which.Title + " still has " + copiesOf(edited) + ", which you have edited: remove that there."), nil
	case which.History:
		return a.notice(which.Erased + " " + copiesOf(ids) + "."), nil
	}
	return which.Erased + ".", nil
}

func copiesOf(ids []string) string {
	if len(ids) == 1 {
		return "a copy of entry " + ids[0]
	}
	return "copies of " + plural(len(ids), "entry", "entries")
}

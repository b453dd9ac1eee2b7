package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/exchange/export"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/health"
)

func (a *App) exporterFollowUps() (list []followUp) {
	for _, which := range a.exporters {
		list = append(list, followUp{exportWork(which), a.switchedOn(which.Enabled), func(ctx context.Context) error { return a.drainOutbox(ctx, which) }})
	}
	return list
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

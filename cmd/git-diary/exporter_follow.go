package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/export"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/health"
)

func init() {
	for _, which := range config.Exporters() {
		followUps = append(followUps, followUp{
			name:    exportWork(which),
			enabled: func(_ context.Context, shelf *diary.Shelf) bool { return shelf.Config().Bool(which.Enabled) },
			run:     func(ctx context.Context, c *call, shelf *diary.Shelf) error { return c.drainOutbox(ctx, shelf, which) },
		})
	}
	statusNotes = append(statusNotes, func(ctx context.Context, _ *call, shelf *diary.Shelf) (notes []string) {
		for _, which := range config.Exporters() {
			if note := describeOutbox(ctx, shelf, which); note != "" {
				notes = append(notes, note+".")
			}
		}
		return notes
	})
	checks = append(checks, checkExporters)
}

func (c *call) drainOutbox(ctx context.Context, shelf *diary.Shelf, which config.Exporter) error {
	if count, err := export.Waiting(ctx, shelf, which); err != nil || count == 0 {
		return err
	}
	exporter, err := export.Open(shelf.Config(), shelf, which, c.pageStyle())
	if err != nil {
		return err
	}
	x, err := index.Open(ctx, shelf.Config(), shelf, nil)
	if err != nil {
		return err
	}
	defer x.Close()
	_, err = exporter.Drain(ctx, x, time.Now())
	return err
}

// describeOutbox says what waits for an exporter and why, or nothing.
func describeOutbox(ctx context.Context, shelf *diary.Shelf, which config.Exporter) string {
	count, _ := export.Waiting(ctx, shelf, which) // a diary that cannot be opened has its own message
	if count == 0 {
		return ""
	}
	note := fmt.Sprintf("%s for %s", plural(count, "entry waits", "entries wait"), which.Title)
	if !shelf.Config().Bool(which.Enabled) {
		return note + ", which is switched off"
	}
	for _, chat := range []config.Chat{config.Slack, config.Discord} {
		if digest := shelf.Config().Get(chat.Digest); chat.Name == which.Name && digest != chat.Digest.Default {
			return note + "'s " + digest + " digest"
		}
	}
	return fmt.Sprintf("%s; `git diary export %s --waiting` sends now", note, which.Name)
}

// checkExporters uses no network.
func checkExporters(ctx context.Context, c *call, shelf *diary.Shelf) (findings []health.Finding) {
	for _, which := range config.Exporters() {
		if !shelf.Config().Bool(which.Enabled) {
			continue
		}
		finding := health.Finding{Level: health.OK, What: which.Title + " gets new entries, and none is waiting"}
		if _, err := export.Open(shelf.Config(), shelf, which, c.pageStyle()); err != nil {
			finding.Level, finding.What = health.Fail, err.Error()
		} else if note := describeOutbox(ctx, shelf, which); note != "" {
			finding.What = note
		}
		findings = append(findings, finding)
	}
	return findings
}

// exported is what an exporter has been given, whether or not it is still switched on.
func exported(which config.Exporter) keptCopy {
	return keptCopy{
		inUse: func(_ context.Context, shelf *diary.Shelf) bool {
			return shelf.Config().Bool(which.Enabled) || export.HasLedger(shelf.Config().Paths, which.Name)
		},
		drop: func(ctx context.Context, c *call, shelf *diary.Shelf, ids []string) error {
			return c.recallCopies(ctx, shelf, which, ids)
		},
	}
}

// recallCopies takes erased entries off an exporter's pages, and names the copies that remain.
func (c *call) recallCopies(ctx context.Context, shelf *diary.Shelf, which config.Exporter, erased []string) error {
	paths := shelf.Config().Paths
	unlock, err := background.Lock(ctx, paths.State, exportWork(which)) // a delivery may be under way
	if err != nil {
		return err
	}
	defer unlock()
	ledger, err := export.ReadLedger(paths, which.Name)
	if err != nil {
		return err
	}
	ids := slices.DeleteFunc(slices.Clone(erased), func(id string) bool { return !ledger.Saw(id) })
	if len(ids) == 0 {
		return nil
	}
	copies := func(ids []string) string {
		if len(ids) == 1 {
			return "a copy of entry " + ids[0]
		}
		return "copies of " + plural(len(ids), "entry", "entries")
	}
	if !export.KeepsPages(which) {
		c.tell("%s still has %s: remove that there.", which.Title, copies(ids))
		return nil
	}
	if err = shelf.Outbox.Post(which.Name, ids...); err == nil {
		err = c.drainOutbox(ctx, shelf, which)
	}
	background.Note(paths.State, exportWork(which), err)
	ledger, badLedger := export.ReadLedger(paths, which.Name)
	if err = errors.Join(err, badLedger); err != nil {
		return fmt.Errorf("%s still has %s, until `git diary export %s --waiting` succeeds: %w", which.Title, copies(ids), which.Name, err)
	}
	if edited := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !ledger.Edited(id) }); len(edited) > 0 {
		c.tell("%s still has %s, which you have edited: remove that there.", which.Title, copies(edited))
	} else if which.Name == config.GitHub.Name {
		c.tell("The pages in GitHub are up to date, but that repository's history still has %s.", copies(ids))
	} else {
		c.note("The notes in %s are up to date.", which.Title)
	}
	return nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/sync"
)

const beyondRecall = "Copies that a git host, a backup or a person has kept cannot be recalled"

// idsOf names each entry once, though it may be in two diaries.
func idsOf(entries []diary.Removal) (ids []string) {
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// nameStrays comes before the question whether to erase.
func (c *call) nameStrays(ctx context.Context, shelf *diary.Shelf, entries []diary.Removal) error {
	strays, err := shelf.Eraser.Strays(ctx, entries)
	if len(strays) > 0 {
		c.note("Erasing also removes these, since they could keep the text alive:")
	}
	for _, stray := range strays {
		c.note("  %s", stray)
	}
	return err
}

// erase gives orders, and obeys them on this machine. If it returns nil, the diaries here do.
func (c *call) erase(ctx context.Context, shelf *diary.Shelf, list []orders.Order) error {
	if err := shelf.Rules.Give(ctx, list...); err != nil {
		return err
	}
	if err := shelf.Eraser.Reconcile(ctx, true); err != nil {
		return fmt.Errorf("it is not yet gone, but the order stands, and any later command goes on with it: %w", err)
	}
	return nil
}

// eraseRemotes carries an erasure to every remote at once, and says that it is
// gone only where a fetch has shown that. Teammates' entries keep it in some diaries.
func (c *call) eraseRemotes(ctx context.Context, shelf *diary.Shelf, entries []diary.Removal, teammates []diary.Holder) error {
	diaries, err := shelf.Diaries(ctx)
	diaries = slices.DeleteFunc(withRemote(diaries), func(d *diary.Diary) bool { return !isErasing(ctx, d) })
	failures := map[*diary.Diary]error{}
	// A second round hands on what the first has learnt from a later remote.
	for _, d := range slices.Concat(diaries, diaries) {
		if failures[d] == nil && isErasing(ctx, d) && !d.HasLeft() {
			untouched := !slices.ContainsFunc(entries, func(e diary.Removal) bool { return e.Diary == d.Name })
			var result sync.Result
			result, failures[d] = d.Sync(ctx, diary.SyncOptions{OnlyErasures: untouched})
			for _, note := range result.Notes {
				c.note("%s: %s", d.Name, note)
			}
		}
	}
	var unsynced error
	for _, d := range diaries {
		failure := failures[d]
		if failure != nil {
			unsynced = errors.Join(unsynced, fmt.Errorf("diary %s: %w", d.Name, failure))
		}
		switch {
		case isErasing(ctx, d):
			failure = errors.Join(failure, notYetGone(d))
		case slices.ContainsFunc(teammates, func(h diary.Holder) bool { return h.Diary == d.Name }):
			c.say("It is gone from your log on the remote of diary %s.", d.Name)
		default:
			c.say("It is gone from the remote of diary %s. Other clones drop it when they sync.", d.Name)
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("diary %s: %w", d.Name, failure))
		}
	}
	if len(failures) > 0 {
		background.Note(shelf.Config().State, syncJob, unsynced)
	}
	return err
}

func isErasing(ctx context.Context, d *diary.Diary) bool {
	standing, err := d.Standing(ctx)
	return err != nil || standing != nil && standing.Erasing
}

func notYetGone(d *diary.Diary) error {
	if d.HasLeft() {
		return errors.New("the purge is incomplete: you were removed from that team, so its remote keeps your entries; " +
			"an admin can erase them with `git diary team remove-member --drop-log`")
	}
	return errors.New("the purge is incomplete: the remote may hold the text until `git diary sync` succeeds")
}

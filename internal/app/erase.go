package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Erasure is a delete, purge or scrub that the user has yet to confirm. [App.PlanDelete] and [App.PlanScrub] make one.
type Erasure struct {
	Entries   []diary.Removal // the user's own that it changes
	Followers []string        // those of them that were not named, but are made from one that was
	Teammates []diary.Holder  // whose entries hold a scrubbed text
	Strays    []string        // refs and files that go too, since they could keep the text alive
	// RaisesFormat is set if members with an earlier release will have to upgrade.
	RaisesFormat bool

	orders      []orders.Order
	fromHistory bool
}

// IDs names each entry once, though it may be in two diaries.
func (e *Erasure) IDs() []string { return idsOf(e.Entries) }

func idsOf(entries []diary.Removal) (ids []string) {
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Erased is how far an erasure has got.
type Erased struct {
	Here      bool     // the diaries on this machine obey it
	SyncNotes []string // what happened on the way to the remotes
	Remotes   []string // the diaries whose remotes were seen to obey it
	Copies    []string // what the user must know about mirrors and exporters
}

// Erase gives the orders, which stand from then on. It obeys them on this
// machine, carries them to the remotes if they concern the history, and takes
// the entries out of every copy. What fails after the first step, any later run goes on with.
func (a *App) Erase(ctx context.Context, e *Erasure) (done Erased, err error) {
	if err := a.shelf.Rules.Give(ctx, e.orders...); err != nil {
		return done, err
	}
	if err := a.shelf.Eraser.Reconcile(ctx, true); err != nil { // waiting, if a diary is busy
		return done, fmt.Errorf("it is not yet gone, but the order stands, and any later command goes on with it: %w", err)
	}
	done.Here, a.changed = true, true
	if e.fromHistory {
		done.SyncNotes, done.Remotes, err = a.eraseRemotes(ctx, e.Entries)
	}
	if len(e.Entries) == 0 { // a scrubbed text may be in no entry yet
		err = errors.Join(err, a.scribe().DropWords(ctx))
	}
	var unreconciled error
	done.Copies, unreconciled = a.reconcileCopies(ctx)
	return done, errors.Join(err, unreconciled)
}

// eraseRemotes syncs each diary that is erasing. A remote is clean only once a fetch has shown that.
func (a *App) eraseRemotes(ctx context.Context, entries []diary.Removal) (notes, clean []string, err error) {
	diaries, err := a.shelf.Diaries(ctx)
	diaries = slices.DeleteFunc(withRemote(diaries), func(d *diary.Diary) bool { return !isErasing(ctx, d) })
	failures := map[*diary.Diary]error{}
	// A second round hands on what the first has learnt from a later remote.
	for _, d := range slices.Concat(diaries, diaries) {
		if failures[d] != nil || !isErasing(ctx, d) || d.HasLeft() {
			continue
		}
		untouched := !slices.ContainsFunc(entries, func(e diary.Removal) bool { return e.Diary == d.Name })
		result, failure := d.Sync(ctx, diary.SyncOptions{OnlyErasures: untouched})
		failures[d] = failure
		notes = append(notes, a.notesOf(d, result)...)
	}
	var unsynced error
	for _, d := range diaries {
		failure := failures[d]
		unsynced = errors.Join(unsynced, inDiary(d, failure))
		if isErasing(ctx, d) {
			failure = errors.Join(failure, notYetGone(d))
		} else {
			clean = append(clean, d.Name)
		}
		err = errors.Join(err, inDiary(d, failure))
	}
	if len(failures) > 0 {
		background.Note(a.config.State, SyncJob, unsynced)
	}
	return notes, clean, err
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

// finishErasures is for any command that opens the diaries. It leaves the copies, which may need a network, to a worker.
func (a *App) finishErasures(ctx context.Context) error {
	a.shelf.Rules.Orders(ctx) // an edit to the config file becomes an order
	err := a.shelf.Eraser.Reconcile(ctx, false)
	switch erased := a.shelf.Eraser.Erased(); {
	case len(erased.IDs) == 0:
		return err
	case len(a.copiesInUse(ctx)) == 0:
		return errors.Join(err, erased.Done())
	}
	return errors.Join(err, a.startWorker())
}

// keptCopy is a place outside the diaries that may hold entries. The index is not among them: it goes with the text.
type keptCopy struct {
	inUse func(context.Context) bool
	// drop takes entries out. It returns what the user must know, or "".
	drop func(ctx context.Context, ids []string) (string, error)
}

// copiesInUse is the one list of all that an erasure must reach.
func (a *App) copiesInUse(ctx context.Context) []keptCopy {
	copies := []keptCopy{a.toldWords(), a.rewritten(a.mirrorFollowUp()), a.rewritten(a.journalFolderFollowUp()), a.rewritten(a.todoLogFollowUp()), a.rebuiltCopies()}
	copies = append(copies, lists.Map(a.exporters, a.exported)...)
	return slices.DeleteFunc(copies, func(kept keptCopy) bool { return !kept.inUse(ctx) })
}

// rewritten is a copy that a follow-up writes from the diaries as they stand.
func (a *App) rewritten(f followUp) keptCopy {
	return keptCopy{inUse: f.enabled, drop: func(ctx context.Context, _ []string) (string, error) {
		if err := a.run(ctx, f); err != nil {
			return "", fmt.Errorf("the %s may still hold what was erased: %w", f.name, err)
		}
		return "", nil
	}}
}

// reconcileCopies takes what was erased, here or on another machine, out of
// every copy. One that fails stops no other, and is tried again by any later run.
func (a *App) reconcileCopies(ctx context.Context) (notes []string, err error) {
	erased := a.shelf.Eraser.Erased()
	if len(erased.IDs) == 0 {
		return nil, nil
	}
	for _, kept := range a.copiesInUse(ctx) {
		note, failure := kept.drop(ctx, erased.IDs)
		err = errors.Join(err, failure)
		if note != "" {
			notes = append(notes, note)
		}
	}
	if err != nil {
		return notes, err
	}
	return notes, erased.Done()
}

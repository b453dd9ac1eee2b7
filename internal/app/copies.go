package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// keptCopy is a place outside the diaries that may hold entries. The index is not among them: it goes with the text.
type keptCopy struct {
	inUse func(context.Context) bool
	// drop takes entries out. It returns what the user must know, or "".
	drop func(ctx context.Context, ids []string) (string, error)
}

// copiesInUse is the one list of all that an erasure must reach.
func (a *App) copiesInUse(ctx context.Context) []keptCopy {
	copies := []keptCopy{a.rewritten(a.mirrorFollowUp()), a.rewritten(a.journalFolderFollowUp()), a.rewritten(a.todoLogFollowUp())}
	for _, which := range a.exporters {
		copies = append(copies, a.exported(which))
	}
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

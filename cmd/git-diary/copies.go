package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/background"
)

// keptCopy is a place outside the diaries that may hold entries. The index is not among them: it goes with the text.
type keptCopy struct {
	inUse func(context.Context, *diary.Shelf) bool
	drop  func(ctx context.Context, c *call, shelf *diary.Shelf, ids []string) error
}

// keptCopies is the one list of all that an erasure must reach.
func keptCopies() []keptCopy {
	copies := []keptCopy{rewritten(mirrorFollowUp()), rewritten(journalFolderFollowUp()), rewritten(todoLogFollowUp())}
	for _, which := range config.Exporters() {
		copies = append(copies, exported(which))
	}
	return copies
}

// rewritten is a copy that a follow-up writes from the diaries as they stand.
func rewritten(f followUp) keptCopy {
	return keptCopy{inUse: f.enabled, drop: func(ctx context.Context, c *call, shelf *diary.Shelf, _ []string) error {
		if err := background.Run(ctx, shelf.Config().State, f.name, func() error { return f.run(ctx, c, shelf) }); err != nil {
			return fmt.Errorf("the %s may still hold what was erased: %w", f.name, err)
		}
		return nil
	}}
}

func copiesInUse(ctx context.Context, shelf *diary.Shelf) []keptCopy {
	return slices.DeleteFunc(keptCopies(), func(kept keptCopy) bool { return !kept.inUse(ctx, shelf) })
}

// reconcileCopies takes what was erased, here or on another machine, out of
// every copy. One that fails stops no other, and is tried again by any later run.
func (c *call) reconcileCopies(ctx context.Context, shelf *diary.Shelf) (err error) {
	erased := shelf.Eraser.Erased()
	if len(erased.IDs) == 0 {
		return nil
	}
	for _, kept := range copiesInUse(ctx, shelf) {
		err = errors.Join(err, kept.drop(ctx, c, shelf, erased.IDs))
	}
	if err != nil {
		return err
	}
	return erased.Done()
}

// finishErasures is for any command that opens the diaries. It leaves the copies, which may need a network, to a worker.
func (s *session) finishErasures(ctx context.Context, shelf *diary.Shelf) error {
	shelf.Rules.Orders(ctx) // an edit to the config file becomes an order
	err := shelf.Eraser.Reconcile(ctx, false)
	switch erased := shelf.Eraser.Erased(); {
	case len(erased.IDs) == 0:
		return err
	case len(copiesInUse(ctx, shelf)) == 0:
		return errors.Join(err, erased.Done())
	}
	return errors.Join(err, s.wake())
}

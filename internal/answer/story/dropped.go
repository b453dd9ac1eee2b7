package story

import (
	"context"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
)

// findAttempts marks the turns of a session whose work was taken back, and those that took it back.
// Lines that are merely missing may have gone to another branch, so a later turn must show what became of them.
func (t *teller) findAttempts(ctx context.Context, turns []*turn) (err error) {
	if len(t.answer.Commits) == 0 {
		return nil
	}
	t.result.dateStart(ctx)
	for i, turn := range turns {
		written := slices.DeleteFunc(t.changes(turn), func(f entry.File) bool { return len(f.LineHashes) == 0 })
		for _, file := range written {
			if err := t.judge(ctx, turn, file, turns[i+1:]); err != nil {
				return err
			}
		}
		isWhole := len(turn.dropped) > 0 && len(turn.dropped) == len(written)
		isAnswered := turn.undoneBy != nil && turn.undoneBy.previous == turn && objects(turn.undoneBy)
		if !isWhole && (turn.role != kept || !isAnswered) {
			turn.dropped, turn.undoneBy = nil, nil // such as a scratch file
			continue
		}
		turn.partly = !isWhole
		if turn.role != kept {
			if turn.role, err = t.ifAdmitted(ctx, turn.Item, attempt); err != nil {
				return err
			}
		}
		if by := turn.undoneBy; by.role == other && !commitsOtherWork(by) && t.onlyUndoes(by) || by.role == talk {
			if by.role, err = t.ifAdmitted(ctx, by.Item, undoing); err != nil {
				return err
			}
		}
	}
	return nil
}

// judge notes a file as dropped if a turn's lines in it are gone, and a later turn accounts for that.
func (t *teller) judge(ctx context.Context, turn *turn, file entry.File, later []*turn) error {
	by := t.undoer(turn, file.Path, later)
	if by == nil {
		return nil
	}
	gone, err := t.result.lacks(ctx, turn, file, objects(by))
	if gone {
		turn.dropped = append(turn.dropped, file)
		if turn.undoneBy == nil {
			turn.undoneBy = by
		}
	}
	return err
}

// undoer returns the later turn on the same branch that took back a change to a file, if it is gone.
// Of those that changed the file again, that is the first in which the user objects.
func (t *teller) undoer(of *turn, path string, later []*turn) (first *turn) {
	isNext := true // no work lies between
	for _, turn := range later {
		if turn.Branch != of.Branch {
			break
		}
		changes := t.changes(turn)
		touches := slices.ContainsFunc(changes, func(f entry.File) bool { return f.Path == path }) || restores(turn.Entry, path)
		if touches && objects(turn) || isNext && undoes(turn) {
			return turn
		}
		if touches && first == nil {
			first = turn
		}
		isNext = isNext && len(changes) == 0
	}
	return first
}

func objects(t *turn) bool { return slices.ContainsFunc(t.Prompts, describe.Corrects) }

func undoes(t *turn) bool { return slices.ContainsFunc(t.Prompts, describe.Undoes) }

// restores reports whether a turn had git throw away the changes to a file.
func restores(e *entry.Entry, path string) bool {
	return slices.ContainsFunc(e.Commands, func(c entry.Command) bool {
		names := strings.Contains(c.Command, path) || strings.Contains(c.Command+" ", " . ")
		byPath := strings.Contains(c.Command, "git restore ") && !strings.Contains(c.Command, "--staged") || strings.Contains(c.Command, "git checkout ")
		return names && byPath || strings.Contains(c.Command, "git reset --hard")
	})
}

func (t *teller) onlyUndoes(turn *turn) bool {
	return undoes(turn) || !slices.ContainsFunc(t.changes(turn), func(f entry.File) bool { return len(f.LineHashes) > 0 })
}

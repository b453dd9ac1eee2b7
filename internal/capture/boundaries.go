package capture

import (
	"context"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
)

// A diary may have divided a session into other turns than its reader does. What
// it holds must then not count twice, and what it has erased must not come back.

// wasErased reports whether a turn went as a part of the one before it.
func wasErased(book *orders.Book, turn *agent.Turn) bool {
	return turn.SplitOff && book.During(turn.Session, turn.Start) != nil
}

// extentOf lets a turn amend an entry that holds the next turn too, though it covers less.
func (p *pass) extentOf(ctx context.Context, turn, next *agent.Turn) (int64, error) {
	const beyondAnyTurn = 1 << 40
	extent := turn.Extent()
	if next == nil || !next.SplitOff {
		return extent, nil
	}
	status, err := p.status(ctx, turn.Start, turn.ID(), extent+diary.StepsExtent+1)
	if status == diary.Unchanged {
		extent += beyondAnyTurn
	}
	return extent, err
}

package capture

import (
	"context"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
)

// A diary may have divided a session into other turns than its reader does. What
// it holds must then not count twice, and what it has erased must not come back.

// keepingApart returns a reader for which whatever is known as a turn stays one.
func keepingApart(reader agent.Reader, known agent.Known) agent.Reader {
	if regrouper, ok := reader.(agent.Regrouper); ok {
		return regrouper.KeepingApart(known)
	}
	return reader
}

// knows takes a diary that cannot be read for one that has the turn. Recording then meets that fault.
func (p *pass) knows(ctx context.Context) agent.Known {
	return func(id string, began time.Time) bool {
		status, err := p.status(ctx, began, id, 0)
		return err != nil || status != diary.Added
	}
}

// held finds nothing in a diary that cannot be read. Recording then meets that fault.
func (p *pass) held(ctx context.Context) agent.Held {
	return func(id string, began time.Time) agent.Holding {
		holdings, err := p.holdings()
		if err != nil {
			return agent.Holding{}
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		stored, extent, found := holdings.Peek(ctx, began, id)
		holding := agent.Holding{Found: found, Extent: extent, Sealed: found && stored == nil}
		if stored != nil {
			for _, tokens := range stored.Tokens {
				holding.Tokens.Add(tokens)
			}
		}
		return holding
	}
}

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

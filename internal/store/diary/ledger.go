package diary

import (
	"context"
	"time"

	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/repo"
)

// Ledger answers whether turns are recorded, as the diaries stood when it was
// made. It needs no key and no lock, and is not safe for concurrent use.
type Ledger struct {
	logs []*ownLog
	book *orders.Book
}

// Ledger returns a ledger of the user's logs.
func (s *Shelf) Ledger(ctx context.Context) (*Ledger, error) {
	diaries, err := s.Diaries(ctx)
	if err != nil {
		return nil, err
	}
	logs, err := ownLogs(diaries)
	return &Ledger{logs: logs, book: s.Orders(ctx)}, err
}

// Status returns what recording an entry of that extent would do, privacy rules aside.
func (l *Ledger) Status(ctx context.Context, start time.Time, id string, extent int64) (Status, error) {
	if order := l.book.On(id); order != nil {
		return statusUnder(order), nil
	}
	status := Added
	for i, log := range l.logs {
		held, err := log.holding(ctx, start, id)
		switch {
		case err != nil:
			return "", err
		case held == nil:
		case held.file.Form == repo.Tombstone:
			return Deleted, nil
		case held.last.Extent < extent && status != Unchanged:
			status = Amended
		case held.last.Extent >= extent && (i == 0 || status == Added):
			status = Unchanged
		}
	}
	return status, nil
}

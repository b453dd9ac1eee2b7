package diary

import (
	"context"
	"time"

	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/repo"
)

// Holdings answer whether turns are recorded, as the diaries stood when they were
// made. They need no key and no lock, and are not safe for concurrent use.
type Holdings struct {
	logs []*ownLog
	book *orders.Book
}

// Holdings returns what the user's logs hold.
func (r *Reader) Holdings(ctx context.Context) (*Holdings, error) {
	diaries, err := r.shelf.Diaries(ctx)
	if err != nil {
		return nil, err
	}
	logs, err := ownLogs(diaries)
	return &Holdings{logs: logs, book: r.shelf.Rules.Orders(ctx)}, err
}

// Status returns what recording an entry of that extent would do, privacy rules aside.
func (h *Holdings) Status(ctx context.Context, start time.Time, id string, extent int64) (Status, error) {
	if order := h.book.On(id); order != nil {
		return statusUnder(order), nil
	}
	status := Added
	for i, log := range h.logs {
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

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

// Removal is an entry of the user's that a diary holds, or has a tombstone for.
type Removal struct {
	Diary, ID string
	Began     time.Time
	Deleted   bool

	blob repo.Hash
}

// Locate finds the user's entries whose id starts with one of the prefixes, in
// every diary, tombstones included. It needs no key.
func (r *Reader) Locate(ctx context.Context, prefixes ...string) ([]Removal, error) {
	holdings, err := r.Holdings(ctx)
	if err != nil {
		return nil, err
	}
	wanted, lengths := map[string]bool{}, map[int]bool{}
	for _, prefix := range prefixes {
		wanted[prefix], lengths[len(prefix)] = true, true
	}
	var found []Removal
	for _, log := range holdings.logs {
		files, err := log.changedFiles(repo.Hash{}, log.tip)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			for length := range lengths {
				if length <= len(file.ID) && wanted[file.ID[:length]] {
					found = append(found, Removal{
						Diary: log.Name, ID: file.ID, Began: file.Time, Deleted: file.Form == repo.Tombstone, blob: file.Blob,
					})
					break
				}
			}
		}
	}
	return found, nil
}

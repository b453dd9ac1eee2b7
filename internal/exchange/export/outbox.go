package export

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/when"
)

// Waiting counts the entries in an exporter's outbox.
func Waiting(ctx context.Context, shelf *diary.Shelf, to *Destination) (int, error) {
	parcels, err := shelf.Outbox.List(ctx, to.Name)
	return len(idsOf(parcels)), err
}

func idsOf(parcels []diary.Parcel) []string {
	ids, _ := lists.Group(parcels, func(parcel diary.Parcel) string { return parcel.ID })
	return slices.Sorted(slices.Values(ids))
}

// Drain delivers what waits in the outbox, and returns how many entries have
// arrived. One that fails stays there, however often it does.
func (e *Exporter) Drain(ctx context.Context, x *index.Index, now time.Time) (int, error) {
	parcels, err := e.shelf.Outbox.List(ctx, e.Name)
	if err != nil || len(parcels) == 0 {
		return 0, err
	}
	ledger, err := ReadLedger(e.config.Paths, e.Name)
	if err != nil {
		return 0, err
	}
	ids := idsOf(parcels)
	items, err := e.fetch(ctx, x, ids, ledger)
	if err != nil {
		return 0, err
	}
	wanted := map[string]bool{}
	for _, item := range items {
		wanted[item.ID] = true
	}
	gone := slices.DeleteFunc(ids, func(id string) bool { return wanted[id] || !e.KeepsPages || !ledger.Holds(id) })
	for _, id := range gone {
		wanted[id] = true
	}
	for _, b := range e.batches(items, now) {
		b.gone, b.ledger = gone, ledger
		err = errors.Join(e.target.send(ctx, b), ctx.Err())
		if err != nil {
			break
		}
	}
	for _, parcel := range parcels {
		if !wanted[parcel.ID] || ledger.arrived[parcel.ID] {
			err = errors.Join(err, parcel.Done())
		}
	}
	return len(ledger.arrived), err
}

// fetch returns those of some entries that are still there, and still to be sent.
func (e *Exporter) fetch(ctx context.Context, x *index.Index, ids []string, ledger *Ledger) (items []index.Item, err error) {
	if _, err := x.Refresh(ctx); err != nil {
		return nil, err
	}
	for _, id := range ids {
		if e.Posts && ledger.Has(id) {
			continue
		}
		item, err := x.Get(ctx, id, index.Filter{Kinds: entry.Kinds(), Alone: true})
		if err == nil {
			items = append(items, item)
			continue
		}
		if !errors.Is(err, index.ErrNotFound) {
			return nil, err
		}
		held, err := e.shelf.Reader.Locate(ctx, id)
		unreadable := len(x.Problems()) > 0 && len(held) > 0 && !held[0].Deleted
		if err != nil || unreadable {
			return nil, errors.Join(err, errors.Join(x.Problems()...)) // it must wait until it can be read
		}
	}
	slices.SortStableFunc(items, func(a, b index.Item) int { return a.Time.Compare(b.Time) })
	return e.permitted(ctx, x, items)
}

// batches holds back the entries of a day or week whose digest is not due.
func (e *Exporter) batches(items []index.Item, now time.Time) (batches []batch) {
	digest := e.Digest(e.config)
	if digest == "" {
		return []batch{{items: items}}
	}
	period := func(t time.Time) time.Time {
		year, month, day := t.Local().Date()
		if digest == "weekly" {
			day -= (int(t.Local().Weekday()) + 6) % 7
		}
		return when.Day(year, month, day)
	}
	for i, item := range items {
		if !period(item.Time).Before(period(now)) {
			break
		}
		if i == 0 || !period(item.Time).Equal(period(items[i-1].Time)) {
			batches = append(batches, batch{digest: true})
		}
		last := &batches[len(batches)-1]
		last.items = append(last.items, item)
	}
	return batches
}

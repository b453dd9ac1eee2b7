package orders

import (
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// WithoutField lists, in an entry that is made from a session's turns, those that were erased before it was made.
const WithoutField = "without"

// updatedByField is the session that last changed a preference in the memory.
const updatedByField = "updated_by"

// On returns the strongest order that erases or skips the entry of an id, or nil.
func (b *Book) On(id string) *Order {
	return strongest(b.byID[id])
}

func strongest(list []*Order) *Order {
	for _, kind := range []Kind{Purge, Delete, Skip} {
		if i := slices.IndexFunc(list, func(o *Order) bool { return o.Kind == kind }); i >= 0 {
			return list[i]
		}
	}
	return nil
}

// CanMask reports whether the text that was scrubbed from an entry is known here.
func (b *Book) CanMask(id string) bool {
	return slices.ContainsFunc(b.byID[id], func(o *Order) bool { return o.Kind == Masked })
}

// HasSessions reports whether any order can reach an entry of another id.
func (b *Book) HasSessions() bool { return len(b.bySession) > 0 }

// Against returns the strongest order against an entry itself, its session, or a turn that it comes from; or nil.
func (b *Book) Against(e *entry.Entry) *Order {
	against := slices.Clone(b.byID[e.ID])
	for _, order := range b.ofSessions(e) {
		if order.reaches(e) {
			against = append(against, order)
		}
	}
	return strongest(against)
}

func (b *Book) ofSessions(e *entry.Entry) (list []*Order) {
	if len(b.bySession) == 0 {
		return nil
	}
	later, _ := e.Fields[updatedByField].(string)
	for _, session := range slices.Compact([]string{e.Session, later}) {
		if session != "" {
			list = append(list, b.bySession[sessionDigest(session)]...)
		}
	}
	return list
}

func (o *Order) reaches(e *entry.Entry) bool {
	switch {
	case o.ID == "":
		return !e.Time.After(o.At)
	case e.Kind == entry.KindTurn:
		return e.Source != "" && o.isCopiedIn(e)
	case !IsDerived(e) || o.Kind == Skip: // nothing was made from a turn that was never recorded
		return false
	}
	without, _ := e.Fields[WithoutField].([]any)
	// nightcap's times have no seconds.
	covers := e.End.IsZero() || e.End.Add(time.Minute).After(o.Began)
	return covers && !slices.Contains(without, any(o.ID))
}

// isCopiedIn allows for a tool that takes the time when its hook runs, or reads it in the wrong zone.
func (o *Order) isCopiedIn(e *entry.Entry) bool {
	const slack = time.Minute
	during := e.Time.After(o.Began.Add(-slack)) && (e.Time.Before(o.Began.Add(slack)) || e.Time.Before(o.End.Add(slack)))
	return during || o.Title != "" && o.Title == titleDigest(e.Title)
}

// IsDerived reports whether an entry is made from the turns of its session.
func IsDerived(e *entry.Entry) bool {
	return e.Kind == entry.KindJournal || e.Kind == entry.KindMemory
}

// Without returns the [WithoutField] of an entry that is being made now.
func (b *Book) Without(e *entry.Entry) (ids []any) {
	for _, order := range b.ofSessions(e) {
		if order.ID != "" && order.Kind != Skip && !slices.Contains(ids, any(order.ID)) {
			ids = append(ids, order.ID)
		}
	}
	return ids
}

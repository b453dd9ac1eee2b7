package index

import (
	"cmp"
	"context"
	"time"
)

// Session is the entries of one chat.
type Session struct {
	ID          string
	First, Last Row // of those that the filter chose
	Entries     int
}

// End is when the session was last active.
func (s Session) End() time.Time { return cmp.Or(s.Last.End, s.Last.Time) }

// Sessions groups the entries that a filter chooses, the last active first or,
// with [Filter.Oldest], the first begun. Offset and Limit count sessions.
func (x *Index) Sessions(ctx context.Context, f Filter) ([]Session, error) {
	return read(ctx, x, func(r reader) (sessions []Session) {
		s, order, limit := r.selection(f), "max(n) DESC", -1
		if f.Oldest {
			order = "min(n)"
		}
		if f.Limit > 0 {
			limit = f.Limit
		}
		where, args := s.where(limit, f.Offset)
		for group := range r.query("SELECT session, min(n), max(n), count(*) FROM entries"+where+
			" AND session != '' GROUP BY session ORDER BY "+order+" LIMIT ? OFFSET ?", args...) {
			sessions = append(sessions, Session{
				ID: group.ColumnText(0), First: r.rowAt(group.ColumnInt64(1), f), Last: r.rowAt(group.ColumnInt64(2), f), Entries: group.ColumnInt(3),
			})
		}
		return sessions
	})
}

func (r reader) rowAt(key int64, f Filter) Row {
	for row := range r.rows(&selection{first: key, last: key, scoped: f.Scoped()}, "") {
		return row
	}
	return Row{}
}

package index

import (
	"context"
	"slices"
	"time"
)

// longReach is an hour, in keys. Entries that reach further from their start are few, and have an index of their own.
const longReach = "(3600 << 20)"

// reach is the key of the entry's last moment: its end, or what it spent after that.
func (r *Row) reach() int64 {
	last := keyAt(r.Time)
	if r.End.After(r.Time) {
		last = keyAt(r.End)
	}
	usage, _ := r.Usage()
	for _, u := range usage {
		last = max(last, keyAt(u.Time))
	}
	return last
}

// Overrunning returns, oldest first, the entries that a filter would choose had they not begun before its period,
// and whose end or spending reaches into it, however long after their start.
func (x *Index) Overrunning(ctx context.Context, f Filter) ([]Row, error) {
	return read(ctx, x, func(r reader) []Row { return r.overrunning(f) })
}

func (r reader) overrunning(f Filter) []Row {
	if f.From.IsZero() {
		return nil
	}
	f.From, f.To = time.Time{}, f.From
	return r.outlasting(*r.selection(f))
}

// outlasting returns those entries of a selection that reach past its last key.
func (r reader) outlasting(s selection) []Row {
	s.and("n IN (SELECT n FROM entries WHERE n BETWEEN max(?1, ?2 - " + longReach + ") AND ?2 AND reach > ?2 UNION ALL " +
		"SELECT n FROM entries INDEXED BY entries_long WHERE reach - n > " + longReach + " AND n BETWEEN ?1 AND ?2 AND reach > ?2)")
	return slices.Collect(r.rows(&s, " ORDER BY n"))
}

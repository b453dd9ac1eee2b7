package index

import (
	"context"
	"slices"
	"strings"
)

// Whole returns the filter for all of a session, some of whose entries f has chosen. It keeps only what says who
// may see what: all of f if the results are handed on, and the project if f is wary, as an agent's is.
func (f Filter) Whole() Filter {
	if f.HandedOn {
		f.Oldest, f.Offset, f.Limit = true, 0, 0
		return f
	}
	whole := Filter{
		Diary: f.Diary, Own: f.Own, Personal: f.Personal, Private: f.Private, Wary: f.Wary, Steps: f.Steps, Alone: f.Alone, Oldest: true,
		Withhold: f.Withhold,
	}
	if f.Wary {
		whole.Project = f.Project
	}
	return whole
}

// Leans reports whether the turn's prompt has no point of its own, so that its title comes from elsewhere.
func (r Row) Leans() bool { return r.leans }

// Folder is where the entry's session began.
func (r Row) Folder() string { return r.began }

// SharesFile reports whether two entries have changed the same file.
func (r *Row) SharesFile(other *Row) bool {
	return slices.ContainsFunc(r.touched, func(mine touch) bool {
		return !mine.seen && slices.ContainsFunc(other.touched, func(t touch) bool { return !t.seen && t.actual == mine.actual })
	})
}

// SessionRows returns the entries that a filter chooses in the sessions with those whole ids, oldest first.
func (x *Index) SessionRows(ctx context.Context, f Filter, ids []string) ([]Row, error) {
	return x.rowsWhere(ctx, f, "n IN (SELECT n FROM json_each(?) CROSS JOIN entries ON session = value)", ids)
}

// sequelPrefix links an entry to the session that it continues. It sorts after every hash.
const sequelPrefix = "sequel "

// Sequels returns the entries that a filter chooses among those that continue any of the sessions, oldest first.
func (x *Index) Sequels(ctx context.Context, f Filter, ids []string) ([]Row, error) {
	return x.rowsWhere(ctx, f, "n IN (SELECT n FROM json_each(?) CROSS JOIN links ON hash = '"+sequelPrefix+"' || value)", ids)
}

func (x *Index) rowsWhere(ctx context.Context, f Filter, condition string, ids []string) ([]Row, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return read(ctx, x, func(r reader) []Row {
		s := r.selection(f)
		s.and(condition, ids)
		return slices.Collect(r.rows(s, " ORDER BY n"))
	})
}

// shortestSession is as long as the first group of a UUID.
const shortestSession = 8

// ShortSessions returns, for each id, a start of it that no other session's has.
// Some agents begin an id with the time, so a fixed length would not do.
func (x *Index) ShortSessions(ctx context.Context, ids []string) (map[string]string, error) {
	const neighbours = "SELECT max(session) FROM entries WHERE session < ?1 UNION ALL SELECT min(session) FROM entries WHERE session > ?1"
	return read(ctx, x, func(r reader) map[string]string {
		short := make(map[string]string, len(ids))
		for _, id := range ids {
			length := shortestSession
			for other := range r.query(neighbours, id) {
				for length < len(id) && strings.HasPrefix(other.ColumnText(0), id[:length]) {
					length++
				}
			}
			for length < len(id) && !isAlphanumeric(id[length-1]) {
				length++
			}
			short[id] = id[:min(length, len(id))]
		}
		return short
	})
}

func isAlphanumeric(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

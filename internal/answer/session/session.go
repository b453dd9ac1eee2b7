// Package session finds, lists and titles sessions. A filter chooses a session by any of its entries,
// and the session is then given whole, as far as [index.Filter.Whole] allows.
package session

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Key names a session. Each member's entries are their own word, so two members never share one.
type Key struct{ ID, Member string }

// KeyOf returns the key of an entry's session.
func KeyOf(item index.Item) Key { return Key{item.Session, item.Member} }

func keyOfRow(row index.Row) Key { return Key{row.Session, row.Member} }

// Session is one chat of one member.
type Session struct {
	Key
	Short string // a start of its id that is enough to name it
	Own   bool   // it is the user's
	Title string

	// These are as in the last turn, or in a list, the last entry that the filter chose.
	Agent, Project, Branch string
	Latest                 time.Time // when that began

	Time, End      time.Time
	Turns          int
	Commits        []entry.Commit
	Added, Removed int

	Continues Link   // zero unless it was rebuilt from another session
	Sequels   []Link // those that were rebuilt from it

	Rows []index.Row // all of its entries, oldest first

	whole  index.Filter
	prices *price.Table
}

// Link leads to another session. Its member is known only of a sequel.
type Link struct {
	Key
	Short string
}

func newSession(rows []index.Row, whole index.Filter) Session {
	s := Session{Key: keyOfRow(rows[0]), Own: rows[0].Own, Title: title(rows), Time: rows[0].Time, Rows: rows, whole: whole}
	for _, row := range rows {
		if row.Kind == entry.KindTurn {
			s.Turns++
		}
		s.Continues.ID = cmp.Or(s.Continues.ID, row.Continues)
		s.End = slices.MaxFunc([]time.Time{s.End, row.Time, row.End}, time.Time.Compare)
		s.Added, s.Removed = s.Added+row.Added, s.Removed+row.Removed
		for _, commit := range row.Commits {
			if !slices.ContainsFunc(s.Commits, func(c entry.Commit) bool { return c.Hash == commit.Hash }) {
				s.Commits = append(s.Commits, commit)
			}
		}
	}
	s.placeAtEnd()
	return s
}

func (s *Session) placeAtEnd() {
	for _, row := range s.Rows {
		if row.Kind == entry.KindTurn || s.Turns == 0 {
			s.placeAt(row)
		}
	}
}

func (s *Session) placeAt(row index.Row) {
	s.Agent, s.Project, s.Branch, s.Latest = cmp.Or(row.Agent, s.Agent), row.Project, row.Branch, row.Time
}

// Cost is that of all the session's entries.
func (s Session) Cost() (cost price.Cost) {
	for i := range s.Rows {
		cost.Add(s.prices.OfRows(s.Rows[i].Usage()))
	}
	return cost
}

// Entries returns the session's entries, oldest first, and then its journal, which looks back on them.
// They have steps if the filter that found it asked for them.
func (s Session) Entries(ctx context.Context, x *index.Index) ([]index.Item, error) {
	f := s.whole
	f.Session = s.ID
	items, err := index.Collect(x.Entries(ctx, f))
	items = slices.DeleteFunc(items, func(item index.Item) bool { return KeyOf(item) != s.Key })
	_, byRole := lists.Group(items, func(item index.Item) bool { return item.Kind == entry.KindJournal })
	return append(byRole[false], byRole[true]...), err
}

// Of returns the sessions that have those whole ids, with their titles. It reads only rows.
func Of(ctx context.Context, x *index.Index, f index.Filter, ids []string) (map[Key]Session, error) {
	ids, f = lists.Union(ids), f.Whole()
	rows, badRows := x.SessionRows(ctx, f, ids)
	sequels, badSequels := x.Sequels(ctx, f, ids)
	linked := lists.Map(rows, func(row index.Row) string { return row.Continues })
	linked = append(linked, lists.Map(sequels, func(row index.Row) string { return row.Session })...)
	short, badShort := x.ShortSessions(ctx, lists.Union(ids, linked...))

	keys, rowsOf := lists.Group(rows, keyOfRow)
	sessions, prices := make(map[Key]Session, len(keys)), x.Prices()
	for _, key := range keys {
		s := newSession(rowsOf[key], f)
		s.Short, s.Continues.Short, s.prices = short[s.ID], short[s.Continues.ID], prices
		for _, row := range sequels {
			sequel := Link{keyOfRow(row), short[row.Session]}
			if row.Continues == s.ID && index.IsSession(row.Session) && !slices.Contains(s.Sequels, sequel) {
				s.Sequels = append(s.Sequels, sequel)
			}
		}
		sessions[key] = s
	}
	return sessions, cmp.Or(badRows, badSequels, badShort)
}

// A listing reads in batches that grow, so that its first lines come at once.
const firstBatch, maxBatch = 32, 512

// List lists the sessions in which a filter chooses an entry, by the newest such entry. Offset and Limit count sessions.
// Unless the filter names kinds, only turns choose one.
func List(ctx context.Context, x *index.Index, f index.Filter) iter.Seq2[Session, error] {
	return func(yield func(Session, error) bool) {
		var batch []index.Row
		flush := func() bool {
			sessions, err := Of(ctx, x, f, lists.Map(batch, func(row index.Row) string { return row.Session }))
			if err != nil {
				yield(Session{}, err)
				return false
			}
			for _, row := range batch {
				s, kept := sessions[keyOfRow(row)] // unless it was erased this very moment
				s.placeAt(row)
				if kept && !yield(s, nil) {
					return false
				}
			}
			batch = batch[:0]
			return true
		}
		size := firstBatch
		for row, err := range onePerSession(ctx, x, f) {
			if err != nil {
				yield(Session{}, err)
				return
			}
			batch = append(batch, row)
			if len(batch) < size {
				continue
			}
			if !flush() {
				return
			}
			size = min(size*4, maxBatch)
		}
		flush()
	}
}

// onePerSession lists the first row that a filter gives of each session.
func onePerSession(ctx context.Context, x *index.Index, f index.Filter) iter.Seq2[index.Row, error] {
	offset, limit := f.Offset, f.Limit
	f.Offset, f.Limit = 0, 0
	if f.Kinds == nil {
		f.Kinds = []entry.Kind{entry.KindTurn}
	}
	return func(yield func(index.Row, error) bool) {
		met := map[Key]bool{}
		for row, err := range x.Rows(ctx, f) {
			if err != nil {
				yield(row, err)
				return
			}
			if met[keyOfRow(row)] || !index.IsSession(row.Session) {
				continue
			}
			met[keyOfRow(row)] = true
			if len(met) > offset && !yield(row, nil) || limit > 0 && len(met) == offset+limit {
				return
			}
		}
	}
}

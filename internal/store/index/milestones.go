package index

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/text/forge"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// The values of an entry's milestone, which the schema's indexes repeat.
const (
	commits = 1 + iota
	opens   // a pull request, for the branch that it is on
	deals   // in any other way with a pull request or a branch
)

func (r Row) milestone() int {
	switch {
	case slices.ContainsFunc(r.Dealings, func(d forge.Dealing) bool { return d.Deed != forge.Opens || d.Branch != "" }):
		return deals
	case len(r.Pulls)+len(r.Dealings) > 0:
		return opens
	}
	return min(len(r.Commits), commits)
}

// MilestonesAround returns, oldest first, the entries that a filter chooses on some branches, and that commit
// or deal with a pull request or a branch. It leaves out those of a period, either end of which may be zero.
func (x *Index) MilestonesAround(ctx context.Context, f Filter, from, to time.Time, branches []string) ([]Row, error) {
	first, last := keysBetween(from, to)
	const by = "entries_milestones WHERE milestone AND n NOT BETWEEN ? AND ? AND branch IN (SELECT value FROM json_each(?))"
	return x.marked(ctx, f, by, first, last, lists.Map(branches, strings.ToLower))
}

// SessionsAround is [Index.SessionRows] without those of a period, either end of which may be zero.
func (x *Index) SessionsAround(ctx context.Context, f Filter, from, to time.Time, sessions []string) ([]Row, error) {
	first, last := keysBetween(from, to)
	const inSessions = "entries_session WHERE session IN (SELECT value FROM json_each(?))"
	const by = inSessions + " AND n < ? UNION ALL SELECT n FROM entries INDEXED BY " + inSessions + " AND n > ?" // two seeks, and no scan of the period
	return x.marked(ctx, f, by, sessions, first, sessions, last)
}

func keysBetween(from, to time.Time) (first, last int64) {
	first, last = math.MinInt64, math.MaxInt64
	if !from.IsZero() {
		first = keyAt(from)
	}
	if !to.IsZero() {
		last = keyAt(to) - 1
	}
	return first, last
}

// Dealers returns, oldest first, the entries that a filter chooses and that deal with a pull request or a branch.
// Of those that only open one, it returns the ones on some branches or in some sessions.
func (x *Index) Dealers(ctx context.Context, f Filter, branches, sessions []string) ([]Row, error) {
	const by = "entries_dealers WHERE milestone > 1 AND (milestone > 2" +
		" OR branch IN (SELECT value FROM json_each(?)) OR session IN (SELECT value FROM json_each(?)))"
	return x.marked(ctx, f, by, lists.Map(branches, strings.ToLower), sessions)
}

// Committers returns, oldest first, all the milestones that a filter chooses.
func (x *Index) Committers(ctx context.Context, f Filter) ([]Row, error) {
	return x.marked(ctx, f, "entries_milestones WHERE milestone")
}

func (x *Index) marked(ctx context.Context, f Filter, by string, args ...any) ([]Row, error) {
	return read(ctx, x, func(r reader) []Row {
		s := r.selection(f)
		s.and("n IN (SELECT n FROM entries INDEXED BY "+by+" AND n BETWEEN ?1 AND ?2)", args...)
		return slices.Collect(r.rows(s, " ORDER BY n"))
	})
}

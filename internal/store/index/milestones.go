package index

import (
	"context"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// Milestones returns, oldest first, the entries that a filter chooses on some branches or in some sessions,
// and that commit or deal with a pull request or a branch.
func (x *Index) Milestones(ctx context.Context, f Filter, branches, sessions []string) ([]Row, error) {
	const condition = "n IN (SELECT n FROM entries INDEXED BY entries_milestones WHERE milestone AND n BETWEEN ?1 AND ?2" +
		" AND (branch IN (SELECT value FROM json_each(?)) OR session IN (SELECT value FROM json_each(?))))"
	return read(ctx, x, func(r reader) []Row {
		s := r.selection(f)
		s.and(condition, lists.Map(branches, strings.ToLower), sessions)
		return slices.Collect(r.rows(s, " ORDER BY n"))
	})
}

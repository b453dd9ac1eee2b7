// Package cost says what agents spent, in money and tokens, by day, project, ticket or the like.
package cost

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Table is the spending of a period. Its rows add up to its total, which is the same by any key.
type Table struct {
	By    work.Key
	Rows  []*Row // days and months in order, and anything else the dearest first
	Total index.Spend
}

// Row is what was spent under one value of the key, which is "" for work that has none.
type Row struct {
	Key string
	index.Spend

	short string // a session's id
	title string
}

// Build adds up what was spent within a filter's period, whenever its turns began. See also [NeedsPieces].
func Build(ctx context.Context, x *index.Index, f index.Filter, by work.Key) (*Table, error) {
	// This chooses what statistics do. No rule for one project changes a sum, so none is paid for.
	f.Personal, f.Wary = index.NoPersonal, f.Project != ""
	spent, err := x.Spending(ctx, f, index.Split(by))
	if err != nil {
		return nil, err
	}
	return NewTable(by, spent), nil
}

// NewTable orders and totals the spending under each value of a key.
func NewTable(by work.Key, spent map[string]*index.Spend) *Table {
	t := &Table{By: by, Rows: make([]*Row, 0, len(spent))}
	for key, spend := range spent {
		t.Rows = append(t.Rows, &Row{Key: key, Spend: *spend})
		t.Total.Add(*spend)
	}
	slices.SortFunc(t.Rows, t.order)
	return t
}

func (t *Table) order(a, b *Row) int {
	switch {
	case t.By.IsDate():
		return strings.Compare(a.Key, b.Key)
	case a.Key == "" || b.Key == "":
		return strings.Compare(b.Key, a.Key)
	case a.Cost.Dollars != b.Cost.Dollars:
		return cmp.Compare(b.Cost.Dollars, a.Cost.Dollars)
	}
	return cmp.Or(cmp.Compare(b.Tokens.Total(), a.Tokens.Total()), strings.Compare(a.Key, b.Key))
}

// NameSessions gives the rows of sessions the titles that people read. It takes far longer than the sums.
func (t *Table) NameSessions(ctx context.Context, x *index.Index, f index.Filter) error {
	if t.By != work.BySession {
		return nil
	}
	f.From, f.To = time.Time{}, time.Time{}
	f.Personal, f.HandedOn = index.NoPersonal, f.Project != "" // one project's table may go to its client
	const batch = 512                                          // a session holds all of its rows
	for rows := range slices.Chunk(t.Rows, batch) {
		sessions, err := session.Of(ctx, x, f, lists.Map(rows, func(row *Row) string { return row.Key }))
		if err != nil {
			return err
		}
		first := map[string]session.Session{} // two members may claim one id
		for _, s := range sessions {
			if other, claimed := first[s.ID]; !claimed || s.Member < other.Member {
				first[s.ID] = s
			}
		}
		for _, row := range rows {
			row.short, row.title = first[row.Key].Short, first[row.Key].Title
		}
	}
	return nil
}

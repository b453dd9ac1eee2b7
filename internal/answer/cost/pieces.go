package cost

import (
	"context"
	"slices"

	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/store/index"
)

// NeedsPieces reports whether only an entry's piece of work has a value for the key.
func NeedsPieces(by work.Key) bool { return by == work.ByTicket || by == work.ByPull }

// BuildOfPieces is [Build] for such a key. Each row takes its title from its dearest piece.
// Nothing is remembered, since a later commit or merge can give old work its ticket.
func BuildOfPieces(ctx context.Context, sources work.Sources, f index.Filter, by work.Key) (*Table, error) {
	f.Personal, f.HandedOn = index.NoPersonal, true // as in a report, so that hours and cost have the same rows
	period, err := sources.Labelled(ctx, f)
	if err != nil {
		return nil, err
	}
	prices := sources.Index.Prices()
	spent, dearest, dollars := map[string]*index.Spend{}, map[string]*work.Piece{}, map[*work.Piece]price.Money{}
	for _, e := range slices.Concat(period.Earlier, period.Entries) {
		spend := e.Spend(prices, &f)
		if spend.IsZero() {
			continue
		}
		key := period.Value(by, e, "")
		if spent[key] == nil {
			spent[key], dearest[key] = new(index.Spend), e.Piece
		}
		spent[key].Add(spend)
		dollars[e.Piece] = dollars[e.Piece].Plus(spend.Cost.Dollars)
		if dollars[e.Piece] > dollars[dearest[key]] {
			dearest[key] = e.Piece
		}
	}
	t := NewTable(by, spent)
	for _, row := range t.Rows {
		if row.Key != "" {
			row.title = sources.Tickets.Without(titleOf(dearest[row.Key]))
		}
	}
	return t, nil
}

func titleOf(p *work.Piece) string {
	line := p.Whole().Headline()
	if line.Kind == work.Routine || line.Kind == work.Places {
		return ""
	}
	return line.Texts[0]
}

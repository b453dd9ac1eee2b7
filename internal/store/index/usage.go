package index

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/price"
)

const atLeastBit, overheadBit = 1, 2

func bitIf(set bool, bit int64) int64 {
	if set {
		return bit
	}
	return 0
}

// encodeUsage keeps an entry's usage, or where it was recorded without any, its sums.
func encodeUsage(e *entry.Entry) string {
	var out encoder
	rows := e.Usage
	if len(rows) == 0 {
		for _, tokens := range e.Tokens {
			rows = append(rows, entry.Usage{Tokens: tokens})
		}
	}
	if len(rows) == 0 {
		return ""
	}
	out.flags(len(e.Usage) > 0)
	encodeList(&out, rows, func(u entry.Usage) {
		after := int64(0)
		if !u.Time.IsZero() {
			after = u.Time.Unix() - e.Time.Unix()
		}
		out.texts(u.Model, u.Speed)
		out.tokens(u.Tokens)
		out.numbers(after, u.CacheWriteHour, u.ContextOver, int64(u.WebSearches))
		out.numbers(bitIf(u.AtLeast, atLeastBit) | bitIf(u.Overhead, overheadBit))
	})
	return string(out)
}

// Usage returns what the entry spent, and when. Unless it is itemised, the rows are only each model's sums, at the entry's start.
func (r *Row) Usage() (rows []entry.Usage, itemised bool) {
	d := decoder{r.spent}
	itemised = d.flag()
	return decodeList(&d, func() entry.Usage {
		model, speed := d.text(), d.text()
		u := entry.Usage{
			Speed: speed, Tokens: d.tokens(model), Time: time.Unix(r.Time.Unix()+d.number(), 0),
			CacheWriteHour: d.number(), ContextOver: d.number(), WebSearches: d.count(),
		}
		marks := d.number()
		u.AtLeast, u.Overhead = marks&atLeastBit != 0, marks&overheadBit != 0
		return u
	}), itemised
}

// modelOf names even a nameless model, so that the models of a [Summary] add up to its total.
func modelOf(u entry.Usage) string { return cmp.Or(u.Model, price.Nameless) }

func (r *Row) models() (names []string) {
	usage, _ := r.Usage()
	for _, u := range usage {
		if u.Total() > 0 && !u.Overhead && !slices.Contains(names, modelOf(u)) {
			names = append(names, modelOf(u))
		}
	}
	return names
}

// Spend is tokens, of no one model, and what they cost.
type Spend struct {
	Tokens entry.Tokens `json:"tokens"`
	Cost   price.Cost   `json:"-"` // each document decides whether its reader sees it
}

// Add adds other to s.
func (s *Spend) Add(other Spend) {
	s.Tokens.Add(other.Tokens)
	s.Cost.Add(other.Cost)
}

// IsZero reports whether nothing was spent. A web search costs money and no token.
func (s Spend) IsZero() bool { return s.Tokens.Total() == 0 && s.Cost.IsZero() }

// Prices returns the table that the index works out costs with. Keep one for a whole answer.
func (x *Index) Prices() *price.Table { return x.config.Prices() }

// Spend returns what the entry spent within a filter's period.
func (r *Row) Spend(prices *price.Table, f *Filter) (total Spend) {
	for u, spent := range r.spending(prices) {
		if f.InPeriod(u.Time) {
			total.Add(spent)
		}
	}
	return total
}

// spending prices each row of the entry's usage. A quarter of an hour may start before the entry, but nothing was spent then.
func (r *Row) spending(prices *price.Table) iter.Seq2[entry.Usage, Spend] {
	return func(yield func(entry.Usage, Spend) bool) {
		usage, itemised := r.Usage()
		for _, u := range usage {
			spent := Spend{u.Tokens, prices.Of(u, itemised)}
			spent.Tokens.Model = ""
			if u.Overhead { // tokens are the conversation's, as in the entry
				spent.Tokens = entry.Tokens{}
			}
			if u.Time.Before(r.Time) {
				u.Time = r.Time
			}
			if !spent.IsZero() && !yield(u, spent) {
				return
			}
		}
	}
}

package index

import (
	"context"
	"math"
	"slices"
)

// Holder is an entry that holds a query.
type Holder struct {
	Row
	InSteps bool // its steps alone do
}

// Holders lists, newest first and with no excerpts, the entries that hold a query's words as they are: up to
// the filter's Limit without their steps, and as many in their steps alone.
func (x *Index) Holders(ctx context.Context, text string, f Filter) ([]Holder, error) {
	q, err := parseQuery(text)
	if err != nil {
		return nil, err
	}
	if err := x.catchUpSteps(ctx, f); err != nil {
		return nil, err
	}
	return read(ctx, x, func(r reader) (holders []Holder) {
		c := r.newContest(f)
		bare := entriesAmong(c.segments)
		inSteps := c.newestIn(c.segments[len(bare):], q)
		s := &selection{first: math.MinInt64, last: math.MaxInt64, form: f.form()}
		s.and("n IN (SELECT value FROM json_each(?))", append(c.newestIn(bare, q), inSteps...))
		for row := range r.rows(s, " ORDER BY n DESC") {
			holders = append(holders, Holder{row, slices.Contains(inSteps, row.key)})
		}
		return holders
	})
}

func (c *contest) newestIn(segments []segment, q query) (keys []int64) {
	demands := c.lookUp(segments, q)
	if demands == nil {
		return nil
	}
	total := c.weighAll(demands)
	defer c.release(total)
	for _, doc := range total.docs {
		total.of[doc] = 1 // among equals, the newest is best
	}
	for doc := range c.best(total, c.orderCheck(demands)) {
		keys = append(keys, c.docs[doc].key)
		if len(keys) == c.filter.wanted() {
			break
		}
	}
	return keys
}

package landed

import (
	"context"
	"slices"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/store/orders"
)

// erased returns the commits whose entries were deleted, purged or skipped, and those from the time of a turn that was.
// The repository still has their subjects, which must not come back from there.
func (p *project) erased(ctx context.Context) (erased []*node) {
	book := p.shelf.Rules.Orders(ctx)
	given := slices.DeleteFunc(book.Of(orders.Skip, orders.Delete, orders.Purge), func(o *orders.Order) bool {
		return o.ID == "" || o.Began.Before(p.since)
	})
	if len(given) == 0 {
		return nil
	}
	byID := map[string]*node{}
	for _, n := range p.nodes {
		byID[agent.CommitID(n.Hash)] = n
	}
	for _, order := range given {
		named := byID[order.ID]
		for _, n := range p.nodes {
			if n.isErasedBy(order, named) {
				erased = append(erased, n)
			}
		}
	}
	return erased
}

// isErasedBy takes the commit that the order names, if that is here. Otherwise only the time tells, which a copy keeps.
func (n *node) isErasedBy(order *orders.Order, named *node) bool {
	switch {
	case named != nil:
		return n.sameAuthoring(named) && n.Subject == named.Subject
	case order.Session != "":
		return order.Covers(n.Authored)
	}
	return order.Began.Unix() == n.Authored.Unix()
}

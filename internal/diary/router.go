package diary

import (
	"path/filepath"
	"time"

	"github.com/git-diary/git-diary/internal/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/orders"
)

// router finds the route of a project, at any time, among the orders of all the user's machines.
type router struct {
	paths  config.Paths
	orders []*orders.Order
	here   map[string]bool // by machine
}

func (s *Shelf) router(book *orders.Book) router {
	r := router{paths: s.Config.Paths, orders: book.Of(orders.Route), here: map[string]bool{}}
	for _, order := range r.orders {
		if _, known := r.here[order.Machine]; !known {
			r.here[order.Machine] = s.isThisMachine(order.Machine)
		}
	}
	return r
}

// at returns the order for each place, of this machine or of the others, as of a time; for the zero time, now.
func (r router) at(t time.Time, here bool) []*orders.Order {
	// A transcript's clock is coarser than ours.
	grain := time.Millisecond
	if t.Nanosecond() == 0 {
		grain = time.Second
	}
	return orders.Latest(r.orders, func(o *orders.Order) (string, bool) {
		return o.Place, r.here[o.Machine] == here && (t.IsZero() || !o.From.Truncate(grain).After(t))
	})
}

// find returns the order that holds for a project, or nil. Only this machine's
// word shares a project with a team; another's later word can only hold back.
// With anyClone, a repository is also known by its origin here.
func (r router) find(project coderepo.Project, t time.Time, anyClone bool) *orders.Order {
	own, other := r.closest(r.at(t, true), project, anyClone), r.closest(r.at(t, false), project, true)
	switch {
	case other == nil || own != nil && !outranks(other, own):
		return own
	case !other.Team:
		return other
	case own != nil && own.Team && other.Summary:
		lowered, way := *own, *own.Way
		lowered.Way, way.Summary = &way, true
		return &lowered
	}
	return own
}

// outranks reports whether another machine's order is later than this one's, or is for one repository where this one's is for a folder.
func outranks(other, own *orders.Order) bool {
	return other.At.After(own.At) || other.Origin != "" && own.Origin == "" && !other.Ended
}

// closest returns the most particular order that covers a project. One that has ended counts only where no other does.
func (r router) closest(list []*orders.Order, project coderepo.Project, anyClone bool) (best *orders.Order) {
	const byOrigin, byRepository, standing = 1 << 20, 1 << 21, 1 << 22
	bestRank := 0
	for _, order := range list {
		rank, path := 0, r.paths.Expand(order.Place)
		switch {
		case path == project.CommonDir:
			rank = byRepository
		case anyClone && order.Origin != "" && order.Origin == project.Origin:
			rank = byOrigin
		case within(path, RoutePath(project)): // a worktree goes where its repository does, wherever it lies
			rank = len(path)
		default:
			continue
		}
		if !order.Ended {
			rank += standing
		}
		if rank > bestRank || rank == bestRank && order.At.After(best.At) {
			best, bestRank = order, rank
		}
	}
	return best
}

func within(dir, path string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && dir != "" && filepath.IsLocal(rest)
}

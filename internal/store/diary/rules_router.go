package diary

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/orders"
)

// router finds the route of a project, at any time, among the orders of all the user's machines.
type router struct {
	paths  config.Paths
	orders []*orders.Order
	here   map[string]bool // by machine
}

func (r *Rules) router(book *orders.Book) router {
	made := router{paths: r.config.Paths, orders: book.Of(orders.Route), here: map[string]bool{}}
	for _, order := range made.orders {
		if _, known := made.here[order.Machine]; !known {
			made.here[order.Machine] = r.isThisMachine(order.Machine)
		}
	}
	return made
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
// word shares a project with a team; another's can only hold back.
// With anyClone, a repository is also known by its origin here.
func (r router) find(project coderepo.Project, t time.Time, anyClone bool) *orders.Order {
	byMachine := map[string][]*orders.Order{}
	for _, order := range r.at(t, false) {
		byMachine[order.Machine] = append(byMachine[order.Machine], order)
	}
	var others []match
	for _, machine := range slices.Sorted(maps.Keys(byMachine)) {
		if other := r.closest(byMachine[machine], project, true); other.Order != nil {
			others = append(others, other)
		}
	}
	slices.SortStableFunc(others, func(a, b match) int { return a.At.Compare(b.At) })
	held := r.closest(r.at(t, true), project, anyClone)
	for _, other := range others {
		held = held.under(other)
	}
	return held.Order
}

// match is an order that covers a project.
type match struct {
	*orders.Order
	depth int // how particular it is: a folder's length, or wholeRepository
}

const wholeRepository = 1 << 20

// under returns what holds once another machine's order is heard. That never
// takes a project out of a diary of the user's own by speaking of something else.
func (m match) under(other match) match {
	switch {
	case m.Order == nil && other.shares():
		return m
	case m.Order == nil:
		return other
	}
	later, closer := other.At.After(m.At), other.depth > m.depth
	var yields bool
	switch {
	case other.shares():
		if m.shares() && other.Summary && (later || closer) {
			lowered, way := *m.Order, *m.Way
			lowered.Way, way.Summary = &way, true
			m.Order = &lowered
		}
	case other.leaves():
		outranks := later || closer && !other.Ended
		leavesThisDiary := m.sameDiary(other) && other.depth >= m.depth
		yields = outranks && (m.shares() || m.leaves() || leavesThisDiary)
	case m.leaves():
		exempt := !later || other.depth < m.depth && !m.Ended
		yields = !m.sameDiary(other) || !exempt
	default:
		yields = closer || later && other.depth == m.depth
	}
	if yields {
		return other
	}
	return m
}

// leaves reports whether the order takes a project out of a diary, back to the personal one.
func (m match) leaves() bool { return m.Ended || m.Diary == Personal }

func (m match) shares() bool { return m.Team && !m.leaves() }

func (m match) sameDiary(other match) bool {
	return m.DiaryID != "" && m.DiaryID == other.DiaryID || m.Remote != "" && m.Remote == other.Remote
}

// closest returns the most particular order that covers a project. One that has ended counts only where no other does.
func (r router) closest(list []*orders.Order, project coderepo.Project, anyClone bool) (best match) {
	const thisClone, standing = 1 << 21, 1 << 22
	bestRank := 0
	for _, order := range list {
		depth, rank, path := wholeRepository, 0, r.paths.Expand(order.Place)
		switch {
		case path == project.CommonDir:
			rank = thisClone
		case anyClone && order.Origin != "" && order.Origin == project.Origin:
		case within(path, RoutePath(project)): // a worktree goes where its repository does, wherever it lies
			depth = len(path)
		default:
			continue
		}
		rank += depth
		if !order.Ended {
			rank += standing
		}
		if rank > bestRank || rank == bestRank && order.At.After(best.At) {
			best, bestRank = match{order, depth}, rank
		}
	}
	return best
}

func within(dir, path string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && dir != "" && filepath.IsLocal(rest)
}

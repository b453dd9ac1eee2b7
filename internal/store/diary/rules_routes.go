package diary

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/repo"
)

// Route sends a project to a diary.
type Route struct {
	// Path is a repository's git common directory, so that its worktrees
	// follow, or a folder with all below it.
	Path  string    `json:"path"`
	Diary string    `json:"diary"`
	Level Level     `json:"-"`
	Since time.Time `json:"since"`

	Overruled bool `json:"overruled,omitempty"` // Diary and Level are as another machine has set them
}

// String goes into the stamp of config files, so it must not change.
func (r Route) String() string {
	text := fmt.Sprintf("%q %s %t %s", r.Path, r.Diary, r.Level == LevelSummary, r.Since.UTC().Format(time.RFC3339Nano))
	if r.Level == LevelSteps {
		text += " steps"
	}
	return text
}

// MarshalJSON writes the level as the flags "summary" and "steps".
func (r Route) MarshalJSON() ([]byte, error) {
	type plain Route
	return json.Marshal(struct {
		plain
		Summary bool `json:"summary,omitempty"`
		Steps   bool `json:"steps,omitempty"`
	}{plain(r), r.Level == LevelSummary, r.Level == LevelSteps})
}

// RoutePath returns the [Route.Path] for a project.
func RoutePath(project coderepo.Project) string {
	return cmp.Or(project.CommonDir, project.Root)
}

// Routes returns the routes that were given on this machine, as they now hold.
func (r *Rules) Routes(ctx context.Context) (routes []Route) {
	book := r.Orders(ctx)
	router, own := r.router(book), r.ownRoutes(book)
	for _, path := range slices.Sorted(maps.Keys(own)) {
		if own[path].Ended {
			continue
		}
		project := coderepo.Project{Root: path, Origin: own[path].Origin}
		if project.Origin != "" {
			project.CommonDir = path
		}
		route := r.routeBy(router.find(project, time.Time{}, false))
		route.Path, route.Overruled = path, route.Diary != own[path].Diary || route.Level != levelOfWay(own[path].Way)
		routes = append(routes, route)
	}
	return routes
}

// SetRoute starts or changes a route. One without a diary ends it; what it has delivered stays.
func (r *Rules) SetRoute(ctx context.Context, route Route) error {
	err := r.Give(ctx, r.routeOrder(ctx, r.Orders(ctx), route))
	r.Reread(ctx)
	return errors.Join(err, r.shelf.Eraser.Reconcile(ctx, false))
}

// RouteOf returns where a project's turns go from now on, by the orders of all the user's machines.
func (r *Rules) RouteOf(ctx context.Context, project coderepo.Project) Route {
	return r.routeBy(r.router(r.Orders(ctx)).find(project, time.Time{}, false))
}

func (r *Rules) routeBy(order *orders.Order) Route {
	if order == nil || order.Ended {
		return Route{Diary: Personal}
	}
	return Route{Path: r.config.Expand(order.Place), Diary: order.Diary, Level: levelOfWay(order.Way), Since: order.Since}
}

// routeOrder returns the order that sets a route, after those of a book.
func (r *Rules) routeOrder(ctx context.Context, book *orders.Book, route Route) orders.Order {
	last := r.ownRoutes(book)[route.Path]
	order := orders.Order{Kind: orders.Route, At: orders.After(last), Ended: route.Diary == "", Way: &orders.Way{
		Machine: r.machine(), Place: r.config.Shorten(route.Path), Diary: route.Diary,
		Since: route.Since.UTC(), From: time.Now().UTC(),
	}}
	setLevel(order.Way, route.Level)
	// A route that keeps the start of another only changes its level, and that from now on.
	goesOn := slices.ContainsFunc(book.Of(orders.Route), func(o *orders.Order) bool { return o.Since.Equal(route.Since) })
	if !goesOn && !order.Ended {
		order.From = order.Since
	}
	if last != nil {
		order.Origin = last.Origin // the repository may be gone
	}
	top := strings.TrimSuffix(route.Path, string(filepath.Separator)+".git")
	covered := coderepo.Project{Root: route.Path, Origin: order.Origin}
	for _, dir := range []string{top, filepath.Dir(route.Path)} {
		if project := coderepo.NewFinder(r.config.Home).Project(ctx, dir); project.CommonDir == route.Path {
			covered, order.Origin = project, project.Origin
			break
		}
	}
	// Other machines must know which diary it leaves, since their route may be to another.
	if was := r.router(book).find(covered, time.Time{}, false); was != nil && (order.Ended || route.Diary == Personal) {
		order.DiaryID, order.Remote = was.DiaryID, was.Remote
	}
	if d, err := r.shelf.Diary(ctx, route.Diary); err == nil && d.Name != Personal {
		info, _ := d.Info() // a diary that cannot be read is known by its name
		if roster, err := d.Roster(); err == nil {
			order.DiaryID, order.Remote, order.Team = roster.Diary.String(), remoteDigest(info.Remote), info.Team
		}
	}
	return order
}

func remoteDigest(url string) string {
	if url == "" {
		return ""
	}
	return repo.Digest([]byte(url))[:16]
}

// machine names this installation by its key and its home, so that a reinstall with the key's backup is the same one.
func (r *Rules) machine() string {
	return r.shelf.Keys.ownFingerprint() + "@" + entry.DeriveID("home", r.config.Home)
}

func (r *Rules) isThisMachine(machine string) bool {
	fingerprint, home, _ := strings.Cut(machine, "@")
	return home == entry.DeriveID("home", r.config.Home) && (fingerprint == "" || r.shelf.Keys.has(fingerprint))
}

// ownRoutes returns this machine's last order for each path.
func (r *Rules) ownRoutes(book *orders.Book) map[string]*orders.Order {
	own := map[string]*orders.Order{}
	for _, order := range r.router(book).at(time.Time{}, true) {
		own[r.config.Expand(order.Place)] = order
	}
	return own
}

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
		if m.shares() && levelOfWay(other.Way) < levelOfWay(m.Way) && (later || closer) {
			lowered, way := *m.Order, *m.Way
			lowered.Way = &way
			setLevel(&way, levelOfWay(other.Way))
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
		case safefile.Within(path, RoutePath(project)): // a worktree goes where its repository does, wherever it lies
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

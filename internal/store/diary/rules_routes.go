package diary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/repo"
)

// Route sends a project to a diary.
type Route struct {
	// Path is a repository's git common directory, so that its worktrees
	// follow, or a folder with all below it.
	Path    string    `json:"path"`
	Diary   string    `json:"diary"`
	Summary bool      `json:"summary,omitempty"` // the diary gets no prompts, replies or commands
	Since   time.Time `json:"since"`

	Overruled bool `json:"overruled,omitempty"` // Diary and Summary are as another machine has set them
}

func (r Route) String() string {
	return fmt.Sprintf("%q %s %t %s", r.Path, r.Diary, r.Summary, r.Since.UTC().Format(time.RFC3339Nano))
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
		route.Path, route.Overruled = path, route.Diary != own[path].Diary || route.Summary != own[path].Summary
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
	return Route{Path: r.config.Expand(order.Place), Diary: order.Diary, Summary: order.Summary, Since: order.Since}
}

// routeOrder returns the order that sets a route, after those of a book.
func (r *Rules) routeOrder(ctx context.Context, book *orders.Book, route Route) orders.Order {
	last := r.ownRoutes(book)[route.Path]
	order := orders.Order{Kind: orders.Route, At: orders.After(last), Ended: route.Diary == "", Way: &orders.Way{
		Machine: r.machine(), Place: r.config.Shorten(route.Path), Diary: route.Diary, Summary: route.Summary,
		Since: route.Since.UTC(), From: time.Now().UTC(),
	}}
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

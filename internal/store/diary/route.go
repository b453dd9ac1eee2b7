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
	"github.com/git-diary/git-diary/internal/config"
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
func (s *Shelf) Routes(ctx context.Context) (routes []Route) {
	book := s.Orders(ctx)
	router, own := s.router(book), s.ownRoutes(book)
	for _, path := range slices.Sorted(maps.Keys(own)) {
		if own[path].Ended {
			continue
		}
		project := coderepo.Project{Root: path, Origin: own[path].Origin}
		if project.Origin != "" {
			project.CommonDir = path
		}
		route := s.routeBy(router.find(project, time.Time{}, false))
		route.Path, route.Overruled = path, route.Diary != own[path].Diary || route.Summary != own[path].Summary
		routes = append(routes, route)
	}
	return routes
}

// SetRoute starts or changes a route. One without a diary ends it; what it has delivered stays.
func (s *Shelf) SetRoute(ctx context.Context, route Route) error {
	err := s.Give(ctx, s.routeOrder(ctx, s.Orders(ctx), route))
	s.Reread(ctx)
	return errors.Join(err, s.Reconcile(ctx, false))
}

// RouteOf returns where a project's turns go from now on, by the orders of all the user's machines.
func (s *Shelf) RouteOf(ctx context.Context, project coderepo.Project) Route {
	return s.routeBy(s.router(s.Orders(ctx)).find(project, time.Time{}, false))
}

func (s *Shelf) routeBy(order *orders.Order) Route {
	if order == nil || order.Ended {
		return Route{Diary: Personal}
	}
	return Route{Path: s.Config.Expand(order.Place), Diary: order.Diary, Summary: order.Summary, Since: order.Since}
}

// routeOrder returns the order that sets a route, after those of a book.
func (s *Shelf) routeOrder(ctx context.Context, book *orders.Book, route Route) orders.Order {
	last := s.ownRoutes(book)[route.Path]
	order := orders.Order{Kind: orders.Route, At: orders.After(last), Ended: route.Diary == "", Way: &orders.Way{
		Machine: s.machine(), Place: s.Config.Shorten(route.Path), Diary: route.Diary, Summary: route.Summary,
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
		if project := coderepo.NewFinder(s.Config.Home).Project(ctx, dir); project.CommonDir == route.Path {
			covered, order.Origin = project, project.Origin
			break
		}
	}
	// Other machines must know which diary it leaves, since their route may be to another.
	if was := s.router(book).find(covered, time.Time{}, false); was != nil && (order.Ended || route.Diary == Personal) {
		order.DiaryID, order.Remote = was.DiaryID, was.Remote
	}
	if d, err := s.Diary(ctx, route.Diary); err == nil && d.Name != Personal {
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
func (s *Shelf) machine() string {
	return s.ownFingerprint() + "@" + entry.DeriveID("home", s.Config.Home)
}

func (s *Shelf) ownFingerprint() string {
	if fingerprint := s.Config.Get(config.UserKey); fingerprint != "" {
		return fingerprint
	}
	if held, _ := s.keys.all(); len(held) > 0 {
		return held[0].Fingerprint()
	}
	return ""
}

func (s *Shelf) isThisMachine(machine string) bool {
	fingerprint, home, _ := strings.Cut(machine, "@")
	return home == entry.DeriveID("home", s.Config.Home) && (fingerprint == "" || s.keys.has(fingerprint))
}

// ownRoutes returns this machine's last order for each path.
func (s *Shelf) ownRoutes(book *orders.Book) map[string]*orders.Order {
	own := map[string]*orders.Order{}
	for _, order := range s.router(book).at(time.Time{}, true) {
		own[s.Config.Expand(order.Place)] = order
	}
	return own
}

func routesIn(cfg *config.Config) (map[string]Route, error) {
	routes := map[string]Route{}
	for _, path := range cfg.Subsections(config.RouteDiary) {
		level, err := cfg.Strict(config.RouteLevel.Of(path))
		if err != nil {
			return nil, err
		}
		route := Route{Path: cfg.Expand(cfg.Shorten(path)), Diary: cmp.Or(cfg.Get(config.RouteDiary.Of(path)), Personal), Summary: level == "summary"}
		if since := cfg.Get(config.RouteSince.Of(path)); since != "" {
			if route.Since, err = time.Parse(time.RFC3339Nano, since); err != nil {
				return nil, fmt.Errorf("the start of the route for %s is not a time: %w", path, err)
			}
		}
		routes[route.Path] = route
	}
	return routes, nil
}

func showRoute(ctx context.Context, cfg *config.Config, route Route) error {
	level := "full"
	if route.Summary {
		level = "summary"
	}
	// The diary comes last, since it is what makes the route count.
	if err := errors.Join(
		cfg.Set(ctx, config.RouteLevel.Of(route.Path), level),
		cfg.Set(ctx, config.RouteSince.Of(route.Path), route.Since.Format(time.RFC3339Nano)),
	); err != nil {
		return err
	}
	return cfg.Set(ctx, config.RouteDiary.Of(route.Path), route.Diary)
}

func hideRoute(ctx context.Context, cfg *config.Config, path string) (err error) {
	for _, written := range cfg.Subsections(config.RouteDiary) {
		if cfg.Expand(cfg.Shorten(written)) != path {
			continue
		}
		for _, setting := range []config.Setting{config.RouteDiary, config.RouteLevel, config.RouteSince} {
			err = errors.Join(err, cfg.Unset(ctx, setting.Of(written)))
		}
	}
	return err
}

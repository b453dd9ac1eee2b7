package diary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/background"
)

// settings are the rules, and this machine's routes. The orders hold them, and
// the config file shows them and takes edits.
type settings struct {
	rules  map[config.Pair]bool
	routes map[string]Route // by path
}

// stamp is "" if there are none.
func (s settings) stamp() string {
	var lines []string
	for rule := range s.rules {
		lines = append(lines, fmt.Sprintf("%q", rule))
	}
	for _, route := range s.routes {
		lines = append(lines, route.String())
	}
	if lines == nil {
		return ""
	}
	slices.Sort(lines)
	return entry.DeriveID("settings", strings.Join(lines, "\n"))
}

func isRule(key string) bool {
	return strings.HasPrefix(key, "skip.") || strings.HasPrefix(key, "redact.")
}

// settingsIn refuses a file with a fault, in which a rule that is missing may only be misspelt.
func settingsIn(cfg *config.Config) (settings, error) {
	s := settings{rules: map[config.Pair]bool{}}
	if err := cfg.CheckRules(); err != nil {
		return s, err
	}
	for _, pair := range cfg.Pairs() {
		if !isRule(pair.Key) {
			continue
		}
		setting, err := config.Lookup(pair.Key)
		if err == nil && setting.Multi {
			_, err = setting.Clean(pair.Value)
		} else if err == nil {
			pair.Value, err = cfg.Strict(setting)
		}
		if err != nil {
			return s, err
		}
		if pair.Value != setting.Default {
			s.rules[pair] = true
		}
	}
	if len(cfg.All(config.RecordSteps)) > 0 {
		value, err := cfg.Strict(config.RecordSteps)
		if err == nil && value == stepsOff.Value {
			s.rules[stepsOff] = true
		}
	}
	var err error
	s.routes, err = routesIn(cfg)
	return s, err
}

func routesIn(cfg *config.Config) (map[string]Route, error) {
	routes := map[string]Route{}
	for _, path := range cfg.Subsections(config.RouteDiary) {
		name, err := cfg.Strict(config.RouteLevel.Of(path))
		if err != nil {
			return nil, err
		}
		level, _ := ParseLevel(name) // the setting has checked it
		route := Route{Path: cfg.Expand(cfg.Shorten(path)), Diary: cmp.Or(cfg.Get(config.RouteDiary.Of(path)), Personal), Level: level}
		if since := cfg.Get(config.RouteSince.Of(path)); since != "" {
			if route.Since, err = time.Parse(time.RFC3339Nano, since); err != nil {
				return nil, fmt.Errorf("the start of the route for %s is not a time: %w", path, err)
			}
		}
		routes[route.Path] = route
	}
	return routes, nil
}

func (r *Rules) settingsOf(book *orders.Book) settings {
	s := settings{rules: map[config.Pair]bool{}, routes: map[string]Route{}}
	for _, rule := range book.Rules() {
		if !rule.Ended {
			s.rules[config.Pair{Key: rule.Setting, Value: rule.Value}] = true
		}
	}
	for path, order := range r.ownRoutes(book) {
		if !order.Ended {
			s.routes[path] = Route{Path: path, Diary: order.Diary, Level: levelOfWay(order.Way), Since: order.Since}
		}
	}
	return s
}

// settle reads the book, and brings it and the config file into line. loaded is
// that file as this process has it, which mostly shows that there is nothing to do.
func (r *Rules) settle(ctx context.Context, loaded *config.Config) *orders.Book {
	if !r.shelf.Exists(Personal) {
		return orders.Read(r.file)
	}
	unsaved, err := r.takeOverFormerOrders(ctx)
	book := orders.Read(r.file)
	if loaded == nil || !r.shows(loaded, book) {
		more, failure := r.settleFile(ctx)
		book, unsaved, err = orders.Read(r.file), append(unsaved, more...), errors.Join(err, failure)
	}
	if err != nil {
		book = book.With(unsaved...)
		book.Unread = errors.Join(book.Unread, err)
	}
	return book
}

func (r *Rules) shows(cfg *config.Config, book *orders.Book) bool {
	file, err := settingsIn(cfg)
	stamp := file.stamp()
	return err == nil && cfg.Get(config.UserKey) != "" && stamp == cfg.Stamp() && stamp == r.settingsOf(book).stamp()
}

// settleFile turns the user's edits into orders, and writes the others' into the file. It returns those that could not be stored.
func (r *Rules) settleFile(ctx context.Context) (unsaved []string, err error) {
	unlock, err := background.Lock(ctx, r.config.State, "settings")
	if err == nil { // on a disk that cannot be written, the rules must still be read
		defer unlock()
	}
	cfg, err := config.Load(r.config.Paths)
	if err != nil {
		return nil, err
	}
	file, err := settingsIn(cfg)
	if err != nil {
		return nil, err
	}
	lost := cfg.Get(config.UserKey) == ""
	if lost {
		r.shelf.Keys.restoreKeySetting(ctx, cfg)
	}
	book := orders.Read(r.file)
	state := fileState{edited: cfg.Stamp() != file.stamp(), current: cfg.Stamp() == r.settingsOf(book).stamp()}
	edits := orders.Lines(append(ruleEdits(book, file, state), r.routeEdits(ctx, book, file, state)...)...)
	if err := orders.Add(ctx, r.file, edits...); err != nil {
		return edits, err
	}
	// The orders hold even where the file cannot be written.
	restored, _ := show(ctx, cfg, file, r.settingsOf(book.With(edits...)))
	if restored > 0 && (state.edited || lost) {
		background.Tell(cfg.State, "The config file was lost or replaced, so your rules and routes were put back into it. `git diary config --unset` ends a rule.")
	}
	return nil, nil
}

// fileState says what a difference between the config file and the orders means.
type fileState struct {
	edited  bool // since it was stamped, so what only the file has is new
	current bool // it showed the orders as they are, so what it lacks was taken out on purpose
}

func ruleEdits(book *orders.Book, file settings, state fileState) (edits []orders.Order) {
	unknown := maps.Clone(file.rules)
	for _, rule := range book.Rules() {
		pair := config.Pair{Key: rule.Setting, Value: rule.Value}
		delete(unknown, pair)
		added := rule.Ended && file.rules[pair] && state.edited
		removed := !rule.Ended && !file.rules[pair] && state.current
		if added || removed {
			edits = append(edits, orders.Order{Kind: orders.Rule, At: orders.After(rule), Setting: rule.Setting, Value: rule.Value, Ended: removed})
		}
	}
	for pair := range unknown {
		edits = append(edits, orders.Order{Kind: orders.Rule, Setting: pair.Key, Value: pair.Value})
	}
	return edits
}

func (r *Rules) routeEdits(ctx context.Context, book *orders.Book, file settings, state fileState) (edits []orders.Order) {
	known, standing := r.ownRoutes(book), r.settingsOf(book).routes
	for path, route := range file.routes {
		last := known[path]
		changed := state.edited && standing[path].String() != route.String()
		// An older copy of the file must not share a project again.
		isNews := last == nil || changed && (state.current || route.Since.After(last.At))
		if !isNews {
			continue
		}
		order := r.routeOrder(ctx, book, route)
		if last == nil && !route.Since.IsZero() && route.Since.Before(order.At) {
			order.At = route.Since // or it would outrank what another machine has said since
		}
		edits = append(edits, order)
	}
	for path := range standing {
		if _, kept := file.routes[path]; !kept && state.current {
			edits = append(edits, r.routeOrder(ctx, book, Route{Path: path}))
		}
	}
	return edits
}

// show makes the config file, which has some settings, show others. It counts those that the file lacked.
func show(ctx context.Context, cfg *config.Config, file, wanted settings) (restored int, err error) {
	for pair := range file.rules {
		if setting, _ := config.Lookup(pair.Key); !wanted.rules[pair] && setting.Multi {
			err = errors.Join(err, cfg.Unset(ctx, setting, pair.Value))
		} else if !wanted.rules[pair] {
			err = errors.Join(err, cfg.Unset(ctx, setting))
		}
	}
	for pair := range wanted.rules {
		if setting, unknown := config.Lookup(pair.Key); !file.rules[pair] && unknown == nil {
			restored++
			err = errors.Join(err, cfg.Save(ctx, config.Value{Setting: setting, Value: pair.Value}))
		}
	}
	for path := range file.routes {
		if _, kept := wanted.routes[path]; !kept {
			err = errors.Join(err, hideRoute(ctx, cfg, path))
		}
	}
	for path, route := range wanted.routes {
		if file.routes[path].String() != route.String() {
			restored++
			err = errors.Join(err, showRoute(ctx, cfg, route))
		}
	}
	// A rule that only a later release knows is not in the file, and must not pass for removed.
	now, unread := settingsIn(cfg)
	err = errors.Join(err, unread)
	if err != nil || cfg.Stamp() == now.stamp() {
		return restored, err
	}
	return restored, cfg.SetStamp(ctx, now.stamp())
}

func showRoute(ctx context.Context, cfg *config.Config, route Route) error {
	// The diary comes last, since it is what makes the route count.
	if err := errors.Join(
		cfg.Set(ctx, config.RouteLevel.Of(route.Path), route.Level.String()),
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

package app

import (
	"context"
	"fmt"
	"os"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// Routes lists where projects go. The App must be open.
func (a *App) Routes(ctx context.Context) []diary.Route { return a.shelf.Rules.Routes(ctx) }

// ShareRequest asks for a project to go to a diary.
type ShareRequest struct {
	Dir, Diary string
	Level      string // full, summary, or "" for as before
	Past       bool   // its old entries too
}

// Sharing is a new route that the user has yet to confirm.
type Sharing struct {
	Project coderepo.Project
	Route   diary.Route
	To      diary.Info
	Members []diary.Member
	Past    diary.Past
}

// PlanShare finds out who would get what.
func (a *App) PlanShare(ctx context.Context, r ShareRequest) (*Sharing, error) {
	d, err := a.diary(ctx, r.Diary)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(r.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", r.Dir)
	}
	s := &Sharing{Project: a.ProjectAt(ctx, r.Dir)}
	s.Route = diary.Route{Path: diary.RoutePath(s.Project), Diary: d.Name, Summary: r.Level == "summary", Since: a.Now()}
	if old := a.shelf.Rules.RouteOf(ctx, s.Project); old.Diary == d.Name {
		// Repeating the command must not give away more than before.
		s.Route.Since = old.Since
		s.Route.Summary = s.Route.Summary || r.Level == "" && old.Summary
	}
	if s.To, err = d.Info(); err != nil {
		return nil, err
	}
	if s.Members, err = d.Members(ctx); err != nil {
		return nil, err
	}
	if r.Past {
		s.Past, err = a.shelf.Rules.Past(ctx, s.Route)
	}
	return s, err
}

// Share sets the route, which is an order, and then copies the past. Nothing leaves the machine before a sync.
func (a *App) Share(ctx context.Context, s *Sharing) error {
	if err := a.shelf.Rules.SetRoute(ctx, s.Route); err != nil {
		return err
	}
	a.changed = true
	_, err := a.Record(ctx, s.Past.Drafts...)
	return err
}

// Unshare sends the project in dir to the personal diary again. It returns the project's root, and where it went before.
func (a *App) Unshare(ctx context.Context, dir string, dryRun bool) (root, was string, err error) {
	rules, project := a.shelf.Rules, a.ProjectAt(ctx, dir)
	was, path := rules.RouteOf(ctx, project).Diary, diary.RoutePath(project)
	if was == diary.Personal || dryRun {
		return project.Root, was, nil
	}
	err = rules.SetRoute(ctx, diary.Route{Path: path})
	// A folder above it may still have a route.
	if err == nil && rules.RouteOf(ctx, project).Diary != diary.Personal {
		err = rules.SetRoute(ctx, diary.Route{Path: path, Diary: diary.Personal, Since: a.Now()})
	}
	a.changed = true
	return project.Root, was, err
}

package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/team"
)

// Teams names those of [App.Diaries] that belong to teams.
func (a *App) Teams(ctx context.Context, name string) ([]string, error) {
	diaries, err := a.Diaries(ctx, name)
	teams := []string{}
	for _, d := range diaries {
		if d.Team {
			teams = append(teams, d.Name)
		}
	}
	return teams, err
}

// Members lists who is in a diary, and who waits. With fetch, it first asks the remote.
func (a *App) Members(ctx context.Context, name string, fetch bool) ([]diary.Member, error) {
	d, err := a.diary(ctx, name)
	if err != nil {
		return nil, err
	}
	if fetch {
		a.refresh(ctx, d)
	}
	return d.Members(ctx)
}

// Admission is someone to be let into a team, or a member whose role changes.
type Admission struct {
	Team, ID    string
	Role        team.Role // "" is as before, or member
	Fingerprint string    // may be ""
	// Vouch has the user say which of the requests under that ID is the person's own.
	Vouch func([]team.Request) (team.Request, error)
}

// AddMember returns the role of one who was a member before, and else the key that was admitted.
func (a *App) AddMember(ctx context.Context, who Admission) (role team.Role, admitted string, err error) {
	d, err := a.diary(ctx, who.Team)
	if err != nil {
		return "", "", err
	}
	a.refresh(ctx, d)
	roster, err := d.Roster()
	if err != nil {
		return "", "", err
	}
	if member := roster.Member(who.ID); member != nil && member.Removed == nil && who.isAboutRoleOf(member) {
		role = cmp.Or(who.Role, member.Role)
		if role != member.Role {
			err = a.made(d.SetRole(ctx, who.ID, role))
		}
		return role, "", err
	}
	requests, err := d.Requests()
	if err != nil {
		return "", "", err
	}
	request, err := who.Vouch(slices.DeleteFunc(requests, func(r team.Request) bool { return r.Member.ID != who.ID }))
	if err != nil {
		return "", "", err
	}
	return "", request.Fingerprint(), a.made(d.Admit(ctx, request, who.Role))
}

func (who Admission) isAboutRoleOf(member *team.Member) bool {
	return who.Fingerprint == "" && who.Role != "" || member.Key(who.Fingerprint) != nil
}

// made turns trouble that came after a change to the roster into a warning.
func (a *App) made(err error) error {
	if afterwards, ok := errors.AsType[*diary.Afterwards](err); ok {
		a.Warn("%v", afterwards)
		return nil
	}
	return err
}

// RemoveMember ends a membership. A dropped log that is still on the remote is an error, though the member is removed.
func (a *App) RemoveMember(ctx context.Context, name, id string, dropLog bool) (removed bool, err error) {
	d, err := a.diary(ctx, name)
	if err != nil {
		return false, err
	}
	err = d.RemoveMember(ctx, id, dropLog)
	if _, made := errors.AsType[*diary.Afterwards](err); err != nil && !made {
		return false, err
	}
	a.changed = true
	if dropLog {
		return true, err
	}
	return true, a.made(err)
}

// TeamRules returns the masks that every member applies, after edit, unless that is nil.
func (a *App) TeamRules(ctx context.Context, name string, edit func(*team.Rules)) (team.Rules, error) {
	d, err := a.diary(ctx, name)
	if err == nil && edit != nil {
		err = a.made(d.ChangeRules(ctx, edit))
	}
	if err != nil {
		return team.Rules{}, err
	}
	return d.Rules()
}

// Routes lists where projects go.
func (a *App) Routes(ctx context.Context) []diary.Route { return a.shelf.Rules.Routes(ctx) }

// ShareRequest asks for a project to go to a diary.
type ShareRequest struct {
	Dir, Diary string
	Level      string // one of [diary.Levels], or "" for as before
	Past       bool   // its old entries too
}

// Sharing is a new route that the user has yet to confirm.
type Sharing struct {
	Project coderepo.Project
	Route   diary.Route
	To      diary.Info
	Members []diary.Member
	Past    diary.Past

	KeepsSteps bool // this machine records them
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
	s.Route = diary.Route{Path: diary.RoutePath(s.Project), Diary: d.Name, Since: a.Now()}
	if old := a.shelf.Rules.RouteOf(ctx, s.Project); old.Diary == d.Name {
		// Repeating the command must not give away more than before.
		s.Route.Since, s.Route.Level = old.Since, old.Level
	}
	if level, given := diary.ParseLevel(r.Level); given {
		s.Route.Level = level
	}
	s.KeepsSteps = a.shelf.Rules.KeepsSteps(ctx)
	if s.To, err = d.Info(); err != nil {
		return nil, err
	}
	if s.Members, err = d.Members(ctx); err != nil {
		return nil, err
	}
	if !r.Past {
		return s, nil
	}
	kin, err := a.kinOf(ctx, s.Project)
	if err == nil {
		s.Past, err = a.shelf.Rules.Past(ctx, s.Route, s.Project, kin)
	}
	return s, err
}

// Share sets the route, which is an order, and then copies the past. Nothing leaves the machine before a sync.
func (a *App) Share(ctx context.Context, s *Sharing) error {
	if err := a.shelf.Rules.SetRoute(ctx, s.Route); err != nil {
		return err
	}
	a.changed = true
	_, err := a.Record(ctx, slices.Concat(s.Past.Drafts, s.Past.Closings)...)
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

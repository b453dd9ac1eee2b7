package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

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

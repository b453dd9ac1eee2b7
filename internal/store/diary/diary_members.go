package diary

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/sync"
	"github.com/git-diary/git-diary/team"
)

// Member is someone who is in a diary, was, or waits to be let in.
type Member struct {
	ID       string    `json:"id"`
	Name     string    `json:"name,omitempty"`
	Email    string    `json:"email,omitempty"`
	Role     team.Role `json:"role,omitempty"`
	Status   string    `json:"status"` // active, removed or waiting
	Keys     []string  `json:"keys"`
	Commits  int       `json:"commits"`
	LastSync time.Time `json:"last_sync,omitzero"`
	Own      bool      `json:"own,omitempty"`
}

// The states of a member.
const (
	Active  = "active"
	Removed = "removed"
	Waiting = "waiting"
)

// Members lists the roster, and then the requests to join, as of the last sync.
func (d *Diary) Members(ctx context.Context) ([]Member, error) {
	own, err := d.ownLog()
	if err != nil {
		return nil, err
	}
	synced, badView := sync.LastSyncs(d.repo)
	standing, badStanding := d.Standing(ctx)
	tips, badRefs := d.repo.Refs(repo.LogRefs)
	requests, badRequests := sync.Requests(d.repo, own.roster)
	if err := errors.Join(badView, badStanding, badRefs, badRequests); err != nil {
		return nil, err
	}
	var members []Member
	for _, m := range own.roster.Members {
		position, err := d.repo.PositionOf(tips[m.ID])
		if err != nil {
			return nil, err
		}
		member := Member{
			ID: m.ID, Name: m.Name, Email: m.Email, Role: m.Role, Status: Active, Keys: []string{},
			Commits: position.Seq, LastSync: synced[m.ID], Own: m.ID == own.Member,
		}
		for _, key := range m.ValidKeys() {
			member.Keys = append(member.Keys, key.Fingerprint)
		}
		if m.Removed != nil {
			member.Status = Removed
		}
		if member.Own && standing != nil && standing.Synced.After(member.LastSync) {
			member.LastSync = standing.Synced.Truncate(time.Second)
		}
		members = append(members, member)
	}
	if standing != nil && standing.Waiting && own.closed == nil {
		members = nil // that roster is only this machine's stand-in
	}
	for _, request := range requests {
		m := request.Member
		members = append(members, Member{ID: m.ID, Name: m.Name, Email: m.Email, Status: Waiting, Keys: []string{request.Fingerprint()}})
	}
	return members, nil
}

// Requests returns those who waited to be let in at the last sync.
func (d *Diary) Requests() ([]team.Request, error) {
	roster, err := d.Roster()
	if err != nil {
		return nil, err
	}
	return sync.Requests(d.repo, roster)
}

// rosterEdit changes a roster, and returns the subject of the commit; "" if there is nothing to change.
type rosterEdit func(edit *team.Edit, me *team.Member, pins map[string]repo.Position) (string, error)

// errWaiting is a change to a diary that has not let this machine in yet.
var errWaiting = errors.New("this machine is still waiting to be let in: `git diary sync` says who can do that")

// editRoster changes the roster. With a remote, the change counts only once it is pushed.
func (d *Diary) editRoster(ctx context.Context, edit rosterEdit) error {
	result, err := d.sync(ctx, sync.Options{Change: func(roster *team.Roster, pins map[string]repo.Position) (*team.Roster, error) {
		return d.edited(roster, pins, edit)
	}})
	switch {
	case errors.Is(err, ErrNoRemote):
		return d.editRosterHere(ctx, edit)
	case result.Waiting != nil:
		return errWaiting
	case result.Changed && err != nil:
		return &Afterwards{err}
	}
	return err
}

// Afterwards is trouble in the sync that carried a change to the roster. The change itself was made.
type Afterwards struct{ error }

func (d *Diary) editRosterHere(ctx context.Context, edit rosterEdit) error {
	return d.exclusively(ctx, func(own *ownLog) error {
		// Other members' clones would not know of a change that no remote has ordered.
		if len(own.roster.Members) > 1 {
			return ErrNoRemote
		}
		position, err := d.repo.PositionOf(own.tip)
		if err != nil {
			return err
		}
		next, err := d.edited(own.roster, map[string]repo.Position{own.writer.Member: position}, edit)
		if next == nil {
			return err
		}
		return d.repo.Advance(ctx, repo.RosterRef, own.roster.Commit, next.Commit)
	})
}

func (d *Diary) edited(roster *team.Roster, pins map[string]repo.Position, apply rosterEdit) (*team.Roster, error) {
	writer, err := d.writer(roster)
	if err != nil {
		return nil, err
	}
	edit := d.edit(roster, writer.Author)
	subject, err := apply(edit, roster.Member(writer.Member), pins)
	if subject == "" || err != nil {
		return nil, err
	}
	return edit.Commit(subject)
}

func (d *Diary) edit(roster *team.Roster, author repo.Author) *team.Edit {
	return roster.Edit(team.Editor{Author: author, DiaryKeys: func() ([]*crypt.Key, error) { return d.diaryKeys(roster) }})
}

// Admit lets a person in or, if they are a member, a further machine of theirs. An empty role keeps theirs.
func (d *Diary) Admit(ctx context.Context, request team.Request, role team.Role) error {
	id := request.Member.ID
	return d.editRoster(ctx, func(edit *team.Edit, _ *team.Member, _ map[string]repo.Position) (subject string, err error) {
		if member := edit.Member(id); member != nil && member.Removed == nil {
			subject, err = "Admit a key of "+id, edit.AddKeys(id, request.Keys...)
		} else {
			request.Member.Role = team.RoleMember
			subject, err = "Admit "+id, edit.AddMember(request.Member, request.Keys...)
		}
		if role != "" && err == nil {
			err = edit.SetRole(id, role)
		}
		return subject, err
	})
}

// SetRole changes a member's role.
func (d *Diary) SetRole(ctx context.Context, id string, role team.Role) error {
	return d.editRoster(ctx, func(edit *team.Edit, _ *team.Member, _ map[string]repo.Position) (string, error) {
		if member := edit.Member(id); member != nil && member.Removed == nil && member.Role == role {
			return "", nil
		}
		return fmt.Sprintf("Make %s %s", id, role), edit.SetRole(id, role)
	})
}

// RemoveMember ends a membership where the member's log on the remote ends. With drop, none of the log is kept.
func (d *Diary) RemoveMember(ctx context.Context, id string, drop bool) error {
	return d.editRoster(ctx, func(edit *team.Edit, me *team.Member, pins map[string]repo.Position) (string, error) {
		if id == me.ID {
			return "", errors.New("you cannot remove yourself: ask another admin to")
		}
		return "Remove " + id, edit.RemoveMember(id, pins[id], drop)
	})
}

// Rules returns the team's privacy rules.
func (d *Diary) Rules() (team.Rules, error) {
	own, err := d.ownLog()
	if err == nil {
		err = own.closed
	}
	if err != nil {
		return team.Rules{}, err
	}
	rules, _, err := teamOrders(own.roster, own.writer)
	return rules, err
}

// ChangeRules edits the team's privacy rules as they are on the remote.
func (d *Diary) ChangeRules(ctx context.Context, change func(*team.Rules)) error {
	return d.editRoster(ctx, func(edit *team.Edit, _ *team.Member, _ map[string]repo.Position) (string, error) {
		before, err := d.Rules()
		if err != nil {
			return "", err
		}
		rules := team.Rules{Patterns: slices.Clone(before.Patterns), Paths: slices.Clone(before.Paths), Words: slices.Clone(before.Words)}
		change(&rules)
		if slices.Equal(rules.Patterns, before.Patterns) && slices.Equal(rules.Paths, before.Paths) && slices.Equal(rules.Words, before.Words) {
			return "", nil
		}
		// A rule that does not compile would stop every member's recording.
		_, err = redact.New(redact.Rules{Patterns: rules.Patterns, Paths: rules.Paths, Words: rules.Words})
		edit.SetRules(rules)
		return "Change the team's rules", err
	})
}

package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// considerJoining decides whether the local diary may become the remote's.
func (r *round) considerJoining(ctx context.Context, other *audit.Rosters) error {
	url, theirs := Display(r.URL), other.Current
	switch {
	case r.state.Asked != "" && r.state.Asked != theirs.Diary.String():
		return fmt.Errorf("%s now holds another diary than the one that this machine asked to join: "+
			"if that is right, run `git diary remote --off`, and set the remote again", url)
	case len(r.before.Members) > 1:
		return fmt.Errorf("%s holds another diary than this team's", url)
	case theirs.Team && !r.before.Team:
		return fmt.Errorf("%s holds a team's diary, which must not get your personal entries: join it with `git diary team init`", url)
	case r.before.Team && !theirs.Team:
		return fmt.Errorf("%s holds one person's diary, not a team's: if it is yours, use `git diary init --repo`", url)
	case r.before.Encrypted && !theirs.Encrypted:
		return fmt.Errorf("%s holds a diary that is not encrypted, so your entries would lie there in the clear: use another remote", url)
	}
	if err := r.checkTrust(ctx, theirs); err != nil {
		return err
	}
	r.rosters, r.adopting, r.rewinds = other, true, true
	return r.move(repo.RosterRef, theirs.Commit)
}

// checkTrust wants a signature, since anyone can list a public key in a roster of their own.
func (r *round) checkTrust(ctx context.Context, roster *team.Roster) error {
	if r.Trust == "" {
		return nil
	}
	// The key may have been replaced while this machine was waiting.
	if key, err := roster.PublicKey(r.Trust); err == nil && (roster.Owner(r.Trust) != nil || r.state.Asked != "") {
		for commit, err := range r.repo.Newest(ctx, roster.Commit) {
			if err != nil {
				return err
			}
			if _, err := commit.Verify(key); err == nil {
				return nil
			}
		}
	}
	return fmt.Errorf("key %s has not signed the roster on %s: check the URL, and the fingerprint with an admin", r.Trust, Display(r.URL))
}

// knock is the sync of a machine that is not admitted. It pushes only its request.
func (r *round) knock(ctx context.Context) error {
	roster, id := r.rosters.Current, r.requestedID()
	if !r.adopting {
		if err := r.keepUpWhileOut(ctx, id); err != nil {
			return err
		}
	}
	if vouched, err := r.vouch(ctx); vouched || err != nil {
		return cmp.Or(err, errAgain)
	}
	request, err := r.Machine.Request(id)
	if err != nil {
		return err
	}
	switch member := roster.Member(id); {
	case member != nil && member.Removed != nil && !r.adopting:
		return fmt.Errorf("%s was removed from this team, so nothing is synced any more: `git diary remote --off` ends the attempts", id)
	case member != nil && member.Removed != nil:
		return fmt.Errorf("%s was removed from this team, and a name is never used again: join under another", id)
	case member != nil && member.Key(request.Fingerprint()) != nil:
		return fmt.Errorf("this machine's key %s was removed from the diary: `git diary key rotate` makes a new one, which can ask again",
			request.Fingerprint())
	}
	r.result.Waiting = &Waiting{Member: id, Fingerprint: request.Fingerprint(), Known: roster.Member(id) != nil}
	for _, member := range roster.Members {
		if keys := member.ValidKeys(); member.Role == team.RoleAdmin && len(keys) > 0 {
			r.result.Waiting.Admins = append(r.result.Waiting.Admins, member.ID+" "+keys[0].Fingerprint)
		}
	}
	if r.DryRun || r.FetchOnly {
		return nil
	}
	r.state.Asked, r.state.Stranger = roster.Diary.String(), roster.Member(id) == nil
	return r.ask(ctx, request)
}

func (r *round) requestedID() string {
	roster := r.rosters.Current
	if !roster.Team {
		return roster.Members[0].ID
	}
	for _, member := range roster.Members {
		if !r.adopting && slices.ContainsFunc(member.Keys, func(key team.Key) bool { return r.Machine.Holds(key.Fingerprint) }) {
			return member.ID
		}
	}
	return cmp.Or(r.JoinAs, r.before.Members[0].ID)
}

// keepUpWhileOut accepts the roster that ends this machine's key, and the logs with their erasures.
func (r *round) keepUpWhileOut(ctx context.Context, id string) error {
	r.writer.Member = id
	r.lowerPublished(id)
	if member := r.rosters.Current.Member(id); member != nil && member.Removed == nil {
		if err := r.takeOthers(ctx); err != nil {
			return err
		}
	}
	return r.locked(ctx, r.accept)
}

func (r *round) vouch(ctx context.Context) (bool, error) {
	roster := r.rosters.Current
	if r.Machine.Vouch == nil || r.DryRun || r.FetchOnly || r.there[repo.RosterRef] != roster.Commit {
		return false, nil
	}
	next, err := r.Machine.Vouch(roster)
	if next == nil || err != nil {
		return false, err
	}
	return true, r.remote.push(ctx, repo.RefUpdate{Name: repo.RosterRef, Old: roster.Commit, New: next.Commit})
}

// ask pushes a request unless it is there, and withdraws those that this key made under other names.
func (r *round) ask(ctx context.Context, request team.Request) error {
	r.pushes = nil
	branch := team.RequestRefs + request.Name()
	for name := range r.there {
		if name != branch && strings.HasPrefix(name, team.RequestRefs) && strings.HasSuffix(name, "/"+request.Fingerprint()) {
			r.push(name, repo.Hash{})
		}
	}
	sameKey := func(a, b team.Credential) bool { return a.Key.Fingerprint() == b.Key.Fingerprint() }
	there, err := team.ReadRequest(r.repo, request.Member.ID, r.there[branch])
	if err != nil || !slices.EqualFunc(there.Keys, request.Keys, sameKey) {
		commit, err := request.Write(r.repo)
		if err != nil {
			return err
		}
		r.push(branch, commit)
	}
	if err := r.state.save(); err != nil || len(r.pushes) == 0 {
		return err
	}
	return r.remote.push(ctx, r.pushes...)
}

// maxRequests bounds what a flood of requests can cost.
const maxRequests = 1000

// Requests returns those who waited to be let in at the last sync. A request that is not sound is left out.
func Requests(r *repo.Repo, roster *team.Roster) ([]team.Request, error) {
	refs, err := r.Refs(quarantined(team.RequestRefs))
	if len(refs) > maxRequests {
		err = errors.Join(err, fmt.Errorf("the remote has more than %d requests to join: delete its join/ branches", maxRequests))
	}
	if err != nil {
		return nil, err
	}
	var requests []team.Request
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		id, _, _ := strings.Cut(name, "/")
		if request, err := team.ReadRequest(r, id, refs[name]); err == nil && request.Name() == name && !answered(roster, name) {
			requests = append(requests, request)
		}
	}
	return requests, nil
}

// answered reports whether the roster has, or had, the key of a request.
func answered(roster *team.Roster, name string) bool {
	id, fingerprint, _ := strings.Cut(name, "/")
	member := roster.Member(id)
	return member != nil && (member.Removed != nil || member.Key(fingerprint) != nil)
}

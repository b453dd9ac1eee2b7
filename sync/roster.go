package sync

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

const repairHint = "`git diary sync --repair` puts this clone's copy back"

// fetch looks before it downloads anything from a remote that it has never synced with.
func (r *round) fetch(ctx context.Context) (err error) {
	if r.state.Roster == "" && r.state.Asked == "" {
		if r.there, err = r.remote.list(ctx); err != nil {
			return err
		}
		ours := len(r.there) == 1 && r.there[repo.ViewRef].String() == r.state.Founding
		if _, diary := r.there[repo.RosterRef]; len(r.there) > 0 && !diary && !ours {
			return fmt.Errorf("%s holds something that is not a diary, and was left untouched: use an empty repository, "+
				"without even a README; if someone is founding a diary there just now, try again", Display(r.URL))
		}
	}
	if r.there, err = r.remote.fetch(ctx, false); err != nil {
		return err
	}
	r.here, err = r.repo.Refs("")
	return err
}

// takeRoster decides which roster counts.
func (r *round) takeRoster(ctx context.Context) error {
	mine, theirs := r.here[repo.RosterRef], r.there[repo.RosterRef]
	local, problems, err := audit.VerifyRoster(ctx, r.repo, mine, mine)
	if err != nil || len(problems) > 0 {
		return errors.Join(err, firstOf(problems))
	}
	r.before, r.rosters = local.Current, local
	first := r.state.Roster == ""
	switch {
	case theirs == mine:
		return r.settleOfferedForks(ctx)
	case theirs.IsZero() && (first || r.Repair):
		r.founding = true
		r.push(repo.RosterRef, mine)
		return nil
	case theirs.IsZero():
		return fmt.Errorf("%s no longer holds the diary; %s", Display(r.URL), repairHint)
	case first:
		other, problems, err := audit.VerifyRoster(ctx, r.repo, repo.Hash{}, theirs)
		if err != nil {
			return err
		}
		if other == nil {
			return fmt.Errorf("%s holds no diary that verifies: %w", Display(r.URL), firstOf(problems))
		}
		if other.Current.Diary != r.before.Diary {
			return r.considerJoining(ctx, other)
		}
	}
	if err := r.followRoster(ctx, mine, theirs); err != nil {
		return err
	}
	return r.settleOfferedForks(ctx)
}

func (r *round) followRoster(ctx context.Context, mine, theirs repo.Hash) error {
	if !r.repo.Reaches(ctx, theirs, mine) {
		return r.overtakeRoster(ctx, mine, theirs)
	}
	rosters, problems, err := audit.VerifyRoster(ctx, r.repo, mine, theirs)
	if err != nil {
		return err
	}
	r.rosters = rosters
	if len(problems) > 0 && r.Repair {
		r.push(repo.RosterRef, rosters.Current.Commit)
	} else if len(problems) > 0 {
		r.problems = append(r.problems, fmt.Errorf("the end of the roster is refused (%w); %s", problems[0], repairHint))
	}
	return r.move(repo.RosterRef, rosters.Current.Commit)
}

// overtakeRoster deals with a roster on the remote that lacks changes which this clone has.
func (r *round) overtakeRoster(ctx context.Context, mine, theirs repo.Hash) error {
	if other, err := team.Load(r.repo, theirs); err == nil && other.Diary != r.before.Diary {
		return fmt.Errorf("%s now holds another diary. If it was replaced on purpose, join that one: "+
			"run `git diary remote --off`, and set the remote again", Display(r.URL))
	}
	other, err := r.otherSide(ctx, theirs)
	if err != nil {
		return err
	}
	if other != nil {
		return r.settleFork(ctx, other)
	}
	// Keys may have been changed here while the diary had no remote.
	ahead := r.state.Roster == "" && r.repo.Reaches(ctx, mine, theirs)
	if !ahead && !r.Repair {
		err = fmt.Errorf("the roster on %s was cut short or rewritten, so nothing was synced; %s", Display(r.URL), repairHint)
		if there, unread := team.Load(r.repo, theirs); unread == nil && there.Misses(r.before) {
			err = errors.Join(err, r.offerSide(ctx)) // or the others would go on publishing to whoever was removed
		}
		return err
	}
	r.push(repo.RosterRef, mine)
	return nil
}

func (r *round) pushesRoster() bool {
	return slices.ContainsFunc(r.pushes, func(push repo.RefUpdate) bool { return push.Name == repo.RosterRef })
}

// lowestNewPin returns the earliest position after which the new roster may reject a member's commits.
func (r *round) lowestNewPin(id string) (lowest repo.Position, found bool) {
	now, before := r.rosters.Current.Member(id), r.before.Member(id)
	if now == nil || before == nil || r.adopting {
		return lowest, false
	}
	consider := func(pin, was *repo.Position) {
		isNew := pin != nil && (was == nil || *was != *pin)
		if isNew && (!found || pin.Seq < lowest.Seq) {
			lowest, found = *pin, true
		}
	}
	consider(now.Removed, before.Removed)
	for _, key := range before.Keys {
		consider(now.Key(key.Fingerprint).Removed, key.Removed)
	}
	return lowest, found
}

// changeRoster adds the caller's change to the push.
func (r *round) changeRoster() (*team.Roster, error) {
	if r.Change == nil || r.result.Changed {
		return nil, nil
	}
	roster := r.rosters.Current
	pins := map[string]repo.Position{}
	for _, member := range roster.Members {
		tip, accepted := r.published[member.ID]
		if !accepted && member.ID == r.writer.Member {
			pins[member.ID] = r.state.Published
			continue
		}
		if !accepted {
			tip = r.here[repo.LogRefs+member.ID]
		}
		position, err := r.repo.PositionOf(tip)
		if err != nil {
			return nil, err
		}
		pins[member.ID] = position
	}
	next, err := r.Change(roster, pins)
	if next == nil || err != nil {
		return nil, err
	}
	if r.there[repo.RosterRef] != roster.Commit && !r.pushesRoster() {
		return nil, errors.New("the roster cannot be changed before it is repaired")
	}
	r.push(repo.RosterRef, next.Commit)
	return next, nil
}

func firstOf(problems []audit.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	return problems[0]
}

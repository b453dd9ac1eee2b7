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

// takeOthers verifies what is new in the other members' logs.
func (r *round) takeOthers(ctx context.Context) error {
	roster := r.rosters.Current
	r.received = map[string]int{}
	for _, member := range roster.Members {
		if member.ID != r.writer.Member {
			if err := r.takeLog(ctx, member); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.there)) {
		if id, ok := strings.CutPrefix(name, repo.LogRefs); ok && roster.Member(id) == nil {
			r.note("The branch %q is not accepted: the roster has no such member.", branchName(name))
		}
	}
	return nil
}

func (r *round) takeLog(ctx context.Context, member team.Member) error {
	branch := repo.LogRefs + member.ID
	have, theirs := cmp.Or(r.here[repo.MarkRef(branch)], r.here[branch]), r.there[branch]
	if r.adopting {
		have = repo.Hash{} // a log of that name here is the user's own, from before
	}
	if member.Dropped {
		r.state.Sweep = r.state.Sweep || !have.IsZero() || !theirs.IsZero()
		return r.move(branch, repo.Hash{})
	}
	have, err := r.trim(ctx, member.ID, have, theirs)
	if err != nil {
		return err
	}
	accepted := have
	if r.founding {
		r.push(branch, have) // the team moves to a new remote
	} else if theirs != have || r.rosters.Current.Commit != r.before.Commit {
		if accepted, err = r.verifyLog(ctx, member.ID, have, theirs); err != nil {
			return err
		}
	}
	if !r.refused[member.ID] {
		r.published[member.ID] = accepted
	}
	return r.move(branch, accepted)
}

// trim drops the commits that were accepted before their key's removal was known here.
func (r *round) trim(ctx context.Context, member string, tip, theirs repo.Hash) (repo.Hash, error) {
	pin, pinned := r.lowestNewPin(member)
	if !pinned {
		return tip, nil
	}
	last, passes, err := r.repo.CommitAt(ctx, tip, pin)
	if err != nil {
		return tip, err
	}
	if !passes {
		return r.followPin(ctx, member, tip, theirs)
	}
	log, err := r.rosters.VerifyLog(ctx, audit.LogCheck{Member: member, Tip: tip, Trusted: last})
	if err != nil || len(log.NotAccepted) == 0 {
		return tip, err
	}
	r.rewinds, r.state.Sweep = true, true
	return log.Accepted, nil
}

// followPin gives up a log that has forked from the one which the roster now pins.
func (r *round) followPin(ctx context.Context, member string, have, theirs repo.Hash) (repo.Hash, error) {
	mark, err := r.repo.PositionOf(have)
	if err != nil {
		return have, err
	}
	if _, continues, _ := r.repo.CommitAt(ctx, theirs, mark); continues { // a damaged one is refused in its turn
		return have, nil
	}
	sound, err := r.isSound(ctx, member, theirs)
	if !sound {
		return have, err
	}
	r.rewinds, r.state.Sweep = true, true
	return repo.Hash{}, nil
}

func (r *round) isSound(ctx context.Context, member string, tip repo.Hash) (bool, error) {
	log, err := r.rosters.VerifyLog(ctx, audit.LogCheck{Member: member, Tip: tip, FailFast: true})
	return err == nil && len(log.Problems) == 0, err
}

// verifyLog returns how far a member's log is accepted.
func (r *round) verifyLog(ctx context.Context, member string, have, theirs repo.Hash) (repo.Hash, error) {
	mark, err := r.repo.PositionOf(have)
	if err != nil {
		return have, err
	}
	log, err := r.verify(ctx, audit.LogCheck{
		Member: member, Tip: theirs, Trusted: have, Witnesses: []audit.Witness{{Position: mark, Source: "this clone's own mark"}},
	})
	if err != nil {
		return have, err
	}
	problem := firstOf(log.Problems)
	if problem == nil && !have.IsZero() {
		fresh, err := r.repo.StretchAfter(ctx, log.Accepted, mark.Seq)
		if err != nil {
			return have, err
		}
		if fresh.Base != have && !fresh.Erases() {
			problem = fmt.Errorf("the log of %s was rewritten, though nothing was purged", member)
		}
		r.rewinds, r.state.Sweep = r.rewinds || fresh.Base != have, r.state.Sweep || fresh.Base != have
	}
	if problem != nil && r.Repair && !have.IsZero() {
		reason, err := r.reasonToYield(ctx, member, have, theirs)
		if err != nil {
			return have, err
		}
		if reason != "" {
			r.note("Took the remote's log of %s in place of this clone's: %s.", member, reason)
			r.rewinds, r.state.Sweep = true, true
			return r.verifyLog(ctx, member, repo.Hash{}, theirs)
		}
	}
	if problem != nil {
		r.refuse(ctx, member, have, problem)
		if r.Repair {
			r.push(repo.LogRefs+member, have)
		}
		return have, nil
	}
	if r.Repair {
		r.push(repo.LogRefs+member, log.Accepted)
	}
	if len(log.NotAccepted) > 0 {
		r.note("The log of %s has commits from after they or their key were removed. They are not accepted.", member)
	}
	if log.Position.Seq > mark.Seq {
		r.received[member] = log.Position.Seq - mark.Seq
	}
	return log.Accepted, nil
}

// verify stops at the first problem. For a repair it falls back to the sound part before that.
func (r *round) verify(ctx context.Context, check audit.LogCheck) (*audit.LogResult, error) {
	check.FailFast = true
	log, err := r.rosters.VerifyLog(ctx, check)
	if err != nil || len(log.Problems) == 0 || !r.Repair {
		return log, err
	}
	if bad, err := r.repo.Commit(repo.ParseHash(log.Problems[0].Commit)); err == nil {
		check.Tip = bad.Parent()
		if part, err := r.rosters.VerifyLog(ctx, check); err != nil || len(part.Problems) == 0 {
			r.note("Repaired the log of %s: %v.", check.Member, log.Problems[0])
			return part, err
		}
	}
	return log, nil
}

// refuse leaves a log as it is here.
func (r *round) refuse(ctx context.Context, member string, have repo.Hash, problem error) {
	r.sweepIfApart(ctx, have, r.there[repo.LogRefs+member])
	if r.Repair {
		r.note("Repaired the log of %s: %v.", member, problem)
		return
	}
	r.refused[member] = true
	r.problems = append(r.problems, fmt.Errorf("the log of %s is refused (%w); %s", member, problem, repairHint))
}

// reasonToYield says why a repair must not put this clone's copy of a member's log back, or returns "".
func (r *round) reasonToYield(ctx context.Context, member string, have, theirs repo.Hash) (string, error) {
	if sound, err := r.isSound(ctx, member, theirs); !sound {
		return "", err
	}
	here, badHere := r.repo.StretchAfter(ctx, have, 0)
	there, badThere := r.repo.StretchAfter(ctx, theirs, 0)
	switch err := errors.Join(badHere, badThere); {
	case err != nil:
		return "", err
	case holdsErased(here, there):
		return "they have erased something that this one held", nil
	case lacksNothing(there, here):
		// Else two teammates who saw two sides of a restored log would undo each other's repairs for ever.
		return "it is signed by them, and has every entry of this one", nil
	}
	return "", nil
}

func holdsErased(log, by repo.Stretch) bool {
	erased := map[string]bool{}
	for _, h := range by.Headers {
		erased[h.Blob] = h.Stub && !h.Op.Removes()
	}
	return slices.ContainsFunc(log.Headers, func(h repo.Header) bool { return !h.Stub && erased[h.Blob] })
}

// lacksNothing reports whether a log has, in any order, each revision of another or one that outdoes it.
func lacksNothing(log, of repo.Stretch) bool {
	revisions := map[string][]repo.Header{}
	for _, h := range log.Headers {
		revisions[h.ID] = append(revisions[h.ID], h)
	}
	return !slices.ContainsFunc(of.Headers, func(old repo.Header) bool {
		return !old.Stub && !slices.ContainsFunc(revisions[old.ID], func(h repo.Header) bool { return standsFor(h, old) })
	})
}

func standsFor(h, old repo.Header) bool {
	switch {
	case h.Op == repo.OpPurge:
		return true
	case old.Op.Removes() || old.Op == repo.OpScrub:
		return h.Op == old.Op
	}
	return h.Blob == old.Blob || h.Extent > old.Extent || h.Op == repo.OpDelete || h.Op == repo.OpScrub
}

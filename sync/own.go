package sync

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/repo"
)

// logFork is the user's log here and on the remote, from where they part.
type logFork struct {
	ours, theirs repo.Stretch
	remote       repo.Position // where theirs ends
}

// takeOwn joins the user's log here with theirs on the remote.
func (r *round) takeOwn(ctx context.Context) error {
	branch := repo.LogRefs + r.writer.Member
	local := branch
	if r.adopting {
		local = repo.LogRefs + r.before.Members[0].ID
	}
	mine, err := r.uncut(ctx, local)
	if err != nil {
		return err
	}
	r.lowerPublished(r.writer.Member)
	f, err := r.findFork(ctx, mine)
	if f == nil && r.adopting {
		return errors.Join(err, errors.New("this machine cannot join while its member's log on the remote is refused"))
	} else if f == nil {
		return err
	}
	if r.ownTip, err = r.join(ctx, f); err != nil {
		return err
	}
	if r.adopting && local != branch && r.rosters.Current.Member(r.before.Members[0].ID) == nil {
		if err := r.move(local, repo.Hash{}); err != nil {
			return err
		}
	}
	r.state.publish(f.remote)
	if len(f.theirs.Headers) > 0 {
		r.received[r.writer.Member] = len(f.theirs.Headers)
	}
	return r.move(branch, r.ownTip)
}

// uncut returns the tip of the user's log. To go on from one that was cut here would lose the rest for good.
func (r *round) uncut(ctx context.Context, branch string) (repo.Hash, error) {
	tip, err := r.repo.Ref(branch)
	if err != nil {
		return tip, err
	}
	mark, err := r.repo.Ref(repo.MarkRef(branch))
	if err != nil || mark.IsZero() || r.repo.Reaches(ctx, tip, mark) {
		return tip, err
	}
	if r.Repair && (tip.IsZero() || r.repo.Reaches(ctx, mark, tip)) {
		return mark, nil
	}
	return tip, fmt.Errorf("your log was cut short or rewritten on this machine, and %s names its real end: "+
		"see `git diary audit --verify`; `git diary sync --repair` restores one that was only cut", repo.MarkRef(branch))
}

// lowerPublished stops relying on commits that a new roster may reject.
func (r *round) lowerPublished(member string) {
	if pin, pinned := r.lowestNewPin(member); pinned && pin.Seq < r.state.Published.Seq {
		r.state.Published = pin
	}
}

// findFork verifies the remote's side. It returns nil if that is refused.
func (r *round) findFork(ctx context.Context, mine repo.Hash) (*logFork, error) {
	known := r.state.Published
	trusted, passes, err := r.repo.CommitAt(ctx, mine, known)
	if err != nil {
		return nil, err
	}
	if !passes || r.Repair || r.adopting {
		trusted, known = repo.Hash{}, repo.Position{}
	}
	base, err := r.verifyOwn(ctx, mine, trusted)
	if err != nil || r.refused[r.writer.Member] {
		return nil, err
	}
	f := &logFork{}
	if f.remote, err = r.repo.PositionOf(base); err != nil {
		return nil, err
	}
	if f.ours, err = r.repo.StretchAfter(ctx, mine, known.Seq); err != nil {
		return nil, err
	}
	if f.theirs, err = r.repo.StretchAfter(ctx, base, known.Seq); err != nil {
		return nil, err
	}
	f.ours, f.theirs = repo.Apart(f.ours, f.theirs)
	return f, nil
}

// verifyOwn returns how far the user's log on the remote is accepted.
func (r *round) verifyOwn(ctx context.Context, mine, trusted repo.Hash) (repo.Hash, error) {
	theirs := r.there[repo.LogRefs+r.writer.Member]
	// The pins of a roster that is yet to be pushed lie beyond what is there.
	if r.pushesRoster() && (theirs.IsZero() || r.repo.Reaches(ctx, mine, theirs)) {
		return theirs, nil
	}
	check := audit.LogCheck{Member: r.writer.Member, Tip: theirs, Trusted: trusted}
	if !r.Repair {
		check.Witnesses = []audit.Witness{{Position: r.state.Published, Source: "the last sync"}}
	}
	log, err := r.verify(ctx, check)
	if err != nil {
		return theirs, err
	}
	if len(log.Problems) == 0 {
		return log.Accepted, nil
	}
	r.refuse(ctx, r.writer.Member, mine, log.Problems[0])
	return repo.Hash{}, nil // a repair pushes all of ours
}

// join returns the log that has both sides.
func (r *round) join(ctx context.Context, f *logFork) (repo.Hash, error) {
	rewritten := f.ours.Base != f.theirs.Base
	// The side that has not erased still holds the content.
	r.state.Sweep = r.state.Sweep || r.adopting || f.theirs.Erases() || rewritten && f.ours.Erases()
	if f.ours.Erases() && !r.founding {
		r.state.Settled = unsettled
	}
	if len(f.ours.Headers) == 0 {
		r.rewinds = r.rewinds || rewritten
		return f.theirs.Tip(), nil
	}
	// An erasure must not wait behind young entries, nor a stub go ahead of its purge.
	reorder := f.ours.Erases() && slices.ContainsFunc(f.ours.Headers, r.young)
	continues := len(f.theirs.Headers) == 0 && !r.adopting && (!rewritten || f.ours.Erases())
	if continues {
		log, err := r.rosters.VerifyLog(ctx, audit.LogCheck{Member: r.writer.Member, Tip: f.ours.Tip(), Trusted: f.ours.Base, FailFast: true})
		if err != nil {
			return repo.Hash{}, err
		}
		if len(log.Problems) > 0 {
			return repo.Hash{}, fmt.Errorf("your log does not verify on this machine, so it is not pushed (%w): see `git diary audit --verify`", log.Problems[0])
		}
		if len(log.NotAccepted) == 0 && !reorder {
			return f.ours.Tip(), nil
		}
		r.keepWitnessed(f, log.Position.Seq)
	}
	r.rewinds, r.state.Sweep = true, r.state.Sweep || f.ours.Erases()
	if !r.adopting {
		r.replayed = f.ours
	}
	return r.replay(ctx, f)
}

// keepWitnessed leaves out of a replay what a restored remote has lost, but the roster or other clones know.
func (r *round) keepWitnessed(f *logFork, accepted int) {
	witnesses := append(r.rosters.Current.Member(r.writer.Member).Pins(), r.state.Exposed)
	for i, h := range slices.Backward(f.ours.Headers) {
		if h.Seq <= accepted && slices.Contains(witnesses, h.Position) {
			f.ours = repo.Stretch{Base: h.Commit, Headers: f.ours.Headers[i+1:]}
			f.theirs = repo.Stretch{Base: h.Commit}
			return
		}
	}
}

func (r *round) young(s repo.Header) bool {
	return r.Hold > 0 && !s.Stub && !s.Op.Removes() && time.Since(s.Recorded) < r.Hold
}

// planPush publishes the log as far as its first young entry.
func (r *round) planPush(ctx context.Context, tip repo.Hash) error {
	if r.refused[r.writer.Member] {
		return nil
	}
	fresh, err := r.repo.StretchAfter(ctx, tip, r.state.Published.Seq)
	if err != nil {
		return err
	}
	floor := 0 // nothing up to here may be held back
	for _, pin := range r.rosters.Current.Member(r.writer.Member).Pins() {
		floor = max(floor, pin.Seq)
	}
	for _, s := range fresh.Headers {
		if s.Op.Erases() {
			floor = max(floor, s.Seq)
		}
	}
	r.result.Held = 0
	if held := slices.IndexFunc(fresh.Headers, func(s repo.Header) bool { return s.Seq > floor && r.young(s) }); held >= 0 {
		r.result.Held, fresh.Headers = len(fresh.Headers)-held, fresh.Headers[:held]
	}
	r.sending, r.published[r.writer.Member] = len(fresh.Headers), fresh.Tip()
	r.push(repo.LogRefs+r.writer.Member, fresh.Tip())
	return nil
}

package sync

import (
	"context"
	"slices"

	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// Orders are what a member has ruled out. They travel on a branch of their own,
// and a sync pushes only what they have been held against.
type Orders interface {
	// Take learns the orders at a commit, which may be zero. If it was seen before,
	// known is the [Edition.All] that it then held. After an error, nothing is published.
	Take(ctx context.Context, roster *team.Roster, commit repo.Hash, known string) error
	// CanMask reports whether the text that was scrubbed from an entry is known here.
	CanMask(id string) bool
	// Finder returns what tells whether an entry's file holds a scrubbed text; nil if none was scrubbed.
	Finder(*team.Roster) (func(id string, file []byte) bool, error)
	// Reconcile erases from the member's log whatever breaks an order, and
	// returns the log's end. After an error, nothing is published.
	Reconcile(context.Context, Exposure) (repo.Hash, Edition, error)
	// Give returns the commit that has all orders, for the keys of a roster; or
	// the zero Hash, if the remote's branch is to stay as it is and does not have them.
	Give(context.Context, *team.Roster) (repo.Hash, error)
}

// Edition names the orders as they stand. It changes when they do.
type Edition struct {
	All      string
	Erasures string // of purges and scrubs; "" if there are none
}

// Exposure is how much of the member's log others may have seen.
type Exposure struct {
	Sent  int // the commits up to this number have left the machine
	Fixed int // up to this one they should keep their positions, since a checkpoint may name them
	// Unknown is set instead where the remote's log is refused. Nothing of the log is then pushed.
	Unknown bool
	// Replayed is what this machine had written, if that was just put after another machine's.
	Replayed repo.Stretch

	// WillErase must be called before the log moves away from text that is to be destroyed.
	WillErase func() error
	// Note tells the user what was done to unsent entries.
	Note func(format string, args ...any)
}

// takeOrders reads the member's orders, before anything is replayed.
func (r *round) takeOrders(ctx context.Context) {
	commit, known := r.there[r.orderBranch()], ""
	if !commit.IsZero() && commit.String() == r.state.Orders {
		known = r.state.Given
	}
	if !r.DryRun {
		r.halt(r.Machine.Orders.Take(ctx, r.rosters.Current, commit, known))
	}
}

func (r *round) orderBranch() string { return repo.OrderRefs + r.writer.Member }

// halt keeps this round from publishing entries, if there is an error.
func (r *round) halt(err error) {
	if err != nil {
		r.halted, r.problems = true, append(r.problems, err)
	}
}

// reconcile returns the end of the member's log, once nothing in it breaks an order.
func (r *round) reconcile(ctx context.Context) (repo.Hash, error) {
	exposure, err := r.exposure(ctx)
	if err != nil {
		return repo.Hash{}, err
	}
	exposure.WillErase = func() error {
		r.state.Sweep, r.state.Settled = true, unsettled
		return r.state.save()
	}
	exposure.Note, exposure.Replayed = r.note, r.replayed
	tip, edition, err := r.Machine.Orders.Reconcile(ctx, exposure)
	r.edition = edition
	r.halt(err)
	return tip, nil
}

func (r *round) exposure(ctx context.Context) (Exposure, error) {
	if r.refused[r.writer.Member] {
		return Exposure{Unknown: true}, nil
	}
	// A remote that was restored or replaced has less than other clones have seen.
	sent := r.state.Published.Seq
	if r.state.Exposed.Seq > sent {
		_, passes, err := r.repo.CommitAt(ctx, r.ownTip, r.state.Exposed)
		if err != nil {
			return Exposure{}, err
		}
		if passes {
			sent = r.state.Exposed.Seq
		}
	}
	if sent > 0 || !r.founding {
		return Exposure{Sent: sent, Fixed: sent}, nil
	}
	// Before a first sync, a checkpoint covers the whole log.
	if r.Hold == 0 {
		position, err := r.repo.PositionOf(r.ownTip)
		return Exposure{Fixed: position.Seq}, err
	}
	all, err := r.repo.StretchAfter(ctx, r.ownTip, 0)
	if young := slices.IndexFunc(all.Headers, r.young); young >= 0 {
		all.Headers = all.Headers[:young]
	}
	return Exposure{Fixed: len(all.Headers)}, err
}

// giveOrders plans to push the orders, for the keys of the roster that will be there, and returns their commit.
func (r *round) giveOrders(ctx context.Context, roster *team.Roster) (repo.Hash, error) {
	there := r.there[r.orderBranch()]
	unchanged := there.String() == r.state.Orders && r.edition.All == r.state.Given
	if unchanged && roster.Commit.String() == r.state.GivenTo {
		return there, nil
	}
	commit, err := r.Machine.Orders.Give(ctx, roster)
	if !commit.IsZero() && err == nil {
		r.push(r.orderBranch(), commit)
	}
	return commit, err
}

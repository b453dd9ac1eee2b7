package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// round is one fetch, and all that follows from it.
type round struct {
	*run
	here, there map[string]repo.Hash // refs, by their full names

	before   *team.Roster // the local one
	rosters  *audit.Rosters
	writer   repo.Writer
	founding bool // the remote has no diary yet
	adopting bool // the remote has another diary, which the local one becomes

	moves    []repo.RefUpdate // of local refs
	rewinds  bool             // one of them is no fast-forward
	pushes   []repo.RefUpdate
	sending  int
	received map[string]int

	ownTip   repo.Hash    // the member's log, with what both sides have
	replayed repo.Stretch // this side of it, as it was
	edition  Edition      // of the orders that it was held against
	halted   bool         // no entry may be published

	published map[string]repo.Hash // each accepted log, as the remote has it after the push
	refused   map[string]bool
	problems  []error
}

// ErrRetired is the result of syncing a plain diary that was encrypted on another machine.
var ErrRetired = errors.New("it was encrypted on another machine, so nothing more is sent in the clear: " +
	"run `git diary encrypt` here, and set the new remote with `git diary remote URL`")

func (r *round) play(ctx context.Context) error {
	if err := r.fetch(ctx); err != nil {
		return err
	}
	if err := r.takeRoster(ctx); err != nil {
		r.state.doubt()
		r.distrustQuarantine(ctx)
		return err
	}
	r.result.Plain = !r.rosters.Current.Encrypted
	var closed error
	if r.writer, closed = r.Machine.Writer(r.rosters.Current); closed != nil {
		r.distrustQuarantine(ctx)
		return r.knock(ctx)
	}
	r.result.Waiting = nil
	r.takeOrders(ctx)
	if err := r.takeOthers(ctx); err != nil {
		return err
	}
	if err := r.locked(ctx, r.takeOwnAndAccept); err != nil {
		return err
	}
	if r.DryRun {
		err := r.planPush(ctx, r.ownTip)
		r.result.Sent, r.result.Founded = r.sending, r.founding
		return err
	}
	if !r.pushesRoster() {
		r.state.Roster, r.state.Asked = r.rosters.Current.Commit.String(), ""
	}
	tip, err := r.reconcile(ctx)
	if err != nil || r.FetchOnly {
		return err
	}
	if r.rosters.Current.Retired {
		return ErrRetired
	}
	if err := r.publish(ctx, tip); err != nil || r.halted {
		return err
	}
	if err := r.publishView(ctx); err != nil {
		return err
	}
	return r.confirmErasures(ctx)
}

func (r *round) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.result.Notes, note) {
		r.result.Notes = append(r.result.Notes, note)
	}
}

// move plans to set a local branch, with its mark.
func (r *round) move(branch string, commit repo.Hash) error {
	updates, err := r.repo.Accept(branch, commit)
	for _, update := range updates {
		r.moves = slices.DeleteFunc(r.moves, func(planned repo.RefUpdate) bool { return planned.Name == update.Name })
		if update.Old != update.New {
			r.moves = append(r.moves, update)
		}
	}
	return err
}

// push plans to set a branch of the remote, provided that it is still as it was fetched.
func (r *round) push(branch string, commit repo.Hash) {
	r.pushes = slices.DeleteFunc(r.pushes, func(planned repo.RefUpdate) bool { return planned.Name == branch })
	if r.there[branch] != commit {
		r.pushes = append(r.pushes, repo.RefUpdate{Name: branch, Old: r.there[branch], New: commit})
	}
}

// takeOwnAndAccept needs the write lock, so that nothing is recorded between a replay and its acceptance.
func (r *round) takeOwnAndAccept(ctx context.Context) error {
	if err := r.takeOwn(ctx); err != nil {
		if r.adopting || r.founding || ctx.Err() != nil {
			return err
		}
		r.refused[r.writer.Member], r.problems = true, append(r.problems, err)
	}
	if r.refused[r.writer.Member] {
		r.state.doubt()
	}
	return r.accept(ctx)
}

// accept makes the planned moves. The caller holds the write lock.
func (r *round) accept(ctx context.Context) (err error) {
	for member, commits := range r.received {
		r.result.Received[member] += commits
	}
	r.result.Joined = r.result.Joined || r.adopting
	if r.DryRun || len(r.moves) == 0 {
		return nil
	}
	// First: it says what is still to do if we are killed after the moves.
	if err := r.state.save(); err != nil {
		return err
	}
	if r.adopting {
		if err := r.Machine.Adopt(r.rosters.Current, r.writer.Member); err != nil {
			return err
		}
	}
	if r.rewinds {
		return r.repo.Replace(ctx, r.moves...)
	}
	return r.repo.UpdateRefs(ctx, r.moves...)
}

// publish pushes the roster, the orders and the logs, all or none.
func (r *round) publish(ctx context.Context, tip repo.Hash) error {
	if !r.halted {
		if err := r.planPush(ctx, tip); err != nil {
			return err
		}
	}
	next, err := r.changeRoster()
	if err != nil {
		return err
	}
	if r.halted || next != nil && next.Retired {
		return r.publishAlone(ctx, next)
	}
	roster := cmp.Or(next, r.rosters.Current)
	orders, err := r.giveOrders(ctx, roster)
	if err != nil {
		return err
	}
	if r.founding {
		if err := r.found(ctx); err != nil {
			return err
		}
	}
	if len(r.pushes) > 0 {
		if err := r.state.save(); err != nil {
			return err
		}
		if err := r.remote.push(ctx, r.pushes...); err != nil {
			return err
		}
	}
	for _, push := range r.pushes {
		r.there[push.Name], r.result.Orders = push.New, r.result.Orders || push.Name == r.orderBranch()
	}
	r.result.Sent, r.result.Founded = r.result.Sent+r.sending, r.result.Founded || r.founding
	r.state.Roster, r.state.Synced, r.state.Asked = r.rosters.Current.Commit.String(), time.Now(), ""
	r.state.Orders, r.state.Given, r.state.GivenTo = orders.String(), r.edition.All, roster.Commit.String()
	if tip, ok := r.published[r.writer.Member]; ok {
		position, err := r.repo.PositionOf(tip)
		if err != nil {
			return err
		}
		r.state.publish(position)
	}
	if next != nil {
		// The next round accepts it as it would anyone's.
		r.result.Changed = true
		return errAgain
	}
	return nil
}

// publishAlone pushes a change to the roster, if there is one, and no entry.
func (r *round) publishAlone(ctx context.Context, next *team.Roster) error {
	// A roster that is ahead of the remote's may pin commits that are not there.
	if next == nil || r.there[repo.RosterRef] != r.rosters.Current.Commit {
		return nil
	}
	if err := r.remote.push(ctx, repo.RefUpdate{Name: repo.RosterRef, Old: r.there[repo.RosterRef], New: next.Commit}); err != nil {
		return err
	}
	r.result.Changed = true
	return errAgain
}

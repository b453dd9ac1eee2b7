package sync

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

const (
	// syncNotice is how often a sync that changes nothing is noted in the view.
	syncNotice = 24 * time.Hour
	// After so many lost races for the view, it is left to whoever syncs next.
	maxLostViews = 3
)

// found pushes an empty view ahead of all else, since hosts make the first branch the default.
func (r *round) found(ctx context.Context) error {
	if !r.there[repo.ViewRef].IsZero() {
		return nil
	}
	batch := r.repo.NewBatch()
	empty, err := buildView(ctx, r.repo, batch, r.rosters.Current, &view{}, nil)
	if err != nil {
		return err
	}
	if err := r.commitView(batch, empty, repo.Hash{}); err != nil {
		return err
	}
	r.state.Founding = empty.commit.String()
	if err := r.state.save(); err != nil {
		return err
	}
	r.there[repo.ViewRef] = empty.commit
	return r.remote.push(ctx, repo.RefUpdate{Name: repo.ViewRef, New: empty.commit})
}

func (r *round) commitView(batch *repo.Batch, v *view, parent repo.Hash) (err error) {
	commit := repo.Commit{Tree: v.tree, Message: v.message()}
	if !parent.IsZero() {
		commit.Parents = []repo.Hash{parent}
	}
	if v.commit, err = batch.AddCommit(commit, r.writer.Author); err != nil {
		return err
	}
	return batch.Flush()
}

// publishView comes after the logs, and apart from them: its failure costs no entry.
func (r *round) publishView(ctx context.Context) error {
	if err := r.tidy(ctx); err != nil {
		return err
	}
	old := r.there[repo.ViewRef]
	next, restarts, err := r.nextView(ctx, old)
	if err != nil || next.IsZero() {
		return err
	}
	r.view, r.state.Sweep = next, r.state.Sweep || restarts
	if next != old {
		err = r.remote.push(ctx, repo.RefUpdate{Name: repo.ViewRef, Old: old, New: next})
	}
	if errors.Is(err, errLost) {
		r.lostViews++
		if restarts || r.lostViews < maxLostViews {
			return err
		}
	} else if err != nil {
		r.problems = append(r.problems, fmt.Errorf("the entries are synced, but not the view of them: %w", err))
	}
	if mine := r.here[repo.ViewRef]; mine != next {
		return r.locked(ctx, func(ctx context.Context) error {
			return r.repo.UpdateRefs(ctx, repo.RefUpdate{Name: repo.ViewRef, Old: mine, New: next})
		})
	}
	return nil
}

// tidy deletes dropped logs, requests that were answered, and forks that were settled.
func (r *round) tidy(ctx context.Context) error {
	roster := r.rosters.Current
	for _, name := range slices.Sorted(maps.Keys(r.there)) {
		request, isRequest := strings.CutPrefix(name, team.RequestRefs)
		member := roster.Member(strings.TrimPrefix(name, repo.LogRefs))
		dropped := member != nil && member.Dropped
		spent := strings.HasPrefix(name, forkRefs) || isRequest && answered(roster, request)
		if !dropped && !spent {
			continue
		}
		err := r.remote.push(ctx, repo.RefUpdate{Name: name, Old: r.there[name]})
		if dropped && errors.Is(err, errLost) {
			return err
		}
		if dropped && err != nil {
			r.problems = append(r.problems, fmt.Errorf("the dropped log of %s is still on the remote: %w", member.ID, err))
		}
	}
	return nil
}

// nextView returns the commit that main should have, or nothing if that is
// someone else's to write. It restarts where the history may hold erased content.
func (r *round) nextView(ctx context.Context, old repo.Hash) (commit repo.Hash, restarts bool, err error) {
	claimed, genuine := r.readView(old)
	if genuine && r.ahead(claimed) {
		return commit, false, nil
	}
	roster, batch := r.rosters.Current, r.repo.NewBatch()
	var next *view
	if genuine && !r.Repair && !r.showsDropped(claimed) {
		next, _ = buildView(ctx, r.repo, batch, roster, claimed, r.published) // if it cannot be extended, it is built anew
	}
	if next == nil {
		batch = r.repo.NewBatch()
		if next, err = buildView(ctx, r.repo, batch, roster, &view{}, r.published); err != nil {
			return commit, false, err
		}
		restarts = !old.IsZero() && r.anyErased(next)
	}
	same := next.tree == claimed.tree && next.roster == claimed.roster && maps.Equal(next.logs, claimed.logs)
	if genuine && same && !restarts && time.Since(claimed.synced[r.writer.Member]) < syncNotice {
		return old, false, nil
	}
	ours, _ := r.readView(r.here[repo.ViewRef])
	for _, member := range roster.Members {
		if last := slices.MaxFunc([]time.Time{claimed.synced[member.ID], ours.synced[member.ID]}, time.Time.Compare); !last.IsZero() {
			next.synced[member.ID] = last
		}
	}
	next.synced[r.writer.Member] = time.Now()
	if restarts {
		old = repo.Hash{}
	}
	err = r.commitView(batch, next, old)
	return next.commit, restarts, err
}

// readView also reports whether a member of this diary wrote it.
func (r *round) readView(hash repo.Hash) (*view, bool) {
	if hash.IsZero() {
		return &view{}, false
	}
	commit, err := r.repo.Commit(hash)
	if err != nil {
		return &view{}, false
	}
	v := parseView(commit)
	signer, err := r.rosters.Signer(commit)
	return v, err == nil && signer != nil && v.diary == r.rosters.Current.Diary
}

// ahead reports whether a view was built from logs that were pushed during our
// fetch. Ours could bring back what they have just purged.
func (r *round) ahead(v *view) bool {
	for member, tip := range r.published {
		position, _ := r.repo.PositionOf(tip) // it was read before
		if v.logs[member].Seq > position.Seq && v.roster == r.rosters.Current.Commit && !r.Repair {
			return true
		}
	}
	return false
}

func (r *round) showsDropped(v *view) bool {
	for member := range v.logs {
		if _, accepted := r.published[member]; !accepted && !r.refused[member] {
			return true
		}
	}
	return false
}

// anyErased counts a refused log too, since nobody knows what was purged in it.
func (r *round) anyErased(v *view) bool {
	return len(r.refused) > 0 || slices.ContainsFunc(r.rosters.Current.Members, func(m team.Member) bool {
		return m.Dropped || v.logs[m.ID].erased > 0
	})
}

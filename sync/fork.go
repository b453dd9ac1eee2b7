package sync

import (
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

// forkRefs, followed by a commit, hold the sides of a forked roster that wait to
// be merged. Whoever sees one publishes nothing, since it may remove a reader.
const forkRefs = repo.RosterRef + "-fork-"

// otherSide returns the sound part of a roster, if that has changes which ours lacks.
func (r *round) otherSide(ctx context.Context, commit repo.Hash) (*team.Roster, error) {
	ours := r.rosters.Current
	if r.repo.Reaches(ctx, ours.Commit, commit) {
		return nil, nil
	}
	other, _, err := audit.VerifyRoster(ctx, r.repo, repo.Hash{}, commit)
	if other == nil || other.Current.Diary != ours.Diary || r.repo.Reaches(ctx, ours.Commit, other.Current.Commit) {
		return nil, err
	}
	return other.Current, nil
}

// settleOfferedForks deals with the sides that other clones have pushed for an admin to merge.
func (r *round) settleOfferedForks(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(r.there)) {
		if !strings.HasPrefix(name, forkRefs) {
			continue
		}
		other, err := r.otherSide(ctx, r.there[name])
		if other != nil {
			err = r.settleFork(ctx, other)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settleFork merges another side into the roster, or else says who can.
func (r *round) settleFork(ctx context.Context, other *team.Roster) error {
	ours := r.rosters.Current
	if r.repo.Reaches(ctx, other.Commit, ours.Commit) {
		return r.catchUp(ctx, other)
	}
	// An earlier release stops only if it is on the first side. That is the remote's, unless only the other lacks a removal.
	first, second := other, ours
	if r.repo.Reaches(ctx, ours.Commit, r.there[repo.RosterRef]) {
		first, second = ours, other
	}
	if second.Misses(first) && !first.Misses(second) {
		first, second = second, first
	}
	fork, err := audit.ForkOf(ctx, r.repo, first, second)
	if err != nil {
		return err
	}
	cause := errors.New("`git diary sync --repair` merges it, if an admin runs that")
	if r.Repair {
		cause = r.merge(ctx, fork)
		if cause == nil {
			return nil
		}
	}
	if r.Repair && errors.Is(cause, team.ErrNotAdmin) && r.overrules(fork) {
		r.note("Overruled a fork of the roster that a removed key made, and that shuts this machine out.")
		r.push(repo.RosterRef, ours.Commit)
		return nil
	}
	return errors.Join(
		fmt.Errorf("the roster on %s has forked, as after a restored backup, so nothing was synced: %w", Display(r.URL), cause),
		r.offerSide(ctx), r.stopEarlierReleases(ctx, fork))
}

// catchUp deals with a side that only goes further than the roster on the remote.
func (r *round) catchUp(ctx context.Context, further *team.Roster) error {
	if !r.Repair {
		return fmt.Errorf("the roster on %s has lost a removal that another clone knows, as after a restored backup, "+
			"so nothing was synced; `git diary sync --repair` restores it", Display(r.URL))
	}
	r.push(repo.RosterRef, further.Commit)
	return r.followRoster(ctx, r.before.Commit, further.Commit)
}

// stopEarlierReleases raises the format on the remote if its side lacks a removal, since those do not look for forks.
func (r *round) stopEarlierReleases(ctx context.Context, fork team.Fork) error {
	there := fork.First.Tip
	if r.DryRun || r.FetchOnly || there.Commit != r.there[repo.RosterRef] || !there.Misses(fork.Second.Tip) {
		return nil
	}
	author, notAdmin := r.mergeAuthor(fork)
	if notAdmin != nil {
		return nil
	}
	raised, err := there.Raise(team.Editor{Author: author})
	if err != nil || raised == there {
		return err
	}
	return r.remote.push(ctx, repo.RefUpdate{Name: repo.RosterRef, Old: there.Commit, New: raised.Commit})
}

// overrules reports whether this admin and the other side have removed each other, so that no merge can keep both removals.
func (r *round) overrules(fork team.Fork) bool {
	ours, other := r.rosters.Current, fork.First
	if other.Tip == ours {
		other = fork.Second
	}
	writer, err := r.Machine.Writer(ours)
	return err == nil && ours.Member(writer.Member).Role == team.RoleAdmin && other.Trusted.Commit != other.Tip.Commit
}

// offerSide pushes this clone's roster beside the remote's, unless it is there.
func (r *round) offerSide(ctx context.Context) error {
	if r.DryRun || r.FetchOnly {
		return nil
	}
	for name, commit := range r.there {
		if strings.HasPrefix(name, repo.RosterRef) && r.repo.Reaches(ctx, commit, r.before.Commit) {
			return nil
		}
	}
	return r.remote.push(ctx, repo.RefUpdate{Name: forkRefs + r.before.Commit.String(), New: r.before.Commit})
}

func (r *round) merge(ctx context.Context, fork team.Fork) error {
	author, err := r.mergeAuthor(fork)
	if err != nil {
		return err
	}
	edit, err := fork.Merge(author, r.logEnds(fork), r.Machine.Secrets)
	if err != nil {
		return err
	}
	for i := range edit.Members {
		if err := r.repin(ctx, &edit.Members[i]); err != nil {
			return err
		}
	}
	merged, err := edit.Commit("Merge a fork of the roster")
	if err != nil {
		return err
	}
	rosters, problems, err := audit.VerifyRoster(ctx, r.repo, r.before.Commit, merged.Commit)
	if err = errors.Join(err, firstOf(problems)); err != nil {
		return err
	}
	r.rosters = rosters
	r.reportMerge(fork)
	r.push(repo.RosterRef, merged.Commit)
	return r.move(repo.RosterRef, merged.Commit)
}

func (r *round) mergeAuthor(fork team.Fork) (repo.Author, error) {
	for _, side := range []team.Side{fork.First, fork.Second} {
		writer, closed := r.Machine.Writer(side.Tip)
		if closed == nil && (writer.Key == nil || fork.CheckEditor(writer.Key.Fingerprint()) == nil) {
			return writer.Author, nil
		}
	}
	return repo.Author{}, fmt.Errorf("%w: ask one to run `git diary sync --repair`", team.ErrNotAdmin)
}

// logEnds returns the furthest known position of each member's log.
func (r *round) logEnds(fork team.Fork) map[string]repo.Position {
	ends := map[string]repo.Position{}
	for _, member := range slices.Concat(fork.First.Tip.Members, fork.Second.Tip.Members) {
		for _, refs := range []map[string]repo.Hash{r.there, r.here} {
			position, _ := r.repo.PositionOf(refs[repo.LogRefs+member.ID]) // a forged log is refused in its turn
			if position.Seq > ends[member.ID].Seq {
				ends[member.ID] = position
			}
		}
	}
	return ends
}

// repin moves the pins of a present member's keys to where their log forked too.
// The remote's side of it then stands, and the member's machine puts the other after it.
func (r *round) repin(ctx context.Context, member *team.Member) error {
	branch := repo.LogRefs + member.ID
	if member.Removed != nil || len(member.Pins()) == 0 {
		return nil
	}
	ours, badOurs := r.repo.StretchAfter(ctx, r.here[branch], 0)
	theirs, badTheirs := r.repo.StretchAfter(ctx, r.there[branch], 0)
	ours, theirs = repo.Apart(ours, theirs)
	if badOurs != nil || badTheirs != nil || len(theirs.Headers) == 0 {
		return badOurs // a forged log is refused in its turn
	}
	shared, err := r.repo.PositionOf(theirs.Base)
	for i, key := range member.Keys {
		if key.Removed != nil && slices.ContainsFunc(ours.Headers, func(s repo.Header) bool { return s.Position == *key.Removed }) {
			member.Keys[i].Removed = &shared
		}
	}
	return err
}

func (r *round) reportMerge(fork team.Fork) {
	r.note("Merged a fork of the roster. Every removal stands, and whoever has an earlier release must upgrade before they sync or repair.")
	for _, side := range []team.Side{fork.First, fork.Second} {
		for _, member := range side.Tip.Members {
			for _, key := range member.ValidKeys() {
				if side.Trusted.Owner(key.Fingerprint) == nil && r.rosters.Current.Owner(key.Fingerprint) == nil {
					r.note("Key %s of %s is removed: whoever let it in had been removed on the other side. Its entries stay.", key.Fingerprint, member.ID)
				}
			}
		}
	}
}

package sync

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// confirmErasures looks through every ref of the remote, tags and a host's own
// included, for what the user has erased. Only this lets anyone say that it is gone.
func (r *round) confirmErasures(ctx context.Context) error {
	if r.state.Settled == r.edition.Erasures || r.refused[r.writer.Member] {
		return nil
	}
	erased, err := r.erasedContent(ctx)
	if err != nil {
		return err
	}
	scrubbed, err := r.Machine.Orders.Finder(r.rosters.Current)
	if err != nil {
		return err
	}
	r.state.Holders = nil
	if (len(erased) > 0 || scrubbed != nil) && !r.founding {
		if r.state.Holders, err = r.findHolders(ctx, sought{erased, r.outsideLogs(ctx, scrubbed)}); err != nil {
			return err
		}
	}
	if len(r.state.Holders) > 0 {
		return fmt.Errorf("the purge is incomplete: on %s, %s still holds what was erased; delete or unprotect that, and sync again",
			Display(r.URL), strings.Join(r.state.Holders, ", "))
	}
	r.state.Settled = r.edition.Erasures
	return nil
}

// erasedContent returns the digests of the erased revisions, which their stubs still name, by entry.
func (r *round) erasedContent(ctx context.Context) (map[string][]string, error) {
	log, err := r.repo.StretchAfter(ctx, r.published[r.writer.Member], 0)
	digests := map[string][]string{}
	for _, s := range log.Headers {
		if s.Stub && !s.Op.Removes() {
			digests[s.ID] = append(digests[s.ID], s.Blob)
		}
	}
	return digests, err
}

// sought is what must be gone from a remote.
type sought struct {
	digests  map[string][]string               // by entry
	scrubbed func(id string, file []byte) bool // may be nil
}

func (r *round) findHolders(ctx context.Context, erased sought) (holders []string, err error) {
	// What is fetched may be the very text.
	due := r.state.Sweep
	r.state.Sweep = true
	if err := r.state.save(); err != nil {
		return nil, err
	}
	refs, err := r.remote.fetch(ctx, true)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		if id, isLog := strings.CutPrefix(name, repo.LogRefs); isLog && r.published[id] == refs[name] {
			continue
		}
		inRef := erased
		if refs[name] == r.view {
			inRef.scrubbed = nil // it was just made from the logs
		}
		holds, err := r.holds(ctx, refs[name], inRef)
		if err != nil {
			return nil, err
		}
		if holds {
			holders = append(holders, branchName(name))
		}
	}
	r.state.Sweep = due || holders != nil
	return holders, nil
}

func (r *round) holds(ctx context.Context, commit repo.Hash, erased sought) (bool, error) {
	listing, err := r.repo.Git(ctx, nil, "rev-list", "--objects", commit.String())
	for line := range strings.Lines(listing) {
		hash, file, _ := strings.Cut(line, " ")
		_, rest, _ := strings.Cut(path.Base(file), "-")
		id := rest[:max(0, strings.IndexAny(rest, "-."))]
		mayBeScrubbed := erased.scrubbed != nil && len(id) == entry.IDLength
		if erased.digests[id] == nil && !mayBeScrubbed {
			continue
		}
		data, err := r.repo.Blob(repo.ParseHash(hash))
		if err != nil {
			continue // a folder
		}
		if slices.Contains(erased.digests[id], repo.Digest(data)) || erased.scrubbed != nil && erased.scrubbed(id, data) {
			return true, nil
		}
	}
	return false, err
}

// outsideLogs narrows a search to the revisions that no log has. Their writers are named for the others.
func (r *round) outsideLogs(ctx context.Context, holds func(string, []byte) bool) func(string, []byte) bool {
	if holds == nil {
		return nil
	}
	inLogs := sync.OnceValue(func() map[string]bool {
		digests := map[string]bool{}
		for _, tip := range r.published {
			log, _ := r.repo.StretchAfter(ctx, tip, 0) // it has just been verified
			for _, h := range log.Headers {
				digests[h.Blob] = digests[h.Blob] || !h.Stub
			}
		}
		return digests
	})
	return func(id string, file []byte) bool { return !inLogs()[repo.Digest(file)] && holds(id, file) }
}

// sweepIfApart is for a log that was fetched and is not accepted. Another history of it may hold what was erased here.
func (r *round) sweepIfApart(ctx context.Context, here, there repo.Hash) {
	if !here.IsZero() && !there.IsZero() && !r.state.Sweep {
		r.state.Sweep = !r.repo.Reaches(ctx, there, here) && !r.repo.Reaches(ctx, here, there)
	}
}

// distrustQuarantine is for a round that ends before it has looked at the logs.
func (r *round) distrustQuarantine(ctx context.Context) {
	if r.adopting || r.state.Roster == "" {
		return // they are another diary's
	}
	for name, commit := range r.there {
		if strings.HasPrefix(name, repo.LogRefs) {
			r.sweepIfApart(ctx, r.here[name], commit)
		}
	}
}

// sweep destroys the objects that only the quarantine, or nothing, reaches. It also saves the state.
func (s *run) sweep(ctx context.Context) error {
	if s.DryRun {
		// A dry run has fetched too, but must not note anything else as done.
		saved, err := loadState(s.repo, s.URL)
		if err != nil || !s.state.Sweep {
			return err
		}
		saved.Sweep, s.state = true, saved
		s.view, _ = s.repo.Ref(repo.ViewRef) // without it, the view goes too
	}
	if err := s.state.save(); err != nil || !s.state.Sweep {
		return err
	}
	return s.locked(ctx, s.dropUnaccepted)
}

func (s *run) dropUnaccepted(ctx context.Context) error {
	refs, err := s.repo.Refs("")
	if err != nil {
		return err
	}
	strays, worktrees, err := s.repo.Strays()
	if err != nil {
		return err
	}
	if names := append(slices.Sorted(maps.Keys(strays)), worktrees...); len(names) > 0 {
		s.result.Notes = append(s.result.Notes, "Removed your own refs and worktrees, which could keep erased text alive: "+strings.Join(names, ", "))
	}
	maps.Copy(refs, strays)
	var moves []repo.RefUpdate
	for name, commit := range refs {
		_, stray := strays[name]
		unverified := strings.HasPrefix(name, repo.Quarantine) && !strings.HasPrefix(name, quarantined(team.RequestRefs))
		staleView := name == repo.ViewRef && commit != s.view
		if stray || unverified || staleView {
			moves = append(moves, repo.RefUpdate{Name: name, Old: commit})
		}
	}
	// Before, in case we are killed; after, in case a query has made a copy meanwhile.
	if err := errors.Join(s.Machine.Forget(), s.repo.Rewrite(ctx, nil, moves...), s.Machine.Forget()); err != nil {
		return err
	}
	s.state.Sweep = false
	return s.state.save()
}

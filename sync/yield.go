package sync

import (
	"context"
	"errors"
	"slices"

	"github.com/git-diary/git-diary/repo"
)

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

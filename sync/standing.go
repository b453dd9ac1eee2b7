package sync

import (
	"context"
	"time"

	"github.com/git-diary/git-diary/repo"
)

// Standing is how a clone stood with its remote at the last sync, and what it has written since.
type Standing struct {
	Synced    time.Time     `json:"synced,omitzero"`
	Waiting   bool          `json:"waiting,omitempty"` // to be let in
	Unsent    int           `json:"unsent"`            // commits
	Published repo.Position `json:"-"`

	Orders bool `json:"orders_unsent,omitempty"` // the remote lacks some of the user's orders
	// Erasing is set until the remote has been seen to hold nothing that was purged or scrubbed.
	Erasing bool `json:"purge_incomplete,omitempty"`
	// Rewritten is set if something that the remote has was erased here since.
	Rewritten bool     `json:"-"`
	Holders   []string `json:"purge_held_by,omitempty"` // its refs that were seen to hold some
}

// Stand returns the standing of a member's log and orders. It uses no network.
func Stand(ctx context.Context, r *repo.Repo, url, member string, orders Edition) (Standing, error) {
	s, err := loadState(r, url)
	if err != nil {
		return Standing{}, err
	}
	tip, err := r.Ref(repo.LogRefs + member)
	if err != nil {
		return Standing{}, err
	}
	nothingThere := s.Asked != "" && s.Stranger
	standing := Standing{
		Synced: s.Synced, Waiting: s.Asked != "", Published: s.Published, Holders: s.Holders,
		Orders: s.Given != orders.All, Erasing: s.Settled != orders.Erasures && !nothingThere,
	}
	if s.Roster == "" {
		position, err := r.PositionOf(tip)
		standing.Unsent = position.Seq
		return standing, err
	}
	unsent, err := r.StretchAfter(ctx, tip, s.Published.Seq)
	added := map[string]bool{}
	for _, h := range unsent.Headers {
		added[h.ID] = added[h.ID] || h.Op == repo.OpAdd
		standing.Rewritten = standing.Rewritten || h.Op.Erases() && !added[h.ID]
	}
	standing.Unsent, standing.Erasing = len(unsent.Headers), standing.Erasing || standing.Rewritten
	return standing, err
}

package sync

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"
	"time"

	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/repo"
)

const stateFile = "diary-sync.json"

// state is what a clone remembers of its remote.
type state struct {
	Remote    string        `json:"remote"`           // a digest of the URL, which may hold a password
	Roster    string        `json:"roster,omitempty"` // the last one known to be there; "" before the first sync
	Published repo.Position `json:"published"`        // of the user's log
	Exposed   repo.Position `json:"exposed,omitzero"` // the furthest that any remote has had of it
	Synced    time.Time     `json:"synced,omitzero"`

	Asked    string `json:"asked,omitempty"`    // the diary that this machine has asked to join
	Stranger bool   `json:"stranger,omitempty"` // it asked for a member who was not in it, and so has nothing there
	Founding string `json:"founding,omitempty"` // the view that was pushed ahead of the roster

	Orders  string `json:"orders,omitempty"`   // the commit of the user's orders there,
	Given   string `json:"given,omitempty"`    // the [Edition.All] that it holds,
	GivenTo string `json:"given_to,omitempty"` // and the roster for whose keys

	Settled string   `json:"settled,omitempty"` // the [Edition.Erasures] whose text was seen to be gone from the remote
	Holders []string `json:"holders,omitempty"` // the refs that held some, when last looked at
	Sweep   bool     `json:"sweep,omitempty"`   // erased content may be among the objects here

	path  string
	saved []byte
}

// loadState starts afresh for another URL, or if the file is damaged.
func loadState(r *repo.Repo, url string) (*state, error) {
	s := &state{path: filepath.Join(r.Path(), stateFile)}
	data, err := safefile.ReadOptional(s.path)
	if err != nil {
		return nil, err
	}
	damaged := data != nil && json.Unmarshal(data, s) != nil
	s.publish(s.Published)
	if remote := repo.Digest([]byte(url)); damaged || s.Remote != remote {
		s = &state{Remote: remote, Exposed: s.Exposed, Sweep: s.Sweep || damaged, path: s.path}
	}
	s.saved = data
	return s, nil
}

// unsettled is no edition of the orders.
const unsettled = "?"

// doubt is for a remote that may have been restored from before an erasure.
func (s *state) doubt() {
	if s.Settled != "" {
		s.Settled = unsettled
	}
}

// publish notes where the user's log ends on the remote.
func (s *state) publish(position repo.Position) {
	s.Published = position
	if position.Seq >= s.Exposed.Seq {
		s.Exposed = position
	}
}

func (s *state) save() error {
	data, err := json.Marshal(s)
	if err != nil || bytes.Equal(data, s.saved) {
		return err
	}
	if err := safefile.Write(s.path, data, 0o600); err != nil {
		return err
	}
	s.saved = data
	return nil
}

// Disconnect makes a clone forget its remote, so that the next sync is a first one.
func Disconnect(r *repo.Repo) error {
	s, err := loadState(r, "")
	if err != nil {
		return err
	}
	return s.save()
}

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

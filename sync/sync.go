// Package sync exchanges one diary with its remote: it fetches into quarantine,
// verifies, accepts, replays what two machines of one member wrote apart, holds
// the result against that member's orders, and pushes. It also builds the main
// branch, a view for browsing on a git host.
package sync

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// Machine is what a sync needs from the machine that it runs on. All but Vouch are required.
type Machine struct {
	// Writer returns who signs under a roster. An error means that this machine is not admitted.
	Writer func(*team.Roster) (repo.Writer, error)
	// Holds reports whether the secret half of a key is here.
	Holds func(fingerprint string) bool
	// Request returns this machine's request to be admitted as a member.
	Request func(member string) (team.Request, error)
	// Vouch returns the roster with this machine admitted by another key that
	// is here, such as a recovery key, or nil.
	Vouch func(*team.Roster) (*team.Roster, error)
	// Reseal returns what turns a revision stored under one roster into one for another.
	Reseal func(from, to *team.Roster) (func(repo.Revision) (repo.Revision, error), error)
	// Adopt is called before the local diary becomes the remote's.
	Adopt func(roster *team.Roster, member string) error
	// Forget destroys every copy that was made for reading, since something was erased.
	Forget func() error
	// Secrets opens what a roster holds encrypted, for a merge.
	Secrets func(*team.Roster) (team.Secrets, error)

	Orders Orders
}

// Options say where and how to sync.
type Options struct {
	URL     string
	Machine Machine

	// When the remote holds another diary than the local one, the machine asks to join it.
	JoinAs string // the member's id in a team; "" is the local one
	Trust  string // the fingerprint of a key that must have signed the remote's roster

	Hold       time.Duration // entries younger than this stay here
	DryRun     bool
	FetchOnly  bool // accept what is there, and push nothing
	Repair     bool // merge a forked roster, and push what was verified here over what is refused there
	Unattended bool // nothing may prompt

	// Change returns the next roster, or nil if there is nothing to change. It
	// is called again if someone else's push comes first. pins holds the
	// position of each log on the remote.
	Change func(roster *team.Roster, pins map[string]repo.Position) (*team.Roster, error)
}

// Result is what came and went. It is filled in also when a sync fails.
type Result struct {
	Founded  bool           `json:"founded,omitempty"` // the remote was empty
	Joined   bool           `json:"joined,omitempty"`  // this machine was let in
	Waiting  *Waiting       `json:"waiting,omitempty"`
	Received map[string]int `json:"received"` // commits, by member
	Sent     int            `json:"sent"`
	Orders   bool           `json:"orders,omitempty"` // the member's orders were sent
	Held     int            `json:"held,omitempty"`
	Plain    bool           `json:"-"` // the diary on the remote is not encrypted
	Touched  bool           `json:"-"` // something of this diary may be on the remote
	Changed  bool           `json:"-"` // the roster that Change returned is on the remote
	Notes    []string       `json:"notes,omitempty"`
}

// Waiting describes a machine that has asked to be let in.
type Waiting struct {
	Member      string   `json:"member"`
	Fingerprint string   `json:"fingerprint"`
	Known       bool     `json:"known"`  // the member is in the roster, and can admit the machine
	Admins      []string `json:"admins"` // each as its id and a key's fingerprint
}

// maxRounds bounds the attempts of a sync whose pushes keep losing to others'.
const maxRounds = 12

// errAgain asks for another round, after a step that changed the remote.
var errAgain = errors.New("the remote kept changing")

// run is one sync, which may take several rounds.
type run struct {
	Options
	repo   *repo.Repo
	remote remote
	state  *state
	result Result

	view      repo.Hash // the one that is known to hold nothing erased
	lostViews int
}

// Run syncs a diary. A log that is refused stops no other: the error then names
// it, and the result says what was done all the same.
func Run(ctx context.Context, r *repo.Repo, options Options) (Result, error) {
	s := &run{Options: options, repo: r, result: Result{Received: map[string]int{}}}
	unlock, err := r.LockUpkeep(ctx)
	if err != nil {
		return s.result, err
	}
	defer unlock()
	if s.remote, err = newRemote(r, options.URL, options.Unattended); err != nil {
		return s.result, err
	}
	if s.state, err = loadState(r, options.URL); err != nil {
		return s.result, err
	}
	err = s.rounds(ctx)
	s.result.Touched = s.state.Roster != "" || s.state.Founding != "" || s.state.Asked != ""
	// What was erased goes even if the deadline has passed.
	err = errors.Join(err, s.sweep(context.WithoutCancel(ctx)))
	return s.result, err
}

// locked does a step under the write lock.
func (s *run) locked(ctx context.Context, step func(context.Context) error) error {
	unlock, err := s.repo.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return step(ctx)
}

func (s *run) rounds(ctx context.Context) (err error) {
	for attempt := range maxRounds {
		r := &round{run: s, published: map[string]repo.Hash{}, refused: map[string]bool{}}
		err = r.play(ctx)
		switch {
		case errors.Is(err, errLost):
			select {
			case <-time.After(rand.N(time.Duration(attempt+1) * 100 * time.Millisecond)):
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		case !errors.Is(err, errAgain):
			return errors.Join(append(r.problems, err)...)
		}
	}
	return err
}

package sync

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

type resealer = func(repo.Revision) (repo.Revision, error)

// replayer writes what only this machine has on top of what the remote has. On
// one entry, a tombstone beats the greater extent. It erases nothing: the orders
// that made this side's stubs are applied to the result.
type replayer struct {
	*round
	log      *repo.Log
	extents  map[string]int64     // of the entries that the remote's side has touched
	began    map[string]time.Time // of those
	scrubbed map[string]bool      // there; a revision from here may hold the text
	added    map[string]bool      // on this side
	stubbed  map[string]bool      // before this side begins
	unsent   map[stub]bool        // revisions of this side that a scrub has written again

	from   *team.Roster // what our side was written under
	author *team.Member
	keys   []*crypt.Key
	reseal func() (resealer, error)
}

type stub struct {
	id     string
	extent int64
}

func (r *round) replay(ctx context.Context, f *logFork) (repo.Hash, error) {
	p, err := r.newReplayer(f)
	if err == nil {
		err = p.repeatPurges(f.ours)
	}
	if err == nil {
		err = p.repeatRevisions(ctx, f.ours)
	}
	if err != nil {
		return repo.Hash{}, fmt.Errorf("cannot put this machine's entries after the remote's: %w", err)
	}
	return p.log.Flush()
}

func (r *round) newReplayer(f *logFork) (p *replayer, err error) {
	p = &replayer{
		round: r, from: r.rosters.Current, extents: map[string]int64{}, began: map[string]time.Time{},
		scrubbed: map[string]bool{}, added: map[string]bool{}, stubbed: map[string]bool{}, unsent: map[stub]bool{},
	}
	for _, s := range f.ours.Headers {
		p.added[s.ID] = p.added[s.ID] || s.Op == repo.OpAdd
	}
	p.author = p.from.Member(r.writer.Member)
	if r.adopting {
		p.from, p.author = r.before, &r.before.Members[0]
	}
	for _, s := range f.theirs.Headers {
		p.began[s.ID] = cmp.Or(p.began[s.ID], s.Began)
		p.extents[s.ID], p.scrubbed[s.ID] = s.Extent, p.scrubbed[s.ID] || s.Op == repo.OpScrub
	}
	for _, listed := range p.author.Keys {
		key, err := p.from.PublicKey(listed.Fingerprint)
		if err != nil {
			return nil, err
		}
		p.keys = append(p.keys, key)
	}
	// Only then is a key unlocked.
	p.reseal = sync.OnceValues(func() (resealer, error) { return r.Machine.Reseal(p.from, r.rosters.Current) })
	p.log, err = r.repo.Log(r.writer, f.theirs.Tip())
	return p, err
}

// vouches reports whether a commit may be signed again. What another machine
// wrote with a key that was since removed may not; a forgery is an error.
func (p *replayer) vouches(commit *repo.Commit) (bool, error) {
	if !p.from.Signed {
		return true, nil
	}
	key, err := commit.Verify(p.keys...)
	if err != nil {
		return false, fmt.Errorf("commit %.12s: %w: see `git diary audit --verify`", commit.Hash, err)
	}
	record, err := commit.Record()
	signer, author := key.Fingerprint(), p.author
	// A merge may have moved the key's pin off this side of the log.
	if before := p.before.Member(author.ID); before != nil && before.Key(signer) != nil && before.Key(signer).Removed != nil {
		author = before
	}
	return p.Machine.Holds(signer) || author.Accepts(signer, record.Seq), err
}

// repeatPurges comes first, so that no purge waits behind an entry that is held back.
func (p *replayer) repeatPurges(ours repo.Stretch) error {
	for _, s := range ours.Headers {
		if s.Stub || s.Op != repo.OpPurge {
			continue
		}
		commit, err := p.repo.Commit(s.Commit)
		if err != nil {
			return err
		}
		vouched, err := p.vouches(commit)
		if vouched && err == nil {
			err = p.log.Repeat(repo.Revision{Op: s.Op, Name: repo.Name{Time: p.startOf(s.ID, s.Began), ID: s.ID}, Recorded: s.Recorded})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *replayer) repeatRevisions(ctx context.Context, ours repo.Stretch) error {
	for written, err := range p.repo.Revisions(ctx, ours.Base, ours.Tip()) {
		if err != nil {
			return err
		}
		vouched, err := p.vouches(written.Commit)
		if vouched && written.Stub {
			p.unsent[stub{written.Name.ID, written.Extent}] = true
		} else if vouched && err == nil {
			err = p.repeat(written.Revision)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *replayer) repeat(revision repo.Revision) error {
	id := revision.Name.ID
	revision.Name.Time = p.startOf(id, revision.Name.Time)
	if revision.Op.Removes() {
		return p.log.Repeat(revision)
	}
	_, exists, err := p.log.Find(revision.Name.Time, id)
	if err != nil {
		return err
	}
	// A scrub whose stubs lie in the part that is kept must stay a scrub.
	stubsAreKept := !p.added[id] && !p.adopting && (!exists || p.stubbed[id])
	if revision.Op == repo.OpScrub && stubsAreKept {
		p.stubbed[id] = true
		return p.log.Repeat(revision)
	}
	if exists && p.isOutdone(revision) {
		return nil
	}
	if p.adopting {
		reseal, err := p.reseal()
		if err == nil {
			revision, err = reseal(revision)
		}
		if err != nil {
			return err
		}
	}
	revision.Op = repo.OpAmend
	return p.log.Repeat(revision)
}

// startOf prefers the remote's, which is on another day if a turn came to both sides without times. An entry has one file.
func (p *replayer) startOf(id string, ours time.Time) time.Time {
	const day = 24 * time.Hour
	if theirs, contested := p.began[id]; contested && !theirs.Truncate(day).Equal(ours.Truncate(day)) {
		return theirs
	}
	return ours
}

// isOutdone reports whether a revision has nothing for an entry that is there already.
func (p *replayer) isOutdone(revision repo.Revision) bool {
	id := revision.Name.ID
	extent, contested := p.extents[id]
	onlyMasked := revision.Op == repo.OpScrub && !p.unsent[stub{id, revision.Extent}]
	mayLeak := p.scrubbed[id] && !p.Machine.Orders.CanMask(id)
	return onlyMasked || mayLeak || contested && revision.Extent <= extent
}

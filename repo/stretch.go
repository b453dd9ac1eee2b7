package repo

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"
)

// Header is a commit of a log, without its files.
type Header struct {
	Record
	Commit          Hash
	Subject         string
	Began, Recorded time.Time
}

// Stretch is the end of a log.
type Stretch struct {
	Base    Hash     // the commit before it
	Headers []Header // oldest first
}

// StretchAfter reads the commits up to tip whose sequence number is above seq.
func (r *Repo) StretchAfter(ctx context.Context, tip Hash, seq int) (s Stretch, err error) {
	for commit, err := range r.Newest(ctx, tip) {
		if err != nil {
			return s, err
		}
		record, err := commit.Record()
		if err != nil {
			return s, fmt.Errorf("commit %s: %w", commit.Hash, err)
		}
		if record.Seq <= seq {
			s.Base = commit.Hash
			break
		}
		began, recorded := commit.Moments()
		s.Headers = append(s.Headers, Header{record, commit.Hash, commit.Subject(), began, recorded})
	}
	slices.Reverse(s.Headers)
	return s, ctx.Err()
}

// Erases reports whether the stretch has a purge or a scrub.
func (s Stretch) Erases() bool {
	return slices.ContainsFunc(s.Headers, func(h Header) bool { return h.Op.Erases() })
}

// Tip is the stretch's last commit; of an empty one, its base.
func (s Stretch) Tip() Hash {
	return s.skip(len(s.Headers)).Base
}

// skip returns the stretch without its first n commits.
func (s Stretch) skip(n int) Stretch {
	if n == 0 {
		return s
	}
	return Stretch{Base: s.Headers[n-1].Commit, Headers: s.Headers[n:]}
}

// Apart returns what two stretches with one start do not share.
func Apart(a, b Stretch) (Stretch, Stretch) {
	shared := 0
	for shared < min(len(a.Headers), len(b.Headers)) && a.Headers[shared].Position == b.Headers[shared].Position {
		shared++
	}
	return a.skip(shared), b.skip(shared)
}

// Written is a commit of a log, read back as the revision that made it.
type Written struct {
	Revision // of a stub, without Data and Form
	Commit   *Commit
	Seq      int
	Stub     bool
}

// Revisions yields the commits after the commit after, up to tip, oldest first,
// with their files. It does not verify them.
func (r *Repo) Revisions(ctx context.Context, after, tip Hash) iter.Seq2[Written, error] {
	return func(yield func(Written, error) bool) {
		history, err := r.History(ctx, after, tip)
		if err != nil {
			yield(Written{}, err)
			return
		}
		for steps, err := range r.Steps(ctx, history) {
			var chunk []Written
			if err == nil {
				chunk, err = r.readWritten(steps)
			}
			if err != nil {
				yield(Written{}, err)
				return
			}
			for _, written := range chunk {
				if !yield(written, nil) {
					return
				}
			}
		}
	}
}

func (r *Repo) readWritten(steps []Step) (chunk []Written, failure error) {
	chunk = make([]Written, len(steps))
	var blobs []Hash
	var owners []*Written
	for i, step := range steps {
		if step.Err != nil {
			return nil, step.Err
		}
		record, err := step.Commit.Record()
		if err != nil {
			return nil, fmt.Errorf("commit %s: %w", step.Hash, err)
		}
		written := &chunk[i]
		began, recorded := step.Commit.Moments()
		*written = Written{Commit: step.Commit, Seq: record.Seq, Stub: record.Stub, Revision: Revision{
			Op: record.Op, Name: Name{Time: began, ID: record.ID},
			Subject: step.Commit.Subject(), Extent: record.Extent, Recorded: recorded,
		}}
		for _, change := range step.Changes { // a stub has none
			if name, ok := ParseName(change.Path); ok && !change.New.IsZero() {
				written.Name.Project, written.Name.Form = name.Project, name.Form
				blobs, owners = append(blobs, change.New), append(owners, written)
				break
			}
		}
	}
	err := r.Blobs(blobs, func(i int, data []byte, err error) {
		owners[i].Data = data
		if err != nil && failure == nil {
			failure = fmt.Errorf("entry %s: %w", owners[i].Name.ID, err)
		}
	})
	if err != nil {
		return nil, err
	}
	return chunk, failure
}

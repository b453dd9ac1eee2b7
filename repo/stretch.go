package repo

import (
	"context"
	"fmt"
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

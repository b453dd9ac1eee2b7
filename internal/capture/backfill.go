package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// Backfill says which past sessions to record.
type Backfill struct {
	Since    time.Time
	Limit    int      // on sessions with something new, oldest first; 0 is none
	Dirs     []string // where to look, instead of the agents' own folders
	Agents   []string // empty is all
	Again    bool     // read transcripts from the top, whatever was read before
	DryRun   bool
	Progress func(done, total int64) // in bytes

	see func(*entry.Entry) // is shown each new turn
}

// Backfill records past sessions. A transcript that cannot be read stops no other.
func (r *Scribe) Backfill(ctx context.Context, b Backfill) (Tally, error) {
	readers := r.readersWhere(func(name string) bool { return len(b.Agents) == 0 || slices.Contains(b.Agents, name) })
	steps := r.shelf.Rules.KeepsSteps(ctx)
	settle := func([]transcript) {}
	if len(b.Dirs) == 0 && !b.Again && !b.DryRun {
		readers, settle = r.unsettled(readers, b.Since, steps)
	}
	list, err := transcripts(readers, b.Since, b.Dirs...)
	var sources []*source
	for _, t := range list {
		switch from := readBookmark(r.paths, t.key()); {
		case b.Again, steps && !from.Steps:
			sources = append(sources, &source{transcript: t})
		case from.Stamp != t.stamp:
			sources = append(sources, &source{transcript: t, from: from})
		}
	}
	var total int64
	for _, s := range sources {
		total += s.stamp.Size
	}
	p := &pass{Scribe: r, since: b.Since, limit: b.Limit, again: b.Again, dryRun: b.DryRun, quiet: true, see: b.see}
	if b.Progress != nil {
		p.progress = func(done int64) { b.Progress(min(done, total-1), total) }
		defer b.Progress(total, total)
	}
	if err := p.run(ctx, sources); err != nil {
		return p.tally, err
	}
	for _, s := range sources {
		if _, damaged := errors.AsType[diaryError](s.err); damaged {
			return p.tally, s.err
		}
		if s.err != nil && !errors.Is(s.err, context.Canceled) {
			err = errors.Join(err, fmt.Errorf("%s: %w", s.path, s.err))
		}
	}
	if err == nil {
		settle(list)
	}
	return p.tally, err
}

// Backlog counts the sessions that have never been read, with or without a turn in them.
func (r *Scribe) Backlog() (int, error) {
	list, err := transcripts(r.readers, time.Time{})
	return len(r.neverRead(list)), err
}

func (r *Scribe) neverRead(list []transcript) []transcript {
	return slices.DeleteFunc(slices.Clone(list), func(t transcript) bool { return readBookmark(r.paths, t.key()).Cursor != nil })
}

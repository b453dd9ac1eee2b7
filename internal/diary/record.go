package diary

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/background"
	"github.com/git-diary/git-diary/repo"
)

// recordChunk is how many drafts are written under one hold of the locks.
const recordChunk = 2000

// Record writes drafts in order, and returns once they are on disk. After an
// error, some may be there; recording them again doubles none that has an ID.
func (s *Shelf) Record(ctx context.Context, drafts ...Draft) ([]Outcome, error) {
	var outcomes []Outcome
	for len(drafts) > 0 {
		// A second draft of one entry must see the first in the log.
		var chunk []Draft
		for seen := map[string]bool{}; len(chunk) < min(len(drafts), recordChunk); {
			draft := drafts[len(chunk)].complete()
			if seen[draft.Entry.ID] {
				break
			}
			chunk, seen[draft.Entry.ID] = append(chunk, draft), true
		}
		written, err := s.recordChunk(ctx, chunk)
		if err != nil {
			return outcomes, err
		}
		outcomes, drafts = append(outcomes, written...), drafts[len(chunk):]
	}
	return outcomes, nil
}

// recording is one hold of the locks.
type recording struct {
	shelf   *Shelf
	logs    []*ownLog // the personal one first
	routes  []Route
	scrubs  scrubs
	filters map[*ownLog]*filter
}

// delivery is one draft on its way into one log.
type delivery struct {
	draft   Draft
	to      *ownLog
	summary bool
	held    *holding // nil if it is new there
	outcome *Outcome

	stored   *entry.Entry // nil if the rules skip it
	revision repo.Revision
}

func (s *Shelf) recordChunk(ctx context.Context, drafts []Draft) ([]Outcome, error) {
	logs, unlock, err := s.lockAll(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	r := &recording{shelf: s, logs: logs, filters: map[*ownLog]*filter{}}
	if r.routes, err = s.Routes(); err != nil {
		return nil, err
	}
	if r.scrubs, err = s.scrubs(); err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(drafts))
	var deliveries []*delivery
	for i, draft := range drafts {
		planned, err := r.plan(ctx, draft, &outcomes[i])
		if err != nil {
			return nil, err
		}
		deliveries = append(deliveries, planned...)
	}
	if err := r.prepare(deliveries); err != nil {
		return nil, err
	}
	for _, d := range deliveries {
		if err := d.append(); err != nil {
			return nil, err
		}
	}
	// An exporter's trouble must not cost the entry.
	background.Note(s.Config.Paths, "outbox", s.announce(deliveries))
	// The personal diary is last: an entry found only there is never sent on.
	for _, log := range slices.Backward(logs) {
		if err := log.commit(ctx); err != nil {
			return nil, fmt.Errorf("write to diary %s: %w", log.Name, err)
		}
	}
	return outcomes, nil
}

// plan decides which logs get a draft.
func (r *recording) plan(ctx context.Context, draft Draft, outcome *Outcome) ([]*delivery, error) {
	outcome.Status = Unchanged
	held := map[*ownLog]*holding{}
	for _, log := range r.logs {
		h, err := log.holding(ctx, draft.Entry.Time, draft.Entry.ID)
		if err != nil {
			return nil, err
		}
		if h != nil && h.file.Form == repo.Tombstone {
			outcome.Status = Deleted
			return nil, nil
		}
		if h != nil {
			held[log] = h
		}
	}
	var deliveries []*delivery
	for _, d := range r.destinations(draft, held) {
		if d.draft, d.held, d.outcome = draft, held[d.to], outcome; d.held != nil && !r.replaces(draft, d.held) {
			continue
		}
		if d.to.closed != nil {
			return nil, d.to.closed
		}
		deliveries = append(deliveries, d)
	}
	return deliveries, nil
}

func (r *recording) replaces(draft Draft, held *holding) bool {
	// Only the machine that scrubbed an entry knows which text to keep out of it.
	if held.last.Op == repo.OpScrub && !r.scrubs.ids[held.file.ID] {
		return false
	}
	return draft.Revise || draft.Extent > held.last.Extent
}

// destinations keeps an entry where it lives, and sends a new one along its
// route. Whatever a team may not have, or not whole, is kept in the personal diary.
func (r *recording) destinations(draft Draft, held map[*ownLog]*holding) []*delivery {
	route := draft.into
	if route == nil && len(held) == 0 {
		route = RouteOf(r.routes, draft.Work.Project)
		if route != nil && draft.Entry.Time.Before(route.Since.Truncate(time.Second)) {
			route = nil
		}
	}
	var deliveries []*delivery
	whole := draft.into != nil
	for _, log := range r.logs[1:] {
		if log.closed != nil || held[log] == nil && (route == nil || route.Diary != log.Name) {
			continue
		}
		allowed, summary := true, false
		if draft.into != nil {
			allowed, summary = route.Diary == log.Name, route.Summary
		} else if log.Team {
			allowed, summary = shareable(r.routes, draft, log.Name)
		}
		if allowed {
			deliveries, whole = append(deliveries, &delivery{to: log, summary: summary}), whole || !summary
		}
	}
	if personal := r.logs[0]; draft.into == nil && (held[personal] != nil || !whole && !r.complete(draft, held)) {
		deliveries = append(deliveries, &delivery{to: personal})
	}
	return deliveries
}

// complete reports whether a team has the whole of a draft from before its project was unshared.
func (r *recording) complete(draft Draft, held map[*ownLog]*holding) bool {
	for _, h := range held {
		if r.replaces(draft, h) {
			continue
		}
		if stored := h.quietly(); stored != nil && stored.Fields[LevelField] == nil {
			return true
		}
	}
	return false
}

// prepare masks, renders and encrypts on all processors.
func (r *recording) prepare(deliveries []*delivery) error {
	for _, d := range deliveries {
		if r.filters[d.to] != nil {
			continue
		}
		shared, err := teamRules(d.to.roster, d.to.writer)
		if err == nil {
			r.filters[d.to], err = r.shelf.filter(shared)
		}
		if err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, d := range deliveries {
		group.Go(func() (err error) {
			if d.held != nil && !d.draft.Revise {
				d.draft.Entry = keepObserved(d.draft.Entry, d.held.quietly())
			}
			if d.stored = r.filters[d.to].apply(d.draft); d.stored == nil {
				return nil
			}
			if d.summary {
				d.stored = summarize(d.stored)
			}
			d.revision, err = d.to.sealer.seal(d.stored)
			return err
		})
	}
	return group.Wait()
}

func (d *delivery) append() error {
	if d.stored == nil {
		if !d.outcome.Written() {
			d.outcome.Status = Skipped
		}
		return nil
	}
	d.revision.Op, d.revision.Extent = repo.OpAdd, d.draft.Extent
	d.revision.Name.Time = d.draft.began
	*d.outcome = Outcome{Status: Added, Diary: d.to.Name, Entry: d.stored}
	if d.held != nil {
		d.revision.Op, d.outcome.Status = repo.OpAmend, Amended
		if d.draft.Revise {
			// Between two machines the greater extent wins, so the later revision does.
			d.revision.Extent = max(d.held.last.Extent+1, time.Now().UnixMilli())
		}
	}
	return d.to.log.Append(d.revision)
}

// quietly returns the stored entry, or nil if it cannot be read without asking the user.
func (h *holding) quietly() *entry.Entry {
	if h.roster.Encrypted {
		if reader, err := h.shelf.keys.reader(h.roster); err != nil || h.shelf.keys.needsUser(reader) {
			return nil
		}
	}
	o, err := h.opener(h.roster)
	if err != nil {
		return nil
	}
	stored, _ := o.read(h.repo, h.file.ID, h.file.Blob) // a damaged one is only replaced
	return stored
}

// keepObserved carries over what only the work tree showed when the turn had just ended.
func keepObserved(e, earlier *entry.Entry) *entry.Entry {
	if earlier == nil {
		return e
	}
	merged := *e
	merged.Files, merged.Commits = slices.Clone(e.Files), slices.Clone(e.Commits)
	for _, old := range earlier.Files {
		if (old.Shell || old.Seen) && !slices.ContainsFunc(e.Files, func(f entry.File) bool { return f.Path == old.Path }) {
			merged.Files = append(merged.Files, old)
		}
	}
	for _, old := range earlier.Commits {
		if !slices.ContainsFunc(e.Commits, func(c entry.Commit) bool {
			return strings.HasPrefix(c.Hash, old.Hash) || strings.HasPrefix(old.Hash, c.Hash)
		}) {
			merged.Commits = append(merged.Commits, old)
		}
	}
	return &merged
}

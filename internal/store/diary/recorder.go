package diary

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/repo"
)

// Recorder is all that a writer of entries needs.
type Recorder interface {
	// Record returns what became of each draft, in their order.
	Record(ctx context.Context, drafts ...Draft) ([]Outcome, error)
}

// NewRecorder returns the way into a shelf's diaries.
func NewRecorder(s *Shelf) Recorder { return &recorder{shelf: s} }

type recorder struct{ shelf *Shelf }

// recordChunk is how many drafts are written under one hold of the locks.
const recordChunk = 2000

// Record writes drafts in order, and returns once they are on disk. After an
// error, some may be there; recording them again doubles none that has an ID.
func (r *recorder) Record(ctx context.Context, drafts ...Draft) ([]Outcome, error) {
	var outcomes []Outcome
	for len(drafts) > 0 {
		// A second draft of one entry must see the first in the log, and a closing its entry.
		var chunk []Draft
		for seen := map[string]bool{}; len(chunk) < min(len(drafts), recordChunk); {
			draft := drafts[len(chunk)].complete()
			if seen[draft.Entry.ID] || seen[orders.ClosedIn(draft.Entry)] {
				break
			}
			chunk, seen[draft.Entry.ID] = append(chunk, draft), true
		}
		var written []Outcome
		err := r.shelf.underLocks(ctx, func(p *policy) (err error) {
			written, err = recording{p}.record(ctx, chunk)
			return err
		})
		if err != nil {
			return outcomes, err
		}
		outcomes, drafts = append(outcomes, written...), drafts[len(chunk):]
	}
	return outcomes, nil
}

// delivery is one draft on its way into one log.
type delivery struct {
	draft   Draft
	to      *ownLog
	level   Level
	held    *holding // nil if it is new there
	outcome *Outcome
	others  map[*ownLog]*holding

	stored   *entry.Entry // nil if the rules skip it
	heldBack bool         // it is not stored, since it would unmask or lose something
	revision repo.Revision
}

// recording writes one chunk of drafts, under the locks.
type recording struct{ *policy }

func (r recording) record(ctx context.Context, drafts []Draft) ([]Outcome, error) {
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
	background.Note(r.shelf.config.State, "outbox", r.shelf.Outbox.announce(deliveries))
	// The personal diary is last: an entry found only there is never sent on.
	for _, log := range slices.Backward(r.logs) {
		if err := log.commit(ctx); err != nil {
			return nil, fmt.Errorf("write to diary %s: %w", log.Name, err)
		}
	}
	return outcomes, nil
}

// plan returns the deliveries that a draft needs. Whatever a team may not have, or not whole, is kept at home.
func (r recording) plan(ctx context.Context, draft Draft, outcome *Outcome) ([]*delivery, error) {
	outcome.Status = Deleted
	held, deleted, err := r.holdings(ctx, draft)
	if deleted || err != nil {
		return nil, err
	}
	r.noteSources(draft)
	ruling := r.decide(ctx, draft, held)
	outcome.Status = statusUnder(ruling.against)
	if ruling.against != nil {
		return nil, nil
	}
	if isClosing(draft) {
		return r.planClosing(ctx, draft, held, outcome)
	}
	if draft, err = r.withAllowedSteps(draft, held); err != nil {
		return nil, err
	}
	var candidates []*delivery
	if ruling.team != nil {
		candidates = append(candidates, &delivery{to: ruling.team, level: ruling.level})
	}
	home, shared := r.log(ruling.home), ruling.team != nil && ruling.level >= draft.level()
	if held[home] != nil || !shared && !r.isWholeElsewhere(draft, held) {
		if home == nil {
			return nil, errNoWithheld
		}
		candidates = append(candidates, &delivery{to: home, level: LevelSteps})
	}
	var deliveries []*delivery
	for _, d := range candidates {
		d.draft, d.held, d.others, d.outcome = draft, held[d.to], held, outcome
		if d.held != nil && !r.replaces(draft, d.level, d.held) && !d.raisesLevel() {
			continue
		}
		if d.to.closed != nil {
			return nil, d.to.closed
		}
		deliveries = append(deliveries, d)
	}
	return deliveries, nil
}

// withAllowedSteps returns a draft without steps that a rule skips, or that may hold a scrubbed text which is not known here.
func (r recording) withAllowedSteps(draft Draft, held map[*ownLog]*holding) (Draft, error) {
	if !draft.Entry.HasSteps() {
		return draft, nil
	}
	rules, err := r.filter(r.logs[0])
	if err != nil {
		return draft, fmt.Errorf("nothing was written: %w", err)
	}
	switchedOff := !draft.stored && switchesStepsOff(r.book.Rules())
	if switchedOff || rules.skipsSteps(draft) || slices.ContainsFunc(slices.Collect(maps.Values(held)), r.hidesUnknownText) {
		draft = draft.WithoutSteps()
	}
	return draft, nil
}

func statusUnder(order *orders.Order) Status {
	switch {
	case order == nil:
		return Unchanged
	case order.Kind == orders.Skip:
		return Skipped
	}
	return Deleted
}

// noteSources lets an entry that is made now outlive the turns that were erased before.
func (r recording) noteSources(draft Draft) {
	e := draft.Entry
	if !orders.IsDerived(e) || !draft.Revise || draft.Quiet {
		return
	}
	if without := r.book.Without(e); without != nil {
		fields := map[string]any{}
		maps.Copy(fields, e.Fields)
		e.Fields, fields[orders.WithoutField] = fields, without
	}
}

func (r recording) replaces(draft Draft, level Level, held *holding) bool {
	extent := draft.extentAt(level)
	itemises := draft.Itemises && held.lacksUsage(extent)
	return !r.hidesUnknownText(held) && (draft.Revise || extent > held.last.Extent || itemises)
}

// hidesUnknownText finds an entry that was scrubbed by a release that kept its scrubs to itself.
func (r recording) hidesUnknownText(held *holding) bool {
	return held.last.Op == repo.OpScrub && !r.book.CanMask(held.file.ID)
}

// raisesLevel reports whether more is now to go of what went in part.
func (d *delivery) raisesLevel() bool {
	coversAsMuch := d.draft.extentAt(LevelSteps) >= d.held.last.Extent
	return d.draft.past && coversAsMuch && d.held.isBelow(min(d.level, d.draft.level()))
}

// isWholeElsewhere reports whether a diary has all of a draft from before its route changed.
func (r recording) isWholeElsewhere(draft Draft, held map[*ownLog]*holding) bool {
	if draft.stored || draft.into != "" {
		return false // a copy is asked for
	}
	for _, h := range held {
		if !r.replaces(draft, LevelSteps, h) && (!h.Team || h.quietly() != nil && !h.isBelow(draft.level())) {
			return true
		}
	}
	return false
}

// prepare masks, renders and encrypts on all processors.
func (r recording) prepare(deliveries []*delivery) error {
	for _, d := range deliveries {
		if _, err := r.filter(d.to); err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, d := range deliveries {
		group.Go(func() (err error) {
			earlier, from := d.earlier()
			if d.draft.Faded && !d.draft.Fresh && d.held != nil && earlier == nil {
				d.heldBack = true
				return nil
			}
			d.draft = keepObserved(keepTold(d.draft, earlier), earlier)
			// The rules see the steps in any case, since those may show that a word elsewhere is a secret.
			d.stored = r.filters[d.to].apply(d.draft)
			if d.stored == nil {
				return nil
			}
			d.stored = atLevel(d.stored, d.level)
			if earlier != nil && (from == d.to || !from.hasRules()) && unmasks(d.stored, earlier) {
				d.stored, d.heldBack = nil, true
				return nil
			}
			d.revision, err = d.to.sealer.seal(d.stored)
			return err
		})
	}
	return group.Wait()
}

func (d *delivery) append() error {
	if d.stored == nil {
		if !d.outcome.Written() && !d.heldBack {
			d.outcome.Status = Skipped
		}
		return nil
	}
	d.revision.Op, d.revision.Extent = repo.OpAdd, d.draft.extentAt(d.level)
	d.revision.Name.Time = d.draft.began
	*d.outcome = Outcome{Status: Added, Diary: d.to.Name, Entry: d.stored}
	if d.held != nil {
		d.revision.Op, d.outcome.Status = repo.OpAmend, Amended
		d.revision.Extent = max(d.revision.Extent, d.held.last.Extent)
		if d.draft.Revise {
			// Between two machines the greater extent wins, so the later revision does.
			d.revision.Extent = max(d.held.last.Extent+1, time.Now().UnixMilli())
		}
	}
	return d.to.log.Append(d.revision)
}

package capture

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/background"
)

// write records a batch, and only then moves the bookmarks.
func (p *pass) write(ctx context.Context, b batch) (err error) {
	defer background.Recover(&err)
	var fresh []sighting
	var skipped []orders.Order
	for _, seen := range b.sightings {
		if seen.draft.Entry != nil {
			fresh = append(fresh, seen)
			continue
		}
		p.tally.count(diary.Outcome{Status: seen.status})
		if seen.skip != nil {
			skipped = append(skipped, *seen.skip)
		}
	}
	slices.SortStableFunc(fresh, func(a, b sighting) int { return a.draft.Entry.Time.Compare(b.draft.Entry.Time) })
	outcomes, err := p.record(ctx, fresh)
	if err != nil {
		return err
	}
	for i, outcome := range outcomes {
		p.tally.count(outcome)
		switch s := fresh[i].source; {
		case outcome.Status == diary.Skipped && p.live:
			skipped = append(skipped, *fresh[i].skip)
		case outcome.Status == diary.Skipped:
			s.ruledOut = true
		case outcome.Written() && !s.written:
			s.written = true
			p.tally.Sessions++
		}
	}

	if len(skipped) > 0 && !p.dryRun {
		if err := p.shelf.Rules.Give(ctx, skipped...); err != nil {
			return fmt.Errorf("note the skipped turns: %w", err)
		}
	}
	for _, s := range b.finished {
		p.tally.BadLines += s.to.BadLines - s.from.BadLines
		if s.err == nil && !s.partial && !s.ruledOut && !p.dryRun {
			s.to.save(p.paths, s.key())
		}
	}
	return nil
}

func (p *pass) record(ctx context.Context, fresh []sighting) ([]diary.Outcome, error) {
	if len(fresh) == 0 {
		return nil, nil
	}
	drafts := make([]diary.Draft, len(fresh))
	for i, seen := range fresh {
		drafts[i] = seen.draft
		drafts[i].Quiet = p.quiet
	}
	if !p.dryRun {
		return p.recorder.Record(ctx, drafts...)
	}
	entries, err := p.shelf.Rules.Preview(drafts...)
	outcomes := make([]diary.Outcome, len(entries))
	for i, e := range entries {
		outcomes[i] = diary.Outcome{Status: fresh[i].status, Entry: e}
		if e == nil {
			outcomes[i].Status = diary.Skipped
		}
	}
	return outcomes, err
}

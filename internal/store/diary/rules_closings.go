package diary

import (
	"context"
	"slices"

	"github.com/git-diary/git-diary/internal/store/orders"
)

// A closing holds no words, and names no project, so no route leads it anywhere.
// It follows the entry whose tasks it closes, and begins when that does.

// planClosing delivers a closing to each log that has its entry with the tasks, and failing that keeps it at home.
func (r recording) planClosing(ctx context.Context, draft Draft, held map[*ownLog]*holding, outcome *Outcome) ([]*delivery, error) {
	var logs []*ownLog
	for _, log := range r.logs {
		source, err := log.holding(ctx, draft.Entry.Time, orders.ClosedIn(draft.Entry))
		if err != nil {
			return nil, err
		}
		if source == nil || log.closed != nil {
			continue
		}
		if log.Team {
			stored, err := source.read()
			if err != nil {
				return nil, err
			}
			if len(stored.Tasks) == 0 { // it is a summary
				continue
			}
		}
		logs = append(logs, log)
	}
	if len(logs) == 0 && len(held) == 0 {
		home := r.log(r.follow(draft, Personal))
		if home == nil {
			return nil, errNoWithheld
		}
		if home.closed != nil {
			return nil, home.closed
		}
		logs = append(logs, home)
	}
	var deliveries []*delivery
	for _, log := range logs {
		if held[log] == nil {
			deliveries = append(deliveries, &delivery{draft: draft, to: log, level: LevelFull, outcome: outcome})
		}
	}
	return deliveries, nil
}

func isClosing(draft Draft) bool { return orders.ClosedIn(draft.Entry) != "" }

// closingsOf returns the closings that must go along with some entries.
func closingsOf(drafts, closings []Draft) []Draft {
	ids := map[string]bool{}
	for _, draft := range drafts {
		ids[draft.Entry.ID] = true
	}
	return slices.DeleteFunc(closings, func(closing Draft) bool { return !ids[orders.ClosedIn(closing.Entry)] })
}

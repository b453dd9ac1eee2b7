package diary

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/repo"
)

// withdraw takes unsent entries out of the log where they may not be, or not whole, and first keeps them where they may.
func (r *reading) withdraw(ctx context.Context, p *plan) error {
	_, byRole := lists.Group(slices.Sorted(maps.Keys(r.latest)), func(id string) bool { return isClosing(r.latest[id]) })
	for _, id := range slices.Concat(byRole[false], byRole[true]) {
		draft := r.latest[id]
		held, deleted, err := r.holdings(ctx, draft)
		if err != nil {
			return err
		}
		if deleted || r.book.On(id) != nil && r.book.On(id).Kind != orders.Skip {
			continue
		}
		if draft, err = r.withdrawSteps(draft, held); err != nil {
			return err
		}
		home, stays := r.placeOf(ctx, draft, held)
		if err := r.keepAt(home, draft, held); err != nil {
			return err
		}
		if !stays || r.lowered[id] == LevelSummary {
			r.homes[id] = home
		}
		if !stays {
			r.left[id] = true
			delete(r.masked, id)
			r.blanked[id] = r.born[id] > 0 && r.born[id] <= r.lastKept()
			if !r.blanked[id] {
				p.drop[id] = true
			}
		}
		if _, lowered := r.lowered[id]; lowered || r.blanked[id] {
			firstUnsent := max(r.born[id], r.exposure.Sent+1)
			p.mend[id], p.began[id] = min(firstUnsent, cmp.Or(p.mend[id], math.MaxInt)), draft.began
		}
	}
	return r.commitOthers(ctx)
}

// withdrawSteps returns a draft without the steps that a rule skips. Those that are older than the rule stay on this machine.
func (r *reading) withdrawSteps(draft Draft, held map[*ownLog]*holding) (_ Draft, err error) {
	id := draft.Entry.ID
	forbidden, ruledOut := r.stepless[id]
	if _, wholly := r.ruledOut[id]; !ruledOut || wholly {
		return draft, nil
	}
	if forbidden {
		r.destroys = true
	} else {
		err = r.keepAt(Withheld, draft, held)
	}
	r.lowered[id], draft.Entry = LevelFull, draft.Entry.WithoutSteps()
	return draft, err
}

func (c *correction) commitOthers(ctx context.Context) error {
	for _, log := range c.logs {
		if log != c.log {
			if err := log.commit(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepOutdone saves the whole entries that a replay has given up for another machine's, which show less.
func (c *correction) keepOutdone(ctx context.Context) error {
	replayed := c.exposure.Replayed
	if !c.log.Team || len(replayed.Headers) == 0 {
		return nil
	}
	open, locked := c.log.opener(c.log.roster)
	if locked != nil {
		return nil // the machine that made the summary has kept the whole too
	}
	whole := map[string]Draft{}
	if err := c.log.eachWritten(ctx, open, replayed.Base, replayed.Tip(), func(w repo.Written, e *entry.Entry) {
		if levelOf(e) > LevelSummary && c.book.On(e.ID) == nil {
			whole[e.ID] = storedDraft(e, w.Extent, w.Name.Time)
		}
	}); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(whole)) {
		held, deleted, err := c.holdings(ctx, whole[id])
		if err == nil && !deleted && held[c.log] != nil && held[c.log].isBelow(whole[id].level()) {
			err = c.keepAt(Personal, whole[id], held)
		}
		if err != nil {
			return err
		}
	}
	return c.commitOthers(ctx)
}

// placeOf says whether an unsent entry stays in this log, and which other diary must have it, if any.
func (r *reading) placeOf(ctx context.Context, draft Draft, held map[*ownLog]*holding) (home string, stays bool) {
	if isClosing(draft) {
		home, follows := r.homes[orders.ClosedIn(draft.Entry)]
		return home, !follows
	}
	switch fromTheStart, ruledOut := r.ruledOut[draft.Entry.ID]; {
	case fromTheStart:
		r.destroys = true // it should never have been recorded
		return "", false
	case ruledOut:
		return Withheld, false
	}
	witness := map[*ownLog]*holding{r.log: held[r.log]}
	switch ruling := r.decide(ctx, draft, witness); {
	case ruling.team == r.log && ruling.level < r.shown[draft.Entry.ID]:
		r.lowered[draft.Entry.ID] = ruling.level
		return ruling.home, true
	case ruling.team == r.log || ruling.home == r.log.Name || ruling.against != nil:
		return "", true
	default:
		return ruling.home, false
	}
}

// canBeRecordedAgain reports whether an entry is a turn that is too young for any agent to have cleaned up its transcript.
func canBeRecordedAgain(e *entry.Entry) bool {
	return e.Kind == entry.KindTurn && e.Source == "" && time.Since(e.Time) < 7*24*time.Hour
}

// wasRuledOut reports whether the rule that skips an entry stood, on another machine, when the entry began.
func (r *reading) wasRuledOut(draft Draft) bool {
	earlier := slices.DeleteFunc(r.book.Rules(), func(o *orders.Order) bool { return !o.At.Before(draft.began) })
	redactor, err := redact.New(r.shelf.Rules.rulesIn(earlier))
	then := filter{Redactor: redactor, paths: r.shelf.config.Paths}
	return err == nil && then.rulesOut(draft)
}

func (c *correction) keepAt(home string, draft Draft, held map[*ownLog]*holding) error {
	to := c.policy.log(home)
	switch {
	case home == "" || held[to] != nil && held[to].last.Extent >= draft.extentAt(LevelSteps):
		return nil
	case to == nil:
		return errNoWithheld
	case to.closed != nil:
		return to.closed
	}
	revision, err := to.sealer.sealAs(repo.Revision{Op: repo.OpAdd, Name: repo.Name{Time: draft.began}, Extent: draft.extentAt(LevelSteps)}, draft.Entry)
	if err != nil {
		return err
	}
	return to.log.Repeat(revision)
}

func (r *reading) report() {
	var moved, dropped int
	for id := range r.left {
		if r.ruledOut[id] {
			dropped++
		} else if !isClosing(r.latest[id]) {
			moved++
		}
	}
	if len(r.masked) > 0 {
		r.exposure.Note("Entries in which a newer rule has masked text before they were sent: %d.", len(r.masked))
	}
	if len(r.stepless) > 0 {
		r.exposure.Note("Turns whose steps a newer rule has kept from this remote: %d.", len(r.stepless))
	}
	if moved > 0 {
		r.exposure.Note("Entries that a newer route or rule has kept from this remote: %d. You can still read them.", moved)
	}
	if dropped > 0 {
		r.exposure.Note("Turns that were dropped, since a rule from another machine skips them: %d. "+
			"If that is wrong, end the rule and run `git diary backfill --again`.", dropped)
	}
}

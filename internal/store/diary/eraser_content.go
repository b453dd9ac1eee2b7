package diary

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/sync"
	"github.com/git-diary/git-diary/team"
)

// reading is the part of a correction that opens entries.
type reading struct {
	*correction
	open   opener
	scrubs *scrubs
	rules  *filter // set if unsent entries are to be held against the terms of publishing

	titles   map[string]string // that a scrub has changed; a journal entry has its first turn's
	latest   map[string]Draft  // of each unsent entry
	shown    map[string]Level  // the most that an unsent revision of each has
	lowered  map[string]Level  // the level at which they go instead
	stepless map[string]bool   // a rule skips their steps; true if those go for good
	ruledOut map[string]bool   // a rule skips them; true if they go for good
	homes    map[string]string // where those are kept whose tasks may not be here
	blanked  map[string]bool   // they may not be here, but a change of keys has pinned their commits

	masked, left map[string]bool // for the user to be told
}

// correctContent corrects what only an entry's content shows. It is not
// complete if it has left commits that need no haste for a run that can read them.
func (c *correction) correctContent(ctx context.Context) (complete bool, err error) {
	r := &reading{
		correction: c, titles: map[string]string{}, latest: map[string]Draft{}, ruledOut: map[string]bool{},
		shown: map[string]Level{}, lowered: map[string]Level{}, stepless: map[string]bool{}, homes: map[string]string{},
		blanked: map[string]bool{}, masked: map[string]bool{}, left: map[string]bool{},
	}
	from, urgent, err := r.prepare(ctx)
	if from < 0 || err != nil {
		return err == nil, err
	}
	if r.open, err = c.log.opener(c.log.roster); err != nil {
		if urgent {
			return false, fmt.Errorf("its entries must be read to be held against your orders: %w", err)
		}
		if from == 0 {
			delete(c.was.Logs, c.log.writer.Member)
		}
		return false, nil
	}
	p := newPlan()
	p.mender = r.reseal
	after, err := c.log.repo.CommitNumber(ctx, c.tip, from)
	if err == nil {
		err = c.log.eachWritten(ctx, r.open, after, c.tip, func(w repo.Written, e *entry.Entry) { r.judge(p, w, e) })
	}
	if err == nil {
		err = r.withdraw(ctx, p)
	}
	if err == nil {
		err = c.redo(ctx, p)
	}
	if err == nil {
		r.report()
	}
	return err == nil, err
}

// prepare returns the number after which commits must be read, or -1. It is urgent if nothing may be published before.
func (r *reading) prepare(ctx context.Context) (from int, urgent bool, err error) {
	shared, teamScrubs, err := teamOrders(r.log.roster, r.log.writer)
	if err != nil {
		return 0, true, err
	}
	ofTeam := orders.New(strings.Join(teamScrubs, "\n"))
	r.scrubs, r.next.TeamScrubs = scrubsIn(r.book, ofTeam), ofTeam.Edition()
	if ofTeam.Unread != nil {
		return 0, true, fmt.Errorf("of the team's scrubs, %w", ofTeam.Unread)
	}
	if err := r.noteTerms(ctx, shared); err != nil {
		return 0, true, err
	}
	inDoubt := func(h repo.Header) bool { return r.next.Doubt || mayBePrivate(h) }
	if r.hasUnsent(inDoubt) {
		if r.rules, err = r.filter(r.log); err != nil {
			return 0, true, err
		}
	}
	r.next.Doubt = r.next.Doubt && !r.publishes()

	bySession := slices.ContainsFunc(r.news.Of(orders.Purge, orders.Delete), func(o *orders.Order) bool { return o.ID == "" })
	standing := len(r.scrubs.texts) > 0 || r.book.HasSessions()
	switch {
	case r.tip.IsZero():
		return -1, false, nil
	case r.hasNewScrub() || bySession:
		return 0, true, nil
	case slices.ContainsFunc(r.news.Of(orders.Purge), func(o *orders.Order) bool { return o.Session != "" }):
		return 0, r.rules != nil, nil // for what was made from the turn
	case len(r.unseen.Headers) > 0 && (standing || r.rules != nil):
		return r.unseen.Headers[0].Seq - 1, r.rules != nil, nil
	}
	return -1, false, nil
}

// mayBePrivate finds the reflections of a plain diary, which an earlier release stored in the clear.
func mayBePrivate(h repo.Header) bool {
	return strings.HasSuffix(h.Subject, subject(&entry.Entry{Kind: entry.KindReflection}))
}

// noteTerms doubts the unsent entries if what may be published has changed since they passed the door.
func (r *reading) noteTerms(ctx context.Context, shared team.Rules) error {
	terms := r.book.Digest(orders.Rule, orders.Route)
	if keys := r.log.roster.DiaryKeys; len(keys) > 1 {
		terms += keys[len(keys)-1]
	}
	if !shared.Empty() {
		terms += fmt.Sprintf("%q", shared)
	}
	if terms != "" || r.log.Team { // a team gets nothing without a route
		terms = entry.DeriveID("terms", terms)
	}
	if terms == r.was.Terms {
		return nil
	}
	standing, err := sync.Stand(ctx, r.log.repo, r.log.Remote, r.log.writer.Member, sync.Edition{})
	r.next.Terms, r.next.Doubt = terms, r.was.Doubt || standing.Unsent > 0 || r.publishes()
	return err
}

// judge plans what one revision needs.
func (r *reading) judge(p *plan, w repo.Written, e *entry.Entry) {
	if order := r.against(Draft{Entry: e}); order != nil && r.isNewTo(order, e.ID) {
		// The order against its session or its source becomes its own, which the next pass obeys.
		own := orders.About(order.Kind, e)
		own.At = order.At
		r.given = append(r.given, own)
		return
	}
	mended, changed := r.mend(w, e)
	if _, known := p.mend[e.ID]; changed && !known {
		p.mend[e.ID], p.began[e.ID] = w.Seq, e.Time
	}
	if !r.isUnsent(w) {
		return
	}
	draft := storedDraft(e, w.Extent, w.Name.Time)
	if r.rules.rulesOut(draft) {
		r.ruledOut[e.ID] = canBeRecordedAgain(e) && r.wasRuledOut(draft)
		mended = r.scrubs.mask(e)
	}
	if ruledOut, forbidden := r.rulesOutSteps(draft, w.Recorded); ruledOut {
		r.stepless[e.ID] = forbidden
	}
	if shown, known := r.shown[e.ID]; !known || shown < levelOf(e) {
		r.shown[e.ID] = levelOf(e)
	}
	draft.Entry = mended
	r.latest[e.ID] = draft
}

func (r *reading) isNewTo(order *orders.Order, id string) bool {
	own := r.book.On(id)
	return (own == nil || own.Kind != order.Kind) && !slices.ContainsFunc(r.given, func(o orders.Order) bool { return o.ID == id })
}

// isUnsent is false for a published revision that a scrub has written again.
func (r *reading) isUnsent(w repo.Written) bool {
	return r.rules != nil && w.Seq > r.exposure.Sent && (w.Op != repo.OpScrub || r.born[w.Name.ID] > 0)
}

// mend returns a revision as the orders would have it.
func (r *reading) mend(w repo.Written, e *entry.Entry) (mended *entry.Entry, changed bool) {
	if r.blanked[e.ID] {
		return &entry.Entry{ID: e.ID, Kind: e.Kind, Time: e.Time, Title: "Withheld", Fields: map[string]any{LevelField: "summary"}}, true
	}
	if isEnvelope(e) {
		return e, false
	}
	mended = e
	if title, known := r.titles[e.Title]; known && e.Kind == entry.KindJournal {
		mended = e.Clone()
		mended.Title = title
	}
	if r.scrubs.holds(mended) {
		mended = r.scrubs.mask(mended)
		r.destroys = true
		r.titles[e.Title] = mended.Title
	}
	if !r.isUnsent(w) {
		return mended, mended != e
	}
	if r.rules.custom {
		if masked := remask(mended, r.rules.Redactor); masked.Masked > mended.Masked {
			mended, r.masked[e.ID] = masked, true
		}
	}
	if mended.HasSteps() && r.rules.limitsGlances() {
		if emptied := mended.Clone(); r.rules.withholdGlances(emptied, true) {
			mended, r.masked[e.ID] = emptied, true
		}
	}
	if level, lowered := r.lowered[e.ID]; lowered {
		mended = atLevel(mended, level)
	}
	return mended, mended != e || r.isBadlySealed(w, e)
}

// isBadlySealed finds a private reflection in the clear, and an entry under a key that a removed member or machine has.
func (r *reading) isBadlySealed(w repo.Written, e *entry.Entry) bool {
	if key := r.log.sealer.diaryKey; key != nil {
		return w.Seq > r.exposure.Fixed && !key.Receives(w.Data)
	}
	if !isOpenPrivate(e) {
		return false
	}
	stored, err := entry.Parse(w.Data)
	return err != nil || !r.shelf.Keys.isSealedForToday(stored)
}

// reseal returns a revision mended, and with a new nonce in any case.
func (r *reading) reseal(w repo.Written) (repo.Revision, error) {
	e, err := r.open.open(w.Name.ID, w.Data)
	if err != nil {
		return repo.Revision{}, err
	}
	mended, _ := r.mend(w, e)
	return r.log.sealer.sealAs(w.Revision, mended)
}

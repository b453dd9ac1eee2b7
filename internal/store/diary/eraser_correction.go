package diary

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/sync"
)

// correction is one pass that holds the user's log in one diary against the orders.
type correction struct {
	*policy
	log       *ownLog
	exposure  sync.Exposure
	was, next progress

	news   *orders.Book   // the orders that the last pass did not know
	unseen repo.Stretch   // the commits that it did not see, or that are not sent yet
	born   map[string]int // the entries that were never sent, with the number of their first commit

	tip      repo.Hash
	destroys bool           // the old commits hold text that must not stay on this machine
	given    []orders.Order // by this pass
	erased   []string
}

func (c *correction) publishes() bool { return !c.exposure.Unknown }

// hasNewScrub counts the team's too, once [reading.prepare] has read those.
func (c *correction) hasNewScrub() bool {
	return c.news.Of(orders.Scrub) != nil || c.next.TeamScrubs != "" && c.next.TeamScrubs != c.was.TeamScrubs
}

func (c *correction) run(ctx context.Context) error {
	c.tip, c.news = c.log.tip, c.book.Since(c.was.Edition)
	c.next = progress{Size: c.book.Size(), Edition: c.book.Edition(), Logs: map[string]seen{}, Terms: c.was.Terms, Doubt: c.was.Doubt}
	if err := errors.Join(c.keepOutdone(ctx), c.readUnseen(ctx)); err != nil {
		return err
	}
	c.adoptTombstones()
	byID, err := c.planByID(ctx)
	if err == nil {
		err = c.redo(ctx, byID)
	}
	if err != nil {
		return err
	}
	// What was erased by its id goes even if the entries cannot be read.
	complete, unread := c.correctContent(ctx)
	if unread == nil {
		unread = c.watchTeammates(ctx)
	}
	if err := errors.Join(c.accept(ctx), unread); err != nil {
		return err
	}
	if err := errors.Join(c.dropLeftovers(ctx), c.noteSeen(ctx, complete)); err != nil {
		return err
	}
	return c.next.save(c.log.file(progressFile))
}

func (c *correction) readUnseen(ctx context.Context) (err error) {
	r, last := c.log.repo, c.was.Logs[c.log.writer.Member]
	if c.unseen, err = r.StretchAfter(ctx, c.tip, last.Seq); err != nil {
		return err
	}
	from := last.Seq
	if c.unseen.Base != repo.ParseHash(last.Commit) {
		from = 0 // it was written again
	}
	if c.publishes() {
		from = min(from, c.exposure.Sent)
	}
	if from < last.Seq {
		c.unseen, err = r.StretchAfter(ctx, c.tip, from)
	}
	c.born = map[string]int{}
	for _, h := range c.unseen.Headers {
		if c.publishes() && h.Op == repo.OpAdd && h.Seq > c.exposure.Sent {
			c.born[h.ID] = h.Seq
		}
	}
	return err
}

// noteSeen stays behind unsent commits, since a sync may yet put them after another machine's.
func (c *correction) noteSeen(ctx context.Context, complete bool) error {
	member, at := c.log.writer.Member, c.tip
	mayHaveUnsent := !c.publishes() && c.log.Remote != ""
	startsAnew := c.destroys || c.was.Logs == nil
	var err error
	switch {
	case !complete, mayHaveUnsent && !startsAnew:
		c.next.Logs[member] = c.was.Logs[member]
		return nil
	case c.publishes() && c.exposure.Sent > 0:
		at, err = c.log.repo.CommitNumber(ctx, c.tip, c.exposure.Sent)
	}
	position, unread := c.log.repo.PositionOf(at)
	c.next.Logs[member] = seen{position.Seq, at.String()}
	return errors.Join(err, unread)
}

// adoptTombstones turns the erasures of a release that gave no orders into orders, so that they reach the other diaries.
func (c *correction) adoptTombstones() {
	kinds := map[repo.Op]orders.Kind{repo.OpPurge: orders.Purge, repo.OpDelete: orders.Delete}
	for _, h := range c.unseen.Headers {
		switch {
		case h.Stub:
		case kinds[h.Op] != "" && c.book.On(h.ID) == nil:
			c.given = append(c.given, orders.Order{Kind: kinds[h.Op], ID: h.ID, Began: h.Began.UTC(), At: h.Recorded})
		case h.Op == repo.OpScrub && !c.book.CanMask(h.ID):
			c.erased = append(c.erased, h.ID)
		}
	}
}

// planByID finds the entries that an order names. It needs no key.
func (c *correction) planByID(ctx context.Context) (*plan, error) {
	named := map[string]time.Time{}
	for _, order := range c.news.Of(orders.Purge, orders.Delete, orders.Skip, orders.Masked) {
		if order.ID != "" {
			named[order.ID] = order.Began
		}
	}
	isNew := maps.Clone(named)
	for _, h := range c.unseen.Headers {
		if c.book.On(h.ID) != nil {
			named[h.ID] = h.Began
		}
	}
	files, err := c.filesOf(named)
	if err != nil {
		return nil, err
	}
	p := newPlan()
	for _, file := range files {
		order := c.book.On(file.ID)
		if _, news := isNew[file.ID]; news && (order == nil || order.Kind != orders.Skip) {
			c.erased = append(c.erased, file.ID)
		}
		if err := c.obey(ctx, p, order, file.Name); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// filesOf returns what the log has of some entries.
func (c *correction) filesOf(began map[string]time.Time) (files []repo.File, err error) {
	for _, id := range slices.Sorted(maps.Keys(began)) {
		file, found, err := c.log.search(began[id], id)
		if err != nil {
			return nil, err
		}
		if found {
			files = append(files, file)
		}
	}
	return files, nil
}

// obey plans what an order, which may be nil, asks for an entry that the log has.
func (c *correction) obey(ctx context.Context, p *plan, order *orders.Order, name repo.Name) error {
	if order == nil {
		return nil
	}
	last, err := c.log.lastRecord(ctx, c.tip, name.ID)
	if err != nil || last.Op == repo.OpPurge {
		return err
	}
	name.Time = last.began
	switch order.Kind {
	case orders.Skip:
		// A turn that was recorded before the order only stops growing.
		late, err := c.wasRecordedAfter(ctx, name.ID, order.At)
		if !late {
			return err
		}
		fallthrough
	case orders.Purge:
		p.purge[name.ID], c.destroys = name, true
	case orders.Delete:
		// What has not left the machine by now never does.
		if c.born[name.ID] > 0 {
			p.purge[name.ID] = name
			return nil
		}
		if last.Op != repo.OpDelete {
			p.delete[name.ID] = name
		}
		if c.hasUnsent(func(h repo.Header) bool { return h.ID == name.ID && h.Op == repo.OpAmend && !h.Stub }) {
			p.drop[name.ID] = true
		}
	}
	if last.Op != repo.OpDelete {
		c.erased = append(c.erased, name.ID)
	}
	return nil
}

func (c *correction) hasUnsent(wanted func(repo.Header) bool) bool {
	return c.publishes() && slices.ContainsFunc(c.unseen.Headers, func(h repo.Header) bool { return h.Seq > c.exposure.Sent && wanted(h) })
}

func (c *correction) wasRecordedAfter(ctx context.Context, id string, at time.Time) (bool, error) {
	for commit, err := range c.log.repo.Newest(ctx, c.tip) {
		if err != nil {
			return false, err
		}
		if record, _ := commit.Record(); record.ID == id && record.Op == repo.OpAdd {
			_, recorded := commit.Moments()
			return recorded.After(at), nil
		}
	}
	return false, nil
}

// accept makes the corrected log the user's.
func (c *correction) accept(ctx context.Context) error {
	err := errors.Join(c.shelf.Rules.Give(ctx, c.given...), c.shelf.Eraser.noteErased(c.erased))
	if err != nil || c.tip == c.log.tip {
		return err
	}
	r := c.log.repo
	if !c.destroys && (c.log.tip.IsZero() || r.Reaches(ctx, c.tip, c.log.tip)) {
		return r.Advance(ctx, c.log.branch(), c.log.tip, c.tip)
	}
	moves, err := r.Accept(c.log.branch(), c.tip)
	switch {
	case err != nil:
		return err
	case !c.destroys:
		return r.Replace(ctx, moves...)
	case c.exposure.WillErase == nil:
		return c.destroy(ctx, moves)
	}
	// The sync still needs what it has fetched, and destroys the rest at its end.
	if err := c.exposure.WillErase(); err != nil {
		return fmt.Errorf("note the erasure: %w", err)
	}
	return r.Replace(ctx, moves...)
}

// dropLeftovers follows a new erasure that has found nothing in the log. What a
// delete, a rule, a route or a replay once took out of that may still hold the text.
func (c *correction) dropLeftovers(ctx context.Context) error {
	isNew := c.news.Of(orders.Purge) != nil || c.hasNewScrub()
	prunedAnyway := c.destroys && c.tip != c.log.tip
	switch {
	case !isNew && !c.was.Leftovers, prunedAnyway:
		return nil
	case c.exposure.WillErase != nil:
		c.next.Leftovers = true // the sync still needs them
		return nil
	}
	kept, err := c.log.repo.StraysKeepEntries(ctx)
	switch {
	case err != nil:
		return err
	case kept:
		return c.destroy(ctx, nil)
	}
	return errors.Join(c.log.repo.DropUnreached(ctx), c.shelf.dropCache())
}

// destroy says which of the user's own refs go, since the order may have come from another machine.
func (c *correction) destroy(ctx context.Context, moves []repo.RefUpdate) error {
	refs, worktrees, err := c.log.repo.Strays()
	if err != nil {
		return err
	}
	if names := append(slices.Sorted(maps.Keys(refs)), worktrees...); len(names) > 0 {
		background.Tell(c.shelf.config.State, fmt.Sprintf("An erasure has removed from diary %s: %s.", c.log.Name, strings.Join(names, ", ")))
	}
	return c.log.destroy(ctx, nil, moves)
}

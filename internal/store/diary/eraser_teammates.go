package diary

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// watchTeammates notes what the others have erased, for the copies, and whose logs still hold a text that the team has scrubbed.
func (c *correction) watchTeammates(ctx context.Context) error {
	tips, badRefs := c.log.repo.Refs(repo.LogRefs)
	_, lines, badScrubs := teamOrders(c.log.roster, c.log.writer)
	if err := errors.Join(badRefs, badScrubs); err != nil {
		return err
	}
	delete(tips, c.log.writer.Member)
	scrubs := scrubsIn(orders.New(strings.Join(lines, "\n")))
	for _, member := range slices.Sorted(maps.Keys(tips)) {
		last, known := c.was.Logs[member]
		end, err := c.log.repo.PositionOf(tips[member])
		if err != nil {
			return err
		}
		if !known {
			last = seen{Seq: end.Seq}
		}
		fresh, err := c.log.repo.StretchAfter(ctx, tips[member], last.Seq)
		if err != nil {
			return err
		}
		for _, h := range fresh.Headers {
			if h.Op.Erases() || h.Op.Removes() {
				c.erased = append(c.erased, h.ID)
			}
		}
		c.next.Logs[member] = seen{end.Seq, tips[member].String()}
		if lines != nil && c.stillHolds(ctx, member, scrubs, fresh) {
			c.next.Holding = append(c.next.Holding, member)
		}
	}
	return nil
}

// stillHolds reads only what is new, where it can. A log that cannot be read may hold the text.
func (c *correction) stillHolds(ctx context.Context, member string, scrubs *scrubs, fresh repo.Stretch) bool {
	after, held := fresh.Base, slices.Contains(c.was.Holding, member)
	switch grown := c.next.TeamScrubs == c.was.TeamScrubs && fresh.Base.String() == c.was.Logs[member].Commit; {
	case grown && (held || len(fresh.Headers) == 0):
		return held
	case !grown:
		after = repo.Hash{}
	}
	open, err := c.log.opener(c.log.roster)
	held = false
	if err == nil {
		err = c.log.eachWritten(ctx, open, after, fresh.Tip(), func(_ repo.Written, e *entry.Entry) { held = held || scrubs.holds(e) })
	}
	if err != nil {
		c.next.Logs[member] = seen{Seq: c.next.Logs[member].Seq} // so that the next run reads all
	}
	return held || err != nil
}

// YetToScrub names the members whose logs, as last fetched, hold a text that the team has scrubbed.
func (d *Diary) YetToScrub() []string {
	return d.progress().Holding
}

// ForTeam makes a scrub one that every member is to apply to their own log. The next sync hands it on.
func (d *Diary) ForTeam(ctx context.Context, order orders.Order) (orders.Order, error) {
	own, err := d.ownLog()
	if err == nil {
		err = own.closed
	}
	if err != nil {
		return order, err
	}
	if standing, _ := d.Standing(ctx); standing != nil && standing.Waiting {
		return order, errWaiting
	}
	order.For = own.roster.Diary.String()
	return order, own.roster.CheckScrubber(own.writer.Member)
}

// handOnScrubs puts the scrubs that the user has given for this team into its roster.
func (d *Diary) handOnScrubs(ctx context.Context) rosterEdit {
	return func(edit *team.Edit, me *team.Member, _ map[string]repo.Position) (string, error) {
		given := slices.DeleteFunc(d.shelf.Rules.Orders(ctx).Of(orders.Scrub), func(o *orders.Order) bool { return o.For != edit.Diary.String() })
		if len(given) == 0 || edit.CheckScrubber(me.ID) != nil {
			return "", nil
		}
		writer, err := d.writer(&edit.Roster)
		if err != nil {
			return "", err
		}
		lines, err := edit.Scrubs(writer.Key)
		known := len(lines)
		for _, order := range given {
			if !slices.Contains(lines, order.Line()) {
				lines = append(lines, order.Line())
			}
		}
		if len(lines) == known {
			return "", err
		}
		edit.SetScrubs(lines)
		return "Scrub a text from every log", err
	}
}

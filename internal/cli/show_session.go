package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
)

func showSession(ctx context.Context, c *commandLine, x *index.Index, s session.Session) error {
	items, err := s.Entries(ctx, x)
	if err != nil {
		return err
	}
	lacking := slices.IndexFunc(items, func(item index.Item) bool { return item.Kind == entry.KindTurn && item.Steps == nil })
	if c.Bool("steps") && lacking >= 0 {
		item := items[lacking]
		c.atClose = append(c.atClose, func() { c.note("%.8s: %s", item.ID, c.whyNoSteps(ctx, x, item)) }) // after the pager
	}
	if c.Bool("json") {
		return c.json(struct {
			session.Summary
			Turns []index.Item `json:"turns"`
		}{s.Summary(), items})
	}
	opts := c.resumingDisplay(ctx, x)
	c.page(ctx)
	return view.Conversation(c.stdout, s, items, c.Bool("steps"), opts)
}

// showInSession prints an entry, and the ways to the rest of its session.
func showInSession(ctx context.Context, c *commandLine, x *index.Index, item index.Item, f index.Filter) error {
	s, err := session.Holding(ctx, x, item, f)
	if err != nil && !errors.Is(err, session.ErrNotFound) {
		return err
	}
	if c.Bool("json") {
		return c.json(placedItem{item, s})
	}
	opts := c.resumingDisplay(ctx, x)
	c.page(ctx)
	if err := printEntry(c, item, opts); err != nil {
		return err
	}
	return view.Neighbours(c.stdout, s, item.ID, opts)
}

type placedItem struct {
	item index.Item
	in   session.Session
}

// MarshalJSON writes the entry's object, with its place in the session among its keys.
func (p placedItem) MarshalJSON() ([]byte, error) {
	if p.in.Title == "" {
		return p.item.MarshalJSON()
	}
	place := map[string]string{"session_title": p.in.Title}
	previous, next := p.in.Around(p.item.ID)
	if previous != nil {
		place["previous_turn"] = previous.ID
	}
	if next != nil {
		place["next_turn"] = next.ID
	}
	return p.item.JSONWith(place)
}

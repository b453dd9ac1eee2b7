package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/team"
)

// Deletion names the user's entries in one of three ways. Without IDs or Session, it is the newest.
type Deletion struct {
	IDs     []string // their starts
	Session string   // the start of its id
	Purge   bool     // from the history too
}

// PlanDelete finds the entries, and all that must go with them. It has none if all were deleted before.
func (a *App) PlanDelete(ctx context.Context, d Deletion) (*Erasure, error) {
	if err := a.Ready(ctx); err != nil {
		return nil, err
	}
	kind := orders.Delete
	if d.Purge {
		kind = orders.Purge
	}
	session, prefixes, err := a.named(ctx, d)
	if err != nil {
		return nil, err
	}
	eraser := a.shelf.Eraser
	chosen, err := eraser.Resolve(ctx, prefixes...)
	if err != nil {
		return nil, err
	}
	list := eraser.OrdersFor(ctx, kind, chosen)
	followers, err := a.followersOf(ctx, list)
	if err != nil {
		return nil, err
	}
	e := &Erasure{Followers: idsOf(followers), orders: append(list, eraser.OrdersFor(ctx, kind, followers)...), fromHistory: d.Purge}
	if session != "" {
		e.orders = append(e.orders, orders.AboutSession(kind, session))
	}
	e.Entries = slices.DeleteFunc(slices.Concat(chosen, followers), func(r diary.Removal) bool { return r.Deleted && !d.Purge })
	if d.Purge {
		e.Strays, err = eraser.Strays(ctx, e.Entries)
	}
	return e, err
}

func (a *App) named(ctx context.Context, d Deletion) (session string, prefixes []string, err error) {
	switch {
	case len(d.IDs) > 0:
		return "", d.IDs, nil
	case d.Session != "":
		return a.shelf.Eraser.OfSession(ctx, d.Session)
	}
	x, err := a.Index(ctx)
	if err != nil {
		return "", nil, err
	}
	// What cannot be read may be the newest, and the wrong entry must not go in its place.
	if len(x.Problems()) > 0 {
		return "", nil, errors.New("some entries cannot be read, so it is not sure which is the last: give its id")
	}
	for row, err := range x.Rows(ctx, index.Filter{Own: true, Limit: 1}) {
		return "", []string{row.ID}, err
	}
	return "", nil, errors.New("you have no entry to delete")
}

// followersOf finds what must go with some entries: imported copies, which
// would come to light, what the journal and the memory have made from them, and their tasks' closings.
func (a *App) followersOf(ctx context.Context, list []orders.Order) ([]diary.Removal, error) {
	x, locked := index.Open(ctx, a.config, a.shelf, nil)
	if locked != nil { // an entry can be deleted without the key that reads it
		return nil, nil
	}
	defer x.Close()
	chosen := lists.Map(list, func(order orders.Order) string { return order.ID })
	ids, err := x.EchoesOf(ctx, chosen)
	if err != nil {
		return nil, err
	}
	book := orders.New("").With(orders.Lines(list...)...)
	for item, err := range x.Entries(ctx, index.Filter{Kinds: []entry.Kind{entry.KindJournal, entry.KindMemory, entry.KindClosing}, Own: true}) {
		if err != nil {
			return nil, err
		}
		if book.Against(item.Entry) != nil {
			ids = append(ids, item.ID)
		}
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(chosen, id) })
	if len(ids) == 0 {
		return nil, nil
	}
	return a.shelf.Eraser.Resolve(ctx, ids...)
}

// Scrub is a text to be masked.
type Scrub struct {
	Text    string
	Team    string // the diary all of whose members must mask it, or "" for the user alone
	Offline bool
}

// PlanScrub finds the entries that hold a text. It first fetches, to find it in what other machines and members have pushed.
func (a *App) PlanScrub(ctx context.Context, s Scrub) (*Erasure, error) {
	diaries, err := a.diaries(ctx, "")
	if err != nil {
		return nil, err
	}
	for _, d := range withRemote(diaries) {
		if !s.Offline {
			_, _ = d.Sync(ctx, diary.SyncOptions{FetchOnly: true}) // the sync that follows the scrub says what is wrong
		}
	}
	plan, err := a.shelf.Eraser.PlanScrub(ctx, s.Text, func(texts []string) (diary.Traces, error) { return a.scribe().Traces(ctx, texts) })
	if err != nil {
		return nil, err
	}
	e := &Erasure{Entries: plan.Entries, Teammates: plan.Teammates, orders: []orders.Order{plan.Order}, fromHistory: true}
	if s.Team != "" {
		d, err := a.shelf.Diary(ctx, s.Team)
		if err != nil {
			return nil, err
		}
		if e.orders[0], err = d.ForTeam(ctx, plan.Order); err != nil {
			return nil, err
		}
		roster, err := d.Roster()
		e.RaisesFormat = err == nil && roster.Format < team.Format
	}
	e.Strays, err = a.shelf.Eraser.Strays(ctx, e.Entries)
	return e, err
}

// Scrubbed returns nil once every member of a team has masked what it has scrubbed.
func (a *App) Scrubbed(ctx context.Context, name string) error {
	d, err := a.diary(ctx, name)
	if err != nil {
		return err
	}
	return yetToScrub(d)
}

func yetToScrub(d *diary.Diary) error {
	members := d.YetToScrub()
	if len(members) == 0 {
		return nil
	}
	note := fmt.Sprintf("the text that team %s has scrubbed is not yet gone from the log of %s: "+
		"a member's next sync with this release masks it", d.Name, strings.Join(members, ", "))
	roster, _ := d.Roster()
	for _, id := range members {
		if roster != nil && roster.Member(id) != nil && roster.Member(id).Removed != nil {
			note += fmt.Sprintf("; %s was removed, so only `git diary team remove-member %[1]s --drop-log` erases theirs", id)
		}
	}
	return errors.New(note)
}

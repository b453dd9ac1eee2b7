package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/team"
)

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

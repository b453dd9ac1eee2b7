package tasks

import (
	"context"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

// An open task is stale once its session has been idle for long, or for a few days in
// which its member has moved on. One later session shows little: they often run side by side.
const (
	longIdle      = 14 * 24 * time.Hour
	shortIdle     = 3 * 24 * time.Hour
	laterSessions = 3
)

// StaleRule says the same to the user.
const StaleRule = "A task is stale once its session has been idle for 14 days, or for 3 while you worked in 3 others in the project."

func markStale(ctx context.Context, x *index.Index, f index.Filter, list []Task, now time.Time) error {
	mayBeStale := func(t Task) bool { return t.Open() && now.Sub(t.touched()) >= shortIdle }
	if !slices.ContainsFunc(list, mayBeStale) {
		return nil
	}
	recent := index.Filter{
		Project: f.Project, Member: f.Member, Own: f.Own, Wary: f.Wary || f.Scoped(),
		Kinds: []entry.Kind{entry.KindTurn, entry.KindTask}, From: now.Add(-longIdle),
	}
	active := map[listKey]time.Time{} // by session, with its project
	for row, err := range x.Rows(ctx, recent) {
		if err != nil {
			return err
		}
		if key := (Place{Member: row.Member, Session: row.Session}).list(); key.session != "" {
			key.project = row.Project
			active[key] = later(active[key], later(row.Time, row.End))
		}
	}
	for i, t := range list {
		if !mayBeStale(t) {
			continue
		}
		last, others := later(t.touched(), active[listKey{t.Member, t.Session, t.Project}]), 0
		for key, at := range active {
			if key.member == t.Member && key.project == t.Project && at.After(last) {
				others++
			}
		}
		idle := now.Sub(last)
		list[i].Stale = idle >= longIdle || idle >= shortIdle && others >= laterSessions
	}
	return nil
}

// touched counts a reopening too, by which the user says that the task still matters.
func (t Task) touched() time.Time { return later(t.Time, t.decided) }

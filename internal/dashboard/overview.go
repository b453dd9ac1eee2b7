package dashboard

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/answer/report"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
)

// edition changes whenever an open page should ask again.
func (d *Dashboard) edition() string { return fmt.Sprint(today(), "/", d.version()) }

// choices says what the filters can be set to.
func (d *Dashboard) choices(ctx context.Context, _ question) (any, error) {
	edition := d.edition()
	summary, err := d.index.Summary(ctx, d.readable())
	if err != nil {
		return nil, err
	}
	names := map[string][]string{}
	for filter, groups := range map[string][]index.Group{
		"project": summary.Projects, "category": summary.Categories, "agent": summary.Agents, "member": summary.Members, "kind": summary.Kinds,
	} {
		names[filter] = []string{}
		for _, group := range groups {
			names[filter] = append(names[filter], group.Name)
		}
		slices.Sort(names[filter])
	}
	years := []string{}
	for _, day := range summary.Days {
		years = append(years, day.Name[:len("2006")])
	}
	teams, err := d.app.Teams(ctx, d.bounds.Diary)
	if len(teams) > 1 && d.scope == "" { // a filtered page may go to one team, and must not name another
		names["diary"] = teams
	}
	return map[string]any{
		"version": edition, "today": today(), "entries": summary.Totals.Entries, "names": names, "years": slices.Compact(years),
		"shared": d.index.Shared(), "scope": d.scope, "agents": d.app.Agents().Titles(), "unreadable": len(d.index.Problems()),
	}, err
}

func (d *Dashboard) overview(ctx context.Context, q question) (any, error) {
	s, err := d.index.Summary(ctx, q.filter)
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"totals": s.Totals, "days": orEmpty(s.Days), "files": orEmpty(s.Files), "projects": orEmpty(s.Projects),
		"categories": orEmpty(s.Categories), "agents": orEmpty(s.Agents), "members": orEmpty(s.Members),
	}, nil
}

// hours gives each day's active seconds, rounded as in a timesheet.
func (d *Dashboard) hours(ctx context.Context, q question) (any, error) {
	const hundredth = int64(time.Hour/time.Second) / 100
	slots, err := report.Hours(ctx, d.index, q.filter, d.config.Duration(config.ReportIdle))
	seconds := map[string]int64{}
	for _, slot := range slots {
		seconds[slot.Date] += int64(slot.Hours()) * hundredth
	}
	return seconds, err
}

// orEmpty keeps null out of the JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

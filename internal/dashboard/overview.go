package dashboard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/answer/report"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/sheet"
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
	shares, err := work.Sources{Index: d.index, Idle: d.config.Duration(config.ReportIdle)}.Hours(ctx, q.filter)
	seconds := map[string]int64{}
	for _, share := range shares {
		seconds[share.Date] += int64(share.Hours.Duration() / time.Second)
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

func reportForms() map[string]report.Options {
	return map[string]report.Options{
		"summary": {},
		"detail":  {Detail: true},
		"hours":   {Hours: true},
		"client":  {ClientSafe: true, Hours: true},
		"team":    {Layout: report.ByMember},
	}
}

// report gives a report to read and its files, or null if a project or team must be chosen first.
func (d *Dashboard) report(ctx context.Context, q question) (any, error) {
	options, known := reportForms()[q.params.Get("form")]
	if !known {
		return nil, badQuestion{fmt.Errorf("%q is not a form of report: choose one under Reports", q.params.Get("form"))}
	}
	options.Lang, options.Gitmoji = lang.Language(q.params.Get("lang")), d.config.Bool(config.Gitmoji)
	f := q.filter
	f.Own = f.Member == "" && options.Layout != report.ByMember
	if options.Layout == report.ByMember && f.Diary == "" {
		// As in `git diary team weekly`, what the user has not shared stays out.
		teams, err := d.app.Teams(ctx, d.bounds.Diary)
		if err != nil || len(teams) != 1 {
			return nil, err
		}
		f.Diary = teams[0]
	}
	if !f.HasPeriod() {
		f.From, f.To = index.LastDays(d.app.Now(), report.UsualDays)
	}
	if options.ClientSafe && f.Project == "" {
		summary, err := d.index.Summary(ctx, f)
		if err != nil || len(summary.Projects) != 1 {
			return nil, err
		}
		f.Project = summary.Projects[0].Name
	}
	sources, err := d.app.WorkSources(ctx)
	if err != nil {
		return nil, err
	}
	defer sources.Close()
	built, err := report.Build(ctx, sources, f, options)
	if errors.Is(err, report.ErrWhichProject) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	files := map[report.Format]string{report.CSV: sheet.ByteOrderMark}
	for _, format := range []report.Format{report.Markdown, report.CSV, report.HTML} {
		var file strings.Builder
		if err := built.Write(&file, format); err != nil {
			return nil, err
		}
		files[format] += file.String()
	}
	return map[string]any{
		"name": "report-" + built.From.Format(time.DateOnly) + "-" + built.To.Format(time.DateOnly),
		"html": render(files[report.Markdown]), "files": files,
	}, nil
}

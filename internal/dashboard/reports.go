package dashboard

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/answer/report"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/sheet"
)

// reportDays is the period of a report that was given none, as in `git diary report`.
const reportDays = 7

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
	cfg := d.config
	options.Lang, options.Gitmoji, options.Idle = lang.Language(q.params.Get("lang")), cfg.Bool(config.Gitmoji), cfg.Duration(config.ReportIdle)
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
	if year, month, day := time.Now().Date(); f.From.IsZero() && f.To.IsZero() {
		f.From, f.To = index.Day(year, month, day+1-reportDays), index.Day(year, month, day+1)
	}
	if options.ClientSafe && f.Project == "" {
		summary, err := d.index.Summary(ctx, f)
		if err != nil || len(summary.Projects) != 1 {
			return nil, err
		}
		f.Project = summary.Projects[0].Name
	}
	built, err := report.Build(ctx, d.index, f, options)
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

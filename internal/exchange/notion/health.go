package notion

import (
	"context"
	"fmt"

	"github.com/git-diary/git-diary/internal/system/health"
)

// Diagnose checks the token, the page and a year's database. It cannot write.
func (w Workspace) Diagnose(ctx context.Context, year int) []health.Finding {
	access, err := w.readOnly().Check(ctx)
	if err != nil {
		return []health.Finding{{Level: health.Fail, What: "Notion: " + err.Error()}}
	}
	findings := []health.Finding{{Level: health.OK, What: fmt.Sprintf("Notion accepts the token, and shares the page %q", access.PageTitle)}}
	add := func(level health.Level, what, remedy string) {
		findings = append(findings, health.Finding{Level: level, What: "Notion: " + what, Remedy: remedy})
	}
	const ensure = "Run `git diary notion ensure`."
	repairs, err := w.Ensure(ctx, year, true)
	switch {
	case err != nil:
		add(health.Fail, err.Error(), "")
	case repairs.URL == "":
		add(health.Warn, fmt.Sprintf("%d has no database yet", year), ensure)
	case len(repairs.Changes) > 0:
		add(health.Warn, fmt.Sprintf("the database of %d is incomplete; the first thing to do is to %s", year, repairs.Changes[0]), ensure)
	case !repairs.Failed():
		add(health.OK, fmt.Sprintf("the database of %d has all its properties and views", year), "")
	}
	for _, problem := range repairs.Problems {
		if problem.Failed {
			add(health.Fail, problem.What, "")
		}
	}
	return findings
}

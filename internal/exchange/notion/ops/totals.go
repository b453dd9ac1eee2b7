package ops

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// Totals sums up some rows.
type Totals struct {
	Total       int     `json:"total"`
	Active      int     `json:"active"`
	Blocked     int     `json:"blocked"`
	NeedsReview int     `json:"needs_review"`
	Done        int     `json:"done"`
	First       string  `json:"first_worked_on"`
	Last        string  `json:"last_worked_on"`
	WorkDays    int     `json:"work_days"`
	DoneRatio   float64 `json:"done_ratio"`
}

func totals(rows []Row, key func(Row) string) map[string]*Totals {
	sums := map[string]*Totals{}
	_, groups := lists.Group(rows, key)
	for name, group := range groups {
		sums[name] = total(group)
	}
	return sums
}

func count(rows []Row, test func(Row) bool) (n int) {
	for _, r := range rows {
		if test(r) {
			n++
		}
	}
	return n
}

func total(rows []Row) *Totals {
	sum := &Totals{Total: len(rows), Active: count(rows, Row.Active), Blocked: count(rows, Row.isBlocked), NeedsReview: count(rows, Row.awaitsReview)}
	sum.Done = sum.Total - sum.Active
	sum.DoneRatio = math.Round(float64(sum.Done)/float64(sum.Total)*1e4) / 1e4
	worked := map[string]bool{}
	for _, r := range rows {
		worked[r.Start], worked[r.Date] = true, true
	}
	delete(worked, "")
	if days := slices.Sorted(maps.Keys(worked)); len(days) > 0 {
		sum.First, sum.Last, sum.WorkDays = days[0], days[len(days)-1], len(days)
	}
	return sum
}

// Digest says in a few lines how each project stands, for the end of a push.
func Digest(rows []Row, now time.Time) (lines []string) {
	_, projects := lists.Group(rows, func(r Row) string { return r.Project })
	for _, project := range slices.Sorted(maps.Keys(projects)) {
		lines = append(lines, digest(project, projects[project], now)...)
	}
	return lines
}

func digest(project string, rows []Row, now time.Time) []string {
	report, sum := Analyze(rows, now, DefaultStaleDays), total(rows)
	ungrouped := count(rows, func(r Row) bool { return r.Group == "" })
	line := fmt.Sprintf("%s: %d of %d open, %.0f%% closed", project, sum.Active, sum.Total, sum.DoneRatio*100)
	for _, signal := range []struct {
		count int
		what  string
	}{
		{len(report.Stale), "stale"}, {sum.NeedsReview, "awaiting review"},
		{len(report.MissingNextAction), "with no next action"}, {sum.Blocked, "blocked"}, {ungrouped, "ungrouped"},
	} {
		if signal.count > 0 {
			line += fmt.Sprintf(", %d %s", signal.count, signal.what)
		}
	}
	lines := []string{line}
	if recent := recentGroups(rows); ungrouped > 0 && len(recent) > 0 {
		lines = append(lines, "  Recent groups: "+strings.Join(recent, ", "))
	}
	switch {
	case ungrouped*2 > sum.Total:
		return append(lines, "  Most rows have no task group; set task_group to follow work across sessions.")
	case sum.Active >= 20 && sum.DoneRatio < 0.1:
		return append(lines, "  Few rows are closed; set finished work to Deployed.")
	case sum.Blocked > 0:
		return append(lines, "  See what is blocked: git diary notion ops")
	case sum.NeedsReview >= 10:
		return append(lines, "  Go through the review queue: git diary notion review")
	}
	return lines
}

func recentGroups(rows []Row) []string {
	groups := totals(rows, func(r Row) string { return r.Group })
	delete(groups, "")
	names := slices.SortedFunc(maps.Keys(groups), func(a, b string) int {
		return cmp.Or(cmp.Compare(groups[b].Last, groups[a].Last), cmp.Compare(a, b))
	})
	return names[:min(len(names), 5)]
}

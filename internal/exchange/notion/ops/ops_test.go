package ops

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func today() time.Time { return time.Date(2026, 7, 10, 9, 0, 0, 0, time.UTC) }

func titles(rows []Row) (list []string) {
	for _, r := range rows {
		list = append(list, r.Title)
	}
	return list
}

func TestSignals(t *testing.T) {
	t.Parallel()
	report := Analyze([]Row{
		{Title: "done", Status: "Deployed", Blocked: true, Review: "Needs Review", Start: "2026-01-01", NextAction: "x", Project: "shop"},
		{Title: "blocked", Status: "Testing", Blocked: true, Review: "Needs Review", Start: "2026-07-03", NextAction: "x", Project: "shop"},
		{Title: "unranked", Status: "Design", Start: "2026-07-04", NextAction: "x", Project: "shop"},
		{Title: "deferred", Status: "Implementation", Review: "Deferred", Priority: "P0", Start: "2026-07-09", NextAction: "x"},
		{Title: "older", Status: "Implementation", Review: "Reviewed", Priority: "P0", Start: "2026-07-08", NextAction: "x"},
		{Title: "adrift", Status: "Testing", Review: "Reviewed", Priority: "P3", Start: "2026-07-09"},
		{Title: "today's", Start: "2026-07-10", NextAction: "x"},
	}, today(), 7)
	assert.Equal(t, []string{"blocked"}, titles(report.Blocked))
	assert.Equal(t, []string{"blocked"}, titles(report.NeedsReview))
	assert.Equal(t, []string{"blocked"}, titles(report.Stale))
	assert.Equal(t, []string{"adrift"}, titles(report.MissingNextAction))
	assert.Equal(t, []string{"older", "deferred", "unranked"}, titles(report.TodayPlan))
	assert.Equal(t, []string{"adrift", "deferred"}, titles(report.Verification))
	assert.Equal(t, "testing_without_next_action", report.Verification[0].Reason)
	assert.Equal(t, "review_status_not_reviewed, implementation_review_deferred", report.Verification[1].Reason)
	assert.Equal(t, &Totals{
		Total: 3, Active: 2, Blocked: 1, NeedsReview: 1, Done: 1, First: "2026-01-01", Last: "2026-07-04", WorkDays: 3, DoneRatio: 0.3333,
	}, report.Projects["shop"])
	assert.Equal(t, 7, report.Groups["(no task group)"].Total)

	report.Shorten(1)
	assert.Equal(t, []string{"older"}, titles(report.TodayPlan))
	assert.Equal(t, 3, report.Counts["today_plan_candidates"])
}

func TestSuggestionsForParents(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		parent, child Row
		want          string
	}{
		"all done":           {Row{Status: "Testing"}, Row{Status: "Deployed"}, "Deployed"},
		"done already":       {Row{Status: "Deployed"}, Row{Status: "Deployed"}, ""},
		"blocked":            {Row{}, Row{Status: "Testing", Blocked: true}, "Implementation"},
		"blocked as well":    {Row{Blocked: true}, Row{Status: "Testing", Blocked: true}, ""},
		"in testing":         {Row{Status: "Implementation"}, Row{Status: "Testing"}, "Testing"},
		"being implemented":  {Row{Status: "Design"}, Row{Status: "Implementation"}, "Implementation"},
		"ahead of its child": {Row{Status: "Testing"}, Row{Status: "Implementation"}, ""},
	} {
		c.parent.ID, c.child.Parent = "p", "p"
		report, got := Analyze([]Row{c.parent, c.child}, today(), 7), ""
		for _, suggestion := range report.Suggestions {
			got += suggestion.Suggested
		}
		assert.Equal(t, c.want, got, name)
		assert.Len(t, report.Parents, 1, name)
	}
}

func TestADigestGivesOneHint(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []string{
		"shop: 2 of 3 open, 33% closed, 1 blocked, 2 ungrouped",
		"  Recent groups: Checkout",
		"  Most rows have no task group; set task_group to follow work across sessions.",
	}, Digest([]Row{{Project: "shop", Blocked: true}, {Project: "shop"}, {Project: "shop", Group: "Checkout", Status: "Deployed"}}, today()))
	for hint, rows := range map[string][]Row{
		"Few rows are closed": slices.Repeat([]Row{{Group: "g", Blocked: true}}, 20),
		"what is blocked":     slices.Repeat([]Row{{Group: "g", Blocked: true, Review: "Needs Review"}}, 10),
		"review queue":        slices.Repeat([]Row{{Group: "g", Review: "Needs Review"}}, 10),
	} {
		assert.Contains(t, Digest(rows, today())[1], hint)
	}
}

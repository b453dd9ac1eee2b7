// Package ops reads signals from the rows of a work log: what is blocked, stale or ready.
package ops

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/exchange/notion/task"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// DefaultStaleDays is the age at which open work counts as stale.
const DefaultStaleDays = 7

// Row is a row of the work log, as people have edited it since its push.
type Row struct {
	Title       string `json:"title"`
	Project     string `json:"project"`
	Group       string `json:"task_group"`
	Status      string `json:"status"`
	Priority    string `json:"priority"`
	NextAction  string `json:"next_action"`
	BlockReason string `json:"block_reason"`
	Start       string `json:"work_period_start"`
	URL         string `json:"url"`
	Reason      string `json:"reason,omitempty"` // why it is a candidate for verification

	ID      string `json:"-"`
	Parent  string `json:"-"`
	Date    string `json:"-"`
	Review  string `json:"-"`
	Blocked bool   `json:"-"`
}

// Active reports whether the row's work is not done.
func (r Row) Active() bool { return r.Status != task.Deployed }

func (r Row) inProgress() bool { return r.Status == task.Implementation || r.Status == task.Testing }

func (r Row) isBlocked() bool { return r.Active() && r.Blocked }

func (r Row) awaitsReview() bool { return r.Active() && r.Review == task.NeedsReview }

// urgency puts a priority that is unset or unknown last.
func (r Row) urgency() int {
	return slices.Index(append(task.Priorities(), r.Priority), r.Priority)
}

// Report holds all signals.
type Report struct {
	Year      int            `json:"year"`
	Today     string         `json:"today"`
	StaleDays int            `json:"stale_days"`
	Counts    map[string]int `json:"counts"`

	Blocked           []Row        `json:"blocked"`
	NeedsReview       []Row        `json:"needs_review"`
	MissingNextAction []Row        `json:"missing_next_action"`
	Stale             []Row        `json:"stale"`
	TodayPlan         []Row        `json:"today_plan_candidates"`
	Verification      []Row        `json:"verification_candidates"`
	Suggestions       []Suggestion `json:"parent_status_suggestions"`
	Parents           []Progress   `json:"parent_progress"`

	Groups   map[string]*Totals `json:"task_groups"`
	Projects map[string]*Totals `json:"projects"`
}

// Analyze finds the signals in rows.
func Analyze(rows []Row, now time.Time, staleDays int) Report {
	today, staleFrom := now.Format(time.DateOnly), now.AddDate(0, 0, -staleDays).Format(time.DateOnly)
	where := func(test func(Row) bool) []Row {
		return slices.DeleteFunc(append([]Row{}, rows...), func(r Row) bool { return !r.Active() || !test(r) })
	}
	report := Report{
		Year: now.Year(), Today: today, StaleDays: staleDays,
		Blocked:           where(Row.isBlocked),
		NeedsReview:       where(Row.awaitsReview),
		MissingNextAction: where(func(r Row) bool { return r.inProgress() && r.NextAction == "" }),
		Stale:             where(func(r Row) bool { return r.Start != "" && r.Start <= staleFrom }),
		TodayPlan:         where(func(r Row) bool { return !r.Blocked && r.NextAction != "" && r.Start != "" && r.Start < today }),
		Verification:      where(func(r Row) bool { return r.inProgress() && !r.Blocked && r.verificationReason() != "" }),
		Groups:            totals(rows, func(r Row) string { return cmp.Or(r.Group, "(no task group)") }),
		Projects:          totals(rows, func(r Row) string { return cmp.Or(r.Project, "(no project)") }),
	}
	report.Suggestions, report.Parents = parents(rows)
	slices.SortStableFunc(report.Stale, func(a, b Row) int { return cmp.Compare(a.Start, b.Start) })
	slices.SortStableFunc(report.TodayPlan, func(a, b Row) int {
		return cmp.Or(a.urgency()-b.urgency(), cmp.Compare(a.Start, b.Start), cmp.Compare(a.Title, b.Title))
	})
	for i, r := range report.Verification {
		report.Verification[i].Reason = r.verificationReason()
	}
	slices.SortStableFunc(report.Verification, func(a, b Row) int {
		later := slices.Index(task.Statuses(), b.Status) - slices.Index(task.Statuses(), a.Status)
		return cmp.Or(later, a.urgency()-b.urgency(), cmp.Compare(a.Title, b.Title))
	})
	report.Counts = map[string]int{
		"total": len(rows), "active": len(where(Row.Active)), "blocked": len(report.Blocked), "needs_review": len(report.NeedsReview),
		"missing_next_action": len(report.MissingNextAction), "stale": len(report.Stale), "today_plan_candidates": len(report.TodayPlan),
		"verification_candidates": len(report.Verification), "parent_status_suggestions": len(report.Suggestions),
	}
	return report
}

// Shorten keeps the first rows of each list. The counts stay whole.
func (r *Report) Shorten(most int) {
	for _, list := range []*[]Row{&r.Blocked, &r.NeedsReview, &r.MissingNextAction, &r.Stale, &r.TodayPlan, &r.Verification} {
		*list = (*list)[:min(len(*list), most)]
	}
}

func (r Row) verificationReason() string {
	var reasons []string
	if r.Review != task.Reviewed {
		reasons = append(reasons, "review_status_not_reviewed")
	}
	if r.Status == task.Testing && r.NextAction == "" {
		reasons = append(reasons, "testing_without_next_action")
	}
	if r.Status == task.Implementation && (r.Review == "" || r.Review == task.Deferred) {
		reasons = append(reasons, "implementation_review_deferred")
	}
	return strings.Join(reasons, ", ")
}

// Parent is a row that has sub-items.
type Parent struct {
	Title   string `json:"title"`
	Project string `json:"project"`
	Group   string `json:"task_group"`
	Status  string `json:"status"`
	URL     string `json:"url"`
}

// Suggestion is a status that a parent's sub-items call for.
type Suggestion struct {
	Parent
	Suggested string `json:"suggested_status"`
	Reason    string `json:"reason"`
	Children  int    `json:"child_count"`
}

// Progress is how far a parent's sub-items have got.
type Progress struct {
	Parent
	Children  int     `json:"children"`
	Done      int     `json:"done"`
	Active    int     `json:"active"`
	Blocked   int     `json:"blocked"`
	DoneRatio float64 `json:"done_ratio"`
}

func parents(rows []Row) ([]Suggestion, []Progress) {
	_, children := lists.Group(rows, func(r Row) string { return r.Parent })
	delete(children, "")
	suggestions, progress := []Suggestion{}, []Progress{}
	for _, r := range rows {
		if len(children[r.ID]) == 0 {
			continue
		}
		parent, sum := Parent{r.Title, r.Project, r.Group, r.Status, r.URL}, total(children[r.ID])
		progress = append(progress, Progress{parent, sum.Total, sum.Done, sum.Active, sum.Blocked, sum.DoneRatio})
		if status, reason := suggest(r, children[r.ID], sum); status != "" {
			suggestions = append(suggestions, Suggestion{parent, status, reason, sum.Total})
		}
	}
	slices.SortStableFunc(progress, func(a, b Progress) int { return cmp.Compare(a.DoneRatio, b.DoneRatio) })
	return suggestions, progress
}

func suggest(parent Row, children []Row, sum *Totals) (status, reason string) {
	has := func(status string) bool {
		return slices.ContainsFunc(children, func(child Row) bool { return child.Status == status })
	}
	switch {
	case sum.Active == 0 && parent.Active():
		return task.Deployed, "all sub-items are done"
	case sum.Blocked > 0 && parent.Blocked:
		return "", ""
	case sum.Blocked > 0:
		return cmp.Or(parent.Status, task.Implementation), "a sub-item is blocked"
	case has(task.Testing) && parent.Active() && parent.Status != task.Testing:
		return task.Testing, "a sub-item is in testing"
	case has(task.Implementation) && slices.Contains([]string{"", task.Discussion, task.Design}, parent.Status):
		return task.Implementation, "a sub-item is being implemented"
	}
	return "", ""
}

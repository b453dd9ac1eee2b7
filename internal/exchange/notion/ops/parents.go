package ops

import (
	"cmp"
	"slices"

	"github.com/git-diary/git-diary/internal/exchange/notion/task"
)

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
	children := map[string][]Row{}
	for _, r := range rows {
		if r.Parent != "" {
			children[r.Parent] = append(children[r.Parent], r)
		}
	}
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

package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// WriteList adds the events for a tool that writes a whole list of tasks, by
// the rules of [entry.Task]. Each item has its subject under subjectKey.
func (d *Draft) WriteList(tool string, at time.Time, items jsonl.Value, subjectKey string) {
	if !items.IsList() {
		return
	}
	// Only its time tells the first list from the changes after it.
	at = at.Truncate(time.Millisecond)
	if !at.After(d.listed) {
		at = d.listed.Add(time.Millisecond)
	}
	old := d.list
	d.list, d.listed = nil, at
	for _, item := range items.Items() {
		task := entry.Task{
			Subject:    strings.TrimSpace(item.Get(subjectKey).Text()),
			Status:     cmp.Or(item.Get("status").Text(), "pending"),
			ActiveForm: item.Get("activeForm").Text(),
			Time:       at,
			Tool:       tool,
		}
		if task.Subject == "" {
			continue
		}
		d.list = append(d.list, task)
		i := slices.IndexFunc(old, func(t entry.Task) bool { return t.Subject == task.Subject })
		if i < 0 || old[i].Status != task.Status || old[i].ActiveForm != task.ActiveForm {
			d.Tasks = append(d.Tasks, task)
		}
		if i >= 0 {
			old = slices.Delete(old, i, i+1)
		}
	}
	for _, gone := range old {
		if gone.Status != "completed" && gone.Status != "cancelled" {
			d.Tasks = append(d.Tasks, entry.Task{Subject: gone.Subject, Status: "deleted", Time: at, Tool: tool})
		}
	}
}

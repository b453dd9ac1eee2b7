package notion

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// row is an entry on its way to Notion.
type row struct {
	entry.Entry
	task.Details
	member  string
	ordinal int       // which session of its task group this is
	page    *api.Page // in Notion, once known
	outcome Outcome
	err     error
}

// newRow expects a masked entry.
func newRow(e entry.Entry, member string) *row {
	r := &row{Entry: e, member: member}
	if e.Kind == entry.KindWork {
		r.Details = task.DetailsOf(e)
	} else {
		r.Details = detailsOfRecord(e)
	}
	r.Title = clip.OneLine(cmp.Or(e.Title, api.Cut(e.Text, 80), api.Cut(strings.Join(e.Prompts, " "), 80), string(e.Kind)))
	return r
}

// detailsOfRecord describes an entry that is no task. It tells of work that is
// over, so it is done, and stays out of the lists of open work.
func detailsOfRecord(e entry.Entry) task.Details {
	details := task.Details{Status: task.Deployed, Schema: string(e.Kind), Outputs: e.Replies}
	if len(e.Categories) > 0 {
		details.Purpose = task.Purpose(e.Categories[0])
	}
	details.LinesAdded, details.LinesRemoved = e.Lines()
	// Rows of one day are sorted by this, and an entry has no place in a list.
	details.Index = e.Time.Hour()*10000 + e.Time.Minute()*100 + e.Time.Second()
	details.Revision = entry.DeriveID("notion revision", e.End.UTC().String())[:8]
	return details
}

func (r *row) day() string {
	return r.Time.Format(time.DateOnly)
}

// key is the value of the column that tells rows apart, even after a hand edit of the title.
func (r *row) key() string {
	return strings.TrimSpace(r.ID + " " + r.Revision)
}

func (r *row) name(lang string) string {
	if r.ordinal < 2 || withoutOrdinal(r.Title) != r.Title {
		return api.Cut(r.Title, api.MaxText)
	}
	suffix := fmt.Sprintf(phrase{" (session %d)", " (%d차)"}.in(lang), r.ordinal)
	return api.Cut(r.Title, api.MaxText-len(suffix)) + suffix
}

func (r *row) fileCount() int {
	paths, _ := lists.Group(r.Files, func(file entry.File) string { return file.Path })
	return len(paths)
}

// period is a range only if it began before it ended, and it ends no later than the row's day.
func (r *row) period() api.Object {
	if end := min(r.PeriodEnd, r.day()); r.PeriodStart != "" && r.PeriodStart < end {
		return api.Object{"start": r.PeriodStart, "end": end}
	}
	return api.Object{"start": r.day()}
}

// cells returns the row's values in the columns that can take them.
func (db *database) cells(r *row) api.Object {
	cells := api.Object{}
	set := func(column string, value any) {
		if name, property := db.property(column); db.fits(column) {
			cells[name] = api.Object{property.Type: value}
		}
	}
	set(colName, api.RichText(r.name(db.Lang)))
	set(colDate, api.Object{"start": r.day()})
	set(colPeriod, r.period())
	set(colFiles, r.fileCount())
	set(colCommits, len(r.Commits))
	set(colLines, r.LinesAdded+r.LinesRemoved)
	set(colIndex, r.Index)
	set(colBlocked, r.Blocked)
	set(colCarryover, r.Carryover)
	for column, text := range map[string]string{colSession: r.Session, colNextAction: r.NextAction, colBlockReason: r.BlockReason, colDiaryID: r.key()} {
		if text != "" {
			set(column, api.RichText(api.Cut(clip.OneLine(text), api.MaxText)))
		}
	}
	for column, text := range map[string]string{
		colProject: cmp.Or(r.Project, "unknown"), colBranch: r.Branch, colPurpose: task.Purpose(r.Purpose), colStatus: r.Status,
		colPriority: r.Priority, colGroup: r.Group, colReview: task.NeedsReview, colSchema: r.Schema, colAuthor: r.member,
	} {
		if name := api.OptionName(text); name != "" {
			set(column, api.Option{Name: db.useOption(column, name)})
		}
	}
	var categories []string
	for _, text := range r.Categories[:min(len(r.Categories), maxListed)] {
		if name := api.OptionName(text); name != "" {
			categories = lists.Union(categories, db.useOption(colCategories, name))
		}
	}
	set(colCategories, options(categories))
	return cells
}

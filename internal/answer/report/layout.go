package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/term"
)

// The limits of a report without [Options.Detail].
const (
	linesPerList     = 8
	mostCategories   = 7
	memberCategories = 3
	promptColumns    = 300
)

// composer lays a report out as a document.
type composer struct {
	*Report
	wording
	*document
}

func (r *Report) document() *document {
	c := composer{r, wording{r.options.Lang}, &document{lang: r.options.Lang}}
	c.title, c.subtitle = c.name(), c.period(r.From, r.To)
	if len(r.Work) == 0 {
		c.add(paragraph(c.nothing()))
		return c.document
	}
	c.add(paragraph(view.Join(" · ", append([]string{c.hours(r.Work)}, c.totals(r.Totals)...)...)))
	if kinds := c.categories(r.Totals.Categories, mostCategories); kinds != "" && !r.options.ClientSafe {
		c.add(aside(c.T("Kinds of work: ", "작업 유형: ") + kinds))
	}
	projects, members := split(r.Work, func(w *Work) string { return w.Project }), split(r.Work, func(w *Work) string { return w.Member })
	if r.options.Layout == ByMember && len(members) > 1 {
		c.overview(c.T("Member", "멤버"), members, func(name string) string { return name })
	} else if len(projects) > 1 {
		c.overview(c.T("Project", "프로젝트"), projects, c.project)
	}
	if r.options.Hours {
		c.timesheet(len(projects) > 1, len(members) > 1)
	}
	switch r.options.Layout {
	case ByProject:
		c.byProject(projects)
	case ByDay:
		c.byDay()
	case ByMember:
		c.byMember(members)
	}
	return c.document
}

func (c composer) name() string {
	name := c.T("Work report", "작업 보고서")
	switch c.options.Layout {
	case ByDay:
		_, week := c.From.ISOWeek()
		name = fmt.Sprintf(c.T("Weekly report, week %d", "%d주차 주간 보고서"), week)
	case ByMember:
		return view.Join(" · ", c.T("Team report", "팀 보고서"), c.options.Team)
	}
	if len(c.Totals.Members) == 1 {
		return name + " · " + largestFirst(c.Totals.Members)[0]
	}
	return name
}

// part is the work that shares a project, member or day.
type part struct {
	name string
	work []*Work
}

// split groups work, with the most entries first.
func split(work []*Work, name func(*Work) string) (parts []part) {
	byName, entries := map[string][]*Work{}, map[string]int{}
	for _, w := range work {
		byName[name(w)] = append(byName[name(w)], w)
		entries[name(w)] += w.Entries
	}
	for _, name := range largestFirst(entries) {
		parts = append(parts, part{name, byName[name]})
	}
	return parts
}

func byDate(work []*Work) []part {
	parts := split(work, func(w *Work) string { return w.Date })
	slices.SortFunc(parts, func(a, b part) int { return strings.Compare(a.name, b.name) })
	return parts
}

// sum adds up work, and counts its days.
func sum(work []*Work) (total Work, days int) {
	total.Hours = new(Hundredths)
	dates := map[string]bool{}
	for _, w := range work {
		total.Entries, total.Commits = total.Entries+w.Entries, total.Commits+w.Commits
		total.Added, total.Removed = total.Added+w.Added, total.Removed+w.Removed
		dates[w.Date] = true
		if w.Hours != nil {
			*total.Hours += *w.Hours
		}
	}
	return total, len(dates)
}

func (c composer) hours(work []*Work) string {
	if !c.options.Hours {
		return ""
	}
	total, _ := sum(work)
	return total.Hours.String() + c.T(" hours", "시간")
}

func (c composer) overview(what string, parts []part, name func(string) string) {
	t := table{
		header:  []string{what, c.T("Days", "작업일"), c.T("Entries", "기록"), c.T("Commits", "커밋"), c.T("Lines", "변경 줄")},
		numeric: []bool{false, true, true, true, true, true},
	}
	if c.options.Hours {
		t.header = append(t.header, c.T("Hours", "시간"))
	}
	for _, p := range parts {
		total, days := sum(p.work)
		row := []string{
			name(p.name), c.number(days), c.number(total.Entries), c.number(total.Commits),
			c.lineCounts(total.Added, total.Removed), total.Hours.String(),
		}
		t.rows = append(t.rows, row[:len(t.header)])
	}
	c.add(t)
}

func (c composer) timesheet(projects, members bool) {
	cells := func(date, project, member, hours string) []string {
		row := []string{date}
		if projects {
			row = append(row, project)
		}
		if members {
			row = append(row, member)
		}
		return append(row, hours)
	}
	total, _ := sum(c.Work)
	t := table{
		header: cells(c.T("Date", "날짜"), c.T("Project", "프로젝트"), c.T("Member", "멤버"), c.T("Hours", "시간")),
		total:  cells(c.T("Total", "합계"), "", "", total.Hours.String()),
	}
	t.numeric = append(make([]bool, len(t.header)-1), true)
	for _, w := range c.Work {
		if *w.Hours > 0 {
			t.rows = append(t.rows, cells(c.date(w.Date), c.project(w.Project), w.Member, w.Hours.String()))
		}
	}
	rule := c.T("Active time in decimal hours. Pauses longer than %s are left out, and work done in parallel counts once.",
		"실제 작업 시간을 소수로 나타냈습니다. %s 넘게 쉰 시간은 제외했고, 동시에 진행한 작업은 한 번만 계산했습니다.")
	c.add(heading{2, c.T("Hours", "작업 시간")}, t, aside(fmt.Sprintf(rule, c.pause())))
}

func (c composer) pause() string {
	if idle := c.options.Idle; idle%time.Minute == 0 {
		return c.Count(int(idle/time.Minute), "minute", "minutes", "%s분")
	}
	return c.Duration(c.options.Idle)
}

func (c composer) byProject(projects []part) {
	for _, project := range projects {
		c.add(heading{2, c.project(project.name)})
		for _, day := range byDate(project.work) {
			if items := c.items(day.work); len(items) > 0 {
				c.add(heading{3, c.date(day.name)}, items)
			}
		}
	}
}

func (c composer) byDay() {
	for _, day := range byDate(c.Work) {
		total, _ := sum(day.work)
		commits := ""
		if total.Commits > 0 {
			commits = c.Count(total.Commits, "commit", "commits", "커밋 %s개")
		}
		c.add(heading{2, c.date(day.name)}, aside(view.Join(" · ", c.hours(day.work), c.Count(total.Entries, "entry", "entries", "기록 %s건"), commits)))
		c.projectLists(day.work)
	}
}

func (c composer) byMember(members []part) {
	for _, member := range members {
		total, days := sum(member.work)
		counts := map[string]int{}
		for _, rec := range c.records {
			for _, category := range rec.Categories {
				if rec.Member == member.name {
					counts[category]++
				}
			}
		}
		c.add(heading{2, member.name}, aside(view.Join(" · ", c.hours(member.work),
			c.Count(days, "active day", "active days", "작업일 %s일"), c.Count(total.Entries, "entry", "entries", "기록 %s건"),
			c.categories(counts, memberCategories))))
		c.projectLists(member.work)
	}
}

func (c composer) projectLists(work []*Work) {
	for _, project := range split(work, func(w *Work) string { return w.Project }) {
		if items := c.items(project.work); len(items) > 0 {
			c.add(heading{3, c.project(project.name)}, items)
		}
	}
}

// items lists what was done, for each member in turn.
func (c composer) items(work []*Work) (items list) {
	byMember := map[string][]Line{}
	for _, w := range work {
		byMember[w.Member] = append(byMember[w.Member], w.Lines...)
	}
	for _, member := range slices.Sorted(maps.Keys(byMember)) {
		lines, label := byMember[member], ""
		if len(work) > 1 {
			lines = ranked(lines)
		}
		if len(c.Totals.Members) > 1 && c.options.Layout != ByMember {
			label = member
		}
		shown := lines
		if !c.options.Detail && len(lines) > linesPerList {
			shown = lines[:linesPerList]
		}
		for _, line := range shown {
			items = append(items, item{label: label, text: c.text(line), code: line.Commit, below: c.prompts(line)})
		}
		if left := len(lines) - len(shown); left > 0 {
			items = append(items, item{label: label, text: c.more(left)})
		}
	}
	return items
}

func (c composer) prompts(line Line) (items list) {
	for _, prompt := range line.Prompts {
		items = append(items, item{text: c.T("Request: ", "요청: ") + term.Truncate(term.Line(prompt), promptColumns)})
	}
	return items
}

func (r *Report) text(line Line) string {
	switch {
	case line.Inquiry:
		return r.options.Lang.T("Looked into: ", "검토: ") + line.Text
	case line.Commit != "" && r.options.Gitmoji:
		return view.Join(" ", describe.Gitmoji(line.Text), line.Text)
	}
	return line.Text
}

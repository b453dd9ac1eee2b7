package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// How many kinds of work are named.
const mostCategories, memberCategories = 7, 3

// composer lays a report out as a document.
type composer struct {
	*Report
	wording
	*document
	projects, members []part
}

func (r *Report) composer() composer {
	projects, members := split(r.Work, func(w *Work) string { return w.Project }), split(r.Work, func(w *Work) string { return w.Member })
	return composer{r, wording{r.options.Lang}, &document{lang: r.options.Lang}, projects, members}
}

func (r *Report) document() *document {
	c := r.composer()
	c.title, c.subtitle = c.name(), c.wording.period(r.From, r.To)
	if r.IsEmpty() {
		c.add(paragraph(c.nothing()))
	} else if r.waiting == nil {
		c.opening()
	}
	if r.options.Hours && !r.IsEmpty() {
		c.timesheet()
	}
	switch {
	case len(r.prose.Prose) > 0:
		c.addProse()
	case r.waiting != nil:
		c.standup()
	case r.options.Layout == ByDay:
		c.byDay()
	case r.options.Layout == ByMember:
		c.byMember()
	default:
		c.byProject(2, c.Work, c.pieces, true)
	}
	return c.document
}

func (c composer) name() string {
	name := c.T("Work report", "작업 보고서")
	switch {
	case c.waiting != nil:
		name = c.T("Stand-up", "스탠드업")
	case c.options.Layout == ByDay:
		_, week := c.From.ISOWeek()
		name = fmt.Sprintf(c.T("Weekly report, week %d", "%d주차 주간 보고서"), week)
	case c.options.Layout == ByMember:
		return view.Join(" · ", c.T("Team report", "팀 보고서"), c.options.Team)
	}
	if len(c.members) == 1 {
		return name + " · " + c.members[0].name
	}
	return name
}

func (c composer) opening() {
	c.add(paragraph(view.Join(" · ", append([]string{c.hours(c.Work)}, c.totals(c.Totals)...)...)))
	if kinds := c.categories(c.Totals.Categories, mostCategories); kinds != "" && !c.options.ClientSafe {
		c.add(aside(c.T("Kinds of work: ", "작업 유형: ") + kinds))
	}
	if c.options.Layout == ByMember {
		c.addWithCosts(c.overview(c.T("Member", "멤버"), c.members, func(name string) string { return name }))
	} else if len(c.projects) > 1 {
		c.add(c.overview(c.T("Project", "프로젝트"), c.projects, c.project))
	}
}

// addWithCosts adds the table of the members, with what each has spent.
func (c composer) addWithCosts(t table) {
	if c.summary.Cost.IsZero() {
		c.add(t)
		return
	}
	t.header = append(t.header, c.T("Cost", "비용"))
	for i, member := range c.members {
		spent := ""
		if at := slices.IndexFunc(c.summary.Members, func(g index.Group) bool { return g.Name == member.name }); at >= 0 {
			spent = view.Cost(c.Language, c.summary.Members[at].Cost)
		}
		t.rows[i] = append(t.rows[i], spent)
	}
	if len(c.members) > 1 {
		t.total = append(c.overview("", []part{{c.T("Total", "합계"), c.Work}}, func(name string) string { return name }).rows[0], view.Cost(c.Language, c.summary.Cost))
	}
	c.add(t, c.costNote(c.summary.Cost))
}

// part is the work that shares a project, member or day.
type part struct {
	name string
	work []*Work
}

// split groups work, with the most entries first.
func split(rows []*Work, name func(*Work) string) []part {
	byName, entries := map[string][]*Work{}, map[string]int{}
	for _, w := range rows {
		byName[name(w)] = append(byName[name(w)], w)
		entries[name(w)] += w.Entries
	}
	return lists.Map(largestFirst(entries), func(name string) part { return part{name, byName[name]} })
}

func (c composer) hours(rows []*Work) string {
	if c.options.Hours {
		return sum(rows).billed.String() + c.T(" hours", "시간")
	}
	return c.time(sum(rows).active)
}

func (c composer) overview(what string, parts []part, name func(string) string) table {
	t := table{
		header:  []string{what, c.T("Days", "작업일"), c.T("Entries", "기록"), c.T("Commits", "커밋"), c.T("Lines", "변경 줄"), c.T("Time", "시간")},
		numeric: []bool{false, true, true, true, true, true, true},
	}
	for _, p := range parts {
		total := sum(p.work)
		time := c.time(total.active)
		if c.options.Hours {
			t.header[len(t.header)-1], time = c.T("Hours", "시간"), total.billed.String()
		}
		t.rows = append(t.rows, []string{
			name(p.name), c.number(total.days), c.number(total.entries), c.number(total.commits), c.lineCounts(total.added, total.removed), time,
		})
	}
	return t
}

// byProject lists the pieces of some work under the names of their projects.
func (c composer) byProject(level int, rows []*Work, all []told, withDates bool) {
	_, ofProject := lists.Group(all, func(t told) string { return t.Project })
	for _, project := range split(rows, func(w *Work) string { return w.Project }) {
		if pieces := ofProject[project.name]; len(pieces) > 0 {
			c.add(heading{level, c.project(project.name)}, c.items(pieces, withDates && dateOf(c.From) != dateOf(c.To)))
		}
	}
}

func (c composer) byDay() {
	days, daily := split(c.Work, func(w *Work) string { return w.Date }), c.daily()
	slices.SortFunc(days, func(a, b part) int { return strings.Compare(a.name, b.name) })
	for _, day := range days {
		total := sum(day.work)
		c.add(heading{2, c.date(day.name)}, aside(view.Join(" · ", c.hours(day.work), c.entriesAndCommits(total))))
		var all []told
		for _, w := range day.work {
			all = append(all, daily[workKey{w.Date, w.Project, w.Member}]...)
		}
		c.byProject(3, day.work, all, false)
	}
}

func (c composer) entriesAndCommits(t total) (text string) {
	if t.entries > 0 {
		text = c.Count(t.entries, "entry", "entries", "기록 %s건")
	}
	if t.commits > 0 {
		text = view.Join(" · ", text, c.Count(t.commits, "commit", "commits", "커밋 %s개"))
	}
	return text
}

func (c composer) byMember() {
	_, ofMember := lists.Group(c.pieces, func(t told) string { return t.Member })
	for _, member := range c.members {
		total, counts := sum(member.work), map[string]int{}
		for _, t := range ofMember[member.name] {
			for _, e := range t.Entries {
				for _, category := range e.Categories {
					counts[category]++
				}
			}
		}
		c.add(heading{2, member.name}, aside(view.Join(" · ", c.hours(member.work),
			c.Count(total.days, "active day", "active days", "작업일 %s일"), c.entriesAndCommits(total), c.categories(counts, memberCategories))))
		c.byProject(3, member.work, ofMember[member.name], true)
	}
}

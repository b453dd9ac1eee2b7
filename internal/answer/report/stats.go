package report

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/cost"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/sheet"
	"github.com/git-diary/git-diary/internal/text/term"
)

// mostBars is how many groups a chart shows. CSV and JSON have all.
const mostBars = 10

// Stats is the totals of a period.
type Stats struct {
	*index.Summary
	From, To time.Time // as in [Report]

	wording
	options Options

	// For a team.
	shares map[string][]index.Group  // the members of each project
	kinds  map[string]map[string]int // the categories of each member
}

// BuildStats adds up the entries that [Build] would gather. With the layout
// [ByMember], it also splits the largest projects by member, and members by category.
func BuildStats(ctx context.Context, x *index.Index, f index.Filter, options Options) (*Stats, error) {
	f = ofWork(f)
	summary, err := x.Summary(ctx, f)
	if err != nil {
		return nil, err
	}
	s := &Stats{Summary: summary, wording: wording{options.Lang}, options: options}
	s.From, s.To = days(f, summary)
	if options.Layout != ByMember {
		return s, nil
	}
	s.shares, s.kinds = map[string][]index.Group{}, map[string]map[string]int{}
	projects := withEntries(summary.Projects)
	for _, project := range projects[:min(len(projects), mostBars)] {
		one := f
		one.Project = project.Name
		part, err := x.Summary(ctx, one)
		if err != nil {
			return nil, err
		}
		s.shares[project.Name] = part.Members
	}
	for _, member := range withEntries(summary.Members) {
		f.Member = member.Name
		part, err := x.Summary(ctx, f)
		if err != nil {
			return nil, err
		}
		s.kinds[member.Name] = part.Totals.Categories
	}
	return s, nil
}

// Write writes the statistics as a file. [Stats.Draw] is for a terminal.
func (s *Stats) Write(w io.Writer, format Format) error {
	switch format {
	case JSON:
		return term.WriteJSON(w, s.object())
	case CSV:
		return s.writeCSV(w)
	}
	return s.document().write(w, format)
}

func (s *Stats) object() any {
	counts := index.EntryCounts
	models, shares := map[string]entry.Tokens{}, map[string]map[string]int{}
	for _, model := range s.Models {
		models[model.Name] = model.Tokens
	}
	for project, members := range s.shares {
		shares[project] = counts(members)
	}
	return struct {
		index.Totals
		price.Object
		Agents      map[string]int            `json:"agents"`
		Outcomes    map[string]int            `json:"outcomes"`
		CommitTypes map[string]int            `json:"commit_types"`
		Daily       map[string]int            `json:"daily"`
		Models      map[string]entry.Tokens   `json:"models"`
		ModelCosts  map[string]price.Object   `json:"model_costs"`
		MemberCosts map[string]price.Object   `json:"member_costs"`
		Shares      map[string]map[string]int `json:"project_members,omitempty"`
		Kinds       map[string]map[string]int `json:"member_categories,omitempty"`
	}{
		s.Totals, s.Cost.Object(), counts(s.Agents), counts(s.Outcomes), counts(s.commitTypes()), counts(s.Days),
		models, costsOf(s.Models), costsOf(s.Members), shares, s.kinds,
	}
}

func costsOf(groups []index.Group) map[string]price.Object {
	objects := map[string]price.Object{}
	for _, g := range groups {
		objects[g.Name] = g.Cost.Object()
	}
	return objects
}

func (s *Stats) commitTypes() (groups []index.Group) {
	return lists.Map(s.CommitTypes, func(kind index.Count) index.Group { return index.Group{Name: kind.Name, Entries: kind.Count} })
}

func (s *Stats) writeCSV(w io.Writer) error {
	out := sheet.New(w)
	out.Row("group", "name", "count", "lines_added", "lines_removed", "input", "cache_read", "cache_write", "output", "cost", "unpriced", "at_least", "rough")
	rows := func(kind string, groups ...index.Group) {
		for _, g := range groups {
			cells := []any{kind, g.Name, g.Entries, g.Added, g.Removed, g.Tokens.Input, g.Tokens.CacheRead, g.Tokens.CacheWrite, g.Tokens.Output}
			out.Row(append(cells, cost.Cells(g.Cost)...)...)
		}
	}
	t := s.Totals
	rows("total", index.Group{Entries: t.Entries, Added: t.LinesAdded, Removed: t.LinesRemoved, Spend: s.spent()})
	rows("project", s.Projects...)
	rows("member", s.Members...)
	rows("category", s.Categories...)
	rows("commit_type", s.commitTypes()...)
	rows("outcome", s.Outcomes...)
	rows("agent", s.Agents...)
	rows("model", s.Models...)
	rows("day", s.Days...)
	return out.Close()
}

// chart is counts under a title, the largest first.
type chart struct {
	title, unit string
	bars        []bar
	left        int // how many more there are
}

type bar struct {
	name, note string
	count      int
}

// charts keeps guessed categories apart from the types that commits declare.
func (s *Stats) charts() (charts []chart) {
	add := func(title, unit string, groups []index.Group, least int, label func(index.Group) (name, note string)) {
		groups = withEntries(groups)
		if len(groups) < least {
			return
		}
		c := chart{title: title, unit: unit, left: max(0, len(groups)-mostBars)}
		for _, g := range groups[:len(groups)-c.left] {
			name, note := label(g)
			c.bars = append(c.bars, bar{name, note, g.Entries})
		}
		charts = append(charts, c)
	}
	plain := func(g index.Group) (string, string) { return g.Name, "" }
	withLines := func(g index.Group) (string, string) { return g.Name, s.lineCounts(g.Added, g.Removed) }
	entries, projectLabel, memberLabel, leastMembers := s.T("Entries", "기록"), withLines, withLines, 2
	if s.options.Layout == ByMember {
		projectLabel, leastMembers = s.withShares, 1
		memberLabel = func(g index.Group) (string, string) { return g.Name, s.categories(s.kinds[g.Name], memberCategories) }
	}
	add(s.T("Projects", "프로젝트"), entries, s.Projects, 1, projectLabel)
	add(s.T("Members", "멤버"), entries, s.Members, leastMembers, memberLabel)
	add(s.T("Kinds of work (guessed)", "작업 유형 (추정)"), entries, s.Categories, 1,
		func(g index.Group) (string, string) { return s.category(g.Name), "" })
	add(s.T("Commit types", "커밋 유형"), s.T("Commits", "커밋"), s.commitTypes(), 1, plain)
	add(s.T("Outcomes", "결과"), s.T("Turns", "턴"), s.Outcomes, 1, func(g index.Group) (string, string) { return s.outcome(g.Name), "" })
	add(s.T("Agents", "에이전트"), entries, s.Agents, 2, plain)
	add(s.T("Most changed files", "자주 바뀐 파일"), entries, s.files(), 1, plain)
	return charts
}

// withEntries leaves out the groups that have only the spending of earlier turns.
func withEntries(groups []index.Group) []index.Group {
	return lists.Keep(groups, func(g index.Group) bool { return g.Entries > 0 })
}

func (s *Stats) withShares(project index.Group) (name, note string) {
	for _, member := range withEntries(s.shares[project.Name]) {
		note = view.Join(", ", note, member.Name+" "+s.number(member.Entries))
	}
	return project.Name, note
}

func (s *Stats) files() (groups []index.Group) {
	const most = 5
	for _, file := range s.Files[:min(len(s.Files), most)] {
		name := file.Path
		if len(s.Projects) > 1 {
			name = view.Join(": ", file.Project, name)
		}
		groups = append(groups, index.Group{Name: name, Entries: file.Entries})
	}
	return groups
}

func (w wording) outcome(name string) string {
	return cmp.Or(map[string]string{
		index.Committed:    w.T("committed", "커밋함"),
		index.Changed:      w.T("changed, not committed", "변경만 함"),
		index.Investigated: w.T("investigation only", "조사만 함"),
	}[name], name)
}

func (s *Stats) title() string {
	if s.options.Layout == ByMember {
		return view.Join(" · ", s.T("Team statistics", "팀 통계"), s.options.Team)
	}
	return s.T("Statistics", "통계")
}

func (s *Stats) spent() index.Spend { return index.Spend{Tokens: s.Totals.Tokens, Cost: s.Cost} }

// IsEmpty reports whether the period has no entry, nor any spending of an earlier one.
func (s *Stats) IsEmpty() bool { return s.Totals.Entries == 0 && s.spent().IsZero() }

// headline gives the totals in words.
func (s *Stats) headline() []string {
	parts := s.totals(s.Totals)
	if s.Totals.Entries == 0 {
		parts = []string{s.T("Only turns that began earlier ran in this period", "이 기간에는 이전에 시작된 턴만 실행되었습니다")}
	}
	if s.Cost.Dollars > 0 {
		parts = append(parts, s.Cost.String())
	}
	return parts
}

func (s *Stats) spendingTitle() string { return s.T("Tokens and cost", "토큰과 비용") }

func (s *Stats) document() *document {
	d := &document{lang: s.Language, title: s.title(), subtitle: s.period(s.From, s.To)}
	if s.IsEmpty() {
		d.add(paragraph(s.nothing()))
		return d
	}
	d.add(paragraph(view.Join(" · ", s.headline()...)))
	for _, c := range s.charts() {
		t := table{header: []string{s.T("Name", "이름"), c.unit}, numeric: []bool{false, true}}
		for _, b := range c.bars {
			if b.note != "" {
				b.name += " (" + b.note + ")"
			}
			t.rows = append(t.rows, []string{b.name, s.number(b.count)})
		}
		if c.left > 0 {
			t.rows = append(t.rows, []string{s.more(c.left), ""})
		}
		d.add(heading{2, c.title}, t)
	}
	if !s.spent().IsZero() {
		d.add(heading{2, s.spendingTitle()})
		for _, t := range s.spending() {
			d.add(t)
		}
		d.add(s.costNote(s.Cost))
	}
	return d
}

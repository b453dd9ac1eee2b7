package report

import (
	"io"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/cost"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// CostPeriod names the period of a filter, which may be open at either end.
func CostPeriod(l lang.Language, f index.Filter) string {
	last := f.To.Add(-time.Second)
	switch {
	case !f.HasPeriod():
		return l.T("all time", "전체 기간")
	case f.To.IsZero():
		return f.From.Format(l.T("since 2 January 2006", "2006년 1월 2일부터"))
	case f.From.IsZero():
		return last.Format(l.T("through 2 January 2006", "2006년 1월 2일까지"))
	}
	return wording{l}.period(f.From, last)
}

// WriteCost writes a table of costs as a file.
func WriteCost(out io.Writer, t *cost.Table, period string, l lang.Language, format Format) error {
	switch format {
	case JSON:
		return t.WriteJSON(out)
	case CSV:
		return t.WriteCSV(out)
	}
	w, d := wording{l}, &document{lang: l, title: t.Title(l), subtitle: period}
	if len(t.Rows) == 0 {
		d.add(paragraph(cost.Nothing(l)))
	} else {
		d.add(w.spendTable(t.By.Heading(l), t.Lines(l), t.Total), w.costNote(t.Total.Cost))
	}
	return d.write(out, format)
}

func (w wording) costNote(total price.Cost) aside {
	return aside(strings.Join(view.CostNotes(w.Language, total), " "))
}

// spendTable has a total unless that would only repeat its one line.
func (w wording) spendTable(heading string, lines []cost.Line, total index.Spend) table {
	row := func(name string, t entry.Tokens, c price.Cost) []string {
		return []string{name, w.Number(t.Input), w.Number(t.CacheRead), w.Number(t.CacheWrite), w.Number(t.Output), view.Cost(w.Language, c)}
	}
	t := table{
		header: []string{
			heading, w.T("Input", "입력"), w.T("Cache read", "캐시 읽기"), w.T("Cache write", "캐시 쓰기"), w.T("Output", "출력"), w.T("Cost", "비용"),
		},
		numeric: []bool{false, true, true, true, true, true},
	}
	for _, line := range lines {
		t.rows = append(t.rows, row(view.Join(" ", line.Name, line.About), line.Tokens, line.Cost))
	}
	if len(lines) != 1 {
		t.total = row(w.T("Total", "합계"), total.Tokens, total.Cost)
	}
	return t
}

// spending splits the cost by model and, where there are several or it is a team's, by member.
func (s *Stats) spending() []table {
	split := func(by work.Key, groups []index.Group) table {
		spent := map[string]*index.Spend{}
		for _, g := range lists.Keep(groups, func(g index.Group) bool { return !g.IsZero() }) {
			spent[g.Name] = &g.Spend
		}
		t := cost.NewTable(by, spent)
		return s.spendTable(by.Heading(s.Language), t.Lines(s.Language), t.Total)
	}
	tables := []table{split(work.ByModel, s.Models)}
	if len(s.Members) > 1 || s.options.Layout == ByMember {
		tables = append(tables, split(work.ByMember, s.Members))
	}
	return tables
}

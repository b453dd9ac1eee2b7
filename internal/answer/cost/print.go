package cost

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/sheet"
	"github.com/git-diary/git-diary/internal/text/term"
)

// WriteJSON writes a line for each row, with its exact cost.
func (t *Table) WriteJSON(w io.Writer) error {
	type object struct {
		Key string `json:"key"`
		price.Object
		Tokens entry.Tokens `json:"tokens"`
	}
	out := bufio.NewWriter(w)
	for _, row := range t.Rows {
		if err := term.WriteJSON(out, object{row.Key, row.Cost.Object(), row.Tokens}); err != nil {
			return err
		}
	}
	return out.Flush()
}

// WriteCSV writes each row, with its exact cost. Its header is for programs, so it is always English.
func (t *Table) WriteCSV(w io.Writer) error {
	out := sheet.New(w)
	out.Row("key", "title", "input", "cache_read", "cache_write", "output", "cost", "unpriced", "at_least", "rough")
	for _, row := range t.Rows {
		used := row.Tokens
		out.Row(append([]any{row.Key, row.title, used.Input, used.CacheRead, used.CacheWrite, used.Output}, Cells(row.Cost)...)...)
	}
	return out.Close()
}

// Cells are a sheet's cost, unpriced, at_least and rough.
func Cells(c price.Cost) []any {
	return []any{c.Dollars.Decimal(), strings.Join(c.Unpriced, ", "), c.AtLeast, c.Rough}
}

// Line is a row as people read it. Its cost is rounded by [InCents].
type Line struct {
	Name, About string
	index.Spend
}

// Lines words the rows.
func (t *Table) Lines(l lang.Language) []Line {
	costs := InCents(lists.Map(t.Rows, func(row *Row) price.Cost { return row.Cost }))
	lines := make([]Line, len(t.Rows))
	for i, row := range t.Rows {
		line := Line{cmp.Or(row.short, row.Key), row.title, index.Spend{Tokens: row.Tokens, Cost: costs[i]}}
		switch {
		case row.Key == "":
			line.Name, line.About = t.By.None(l), ""
		case t.By == work.ByDay:
			day, _ := time.Parse(time.DateOnly, row.Key) // it was written with this layout
			line.About = l.Weekday(day)
		}
		lines[i] = line
	}
	return lines
}

// Title is like "Cost by branch".
func (t *Table) Title(l lang.Language) string {
	return l.T("Cost by "+strings.ToLower(t.By.Heading(l)), t.By.Heading(l)+"별 비용")
}

// Nothing stands in for a table without rows.
func Nothing(l lang.Language) string {
	return l.T("No tokens are recorded for this period.", "이 기간에 기록된 토큰이 없습니다.")
}

// Draw writes the table for a terminal, under the name of its period.
func (t *Table) Draw(w io.Writer, period string, o view.Options) error {
	const indent, barColumns = "  ", 12
	l := o.Lang
	text := o.Style.Bold(view.Join(": ", t.Title(l), period)) + "\n"
	if len(t.Rows) == 0 {
		_, err := io.WriteString(w, text+Nothing(l)+"\n")
		return err
	}
	table := term.Table{Indent: indent, Width: o.Width, Style: o.Style, Columns: []term.Column{
		{Header: t.By.Heading(l)}, {}, {Header: l.T("Tokens", "토큰"), Right: true}, {Header: l.T("Cost", "비용"), Right: true}, {Paint: o.Style.Cyan},
	}}
	var dearest price.Money
	for _, row := range t.Rows {
		dearest = max(dearest, row.Cost.Dollars)
	}
	for i, line := range t.Lines(l) {
		bar := ""
		if dollars := t.Rows[i].Cost.Dollars; dollars > 0 && len(t.Rows) > 1 {
			bar = strings.Repeat("█", int(math.Round(barColumns*dollars.Float()/dearest.Float())))
		}
		table.Row(line.Name, line.About, l.Number(line.Tokens.Total()), view.Cost(l, line.Cost), bar)
	}
	table.Row(l.T("Total", "합계"), "", l.Number(t.Total.Tokens.Total()), view.Cost(l, t.Total.Cost))
	rows := strings.TrimSuffix(table.String(), "\n")
	last := strings.LastIndexByte(rows, '\n') + 1
	_, err := io.WriteString(w, text+"\n"+rows[:last]+o.Style.Bold(rows[last:])+"\n\n"+o.CostFooter(t.Total.Cost))
	return err
}

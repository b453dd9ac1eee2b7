package report

import (
	"io"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	barColumns  = 16
	stripMonths = 12
	indent      = "  "
)

// Draw writes the statistics for a terminal, with bars and a strip of days. A width of 0 is no limit.
func (s *Stats) Draw(out io.Writer, style term.Style, width int) error {
	var b strings.Builder
	b.WriteString(style.Bold(term.Line(view.Join(": ", s.title(), s.period(s.From, s.To)))) + "\n")
	if s.IsEmpty() {
		b.WriteString(s.nothing() + "\n")
	} else {
		b.WriteString(flow(s.headline(), width))
	}
	if s.Totals.Entries > 0 {
		s.drawDays(&b, style)
	}
	for _, c := range s.charts() {
		b.WriteString("\n" + style.Bold(c.title) + "\n")
		t := term.Table{Indent: indent, Width: width, Columns: []term.Column{{}, {Right: true}, {Paint: style.Cyan}, {Paint: style.Dim}}}
		for _, one := range c.bars {
			length := max(1, (one.count*barColumns+c.bars[0].count/2)/c.bars[0].count)
			t.Row(one.name, s.number(one.count), strings.Repeat("█", length), one.note)
		}
		b.WriteString(t.String())
		if c.left > 0 {
			b.WriteString(indent + style.Dim(s.more(c.left)) + "\n")
		}
	}
	if !s.spent().IsZero() {
		b.WriteString("\n" + style.Bold(s.spendingTitle()) + "\n")
		for _, t := range s.spending() {
			b.WriteString(t.draw(style, width) + "\n")
		}
		b.WriteString(view.Options{Lang: s.Language, Style: style, Width: width}.CostFooter(s.Cost))
	}
	_, err := io.WriteString(out, b.String())
	return err
}

func (t table) draw(style term.Style, width int) string {
	drawn := term.Table{Indent: indent, Width: width, Style: style}
	for i, header := range t.header {
		drawn.Columns = append(drawn.Columns, term.Column{Header: header, Right: t.numeric[i]})
	}
	for _, row := range append(t.rows, t.total) {
		if row != nil {
			drawn.Row(row...)
		}
	}
	return drawn.String()
}

// flow joins parts, and breaks lines only between them.
func flow(parts []string, width int) (text string) {
	const separator = " · "
	line := ""
	for _, part := range parts {
		if line != "" && width > 0 && term.Columns(line+separator+part) > width {
			text, line = text+line+"\n", ""
		}
		line = view.Join(separator, line, part)
	}
	return text + line + "\n"
}

// drawDays draws a line for each of the last months with entries, and a cell for each day of the period.
func (s *Stats) drawDays(b *strings.Builder, style term.Style) {
	var months []time.Time
	entries := map[string]int{}
	for _, day := range withEntries(s.Days) {
		entries[day.Name] = day.Entries
		date, _ := time.Parse(time.DateOnly, day.Name) // it was written with this layout
		if first := date.AddDate(0, 0, 1-date.Day()); len(months) == 0 || !months[len(months)-1].Equal(first) {
			months = append(months, first)
		}
	}
	const ruler = "1   5    10   15   20   25   30"
	label := func(month time.Time) string {
		return indent + month.Format(s.T("Jan 2006", "2006년 01월")) + "  "
	}
	margin := strings.Repeat(" ", term.Columns(label(months[0])))
	b.WriteString("\n" + style.Bold(s.T("Days", "일별 기록")) + "\n" + margin + style.Dim(ruler) + "\n")
	from, to := dateOf(s.From), dateOf(s.To)
	for _, month := range months[max(0, len(months)-stripMonths):] {
		line := label(month)
		for day := month; day.Month() == month.Month() && dateOf(day) <= to; day = day.AddDate(0, 0, 1) {
			if name := dateOf(day); name < from {
				line += " "
			} else {
				line += shade(entries[name], style)
			}
		}
		b.WriteString(line + "\n")
	}
	b.WriteString(margin + style.Dim("· 0  ░ 1–2  ▓ 3–5  █ 6+"+s.T(" entries", "건")) + "\n")
}

func shade(entries int, style term.Style) string {
	switch {
	case entries == 0:
		return style.Dim("·")
	case entries <= 2:
		return style.Green("░")
	case entries <= 5:
		return style.Green("▓")
	}
	return style.Green("█")
}

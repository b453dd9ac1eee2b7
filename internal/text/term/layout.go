package term

import (
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
)

const (
	columnGap = "  "
	// narrowestColumn is as far as a table squeezes a column to fit.
	narrowestColumn = 8
)

// Table lines up cells in columns. Cells may be untrusted: each goes through
// [Line], so colour comes from a column's Paint.
type Table struct {
	Columns []Column // optional: further columns are plain and aligned left
	Style   Style    // for the headers
	Indent  string
	Width   int // the widest text column is cut to fit; 0 is no limit

	rows [][]string
}

// Column describes one column of a [Table].
type Column struct {
	Header string
	Right  bool                // aligned right and never cut, as numbers are
	Paint  func(string) string // such as [Style.Dim]
}

// Row adds a row.
func (t *Table) Row(cells ...string) {
	row := lists.Map(cells, Line)
	t.rows = append(t.rows, row)
}

// Write prints the rows, under the headers if there are any. A table without
// rows prints nothing.
func (t *Table) Write(w io.Writer) error {
	_, err := io.WriteString(w, t.String())
	return err
}

// String is what [Table.Write] prints.
func (t *Table) String() string {
	if len(t.rows) == 0 {
		return ""
	}
	headers := lists.Map(t.Columns, func(column Column) string { return Line(column.Header) })
	widths := t.widths(headers)
	var b strings.Builder
	if slices.ContainsFunc(headers, func(header string) bool { return header != "" }) {
		b.WriteString(t.line(headers, widths, t.Style.Dim))
	}
	for _, row := range t.rows {
		b.WriteString(t.line(row, widths, nil))
	}
	return b.String()
}

func (t *Table) column(i int) Column {
	if i < len(t.Columns) {
		return t.Columns[i]
	}
	return Column{}
}

func (t *Table) widths(headers []string) (widths []int) {
	for _, row := range append([][]string{headers}, t.rows...) {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Columns(cell))
		}
	}
	total, widest := Columns(t.Indent)-len(columnGap), -1
	for i, width := range widths {
		if width > 0 {
			total += width + len(columnGap)
		}
		if !t.column(i).Right && width > narrowestColumn && (widest < 0 || width > widths[widest]) {
			widest = i
		}
	}
	if t.Width > 0 && total > t.Width && widest >= 0 {
		widths[widest] = max(widths[widest]-(total-t.Width), narrowestColumn)
	}
	return widths
}

// line leaves out a column that is empty throughout. A paint beats the columns' own.
func (t *Table) line(row []string, widths []int, paint func(string) string) string {
	var cells []string
	for i, cell := range row {
		if widths[i] == 0 {
			continue
		}
		column := t.column(i)
		cell = Truncate(cell, widths[i])
		space := padding(cell, widths[i])
		if paint != nil {
			cell = paint(cell)
		} else if column.Paint != nil {
			cell = column.Paint(cell)
		}
		if column.Right {
			cells = append(cells, space+cell)
		} else {
			cells = append(cells, cell+space)
		}
	}
	return strings.TrimRight(t.Indent+strings.Join(cells, columnGap), " ") + "\n"
}

const (
	ellipsis = "…"
	tabStop  = 4
)

// Columns is the display width of a line. A [Style] adds nothing to it.
func Columns(s string) int {
	columns := 0
	for {
		start := strings.IndexByte(s, '\x1b')
		if start < 0 {
			return columns + textColumns(s)
		}
		columns += textColumns(s[:start])
		s = s[start+max(colorCodeLength(s[start:]), 1):]
	}
}

func textColumns(s string) int {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return uniseg.StringWidth(s)
		}
	}
	return len(s)
}

// Truncate shortens an unstyled line to width columns, the last of them an
// ellipsis. A width of 0, which [Width] gives for a file or pipe, is no limit.
func Truncate(s string, width int) string {
	if width <= 0 || textColumns(s) <= width {
		return s
	}
	return strings.TrimRight(clip.Columns(s, width-1), " ") + ellipsis
}

// Pad adds spaces after s until it is width columns wide.
func Pad(s string, width int) string {
	return s + padding(s, width)
}

func padding(s string, width int) string {
	return strings.Repeat(" ", max(width-Columns(s), 0))
}

// Wrap splits unstyled text into lines of at most width columns, at spaces
// where it can, and keeps their indentation. A width of 0 is no limit.
func Wrap(text string, width int) []string {
	if width <= 0 {
		return strings.Split(text, "\n")
	}
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		lines = appendWrapped(lines, strings.ReplaceAll(line, "\t", strings.Repeat(" ", tabStop)), width)
	}
	return lines
}

func appendWrapped(lines []string, line string, width int) []string {
	rest := strings.TrimLeft(line, " ")
	indent := line[:min(len(line)-len(rest), width/2)]
	for {
		end := len(clip.Columns(rest, width-len(indent)))
		if end == 0 {
			character, _, _, _ := uniseg.FirstGraphemeClusterInString(rest, -1)
			end = len(character)
		} else if end < len(rest) {
			if space := strings.LastIndexByte(rest[:end+1], ' '); space > 0 {
				end = space
			}
		}
		lines = append(lines, strings.TrimRight(indent+rest[:end], " "))
		rest = strings.TrimLeft(rest[end:], " ")
		if rest == "" {
			return lines
		}
	}
}

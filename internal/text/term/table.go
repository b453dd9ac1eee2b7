package term

import (
	"io"
	"slices"
	"strings"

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

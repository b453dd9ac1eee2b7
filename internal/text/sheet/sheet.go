// Package sheet writes CSV in which no text can become a formula or steer a terminal.
package sheet

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/git-diary/git-diary/internal/text/term"
)

// ByteOrderMark begins a file that Excel is to read as UTF-8.
const ByteOrderMark = "\ufeff"

// Writer writes rows. Call Close after the last.
type Writer struct{ csv *csv.Writer }

// New returns a writer to w.
func New(w io.Writer) Writer {
	return Writer{csv.NewWriter(w)}
}

// Row writes a row. A string is untrusted text; anything else is printed as it is.
func (w Writer) Row(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if text, ok := cell.(string); ok {
			row[i] = defuse(term.Clean(text))
		} else {
			row[i] = fmt.Sprint(cell)
		}
	}
	_ = w.csv.Write(row) // Close reports it
}

// Close writes what is held back, and returns the first error.
func (w Writer) Close() error {
	w.csv.Flush()
	return w.csv.Error()
}

// defuse puts an apostrophe before what would be a formula. In many locales a
// spreadsheet splits cells at semicolons or tabs, so a formula may begin after those too.
func defuse(text string) string {
	var b strings.Builder
	begins := true
	for _, r := range text {
		if begins && strings.ContainsRune("=+-@＝＋－＠", r) {
			b.WriteByte('\'')
		}
		b.WriteRune(r)
		begins = r == ';' || r == '\t' || begins && (unicode.IsSpace(r) || r == '"')
	}
	return b.String()
}

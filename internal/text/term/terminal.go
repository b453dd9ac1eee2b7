package term

import (
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"
)

const defaultWidth = 80

// file is a stream with a descriptor: an [os.File], or the writer of [Page].
type file interface{ Fd() uintptr }

// IsTerminal reports whether a reader or writer is a terminal, or a pager on one.
func IsTerminal(stream any) bool {
	f, ok := stream.(file)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Width is the number of columns of the terminal that w writes to, or 0 if it
// writes to none. As in git, COLUMNS beats the terminal's own size.
func Width(w io.Writer) int {
	if !IsTerminal(w) {
		return 0
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		return columns
	}
	if columns, _, err := term.GetSize(int(w.(file).Fd())); err == nil && columns > 0 {
		return columns
	}
	return defaultWidth
}

// Style colours text that is already clean. The zero value leaves it plain.
type Style struct {
	Color bool
}

// NewStyle returns the style for w: colour on a terminal, unless NO_COLOR is set.
func NewStyle(w io.Writer) Style {
	wanted := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return Style{Color: wanted && IsTerminal(w) && enableColor(w.(file))}
}

// Bold is for headings.
func (s Style) Bold(text string) string { return s.paint(text, "1", "22") }

// Dim is for labels and asides.
func (s Style) Dim(text string) string { return s.paint(text, "2", "22") }

// Red is for failures and removals.
func (s Style) Red(text string) string { return s.paint(text, "31", "39") }

// Green is for successes and additions.
func (s Style) Green(text string) string { return s.paint(text, "32", "39") }

// Yellow is for ids and warnings.
func (s Style) Yellow(text string) string { return s.paint(text, "33", "39") }

// Cyan is for names.
func (s Style) Cyan(text string) string { return s.paint(text, "36", "39") }

// Highlight is for what a search matched.
func (s Style) Highlight(text string) string { return s.paint(text, "7", "27") }

// paint colours each line on its own, since a pager forgets colour at a line's end.
func (s Style) paint(text, on, off string) string {
	if !s.Color {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = "\x1b[" + on + "m" + line + "\x1b[" + off + "m"
		}
	}
	return strings.Join(lines, "\n")
}

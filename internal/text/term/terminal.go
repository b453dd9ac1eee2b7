package term

import (
	"io"
	"os"
	"strconv"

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

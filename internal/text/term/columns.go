package term

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/git-diary/git-diary/internal/text/clip"
)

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
	if width <= 0 || clip.Columns(s, width) == s {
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

package story

import (
	"strings"

	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/markup"
	"github.com/git-diary/git-diary/internal/text/term"
)

// inert returns a line of at most some characters as Markdown that a forge takes for text alone.
func inert(text string, limit int) string {
	return markup.Forge.Inert(shorten(term.Line(text), limit))
}

// shorten cuts a line between words, if that loses little, and never inside a code span that it can leave out.
func shorten(line string, limit int) string {
	short := clip.Runes(line, limit)
	if short == line {
		return line
	}
	if space := strings.LastIndexByte(line[:len(short)+1], ' '); space > len(short)*2/3 {
		short = short[:space]
	}
	if open := strings.LastIndexByte(short, '`'); strings.Count(short, "`")%2 == 1 && open > 0 {
		short = short[:open]
	}
	return strings.TrimRight(short, " ,;:(") + "…"
}

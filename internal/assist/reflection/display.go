package reflection

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Display returns the reflection's lines for a terminal.
func (r Reflection) Display(opts view.Options) string {
	style, kind := opts.Style, term.Line(r.ResponseType)
	switch r.ResponseType {
	case Exited:
		kind = style.Red(kind)
	case Closure:
		kind = style.Yellow(kind)
	case UserNote:
		kind = ""
	}
	tags := term.Line(strings.Join(r.Tags(), " "))
	place := []string{r.Item.Agent}
	if r.SessionID != "" {
		place = append(place, "session="+clip.Runes(r.SessionID, 12))
	}
	if r.Turn > 0 {
		place = append(place, fmt.Sprintf("turn=%d", r.Turn))
	}
	head := []string{
		style.Yellow(clip.Runes(term.Line(r.Item.ID), 8)), style.Dim(r.Timestamp.Local().Format("2006-01-02 15:04")),
		style.Cyan(term.Line(r.Item.Project)), style.Bold(kind), tags, style.Dim(term.Line(strings.Join(place, " "))),
	}
	lines := []string{strings.Join(slices.DeleteFunc(head, func(part string) bool { return term.Columns(part) == 0 }), "  ")}
	const indent, narrowest = "    ", 20
	width := 0
	if opts.Width > 0 {
		width = max(opts.Width-len(indent), narrowest)
	}
	add := func(text string, paint func(string) string) {
		if cleaned := strings.TrimSpace(term.Clean(text)); cleaned != "" {
			for _, line := range term.Wrap(cleaned, width) {
				lines = append(lines, strings.TrimRight(indent+paint(line), " "))
			}
		}
	}
	add(r.Item.Text, func(line string) string { return line })
	add(strings.Join(r.Details(), "\n"), style.Dim)
	return strings.Join(lines, "\n") + "\n"
}

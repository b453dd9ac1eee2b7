package replay

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// hunk replaces the lines from start up to end by those of the new text from newStart up to newEnd.
type hunk struct{ start, end, newStart, newEnd int }

// lines keeps each line's end.
func lines(text string) []string { return slices.Collect(strings.Lines(text)) }

func join(parts ...[]string) string { return strings.Join(slices.Concat(parts...), "") }

// hunks is the agent's diff. Like Claude Code's it is not git's, so it may align repeated lines otherwise than the truth does.
// Hunks with at most gap lines between them are one.
func hunks(before, after []string, gap int) []hunk {
	const pastSurrogates = 0xe000
	known := map[string]rune{}
	letters := func(text []string) (word []rune) {
		for _, line := range text {
			if known[line] == 0 {
				known[line] = pastSurrogates + rune(len(known))
			}
			word = append(word, known[line])
		}
		return word
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	var found []hunk
	var h hunk
	for _, part := range differ.DiffMainRunes(letters(before), letters(after), false) {
		h.start, h.newStart = h.end, h.newEnd
		if part.Type != diffmatchpatch.DiffInsert {
			h.end += utf8.RuneCountInString(part.Text)
		}
		if part.Type != diffmatchpatch.DiffDelete {
			h.newEnd += utf8.RuneCountInString(part.Text)
		}
		last := len(found) - 1
		switch {
		case part.Type == diffmatchpatch.DiffEqual || part.Text == "":
		case last >= 0 && h.start-found[last].end <= gap:
			found[last].end, found[last].newEnd = h.end, h.newEnd
		default:
			found = append(found, h)
		}
	}
	return found
}

// patchHunk is an item of Claude Code's structuredPatch.
type patchHunk struct {
	OldStart int      `json:"oldStart"`
	OldLines int      `json:"oldLines"`
	NewStart int      `json:"newStart"`
	NewLines int      `json:"newLines"`
	Lines    []string `json:"lines"`
}

func patch(c change) []patchHunk {
	const context = 3
	before, after := lines(c.before), lines(c.after)
	items, all := []patchHunk{}, hunks(before, after, 0)
	for len(all) > 0 {
		at := max(0, all[0].start-context)
		item := patchHunk{OldStart: at + 1, NewStart: all[0].newStart - (all[0].start - at) + 1}
		for len(all) > 0 && all[0].start-at <= 2*context {
			h := all[0]
			item.add(" ", before[at:h.start])
			item.add("-", before[h.start:h.end])
			item.add("+", after[h.newStart:h.newEnd])
			at, all = h.end, all[1:]
		}
		item.add(" ", before[at:min(len(before), at+context)])
		items = append(items, item)
	}
	return items
}

func (p *patchHunk) add(sign string, text []string) {
	for _, line := range text {
		line, isEnded := strings.CutSuffix(line, "\n")
		p.Lines = append(p.Lines, sign+line)
		if !isEnded {
			p.Lines = append(p.Lines, `\ No newline at end of file`)
		}
	}
	if sign != "+" {
		p.OldLines += len(text)
	}
	if sign != "-" {
		p.NewLines += len(text)
	}
}

func unified(c change) string {
	text := fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n", c.to)
	for _, p := range patch(c) {
		text += fmt.Sprintf("@@ -%d,%d +%d,%d @@\n%s\n", p.OldStart, p.OldLines, p.NewStart, p.NewLines, strings.Join(p.Lines, "\n"))
	}
	return text
}

// replacement is a text that its file has once, and what takes its place.
type replacement struct{ old, new string }

// replacements make a change to a file that is not empty, if they are made in order.
func replacements(c change) (list []replacement) {
	const near = 2
	before, after := lines(c.before), lines(c.after)
	for _, h := range hunks(before, after, near) {
		now := slices.Concat(after[:h.newStart], before[h.start:])
		whole, start, end := join(now), h.newStart, h.newStart+h.end-h.start
		from, to := start, end
		for strings.Index(whole, join(now[from:to])) != strings.LastIndex(whole, join(now[from:to])) {
			from, to = max(0, from-1), min(len(now), to+1)
		}
		list = append(list, replacement{join(now[from:to]), join(now[from:start], after[h.newStart:h.newEnd], now[end:to])})
	}
	return list
}

package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	contextLines = 3
	// maxCompared bounds the work of a comparison. Past it, all lines between the first and the last change count as changed.
	maxCompared = 4000
)

// Diff returns the hunks of a unified diff from one text of a file to another.
func Diff(before, after string) string {
	rows := compare(slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after)))
	var b []byte
	oldLine, newLine := 1, 1
	for i := 0; i < len(rows); {
		end := hunkEnd(rows, i)
		oldCount, newCount := 0, 0
		for _, row := range rows[i:max(end, i+1)] {
			if row.sign != '+' {
				oldCount++
			}
			if row.sign != '-' {
				newCount++
			}
		}
		if end > i {
			b = fmt.Appendf(b, "@@ -%s +%s @@\n", hunkRange(oldLine, oldCount), hunkRange(newLine, newCount))
		}
		for _, row := range rows[i:end] {
			b = append(append(b, row.sign), row.text...)
			if !strings.HasSuffix(row.text, "\n") {
				b = append(b, "\n\\ No newline at end of file\n"...)
			}
		}
		oldLine, newLine, i = oldLine+oldCount, newLine+newCount, max(end, i+1)
	}
	return string(b)
}

// diffRow is a line that stays (' '), goes ('-') or comes ('+').
type diffRow struct {
	sign byte
	text string
}

// hunkEnd returns where a hunk that starts at a row ends: at that row, if none starts there.
func hunkEnd(rows []diffRow, start int) int {
	end := start
	for i := start; i < len(rows) && i <= end+contextLines; i++ {
		if rows[i].sign != ' ' {
			end = min(i+1+contextLines, len(rows))
		}
	}
	return end
}

func hunkRange(first, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", first-1)
	case 1:
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d,%d", first, count)
}

func compare(before, after []string) (rows []diffRow) {
	add := func(sign byte, lines []string) {
		for _, line := range lines {
			rows = append(rows, diffRow{sign, line})
		}
	}
	head, tail := 0, 0
	for head < min(len(before), len(after)) && before[head] == after[head] {
		head++
	}
	for head+tail < min(len(before), len(after)) && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	gone, come := before[head:len(before)-tail], after[head:len(after)-tail]
	add(' ', before[:head])
	if len(gone) > 0 && len(come) > 0 && len(gone)+len(come) <= maxCompared {
		letters := map[string]rune{}
		for _, part := range diffmatchpatch.New().DiffMainRunes(spell(gone, letters), spell(come, letters), false) {
			n := len([]rune(part.Text))
			switch part.Type {
			case diffmatchpatch.DiffDelete:
				add('-', gone[:n])
				gone = gone[n:]
			case diffmatchpatch.DiffInsert:
				add('+', come[:n])
				come = come[n:]
			case diffmatchpatch.DiffEqual:
				add(' ', come[:n])
				gone, come = gone[n:], come[n:]
			}
		}
	}
	add('-', gone)
	add('+', come)
	add(' ', before[len(before)-tail:])
	return rows
}

// spell gives each different line a letter, since the library compares letters.
func spell(lines []string, letters map[string]rune) []rune {
	word := make([]rune, len(lines))
	for i, line := range lines {
		if letters[line] == 0 {
			letters[line] = rune(len(letters) + 1)
		}
		word[i] = letters[line]
	}
	return word
}

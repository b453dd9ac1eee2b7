package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	contextLines = 3
	// maxCompared bounds the work of a comparison. A longer stretch is split at a line that stays, or else counts as changed.
	maxCompared = 4000
)

// Diff returns the hunks of a unified diff from one text of a file to another.
func Diff(before, after string) string {
	head, tail := commonEnds(before, after)
	rows := compare(nil, linesOf(before[head:len(before)-tail]), linesOf(after[head:len(after)-tail]))
	var b []byte
	oldLine := 1 + strings.Count(before[:head], "\n")
	newLine := oldLine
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
			b = append(b, HunkHeader(oldLine, oldCount, newLine, newCount)...)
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

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// commonEnds returns how many bytes at each end of two texts are whole lines that no hunk needs.
// Lines that repeat can move a change towards either end, so it leaves twice the context.
func commonEnds(a, b string) (head, tail int) {
	const block = 256
	size := min(len(a), len(b))
	for head+block <= size && a[head:head+block] == b[head:head+block] {
		head += block
	}
	for head+tail+block <= size && a[len(a)-tail-block:len(a)-tail] == b[len(b)-tail-block:len(b)-tail] {
		tail += block
	}
	rest := a[len(a)-tail:]
	for range 2*contextLines + 1 {
		head = strings.LastIndexByte(a[:max(0, head-1)], '\n') + 1
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return head, len(rest)
}

// HunkHeader returns the line that begins a hunk, given each side's first line and number of lines.
func HunkHeader(oldLine, oldCount, newLine, newCount int) string {
	return "@@ -" + hunkRange(oldLine, oldCount) + " +" + hunkRange(newLine, newCount) + " @@\n"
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

// compare appends the rows that lead from some lines to others.
func compare(rows []diffRow, before, after []string) []diffRow {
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
	switch {
	case len(gone) == 0 || len(come) == 0:
	case len(gone)+len(come) > maxCompared:
		if i, j, found := anchor(gone, come); found {
			rows = compare(compare(rows, gone[:i], come[:j]), gone[i:], come[j:])
			gone, come = nil, nil
		}
	default:
		letters := map[string]rune{}
		// Without a time limit, so that the result does not depend on the machine's load.
		for _, part := range new(diffmatchpatch.DiffMatchPatch).DiffMainRunes(spell(gone, letters), spell(come, letters), false) {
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

// anchor finds a line in the middle half of before that each side has just once.
func anchor(before, after []string) (i, j int, found bool) {
	type tally struct{ before, after, at int }
	tallies := make(map[string]tally, len(before))
	for _, line := range before {
		tallies[line] = tally{before: tallies[line].before + 1}
	}
	for at, line := range after {
		if t, known := tallies[line]; known {
			tallies[line] = tally{t.before, t.after + 1, at}
		}
	}
	for step := range len(before) / 4 {
		for _, i := range []int{len(before)/2 + step, len(before)/2 - step} {
			if t := tallies[before[i]]; t.before == 1 && t.after == 1 {
				return i, t.at, true
			}
		}
	}
	return 0, 0, false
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

package replay

import (
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// truth is who wrote each line of the files that were changed.
type truth struct {
	Steps []step // the first stands for all that is older than the replay
	Files map[string][]mark

	scratch User
	diffs   map[[2]string][]hunk
}

// step is a turn, or a piece of the person's work.
type step struct {
	Way, Detail string
	Prompt      string // a turn's, which no other has
}

// mark names the steps behind a line.
type mark struct {
	First    int  // wrote it
	Last     int  // wrote it, if to move a line is to write it
	IsRelaid bool `json:",omitempty"` // the formatter wrapped or joined it
}

func newTruth(scratch User) *truth {
	return &truth{Steps: []step{{Way: Older}}, Files: map[string][]mark{}, scratch: scratch, diffs: map[[2]string][]hunk{}}
}

// origin is a line of the text before one of a step's changes.
type origin struct {
	change, line int
	isMoved      bool
}

// note carries the writers through a step's changes, and returns the step's number.
func (t *truth) note(s step, changes []change) int {
	number := len(t.Steps)
	t.Steps = append(t.Steps, s)
	earlier := make([][]mark, len(changes))
	for i, c := range changes {
		earlier[i] = t.Files[c.from]
		if earlier[i] == nil {
			earlier[i] = make([]mark, len(lines(c.before)))
		}
		delete(t.Files, c.from)
	}
	for i, origins := range t.origins(changes) {
		for _, o := range origins {
			m := mark{First: number, Last: number}
			if o != nil {
				m = earlier[o.change][o.line]
			}
			if o != nil && o.isMoved {
				m.Last = number
			}
			t.Files[changes[i].to] = append(t.Files[changes[i].to], m)
		}
	}
	return number
}

// origins says where each line comes from that the changes leave. A new line has none.
func (t *truth) origins(changes []change) [][]*origin {
	all, gone := make([][]*origin, len(changes)), removals{byText: map[string][]origin{}, texts: map[origin]string{}}
	for i, c := range changes {
		before, at := lines(c.before), 0
		keepUpTo := func(end int) {
			for ; at < end; at++ {
				all[i] = append(all[i], &origin{change: i, line: at})
			}
		}
		for _, h := range t.diff(c) {
			keepUpTo(h.start)
			for ; at < h.end; at++ {
				gone.add(origin{i, at, true}, withoutSpace(before[at]))
			}
			all[i] = append(all[i], make([]*origin, h.newEnd-h.newStart)...)
		}
		keepUpTo(len(before))
	}
	for i, c := range changes {
		gone.findMoves(i, lines(c.after), all[i])
	}
	return all
}

// diff is git's, and ignores spacing.
func (t *truth) diff(c change) []hunk {
	if c.before == "" || c.after == "" {
		return []hunk{{end: len(lines(c.before)), newEnd: len(lines(c.after))}}
	}
	key := [2]string{c.before, c.after}
	found, isKnown := t.diffs[key]
	if isKnown {
		return found
	}
	writeFile(filepath.Join(t.scratch.Dir, "before"), c.before)
	writeFile(filepath.Join(t.scratch.Dir, "after"), c.after)
	output, err := t.scratch.try("", "git", "diff", "--no-index", "--text", "-w", "-U0", "before", "after")
	exit, _ := errors.AsType[*exec.ExitError](err)
	if exit == nil || exit.ExitCode() != 1 { // which says that they differ
		check(err)
	}
	for _, head := range hunkHead.FindAllStringSubmatch(output, -1) {
		var h hunk
		h.start, h.end = span(head[1], head[2])
		h.newStart, h.newEnd = span(head[3], head[4])
		found = append(found, h)
	}
	t.diffs[key] = found
	return found
}

var hunkHead = regexp.MustCompile(`(?m)^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@`)

func span(line, count string) (start, end int) {
	start = must(strconv.Atoi(line))
	switch count {
	case "0":
		return start, start
	case "":
		return start - 1, start
	}
	return start - 1, start - 1 + must(strconv.Atoi(count))
}

// removals are the lines that a step removes, without their spacing.
type removals struct {
	byText map[string][]origin
	texts  map[origin]string
}

func (r removals) add(o origin, text string) {
	r.byText[text], r.texts[o] = append(r.byText[text], o), text
}

// findMoves gives an origin to each run of added lines that is also a run of removed ones, and long enough for git.
func (r removals) findMoves(change int, after []string, origins []*origin) {
	const withinFile, betweenFiles = 20, 40
	for at := 0; at < len(after); at++ {
		if origins[at] != nil {
			continue
		}
		var best []*origin
		for _, start := range r.byText[withoutSpace(after[at])] {
			run, weight := r.run(start, after[at:], origins[at:])
			isOwn := start.change == change
			isEnough := weight >= betweenFiles || isOwn && weight >= withinFile
			if isEnough && (len(run) > len(best) || isOwn && len(run) == len(best)) {
				best = run
			}
		}
		copy(origins[at:], best)
	}
}

// run follows removed lines for as long as the added ones are the same.
func (r removals) run(o origin, added []string, origins []*origin) (run []*origin, weight int) {
	for i, line := range added {
		text, isRemoved := r.texts[o]
		if !isRemoved || origins[i] != nil || text != withoutSpace(line) {
			break
		}
		run, weight = append(run, new(o)), weight+lettersAndDigits(text)
		o.line++
	}
	return run, weight
}

func withoutSpace(line string) string { return strings.Join(strings.Fields(line), "") }

func lettersAndDigits(text string) (count int) {
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			count++
		}
	}
	return count
}

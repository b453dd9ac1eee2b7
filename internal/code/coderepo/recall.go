package coderepo

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/text/source"
)

// hiddenLine is a line of which only the mark is known.
type hiddenLine struct {
	marker marker
	mark   lineMark
}

// recall returns the lines at the turn's start. The text for a mark is sought among the lines at the end, those in git,
// and those from which the commands would have made the end. A stand-in takes the place of any other.
func (c *comparison) recall() (lines []*source.Line, hidden map[*source.Line]hiddenLine) {
	hidden = map[*source.Line]hiddenLine{}
	for _, v := range c.start {
		lines = append(lines, v.lines...)
		if len(v.marks) == 0 {
			continue
		}
		known := map[lineMark]*source.Line{}
		for _, line := range slices.Concat(c.after, c.base, c.undone()) {
			if mark := v.marker.mark(line.Text); known[mark] == nil {
				known[mark] = line
			}
		}
		for data := range slices.Chunk(v.marks, markSize) {
			mark := lineMark(data)
			if known[mark] == nil {
				known[mark] = c.table.Line("\x00" + strconv.Itoa(len(hidden)) + "\x00")
				hidden[known[mark]] = hiddenLine{v.marker, mark}
			}
			lines = append(lines, known[mark])
		}
	}
	return lines, hidden
}

// undone returns the lines that come of taking back the replacements, from the last.
func (c *comparison) undone() (lines []*source.Line) {
	text, met := textOfLines(c.after), source.KeysOf(c.after)
	for _, rewrite := range slices.Backward(c.rewrites) {
		lines = append(lines, c.table.Split(rewrite.Old)...)
		if rewrite.Old == "" || rewrite.New == "" || !c.affords(len(text)+strings.Count(text, rewrite.New)*len(rewrite.Old)) {
			continue
		}
		if earlier := strings.ReplaceAll(text, rewrite.New, rewrite.Old); earlier != text {
			text, lines = earlier, append(lines, c.unmet(earlier, &met)...)
		}
	}
	return lines
}

// unmet returns the lines of a text that a set lacks, and adds them to it.
func (c *comparison) unmet(text string, met *source.Set) (lines []*source.Line) {
	for _, line := range c.table.Split(text) {
		if !met.Has(line.Key) {
			met.Add(line.Key)
			lines = append(lines, line)
		}
	}
	return lines
}

func textOfLines(lines []*source.Line) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}

// dropRewrapped takes from the new lines those that hold the text of hidden lines with other breaks.
func (c *comparison) dropRewrapped(m marker, gone []*source.Line, hidden map[*source.Line]hiddenLine, isNew []bool) {
	marks, lengths := map[bareMark]bool{}, map[int]bool{}
	for _, line := range gone {
		if h, isHidden := hidden[line]; isHidden && bytes.Equal(h.marker, m) && h.mark.bare()[3] > 0 {
			marks[h.mark.bare()], lengths[int(h.mark.bare()[3])] = true, true
		}
	}
	longestFirst := slices.Sorted(maps.Keys(lengths))
	slices.Reverse(longestFirst)
	const reach = 60 // lines that a formatter may make of a few
	for i := 0; i < len(c.after) && len(marks) > 0; i++ {
		if !isNew[i] || bare(c.after[i].Text) == "" {
			continue
		}
		text, ends := "", map[int]int{} // the number of lines that end at each length
		for j := i; j < min(i+reach, len(c.after)) && (isNew[j] || c.after[j].Trivial()); j++ {
			text += bare(c.after[j].Text)
			ends[len(text)] = j + 1 - i
		}
		for at, pieces := 0, 1; c.affords(hashingCost*len(longestFirst) + len(text)); pieces++ {
			n := slices.IndexFunc(longestFirst, func(n int) bool { return at+n <= len(text) && marks[m.markBare(text[at:at+n])] })
			if n < 0 {
				break
			}
			at += longestFirst[n]
			if lines := ends[at]; lines > 0 {
				if pieces > 1 || len(bare(c.after[i].Text)) < at { // else only signs have changed, which may have a meaning
					clear(isNew[i : i+lines])
				}
				break
			}
		}
	}
}

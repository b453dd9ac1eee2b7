package blame

import (
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/text/source"
)

// hunk is a change to some neighbouring lines.
type hunk struct {
	after  []*source.Line // the lines that it leaves there
	added  []bool         // for each of those
	blocks []block
	near   int          // the index of its first line in the file; -1 if that is not known
	below  *source.Line // what it names as above it, in the place of a number

	whole     bool // it gives all of a file, and does not say what that replaced
	byCommand bool
	isDerived bool // a replacement makes it of a line that was there
	isPartial bool // its line may be only a part of one
	continues bool // the diff of the hunk before it
}

// block is where a hunk put after[from:to] in the place of other lines.
type block struct {
	from, to int
	removed  []*source.Line
}

func (h *hunk) keep(line *source.Line) {
	h.after, h.added = append(h.after, line), append(h.added, false)
}

func (h *hunk) open() *block {
	if n := len(h.blocks); n == 0 || h.blocks[n-1].to < len(h.after) {
		h.blocks = append(h.blocks, block{from: len(h.after), to: len(h.after)})
	}
	return &h.blocks[len(h.blocks)-1]
}

func (h *hunk) add(line *source.Line) {
	h.open().to++
	h.after, h.added = append(h.after, line), append(h.added, true)
}

func (h *hunk) remove(lines ...*source.Line) {
	if len(lines) > 0 {
		b := h.open()
		b.removed = append(b.removed, lines...)
	}
}

// before returns the lines that the hunk found there.
func (h *hunk) before() (lines []*source.Line) {
	next := 0
	for _, b := range h.blocks {
		lines, next = slices.Concat(lines, h.after[next:b.from], b.removed), b.to
	}
	return append(lines, h.after[next:]...)
}

// indexOf returns where some lines have all of a part together, or -1.
func indexOf(lines, part []*source.Line) int {
	for start := 0; start+len(part) <= len(lines); start++ {
		if slices.EqualFunc(lines[start:start+len(part)], part, func(a, b *source.Line) bool { return a.Key == b.Key }) {
			return start
		}
	}
	return -1
}

func (h *hunk) hasContext() bool { return slices.Contains(h.added, false) }

// parseDiff takes what it can from hunks that may be masked, cut, or without line numbers.
func (x *texts) parseDiff(diff string, whole bool) (hunks []*hunk) {
	for _, text := range strings.Split("\n"+diff, "\n@@")[1:] {
		header, rows, _ := strings.Cut(text, "\n")
		_, start, _ := strings.Cut(header, "+")
		number, _ := strconv.Atoi(start[:len(start)-len(strings.TrimLeft(start, "0123456789"))])
		h := &hunk{near: number - 1, whole: whole, continues: len(hunks) > 0}
		if heading := strings.TrimSpace(header); heading != "" && !strings.HasPrefix(heading, "-") {
			h.near, h.below = -1, x.table.Line(heading)
		}
		x.readRows(h, rows)
		hunks = append(hunks, h)
	}
	return hunks
}

func (x *texts) readRows(h *hunk, rows string) {
	var before, after []*source.Line
	var origins []source.Origin
	for row := range strings.Lines(rows) {
		switch line := x.table.Line(strings.TrimSuffix(row[1:], "\n")); row[0] {
		case '+':
			after, origins = append(after, line), append(origins, source.Origin{})
		case '-':
			before = append(before, line)
		case ' ', '\n':
			origins = append(origins, source.Origin{From: len(before), To: len(before) + 1})
			before, after = append(before, line), append(after, line)
		}
	}
	source.Slide(before, after, origins)
	next := 0
	for i, o := range origins {
		if o.To == 0 {
			h.add(after[i])
			continue
		}
		h.remove(before[next:o.From]...)
		h.keep(after[i])
		next = o.To
	}
	h.remove(before[next:]...)
}

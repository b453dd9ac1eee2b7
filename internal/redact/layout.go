package redact

import (
	"slices"
	"strings"
)

// layout is a text's lines without what a diff or a listing has put before each.
type layout struct {
	view
	stripped []bool // by joint: the line has lost something, and a mask must not join it to another
}

type layoutBuilder struct {
	viewBuilder
	stripped []bool
}

func (b *layoutBuilder) add(piece string, origin int, stripped bool) {
	last := len(b.joints) - 1
	if last >= 0 && !stripped && !b.stripped[last] && b.removed[last] == origin-len(b.text) {
		b.text = append(b.text, piece...)
		return
	}
	b.viewBuilder.add(piece, origin)
	b.stripped = append(b.stripped, stripped)
}

func (b *layoutBuilder) layout() *layout {
	return &layout{view{string(b.text), b.cuts}, b.stripped}
}

// sidesOf returns s with each hunk of a diff as its new side and then, if it
// removes anything, its old side. It returns nil if s has no hunk.
func sidesOf(s string) *layout {
	if !strings.HasPrefix(s, "@@") && !strings.Contains(s, "\n@@") {
		return nil
	}
	count := strings.Count(s, "\n") + 2
	b := layoutBuilder{viewBuilder{make([]byte, 0, len(s)+len(s)/2), cuts{make([]int, 0, count), make([]int, 0, count)}}, make([]bool, 0, count)}
	for at := 0; at < len(s); {
		start, heading := at, firstLine(s[at:])
		b.add(heading, at, false)
		at += len(heading)
		if !strings.HasPrefix(heading, "@@") {
			continue
		}
		end, removes := b.side(s, at, '-')
		if removes {
			// The heading parts the sides, so that no value runs from one into the other.
			if !strings.HasSuffix(s[:end], "\n") {
				b.add("\n", end, true)
			}
			b.add(heading, start, true)
			b.side(s, at, '+')
		}
		at = end
	}
	return b.layout()
}

// side adds the lines of the hunk at i that lack a sign. It returns the hunk's end, and whether any line had it.
func (b *layoutBuilder) side(s string, i int, sign byte) (end int, found bool) {
	for i < len(s) {
		line := firstLine(s[i:])
		switch c := line[0]; {
		case c == sign:
			found = true
		case c == ' ' || c == '+' || c == '-':
			b.add(line[1:], i+1, true)
		case c == '\n', isGap(line):
			b.add(line, i, true)
		case !strings.HasPrefix(line, `\ `):
			return i, found
		}
		i += len(line)
	}
	return i, found
}

// firstLine includes the line break.
func firstLine(s string) string {
	if i := strings.IndexByte(s, '\n'); i >= 0 {
		return s[:i+1]
	}
	return s
}

// withoutGutters returns s without the numbers and names before its lines, or nil if it has none.
func withoutGutters(s string) *layout {
	var b layoutBuilder
	copied, at := 0, 0
	for line := range strings.Lines(s) {
		if gutter := gutterLen(line); gutter > 0 {
			if copied < at {
				b.add(s[copied:at], copied, false)
			}
			b.add(line[gutter:], at+gutter, true)
			copied = at + len(line)
		}
		at += len(line)
	}
	if copied == 0 {
		return nil
	}
	b.add(s[copied:], copied, false)
	return b.layout()
}

// gutterLen measures what cat -n, grep or docker compose has put before a line, or the sign of a diff that has lost its heading.
func gutterLen(line string) int {
	t := scan{text: line}
	first := t.skip(0, 8, isBlank)
	if number := t.skip(first, 8, isDigit); number > first {
		return t.numberEnd(number)
	}
	if oneOf(line[0], "+-") {
		if t.has(0, "--") && !t.has(0, "------") {
			return 0
		}
		return 1
	}
	name := t.skip(0, 200, func(c byte) bool { return isDotted(c) || oneOf(c, "/@~+") })
	if bar := t.skipBlanks(name); name > 0 && bar > name && t.has(bar, "| ") {
		return bar + 2
	}
	// The name of a file ends at a colon, or around a match at "-12-".
	isFile := func(end int) bool { return strings.ContainsAny(line[:end], "./") }
	for i := 1; i < name; i++ {
		if number := t.skip(i+1, 8, isDigit); line[i] == '-' && number > i+1 && t.at(number) == '-' && isFile(i) && t.at(name) != ':' {
			return number + 1
		}
	}
	if t.at(name) != ':' || !isFile(name) {
		return 0
	}
	if number := t.skip(name+1, 8, isDigit); number > name+1 && t.at(number) == ':' {
		return number + 1
	}
	return name + 1
}

func (t *scan) numberEnd(i int) int {
	isTime := isDigit(t.at(i+1)) && isDigit(t.at(i+2)) && t.at(i+3) == t.at(i)
	if mark := t.which(i, "\t", ":", "-", "→", " | ", " │ ", "|"); mark != "" && !isTime {
		return i + len(mark)
	}
	return 0
}

// restore moves spans to the whole text, and parts them so that each line keeps what stands before it.
func (l *layout) restore(spans []span) (restored []span) {
	for _, sp := range spans {
		next, _ := slices.BinarySearch(l.cuts.joints, sp.start+1)
		for start := sp.start; start < sp.end; next++ {
			end := sp.end
			if next < len(l.cuts.joints) {
				end = min(end, l.cuts.joints[next])
			}
			from, to := start, end
			if l.stripped[next-1] || end < sp.end {
				to = from + len(strings.TrimRight(l.text[from:to], "\r\n"))
			}
			if from > sp.start {
				from, to = trimSpan(l.text, from, to)
			}
			if shift := l.cuts.removed[next-1]; from < to && !isGap(l.text[from:to]) {
				restored = append(restored, span{from + shift, to + shift, sp.mask})
			}
			start = end
		}
	}
	return restored
}

// spareSigns parts the spans of a diff so that each line keeps its sign. A span of nothing but signs stays whole.
func spareSigns(diff string, spans []span) (spared []span) {
	for _, sp := range spans {
		at, before := sp.start, len(spared)
		for line := range strings.Lines(diff[sp.start:sp.end]) {
			start, end := at, at+len(strings.TrimRight(line, "\r\n"))
			if (at == 0 || diff[at-1] == '\n') && oneOf(line[0], " +-") {
				start++
			}
			if start < end {
				spared = append(spared, span{start, end, sp.mask})
			}
			at += len(line)
		}
		if len(spared) == before {
			spared = append(spared, sp)
		}
	}
	return spared
}

// everyReading returns s, and each other way in which [masking.find] reads it.
func everyReading(s string) (texts []string) {
	if sides := sidesOf(s); sides != nil {
		texts, s = append(texts, s), sides.text
	}
	texts = append(texts, readings(s)...)
	if bare := withoutGutters(s); bare != nil {
		texts = append(texts, readings(bare.text)...)
	}
	return texts
}

package redact

import (
	"slices"
	"strings"
)

// layout is a text's lines without what a diff or a listing has put before each.
type layout struct {
	text  string
	build func(*layoutBuilder)
}

// layoutBuilder notes where each piece came from only if asked, since most texts have nothing to mask.
type layoutBuilder struct {
	text     strings.Builder
	tracks   bool
	cuts     cuts
	stripped []bool // by joint: the line has lost something, and a mask must not join it to another
}

func newLayout(size int, build func(*layoutBuilder)) *layout {
	var b layoutBuilder
	b.text.Grow(size)
	build(&b)
	return &layout{b.text.String(), build}
}

func (b *layoutBuilder) add(piece string, origin int, stripped bool) {
	last, at := len(b.stripped)-1, b.text.Len()
	goesOn := last >= 0 && !stripped && !b.stripped[last] && b.cuts.removed[last] == origin-at
	if b.tracks && !goesOn {
		b.cuts = cuts{append(b.cuts.joints, at), append(b.cuts.removed, origin-at)}
		b.stripped = append(b.stripped, stripped)
	}
	b.text.WriteString(piece)
}

// sidesOf returns s with each hunk of a diff as its new side and then, if it
// removes anything, its old side. It returns nil if s has no hunk.
func sidesOf(s string) *layout {
	if !strings.HasPrefix(s, "@@") && (strings.IndexByte(s, '@') < 0 || !strings.Contains(s, "\n@@")) {
		return nil
	}
	return newLayout(len(s)+len(s)/2, func(b *layoutBuilder) {
		for at := 0; at < len(s); {
			line := firstLine(s[at:])
			b.add(line, at, false)
			if strings.HasPrefix(line, "@@") {
				at = b.hunk(s, at, line)
			} else {
				at += len(line)
			}
		}
	})
}

// hunk adds the sides of the hunk whose heading starts at i, and returns its end.
func (b *layoutBuilder) hunk(s string, i int, heading string) int {
	end, removes := b.side(s, i+len(heading), '-')
	if removes {
		// The heading parts the sides, so that no value runs from one into the other.
		if s[end-1] != '\n' {
			b.add("\n", end, true)
		}
		b.add(heading, i, true)
		b.side(s, i+len(heading), '+')
	}
	return end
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
	bare := newLayout(len(s), func(b *layoutBuilder) {
		at := 0
		for line := range strings.Lines(s) {
			gutter := gutterLen(line)
			b.add(line[gutter:], at+gutter, gutter > 0)
			at += len(line)
		}
	})
	if len(bare.text) == len(s) {
		return nil
	}
	return bare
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
	if len(spans) == 0 {
		return nil
	}
	b := layoutBuilder{tracks: true}
	l.build(&b)
	for _, sp := range spans {
		next, _ := slices.BinarySearch(b.cuts.joints, sp.start+1)
		for start := sp.start; start < sp.end; next++ {
			end := sp.end
			if next < len(b.cuts.joints) {
				end = min(end, b.cuts.joints[next])
			}
			from, to := start, end
			if b.stripped[next-1] || end < sp.end {
				to = from + len(strings.TrimRight(l.text[from:to], "\r\n"))
			}
			if from > sp.start {
				from, to = trimSpan(l.text, from, to)
			}
			if shift := b.cuts.removed[next-1]; from < to && !isGap(l.text[from:to]) {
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

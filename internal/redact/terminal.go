package redact

import (
	"slices"
	"strings"
)

// escapes are the escape character and the ways in which it is written out.
var escapes = []string{"\x1b", `\x1b`, `\033`, `\33`, `\e`, `\u001b`, `\u{1b}`, "^[", "␛", "esc", "`e", "#033", "%1b", "&#27;", "<0x1b>"}

// terminalCode is an escape sequence in a text.
type terminalCode struct {
	start, end int
	moves      bool // the cursor
	// The text that it carries, such as a link's address.
	textStart, textEnd int
}

func terminalDetectors() []detector {
	starts := []string{escapes[0]}
	for _, escape := range escapes[1:] {
		starts = append(starts, escape+"[", escape+"]", escape+"(b")
	}
	return []detector{
		{starts, (*scan).escapeSequence},
		{[]string{"\u009b"}, (*scan).controlSequence},
		{strings.Fields("[0 [1 [2 [3 [4 [9 [m[k"), (*scan).strippedColour},
	}
}

func (t *scan) escapeLen(i int) int { return len(t.which(i, escapes...)) }

func (t *scan) escapeSequence(start, end int) int {
	i := start + t.escapeLen(start)
	if i == start || t.has(start, "esc") && !strings.HasPrefix(t.text[start:], "ESC[") {
		return end
	}
	if t.at(start) == '\\' {
		start = t.skipBack(start, 7, isBackslash)
	}
	switch c := t.at(i); {
	case c == '[':
		return t.controlSequence(start, i+1)
	case oneOf(c, "]P_"):
		return t.controlString(start, i+1)
	case oneOf(c, "()") && isAlnum(t.at(i+1)):
		i += 2
	case oneOf(c, "78=>Mc"):
		i++
	}
	return t.addCode(terminalCode{start: start, end: i})
}

// controlSequence reads the parameters at i, and the letter that ends them.
func (t *scan) controlSequence(start, i int) int {
	last := t.skip(i, 64, func(c byte) bool { return '0' <= c && c <= '?' })
	if t.has(last, " q") {
		last++
	}
	if !isLetter(t.at(last)) && !oneOf(t.at(last), "@~") {
		return i
	}
	return t.addCode(terminalCode{start: start, end: last + 1, moves: oneOf(t.at(last), "ABCDEFGHdf")})
}

// controlString reads the title or link at i, which ends on its line.
func (t *scan) controlString(start, i int) int {
	code := terminalCode{start: start, textStart: i}
	for ; i < len(t.text) && isInLine(t.text[i]); i++ {
		code.textEnd = i
		slashes := max(0, t.skip(i, 8, isBackslash)-i-1)
		for _, bell := range [...]string{"\a", "\u009c", `\a`, `\007`, `\x07`, `\u0007`, "^G"} {
			if strings.HasPrefix(t.text[i+slashes:], bell) {
				code.end = i + slashes + len(bell)
				return t.addCode(code)
			}
		}
		if isLetter(t.text[i]) {
			continue
		}
		after := i + slashes + t.escapeLen(i+slashes)
		switch {
		case after == i+slashes:
		case t.text[i] == '\x1b' && t.at(after) == '\\':
			code.end = after + 1
			return t.addCode(code)
		case t.at(after) == '\\':
			code.end = t.skip(after, 2*(slashes+1), isBackslash)
			return t.addCode(code)
		case oneOf(t.at(after), "[]"):
			return i
		}
	}
	return i
}

// strippedColour reads a colour whose escape character was lost in pasting.
func (t *scan) strippedColour(start, end int) int {
	last := t.skip(start+1, 32, func(c byte) bool { return isDigit(c) || c == ';' })
	if t.at(last) != 'm' {
		return end
	}
	if strings.HasPrefix(t.text[last:], "m[K") {
		last += len("[K")
	}
	return t.addCode(terminalCode{start: start, end: last + 1})
}

func (t *scan) addCode(code terminalCode) int {
	if len(t.codes) == 0 || t.codes[len(t.codes)-1].end <= code.start {
		t.codes = append(t.codes, code)
	}
	return code.end
}

func isBackslash(c byte) bool { return c == '\\' }

// view is one way to read a text that holds terminal codes.
type view struct {
	text string
	cuts cuts
}

// cuts say where a view leaves something out.
type cuts struct {
	joints  []int // in the view
	removed []int // by joint: the bytes left out up to there
}

// viewsOf returns s without its codes; then with a blank for each move of the
// cursor, if there is one; then the texts that codes carry, if any do.
func viewsOf(s string, codes []terminalCode) []view {
	if len(codes) == 0 {
		return nil
	}
	var joined, spaced, carried viewBuilder
	moves := slices.ContainsFunc(codes, func(code terminalCode) bool { return code.moves })
	copied := 0
	for _, code := range append(codes, terminalCode{start: len(s)}) {
		joined.add(s[copied:code.start], copied)
		if moves {
			spaced.add(s[copied:code.start], copied)
		}
		if code.moves {
			spaced.add(" ", code.start)
		}
		if code.textStart < code.textEnd {
			carried.add(s[code.textStart:code.textEnd]+"\n", code.textStart)
		}
		copied = code.end
	}
	var views []view
	for _, b := range [...]viewBuilder{joined, spaced, carried} {
		if len(b.text) > 0 {
			views = append(views, view{string(b.text), b.cuts})
		}
	}
	return views
}

type viewBuilder struct {
	text []byte
	cuts
}

func (b *viewBuilder) add(piece string, origin int) {
	b.joints, b.removed = append(b.joints, len(b.text)), append(b.removed, origin-len(b.text))
	b.text = append(b.text, piece...)
}

// origin returns where the view's byte at i stands in the whole text.
func (c cuts) origin(i int) int {
	before, _ := slices.BinarySearch(c.joints, i+1)
	if before == 0 {
		return i
	}
	return i + c.removed[before-1]
}

// restore moves a view's spans to the whole text. The codes within a span go with it.
func (c cuts) restore(spans []span) []span {
	for i, sp := range spans {
		if sp.start < sp.end {
			spans[i].start, spans[i].end = c.origin(sp.start), c.origin(sp.end-1)+1
		}
	}
	return spans
}

// readings returns s as it is written, and each view of it.
func readings(s string) []string {
	texts := []string{s}
	if !strings.ContainsAny(s, "\x1b\u009b[](") { // every code has one of them
		return texts
	}
	for _, v := range viewsOf(s, scanText(view{text: s}).codes) {
		texts = append(texts, v.text)
	}
	return texts
}

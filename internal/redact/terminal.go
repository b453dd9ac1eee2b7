package redact

import "strings"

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
		{[]string{"\u009b"}, (*scan).shortSequence},
		{strings.Fields("[0 [1 [2 [3 [4 [9 [m[k"), (*scan).strippedColour},
	}
}

func (t *scan) escapeLen(i int) int {
	for _, escape := range escapes {
		if t.has(i, escape) {
			return len(escape)
		}
	}
	return 0
}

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

func (t *scan) shortSequence(start, end int) int {
	if t.text[start:end] != "\u009b" {
		return end
	}
	return t.controlSequence(start, end)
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

package editor

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

// quoting is how the inside of a string is spelled.
type quoting struct {
	raw  bool   // a backslash is only itself
	few  bool   // it escapes only itself and a quote
	hole string // what begins an expression
}

// quoted reads a string. prefix holds Python's letters, such as "rf".
func (l *lexer) quoted(prefix string) token {
	delimiter := l.rest[:1]
	if triple := strings.Repeat(delimiter, 3); l.language == Python && strings.HasPrefix(l.rest, triple) {
		delimiter = triple
	}
	l.rest = l.rest[len(delimiter):]
	q := quoting{raw: strings.Contains(prefix, "r"), few: l.language == Ruby && delimiter == "'"}
	switch {
	case strings.Contains(prefix, "f"):
		q.hole = "{"
	case l.language == JavaScript && delimiter == "`":
		q.hole = "${"
	case l.language == Ruby && !q.few:
		q.hole = "#{"
	}
	return l.inside(q, delimiter, strings.Contains(prefix, "b"))
}

// inside reads a string's text up to a delimiter, or with "" to the end.
func (l *lexer) inside(q quoting, delimiter string, isBytes bool) token {
	var pieces []token
	var text strings.Builder
	for l.rest != "" && (delimiter == "" || !strings.HasPrefix(l.rest, delimiter)) {
		switch {
		case q.hole == "{" && (strings.HasPrefix(l.rest, "{{") || strings.HasPrefix(l.rest, "}}")):
			l.next()
			text.WriteByte(l.next())
		case q.hole != "" && strings.HasPrefix(l.rest, q.hole):
			l.rest = l.rest[len(q.hole):]
			pieces = append(pieces, token{kind: quoted, text: text.String()}, token{group, "(", l.tokens("}")})
			text.Reset()
		case l.rest[0] != '\\' || len(l.rest) == 1:
			text.WriteByte(l.next())
		case q.raw || q.few && l.rest[1] != '\\' && l.rest[1] != '\'':
			text.Write([]byte{l.next(), l.next()})
		default:
			l.next()
			text.WriteString(l.escape(isBytes))
		}
	}
	l.rest = strings.TrimPrefix(l.rest, delimiter)
	last := token{kind: quoted, text: text.String()}
	if pieces == nil {
		return last
	}
	return token{kind: holed, inside: append(pieces, last)}
}

// escape reads what follows a backslash.
func (l *lexer) escape(isBytes bool) string {
	c := l.next()
	switch i := strings.IndexByte("ntrbfv", c); {
	case i >= 0:
		return "\n\t\r\b\f\v"[i : i+1]
	case c == '\n':
		return ""
	case c == 'x' && (isBytes || l.language == Ruby):
		return string([]byte{byte(l.hex(2))})
	case c == 'x':
		return string(l.hex(2))
	case c == 'U' && l.language == Python:
		return string(l.hex(8))
	case c == 'u' && strings.HasPrefix(l.rest, "{"):
		code, _ := strconv.ParseInt(l.enclosed(l.next()), 16, 32)
		return string(rune(code))
	case c == 'u':
		r := l.hex(4)
		if rest, found := strings.CutPrefix(l.rest, `\u`); found && utf16.IsSurrogate(r) {
			l.rest = rest
			r = utf16.DecodeRune(r, l.hex(4))
		}
		return string(r)
	case l.language == Python && c != '\\' && c != '\'' && c != '"':
		return string([]byte{'\\', c})
	}
	return string([]byte{c})
}

func (l *lexer) hex(digits int) rune {
	digits = min(digits, len(l.rest))
	code, err := strconv.ParseInt(l.rest[:digits], 16, 32)
	if err != nil {
		return '?'
	}
	l.rest = l.rest[digits:]
	return rune(code)
}

// rubyText reads a here-document, or a string such as %q(text).
func (l *lexer) rubyText() token {
	var body string
	var q quoting
	if l.next() == '%' {
		letter := l.skip("qQ")
		body, q.few = l.enclosed(l.next()), letter == "q"
	} else {
		style := l.skip("<~-")
		q.raw = l.skip(`'"`) == "'"
		name := l.name()
		l.skip(`'"`)
		if body = l.hereDocument(name); strings.Contains(style, "~") {
			body = dedent(body)
		}
	}
	if !q.raw && !q.few {
		q.hole = "#{"
	}
	inner := lexer{cursor: cursor{rest: body, depth: l.depth}, language: Ruby}
	return inner.inside(q, "", false)
}

func (l *lexer) hereDocument(name string) string {
	_, text, _ := strings.Cut(l.rest, "\n")
	if l.after > 0 {
		text = l.rest[max(len(l.rest)-l.after+1, 0):]
	}
	length := 0
	l.after = 1
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == name {
			l.after = len(text) - length - len(line) + 1
			break
		}
		length += len(line)
	}
	return text[:length]
}

// dedent takes from a text the indent that all its lines have.
func dedent(text string) string {
	least := len(text)
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			least = min(least, len(line)-len(strings.TrimLeft(line, " \t")))
		}
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(line[min(least, len(line)-len(strings.TrimLeft(line, " \t"))):])
	}
	return out.String()
}

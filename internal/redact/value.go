package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxValueLen is as much of a value as is read to judge it. All of it is masked.
const maxValueLen = 160

// quoted returns the bounds of what stands between the quotes that open at i,
// and the position after them. They close on the same line, unless tripled.
func (t *scan) quoted(i int) (start, end, after int, ok bool) {
	maxQuotedLen := 8 << 10
	// A letter marks a raw or byte string, and backslashes a string within a string.
	if oneOf(t.at(i), "brfu@") && oneOf(t.at(i+1), `"'`) {
		i++
	}
	quote := t.skip(i, 7, isBackslash)
	var closer string
	switch {
	case t.has(i, `"""`), t.has(i, "'''"):
		closer = t.text[i : i+3]
	case isQuote(t.at(quote)):
		closer = t.text[i : quote+1]
	case t.at(i) >= utf8.RuneSelf:
		maxQuotedLen = maxValueLen // these do not pair up, so each may be read to the limit
		for _, pair := range [...]string{"“”", "‘’", "「」", "『』", "„“", "【】", "«»"} {
			if half := len(pair) / 2; strings.HasPrefix(t.text[i:], pair[:half]) {
				closer = pair[half:]
			}
		}
	}
	if closer == "" {
		return 0, 0, 0, false
	}
	start = i + len(closer)
	multiline := closer == `"""` || closer == "'''"
	for end = start; end < min(len(t.text), start+maxQuotedLen); end++ {
		switch c := t.text[end]; {
		case c == closer[0] && strings.HasPrefix(t.text[end:], closer):
			if closer != "'" || t.at(end+1) != '\'' || end == start {
				return start, end, end + len(closer), true
			}
			end++ // SQL and YAML double a quote to escape it
		case c == '\\' && isInLine(t.at(end+1)):
			end++
		case c == '\n' && !multiline:
			return 0, 0, 0, false
		}
	}
	return 0, 0, 0, false
}

// closesString reports whether the quote at i ends a string, as after "Password: ".
func (t *scan) closesString(i int) bool {
	quote := t.at(i)
	if !isQuote(quote) || isAlnum(t.at(i+1)) {
		return false
	}
	line, open := t.lineBefore(i), false
	for j := range len(line) {
		if line[j] == quote && !isApostrophe(line, j, open) {
			open = !open
		}
	}
	// With all its own quotes paired, the text is judged by what follows.
	return open && (t.at(i+1) <= ' ' || oneOf(t.at(i+1), `+),;.]}%:'"`+"`"))
}

// isApostrophe tells the quote in "don't" from one that opens a string, as in r'x'.
func isApostrophe(line string, i int, inString bool) bool {
	t := scan{text: line}
	inWord := isLetter(t.at(i-1)) && isLetter(t.at(i+1))
	return line[i] == '\'' && inWord && (inString || isLetter(t.at(i-2)))
}

// bareEnd returns the end of the unquoted word at start, reading up to limit bytes.
func (t *scan) bareEnd(start, limit int) int {
	end, inWide := start, true
	for stop := start + min(limit, len(t.text)-start); end < stop; {
		r, size := utf8.DecodeRuneInString(t.text[end:])
		if r < utf8.RuneSelf {
			if r <= ' ' || !isAlnum(byte(r)) && t.endsValue(end) {
				break
			}
			end, inWide = end+1, false
			continue
		}
		opensValue := end == start && !unicode.IsSpace(r) && isAlnum(t.at(end+size))
		changesScript := isWideLetter(r) && !inWide
		if endsWord(r) && !opensValue || changesScript && t.resumesSentence(start, end) {
			break
		}
		end, inWide = end+size, isWideLetter(r)
	}
	return end
}

// endsValue reports whether the sign at i is syntax around a value rather than a part of it.
func (t *scan) endsValue(i int) bool {
	switch t.text[i] {
	case '"', '\'', '`':
		return !isAlnum(t.at(i + 1))
	case '\\':
		return oneOf(t.at(i+1), `nr"'`) || t.at(i+1) <= ' '
	case '&', ';', ',':
		name := t.skip(i+1, 32, isDotted)
		startsPair := (name > i+2 || name == i+2 && t.text[i] == '&') && t.at(name) == '='
		return startsPair || t.has(i, "&&") && t.at(i+2) <= ' '
	case '<':
		return t.at(i+1) == '/'
	}
	return false
}

// bare returns the unquoted value at start, without the punctuation that follows it.
func (t *scan) bare(start, limit int) string {
	value := t.text[start:t.bareEnd(start, limit)]
	for value != "" {
		last := value[len(value)-1]
		if i := strings.IndexByte(")]}>", last); i >= 0 {
			if strings.IndexByte(value[:min(len(value), maxValueLen)], "([{<"[i]) >= 0 {
				break
			}
		} else if !oneOf(last, ",;:.") || strings.HasSuffix(value, "...") {
			break
		}
		value = value[:len(value)-1]
	}
	return value
}

func (t *scan) maskBare(start int) int {
	return t.mask(start, start+len(t.bare(start, unbounded)))
}

// tokenEnd returns the end of the token that runs through i, without a full stop.
func (t *scan) tokenEnd(i int) int {
	end := t.skip(i, unbounded, isToken)
	return i + len(strings.TrimRight(t.text[i:end], "."))
}

// endsLine reports whether nothing but a comment follows i on its line.
func (t *scan) endsLine(i int) bool {
	next := t.skipBlanks(i)
	return next == len(t.text) || !isInLine(t.at(next)) || t.has(next, `\n`) || next > i && t.at(next) == '#'
}

// maskBlock masks the lines after i that are indented more than indent.
func (t *scan) maskBlock(i, indent int) int {
	start, end := -1, t.lineEnd(i)
	for {
		line := t.skip(end, 2, func(c byte) bool { return !isInLine(c) })
		first := t.skip(line, unbounded, isBlank)
		if first-line <= indent {
			break
		}
		end = t.lineEnd(first)
		if start < 0 {
			start = first
		}
	}
	if start >= 0 && !isPlaceholder(t.text[start:end]) && !strings.HasPrefix(t.text[start:], "-----") {
		t.mask(start, end)
	}
	return end
}

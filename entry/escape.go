package entry

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Inline text uses entities where some hosts ignore a backslash.
const (
	lessThan   = "&lt;"
	unlinkedAt = "&NoBreak;@"
)

// hidden reports whether r is never stored as itself: it would not show, or
// would end a line, reorder text or steer a terminal.
func hidden(r rune) bool {
	switch {
	case r < 0x7f:
		return r < ' ' && r != '\n' && r != '\t'
	case r <= 0x9f, r >= 0x2028 && r <= 0x202e, r >= 0x2066 && r <= 0x2069:
		return true
	}
	return r == 0x061c || r == 0x200e || r == 0x200f || r == 0xfeff || r == 0xfffe || r == 0xffff
}

func hasHidden(s string) bool {
	return strings.ContainsFunc(s, hidden)
}

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }
func isPunct(c byte) bool  { return c > ' ' && c < 0x7f && !isAlnum(c) }

func isAlnumOr(c byte, also string) bool { return isAlnum(c) || strings.IndexByte(also, c) >= 0 }

// appendEscape writes r as JSON escapes it.
func appendEscape(b []byte, r rune) []byte {
	if i := strings.IndexRune("\n\r\t\\\"", r); i >= 0 {
		return append(b, '\\', `nrt\"`[i])
	}
	return fmt.Appendf(b, `\u%04x`, r)
}

// appendEscaped writes s with its hidden characters, and those in also,
// escaped. Bytes that are not UTF-8 pass through, for Render to refuse.
func appendEscaped(b []byte, s, also string) []byte {
	done := 0
	for i, r := range s {
		if hidden(r) || r <= '\\' && !isAlnum(byte(r)) && strings.IndexByte(also, byte(r)) >= 0 {
			b = appendEscape(append(b, s[done:i]...), r)
			done = i + utf8.RuneLen(r)
		}
	}
	return append(b, s[done:]...)
}

// appendQuoted writes s as a string of both JSON and YAML.
func appendQuoted(b []byte, s string) []byte {
	return append(appendEscaped(append(b, '"'), s, "\n\t\\\""), '"')
}

func unquote(s string) (string, error) {
	if n := len(s); n >= 2 && s[0] == '"' && s[n-1] == '"' && !strings.ContainsAny(s[1:n-1], `"\`) {
		return s[1 : n-1], nil
	}
	var text string
	if err := json.Unmarshal([]byte(s), &text); err != nil {
		return "", errors.New("expected a string in double quotes")
	}
	return text, nil
}

// appendInline writes s as one line of Markdown in which nothing is markup.
func appendInline(b []byte, s string) []byte {
	digits := len(s) - len(strings.TrimLeft(s, "0123456789"))
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == '<':
			b = append(b, lessThan...)
		case r == '@' && makesLink(s, i):
			b = append(b, unlinkedAt...)
		case hidden(r), r == '\n', r == '\t', r == ' ' && (i == 0 || i == len(s)-1):
			b = appendEscape(b, r)
		case isPunct(s[i]) && isMarkup(s, i, digits):
			b = append(b, '\\', s[i])
		default:
			b = append(b, s[i:i+size]...)
		}
		i += size
	}
	return b
}

// isMarkup reports whether the punctuation at s[i] could mean something, in a
// line that begins with the given number of digits.
func isMarkup(s string, i, digits int) bool {
	switch s[i] {
	case '\\', '`', '*', '[', ']', '~', '|', '$', '{':
		return true
	case '_':
		return i == 0 || i == len(s)-1 || !isAlnum(s[i-1]) || !isAlnum(s[i+1])
	case '&':
		return startsEntity(s[i:])
	case '#':
		return i == 0 || i == len(s)-1
	case '-', '+', '>', '=', ':':
		return i == 0 || makesLink(s, i)
	case '.', ')':
		return i > 0 && i == digits || makesLink(s, i)
	}
	return false
}

// makesLink reports whether s[i] is what turns a bare address into a link: the
// colon of "://", the dot of "www." or the "@" before a domain.
func makesLink(s string, i int) bool {
	switch s[i] {
	case ':':
		return strings.HasPrefix(s[i:], "://")
	case '.':
		return i >= len("www") && strings.EqualFold(s[i-len("www"):i], "www")
	case '@':
		end := i + 1
		for end < len(s) && isAlnumOr(s[end], `-_\`) {
			end++
		}
		return i > 0 && end < len(s) && s[end] == '.'
	}
	return false
}

// startsEntity reports whether s, which begins with "&", begins like "&amp;".
func startsEntity(s string) bool {
	i := 1
	for i < len(s) && isAlnumOr(s[i], "#") {
		i++
	}
	return i > 1 && i < len(s) && s[i] == ';'
}

// unescape undoes appendEscaped or, with inline, appendInline.
func unescape(s string, inline bool) (string, error) {
	if !strings.ContainsAny(s, `\&`) {
		return s, nil
	}
	b := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		switch {
		case inline && strings.HasPrefix(s[i:], lessThan):
			b = append(b, '<')
			i += len(lessThan) - 1
		case inline && strings.HasPrefix(s[i:], unlinkedAt):
			b = append(b, '@')
			i += len(unlinkedAt) - 1
		case s[i] == '\\':
			r, size := readEscape(s[i+1:])
			if size == 0 {
				return "", fmt.Errorf("unknown escape at %.6q", s[i:])
			}
			b = utf8.AppendRune(b, r)
			i += size
		default:
			b = append(b, s[i])
		}
	}
	return string(b), nil
}

// readEscape reads what follows a backslash. The size is 0 if that is no escape.
func readEscape(s string) (r rune, size int) {
	if s == "" {
		return 0, 0
	}
	if i := strings.IndexByte("nrt", s[0]); i >= 0 {
		return rune("\n\r\t"[i]), 1
	}
	if isPunct(s[0]) {
		return rune(s[0]), 1
	}
	if s[0] == 'u' && len(s) >= 5 {
		if code, err := strconv.ParseUint(s[1:5], 16, 16); err == nil && utf8.ValidRune(rune(code)) {
			return rune(code), 5
		}
	}
	return 0, 0
}

// appendSpan writes s as inline code. As git does with a path, it quotes text
// that would not show as it is.
func appendSpan(b []byte, s string) []byte {
	unclearEnds := s == "" || s[0] == '"' || strings.Trim(s, " ") != s
	if unclearEnds || strings.Contains(s, "\n") || hasHidden(s) {
		s = string(appendQuoted(nil, s))
	}
	ticks := strings.Repeat("`", longestRun(s, '`')+1)
	if s[0] == '`' || s[len(s)-1] == '`' {
		s = " " + s + " "
	}
	return append(append(append(b, ticks...), s...), ticks...)
}

// cutSpan reads the inline code at the start of s.
func cutSpan(s string) (code, rest string, err error) {
	code, rest, ok := splitSpan(s)
	if !ok {
		return "", "", errors.New("expected text in backticks")
	}
	if n := len(code); n > 2 && code[0] == ' ' && code[n-1] == ' ' {
		code = code[1 : n-1]
	}
	if code[0] == '"' {
		code, err = unquote(code)
	}
	return code, rest, err
}

// splitSpan finds the run of backticks that closes the one at the start of s.
func splitSpan(s string) (inside, rest string, ok bool) {
	ticks := leadingRun(s, '`')
	for i := ticks; ticks > 0 && i < len(s); {
		run := leadingRun(s[i:], '`')
		if run == ticks {
			return s[ticks:i], s[i+run:], true
		}
		i += max(run, 1)
	}
	return "", "", false
}

func leadingRun(s string, c byte) int {
	return len(s) - len(strings.TrimLeft(s, string(c)))
}

func longestRun(s string, c byte) int {
	longest := 0
	for i := strings.IndexByte(s, c); i >= 0; i = strings.IndexByte(s, c) {
		run := leadingRun(s[i:], c)
		longest, s = max(longest, run), s[i+run:]
	}
	return longest
}

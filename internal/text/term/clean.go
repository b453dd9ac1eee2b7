// Package term writes to terminals: safe text, colour, columns and the pager.
package term

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// controlPictures is where Unicode's visible forms of the controls begin.
const controlPictures = '␀'

// Clean makes untrusted text safe to print. Newlines and tabs stay. Colour
// codes and direction marks go; whatever else could steer the terminal or
// reorder the text becomes visible, as "␛" or "<U+202E>".
func Clean(s string) string {
	if !strings.ContainsFunc(s, needsCleaning) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch code := colorCodeLength(s); {
		case code > 0:
			size = code
		case strings.HasPrefix(s, "\r\n"), isInvisibleMark(r):
		case r == '\u2028', r == '\u2029':
			b.WriteByte('\n')
		case r == utf8.RuneError, !needsCleaning(r):
			b.WriteRune(r)
		case r < ' ':
			b.WriteRune(controlPictures + r)
		default:
			fmt.Fprintf(&b, "<%U>", r)
		}
		s = s[size:]
	}
	return b.String()
}

// Line is [Clean] on one line, with single spaces between its words.
func Line(s string) string {
	if isLine(s) {
		return s
	}
	return strings.Join(strings.Fields(Clean(s)), " ")
}

// isLine reports whether [Line] has nothing to do, as with most of a long list.
func isLine(s string) bool {
	previous := ' '
	for _, r := range s {
		unusual := (r < ' ' || r > '~') && (needsCleaning(r) || unicode.IsSpace(r))
		if unusual || r == ' ' && previous == ' ' {
			return false
		}
		previous = r
	}
	return previous != ' '
}

func needsCleaning(r rune) bool {
	if r < 0x7f {
		return r < ' ' && r != '\n' && r != '\t'
	}
	reorders := r >= 0x2028 && r <= 0x202e || r >= 0x2066 && r <= 0x2069
	return r <= 0x9f || reorders || r == utf8.RuneError || isInvisibleMark(r)
}

func isInvisibleMark(r rune) bool {
	return r == 0x061c || r == 0x200e || r == 0x200f || r == 0xfeff
}

// colorCodeLength is the length of the colour code that s starts with, or 0.
func colorCodeLength(s string) int {
	rest, ok := strings.CutPrefix(s, "\x1b[")
	if !ok {
		return 0
	}
	if rest, ok = strings.CutPrefix(strings.TrimLeft(rest, "0123456789;:"), "m"); !ok {
		return 0
	}
	return len(s) - len(rest)
}

// WriteJSON writes a value as one line of JSON. It also escapes the controls
// that the encoder lets through, which would steer a terminal.
func WriteJSON(w io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var safe []byte
	for rest := encoded.Bytes(); ; {
		i := bytes.IndexFunc(rest, needsCleaning)
		if i < 0 {
			_, err := w.Write(append(safe, rest...))
			return err
		}
		r, size := utf8.DecodeRune(rest[i:])
		safe, rest = fmt.Appendf(append(safe, rest[:i]...), `\u%04x`, r), rest[i+size:]
	}
}

// ForModel is [Clean] without Unicode's tag characters, which a model reads and a person cannot see.
func ForModel(s string) string {
	return strings.Map(func(r rune) rune {
		if r >= 0xE0000 && r <= 0xE007F {
			return -1
		}
		return r
	}, Clean(s))
}

package editor

import (
	"regexp"
	"regexp/syntax"
	"strings"
)

const maxPattern = 16 << 10

// substitution returns the rewrite for a pattern in Go's syntax, with flags such as "i", and a template.
// A pattern that Go lacks the means for still leaves the lines that the template spells out.
func substitution(pattern, flags, template string, all bool) (rewrites []Rewrite, understood bool) {
	pieces := Pieces(template)
	pattern = "(?m" + flags + ")" + pattern
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || len(pattern) > maxPattern {
		return wholeLines(pieces), false
	}
	if parsed.Op == syntax.OpLiteral && parsed.Flags&syntax.FoldCase == 0 && len(pieces) == 1 {
		return []Rewrite{{Old: string(parsed.Rune), New: pieces[0], All: all}}, true
	}
	if len(pieces) == 1 && isWholeLine(pattern) {
		return []Rewrite{{New: pieces[0] + "\n"}}, true
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return wholeLines(pieces), false
	}
	return append([]Rewrite{{Pattern: compiled, New: template, All: all}}, wholeLines(pieces)...), true
}

func isWholeLine(pattern string) bool {
	rest := strings.Trim(strings.TrimPrefix(pattern, "(?m)"), "^$")
	return rest == ".*" || rest == ".+"
}

// wholeLines returns the lines of a replacement that hold nothing of what was matched.
func wholeLines(pieces []string) (rewrites []Rewrite) {
	for i, piece := range pieces {
		if !strings.Contains(piece, "\n") {
			continue
		}
		if i > 0 {
			_, piece, _ = strings.Cut(piece, "\n")
		}
		if i < len(pieces)-1 {
			piece = piece[:strings.LastIndex(piece, "\n")+1]
		}
		if strings.TrimSpace(piece) != "" {
			rewrites = append(rewrites, Rewrite{New: piece})
		}
	}
	return rewrites
}

// Pieces returns the texts before, between and after the groups in the template of a [Rewrite].
func Pieces(template string) (pieces []string) {
	var piece strings.Builder
	for i := 0; i < len(template); i++ {
		if strings.HasPrefix(template[i:], "${") {
			pieces = append(pieces, piece.String())
			piece.Reset()
			i += max(strings.IndexByte(template[i:], '}'), 0)
			continue
		}
		piece.WriteByte(template[i])
		if strings.HasPrefix(template[i:], "$$") {
			i++
		}
	}
	return append(pieces, piece.String())
}

// dialect is how a language's replacements name what was matched.
type dialect struct {
	escapes   bool // \n, \1, \g<name>
	ampersand bool // &
	dollars   bool // $1, ${1}, $&, $<name>
}

// template returns a replacement as Go spells it.
func (d dialect) template(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		c, rest := text[i], text[i+1:]
		escaped, dollar := d.escapes && c == '\\' && rest != "", d.dollars && c == '$' && rest != ""
		name, length := groupName(rest, escaped)
		switch {
		case (escaped || dollar) && length > 0:
			out.WriteString("${" + name + "}")
			i += length
			continue
		case d.ampersand && c == '&':
			out.WriteString("${0}")
			continue
		case escaped && (d.ampersand || d.dollars || strings.IndexByte(`ntr\`, rest[0]) >= 0):
			c = control(rest[0])
			i++
		case dollar && rest[0] == '$':
			i++
		}
		if c == '$' {
			out.WriteByte(c)
		}
		out.WriteByte(c)
	}
	return out.String()
}

// groupName reads what follows a backslash or a dollar sign.
func groupName(text string, escaped bool) (name string, length int) {
	const longest = 40
	text = text[:min(len(text), longest)]
	opening := []string{"{", "<"}
	if escaped {
		opening = []string{"g<", "k<"}
	}
	for _, prefix := range opening {
		if end := strings.IndexAny(text, "}>"); strings.HasPrefix(text, prefix) && end > len(prefix) {
			return text[len(prefix):end], end + 1
		}
	}
	switch {
	case text != "" && isDigit(text[0]):
		return text[:1], 1
	case !escaped && strings.HasPrefix(text, "&"):
		return "0", 1
	}
	return "", 0
}

func control(letter byte) byte {
	if i := strings.IndexByte("ntr", letter); i >= 0 {
		return "\n\t\r"[i]
	}
	return letter
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// fromPOSIX returns a basic or extended expression, with GNU's and BSD's additions, in Go's syntax.
func fromPOSIX(pattern string, extended bool) string {
	pattern = strings.NewReplacer("[[:<:]]", `\b`, "[[:>:]]", `\b`).Replace(pattern)
	var out strings.Builder
	for i, begins := 0, true; i < len(pattern); i++ {
		c, escaped := pattern[i], pattern[i] == '\\' && i+1 < len(pattern)
		if escaped {
			i++
			c = pattern[i]
		}
		text, rest := string([]byte{c}), pattern[i+1:]
		ends := rest == "" || strings.HasPrefix(rest, `\)`) || strings.HasPrefix(rest, `\|`)
		isOperator := strings.IndexByte("(){}|+?", c) >= 0 && escaped != extended
		switch {
		case isOperator:
		case escaped && (c == '<' || c == '>'):
			text = `\b`
		case escaped && (isDigit(c) || strings.IndexByte("ntrwWsSbBx", c) >= 0):
			text = `\` + text
		case !escaped && c == '[':
			end := bracketEnd(pattern, i)
			text, i = strings.NewReplacer(`\n`, `\n`, `\t`, `\t`, `\`, `\\`).Replace(pattern[i:end]), end-1
		case !escaped && (c == '.' || c == '*' && !begins || c == '^' && (extended || begins) || c == '$' && (extended || ends)):
		default:
			text = regexp.QuoteMeta(text)
		}
		out.WriteString(text)
		begins = text == "(" || text == "|" || text == "^"
	}
	return out.String()
}

// bracketEnd returns the index after the bracket expression that begins at start.
func bracketEnd(pattern string, start int) int {
	i := start + 1
	if strings.HasPrefix(pattern[i:], "^") {
		i++
	}
	for first, inClass := i, false; i < len(pattern); i++ {
		switch {
		case strings.HasPrefix(pattern[i:], "[:"):
			inClass = true
		case pattern[i] == ']' && inClass:
			inClass = false
		case pattern[i] == ']' && i > first:
			return i + 1
		}
	}
	return len(pattern)
}

// fromPerl returns an expression of Perl, or of a language that follows it, in Go's syntax.
func fromPerl(pattern string) string {
	return strings.NewReplacer(`\\`, `\\`, `\Z`, `\z`, `\h`, `[ \t]`, `\R`, `\r?\n`, "\\\n", `\n`, "\\\t", `\t`, `\ `, " ").Replace(pattern)
}

// flagsIn returns those of some letters that are flags in Go too.
func flagsIn(letters string) (flags string) {
	if strings.ContainsAny(letters, "iI") {
		flags = "i"
	}
	if strings.Contains(letters, "s") {
		flags += "s"
	}
	return flags
}

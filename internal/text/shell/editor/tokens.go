package editor

import (
	"slices"
	"strings"
)

// Language is one whose programs [Run] follows.
type Language int

// The languages.
const (
	Python Language = iota + 1
	JavaScript
	Ruby
)

const maxDepth = 60 // of brackets, blocks and calls

type tokenKind int

const (
	word    tokenKind = iota + 1 // a name or a number
	sign                         // an operator
	quoted                       // a string without holes
	holed                        // a string with holes; inside are its pieces
	slashed                      // a regular expression; inside are its flags
	group                        // text is its opening bracket, which for any block is "{"
	lineEnd                      // text is the next line's indent
)

type token struct {
	kind   tokenKind
	text   string
	inside []token
}

// is reports whether the token is one of some words, signs or opening brackets.
func (t token) is(texts ...string) bool {
	return (t.kind == word || t.kind == sign || t.kind == group) && slices.Contains(texts, t.text)
}

func at(tokens []token, i int) token {
	if i < 0 || i >= len(tokens) {
		return token{}
	}
	return tokens[i]
}

func index(tokens []token, texts ...string) int {
	return slices.IndexFunc(tokens, func(t token) bool { return t.is(texts...) })
}

// divide splits tokens at a sign, and drops a last part that is empty.
func divide(tokens []token, separator string) (parts [][]token) {
	for len(tokens) > 0 {
		end := index(tokens, separator)
		if end < 0 {
			return append(parts, tokens)
		}
		parts, tokens = append(parts, tokens[:end]), tokens[end+1:]
	}
	return parts
}

type lexer struct {
	cursor
	language Language
	after    int // how much of the text's end follows the here-documents that this line has begun, plus 1
}

func tokenize(text string, language Language) []token {
	l := &lexer{cursor: cursor{rest: text}, language: language}
	if language == Python {
		l.rest = "\n" + text
		blocks, _ := indented(l.tokens(""), -1, 0)
		return blocks
	}
	return l.tokens("")
}

// tokens reads up to a closing bracket, or Ruby's "end".
func (l *lexer) tokens(end string) (tokens []token) {
	l.depth++
	defer func() { l.depth-- }()
	if l.depth > maxDepth {
		l.rest = ""
	}
	for l.skip(" \t\r"); l.rest != ""; l.skip(" \t\r") {
		last := at(tokens, len(tokens)-1)
		t := l.token(last)
		switch {
		case t.is(end) && !last.is("."):
			return tokens
		case t.kind == 0, t.kind == lineEnd && (end == ")" || end == "]" || end == "}" && l.language == Python):
		case t.kind == sign && t.is("(", "[", "{"):
			tokens = append(tokens, token{group, t.text, l.tokens(string(closer(t.text[0])))})
		case l.language == Ruby && t.is("do"):
			tokens = append(tokens, token{group, "{", l.tokens("end")})
		case l.language == Ruby && t.is("def", "if", "unless", "while", "case", "begin", "class") && (last.kind == 0 || last.kind == lineEnd || last.is(";", "=")):
			body := l.tokens("end")
			head := max(slices.IndexFunc(body, func(t token) bool { return t.kind == lineEnd || t.is(";") }), 0)
			tokens = append(append(append(tokens, t), body[:head]...), token{group, "{", body[head:]})
		default:
			tokens = append(tokens, t)
		}
	}
	return tokens
}

// token reads one token, which for a comment has no kind.
func (l *lexer) token(last token) token {
	expectsValue := last.kind == 0 || last.kind == lineEnd || last.kind == sign || last.is("return")
	switch c := l.rest[0]; {
	case c == '\n':
		l.next()
		if l.after > 0 {
			l.rest, l.after = l.rest[max(len(l.rest)-l.after+1, 0):], 0
		}
		return token{kind: lineEnd, text: l.skip(" \t")}
	case strings.HasPrefix(l.rest, "\\\n"):
		l.rest = l.rest[2:]
	case c == '#' && l.language != JavaScript, strings.HasPrefix(l.rest, "//") && l.language == JavaScript:
		l.rest = l.rest[len(firstLine(l.rest)):]
	case strings.HasPrefix(l.rest, "/*") && l.language == JavaScript:
		_, l.rest, _ = strings.Cut(l.rest, "*/")
	case c == '"' || c == '\'' || c == '`':
		return l.quoted("")
	case c == '/' && l.language != Python && expectsValue:
		l.next()
		pattern := l.untilSlash()
		return token{slashed, pattern, []token{{kind: quoted, text: l.skip("gimsuxy")}}}
	case l.language == Ruby && expectsValue && (c == '%' || strings.HasPrefix(l.rest, "<<")):
		return l.rubyText()
	case isLetter(c):
		return l.word(last)
	default:
		return l.sign()
	}
	return token{}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func isLetter(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (l *lexer) name() string {
	end := 0
	for end < len(l.rest) && isLetter(l.rest[end]) {
		end++
	}
	name := l.rest[:end]
	l.rest = l.rest[end:]
	return name
}

func (l *lexer) word(last token) token {
	name, next := l.name(), first(l.rest)
	switch {
	case l.language == Python && (next == `"` || next == "'") && strings.Trim(name, "rbfuRBFU") == "":
		return l.quoted(strings.ToLower(name))
	case next == "`" && name == "raw":
		t := l.quoted("r")
		return token{group, "(", []token{t}}
	case l.language == Ruby && last.is(".") && (next == "!" || next == "?"):
		name += string(l.next())
	}
	return token{kind: word, text: name}
}

func (l *lexer) sign() token {
	for _, text := range []string{"===", "!==", "...", "==", "!=", "<=", ">=", "=>", "+=", "-=", "<<", "&&", "||", "::"} {
		if rest, found := strings.CutPrefix(l.rest, text); found {
			l.rest = rest
			return token{kind: sign, text: text}
		}
	}
	return token{kind: sign, text: string([]byte{l.next()})}
}

func (l *lexer) untilSlash() string {
	end := 0
	for inClass := false; end < len(l.rest) && l.rest[end] != '\n' && (l.rest[end] != '/' || inClass); end++ {
		switch l.rest[end] {
		case '\\':
			end++
		case '[', ']':
			inClass = l.rest[end] == '['
		}
	}
	pattern := l.rest[:min(end, len(l.rest))]
	l.rest = l.rest[min(end+1, len(l.rest)):]
	return pattern
}

// indented makes groups of Python's blocks. It reads the lines that lie deeper than an indent.
func indented(tokens []token, outer, depth int) (block, rest []token) {
	for len(tokens) > 0 {
		end := 1 + slices.IndexFunc(tokens[1:], func(t token) bool { return t.kind == lineEnd })
		if end == 0 {
			end = len(tokens)
		}
		indent, line := len(tokens[0].text), tokens[1:end]
		if len(line) > 0 && indent <= outer {
			break
		}
		tokens = tokens[end:]
		colon := index(line, ":")
		if colon > 0 && depth < maxDepth && line[0].is("def", "async", "class", "if", "elif", "else", "for", "while", "with", "try", "except", "finally") {
			body := line[colon+1:]
			if len(body) == 0 {
				body, tokens = indented(tokens, indent, depth+1)
			}
			line = append(line[:colon:colon], token{group, "{", body})
		}
		block = append(append(block, line...), token{kind: sign, text: ";"})
	}
	return block, tokens
}

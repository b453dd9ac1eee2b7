package git

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

const (
	blanks    = " \t\r"
	letters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	nameBytes = letters + "0123456789-"
)

// Pair is a setting in a config file. Only the subsection of its key keeps its case.
type Pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// SettingError is a line of a config file that is no setting, section or comment.
type SettingError struct {
	Section string // what a key there would begin with
	Line    string // not in the message, since it may hold a secret
}

func (*SettingError) Error() string {
	return "a setting is written `name = value`, below its [section]"
}

// ReadConfig returns the last value that a file gives each key; "" if it gives none.
func ReadConfig(path string, keys ...string) ([]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pairs, err := ParseConfig(strings.TrimPrefix(string(data), "\uFEFF"))
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	values := make([]string, len(keys))
	for _, pair := range pairs {
		if i := slices.Index(keys, pair.Key); i >= 0 {
			values[i] = pair.Value
		}
	}
	return values, nil
}

// parser reads git's config syntax as git does. Asking git would cost each hook
// a process, and go-git misreads a continued line and refuses [section] name = value.
type parser struct {
	rest string // always ends in a newline
}

// ParseConfig returns a file's settings in order, without following its
// includes. An error begins with the line's number.
func ParseConfig(text string) (pairs []Pair, err error) {
	// The second newline ends a last line that a backslash continues.
	text = strings.ReplaceAll(text, "\r\n", "\n") + "\n\n"
	p, section := parser{rest: text}, ""
	for p.take(blanks + "\n"); p.rest != ""; p.take(blanks + "\n") {
		start := len(text) - len(p.rest)
		switch {
		case p.skip('#'), p.skip(';'):
			p.skipComment()
		case p.skip('['):
			section, err = p.header()
		default:
			var pair Pair
			pair, err = p.pair(section)
			pairs = append(pairs, pair)
		}
		if err != nil {
			return nil, fmt.Errorf("%d: %w", 1+strings.Count(text[:start], "\n"), err)
		}
	}
	return pairs, nil
}

func (p *parser) next() byte {
	b := p.rest[0]
	p.rest = p.rest[1:]
	return b
}

func (p *parser) skip(b byte) bool {
	found := p.rest[0] == b
	if found {
		p.next()
	}
	return found
}

// take consumes a run of the given bytes.
func (p *parser) take(set string) string {
	before := p.rest
	p.rest = strings.TrimLeft(before, set)
	return before[:len(before)-len(p.rest)]
}

func (p *parser) skipComment() {
	p.rest = p.rest[strings.IndexByte(p.rest, '\n'):]
}

// header returns what the keys of a section begin with.
func (p *parser) header() (string, error) {
	malformed := errors.New(`a section is written [name] or [name "subsection"]`)
	section := []byte(strings.ToLower(p.take(nameBytes + ".")))
	if p.take(blanks) != "" {
		if !p.skip('"') {
			return "", malformed
		}
		section = append(section, '.')
		for !p.skip('"') {
			p.skip('\\')
			if p.skip('\n') {
				return "", malformed
			}
			section = append(section, p.next())
		}
	}
	if len(section) == 0 || !p.skip(']') {
		return "", malformed
	}
	return string(section) + ".", nil
}

func (p *parser) pair(section string) (pair Pair, err error) {
	line, _, _ := strings.Cut(p.rest, "\n")
	name := p.take(nameBytes)
	pair = Pair{Key: section + strings.ToLower(name), Value: "true"}
	p.take(" \t")
	named := section != "" && name != "" && strings.Contains(letters, name[:1])
	switch {
	case named && p.skip('\n'):
	case named && p.skip('='):
		pair.Value, err = p.value()
	default:
		err = &SettingError{Section: section, Line: line}
	}
	return pair, err
}

func (p *parser) value() (string, error) {
	var value []byte
	for quoted := false; ; {
		gap := ""
		if !quoted {
			gap = p.take(blanks)
		}
		b := p.next()
		switch {
		case b == '\n' && quoted:
			return "", errors.New("a quote is not closed")
		case b == '\n':
			return string(value), nil
		case !quoted && (b == '#' || b == ';'):
			p.skipComment()
			continue
		case len(value) > 0:
			value = append(value, gap...)
		}
		switch {
		case b == '"':
			quoted = !quoted
		case b != '\\':
			value = append(value, b)
		case !p.skip('\n'):
			escape := strings.IndexByte(`ntb\"`, p.next())
			if escape < 0 {
				return "", errors.New(`a backslash is written twice, as in C:\\Users or \\d+`)
			}
			value = append(value, "\n\t\b\\\""[escape])
		}
	}
}

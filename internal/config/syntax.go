package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	blanks    = " \t\r"
	letters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	nameBytes = letters + "0123456789-"
)

// parser reads git's config syntax as git does, since git writes the file.
// Asking git itself would cost each hook a process.
type parser struct {
	rest string // always ends in a newline
}

// parse returns a file's settings. An error begins with the line's number.
func parse(text string) (pairs []Pair, err error) {
	if whole := strings.TrimSpace(text); strings.Contains(whole, "\r") && !strings.Contains(whole, "\n") {
		return nil, errors.New("1: git reads this as one line: save the file with LF or CRLF line ends")
	}
	// The second newline ends a last line that a backslash continues.
	text = strings.ReplaceAll(text, "\r\n", "\n") + "\n\n"
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return nil, fmt.Errorf("%d: this is not UTF-8: save the file in that encoding", i+1)
		}
	}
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

func (p *parser) skip(b byte) (found bool) {
	if found = p.rest[0] == b; found {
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
		for section = append(section, '.'); !p.skip('"'); section = append(section, p.next()) {
			if p.skip('\\'); p.skip('\n') {
				return "", malformed
			}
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
	switch named := section != "" && name != "" && strings.Contains(letters, name[:1]); {
	case named && p.skip('\n'):
	case named && p.skip('='):
		pair.Value, err = p.value()
	default:
		err = malformedSetting(section, line)
	}
	return pair, err
}

// malformedSetting names the right key for one that git's syntax has no room
// for, as with the dots and underscores of the replaced tools.
func malformedSetting(section, line string) error {
	const rule = "a setting is written `name = value`, below its [section]"
	key, _, assigns := strings.Cut(line, "=")
	key = strings.TrimSpace(key)
	if !assigns || strings.Trim(key, nameBytes+"_.") != "" {
		return errors.New(rule)
	}
	if !strings.Contains(key, ".") {
		key = section + key
	}
	meant := meantBy(key)
	switch {
	case len(meant) == 0:
		return errors.New(rule)
	case meant[0] == key:
		section, _, name := splitKey(key)
		return fmt.Errorf("%s; for %s did you mean `%s` below [%s]?", rule, key, name, section)
	}
	return fmt.Errorf("%s; %w", rule, notASetting(key, meant))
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

package entry

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// sectionPrefix starts the key under which Fields keeps an unknown section.
const sectionPrefix = "sections."

// Parse reads the Markdown form of an entry. Keys and sections that it does
// not know are kept in Fields; any other departure is an error naming its line.
func Parse(data []byte) (*Entry, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("not an entry: it has %d bytes, and the limit is %d", len(data), MaxSize)
	}
	// Render writes neither a BOM nor a CR, but a checkout or an editor may.
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	p := parser{rest: text, entry: new(Entry), properties: make([]propertyLine, 0, 24)}
	if err := p.document(); err != nil {
		return nil, fmt.Errorf("not a valid entry: line %d: %w", max(p.line, 1), err)
	}
	takeUsage(p.entry)
	takeSteps(p.entry, !p.hasSteps)
	return p.entry, nil
}

type parser struct {
	rest       string // what is not yet read
	line       int    // the number of the line last read
	entry      *Entry
	hasSteps   bool           // in a section of their own
	properties []propertyLine // held back until the rows that they name exist
}

type propertyLine struct {
	key, value string
	line       int
}

func (p *parser) next() (line string) {
	line, p.rest, _ = strings.Cut(p.rest, "\n")
	p.line++
	return line
}

// more skips empty lines, and reports whether anything follows.
func (p *parser) more() bool {
	for strings.HasPrefix(p.rest, "\n") {
		p.next()
	}
	return p.rest != ""
}

// at reports whether the next line that is not empty starts with prefix.
func (p *parser) at(prefix string) bool {
	return p.more() && strings.HasPrefix(p.rest, prefix)
}

func (p *parser) expect(lines string) error {
	p.more()
	for line := range strings.SplitSeq(lines, "\n") {
		if p.next() != line {
			return fmt.Errorf("expected %q", line)
		}
	}
	return nil
}

func (p *parser) document() error {
	for _, part := range []func() error{p.encoding, p.frontMatter, p.opening, p.sections, p.details, p.end, p.setProperties} {
		if err := part(); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) encoding() error {
	if utf8.ValidString(p.rest) && !strings.Contains(p.rest, "\r") {
		return nil
	}
	for {
		line := p.next()
		if !utf8.ValidString(line) {
			return errors.New("the text is not UTF-8")
		}
		if strings.Contains(line, "\r") {
			return errors.New("a carriage return stands inside the line")
		}
	}
}

func (p *parser) frontMatter() error {
	if err := p.expect(frontMarker); err != nil {
		return err
	}
	return p.propertiesUntil(frontMarker)
}

func (p *parser) propertiesUntil(end string) error {
	for p.more() {
		line := p.next()
		if line == end {
			return nil
		}
		key, value, err := cutProperty(line)
		if err != nil {
			return err
		}
		p.properties = append(p.properties, propertyLine{key, value, p.line})
	}
	return fmt.Errorf("the closing %q is missing", end)
}

// opening reads the title and the text.
func (p *parser) opening() (err error) {
	if p.at("# ") {
		if p.entry.Title, err = unescape(p.next()[len("# "):], true); err != nil {
			return err
		}
	}
	if p.at(">") || p.at("```") {
		p.entry.Text, err = p.prose()
	}
	return err
}

func (p *parser) sections() error {
	seen := map[string]bool{}
	for p.at("## ") {
		name := strings.TrimSpace(p.next()[len("## "):])
		if seen[name] {
			return fmt.Errorf("section %.40q: %w", name, errRepeated)
		}
		seen[name], p.hasSteps = true, p.hasSteps || name == "Steps"
		if err := p.section(name); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) section(name string) error {
	switch e := p.entry; name {
	case "Prompt":
		return readRows(p, &e.Prompts, p.prose)
	case "Reply":
		return readRows(p, &e.Replies, p.prose)
	case "Summary":
		return readRows(p, &e.Summary, p.summary)
	case "Files":
		return readRows(p, &e.Files, p.file)
	case "Commands":
		return readRows(p, &e.Commands, p.command)
	case "Commits":
		return readRows(p, &e.Commits, p.commit)
	case "Tasks":
		return readTable(p, tasksHeader, &e.Tasks, p.task)
	case "Errors":
		return readRows(p, &e.Errors, p.errorRow)
	case "Tokens":
		return readTable(p, tokensHeader, &e.Tokens, p.tokens)
	}
	return p.unknownSection(name)
}

func (p *parser) inSection() bool {
	return p.more() && !p.at("## ") && !p.at(detailsStart)
}

func readRows[T any](p *parser, rows *[]T, read func() (T, error)) error {
	for p.inSection() {
		row, err := read()
		if err != nil {
			return err
		}
		*rows = append(*rows, row)
	}
	return nil
}

func readTable[T any](p *parser, header string, rows *[]T, read func() (T, error)) error {
	if err := p.expect(header); err != nil {
		return err
	}
	return readRows(p, rows, read)
}

// unknownSection keeps the source of a section that a later version added.
func (p *parser) unknownSection(name string) error {
	start := p.rest
	for p.inSection() {
		if !p.at("```") {
			p.next()
		} else if _, err := p.fence(""); err != nil {
			return err
		}
	}
	return addField(p.entry, sectionPrefix+name, strings.Trim(start[:len(start)-len(p.rest)], "\n"))
}

func (p *parser) details() error {
	if !p.at(detailsStart) {
		return nil
	}
	if err := p.expect(detailsStart + "\n\n" + detailsFence); err != nil {
		return err
	}
	if err := p.propertiesUntil("```"); err != nil {
		return err
	}
	return p.expect(detailsEnd)
}

func (p *parser) end() error {
	if p.more() {
		return fmt.Errorf("unexpected text %.40q", p.next())
	}
	return nil
}

func (p *parser) setProperties() error {
	slices.SortStableFunc(p.properties, func(a, b propertyLine) int { return strings.Compare(a.key, b.key) })
	for i, property := range p.properties {
		err := errRepeated
		if i == 0 || p.properties[i-1].key != property.key {
			err = setProperty(p.entry, property.key, property.value)
		}
		if err != nil {
			p.line = property.line
			return fmt.Errorf("key %.40q: %w", property.key, err)
		}
	}
	return nil
}

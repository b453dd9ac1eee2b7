package entry

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// prose reads a quote or a fenced block.
func (p *parser) prose() (string, error) {
	if strings.HasPrefix(p.rest, "```") {
		return p.fence("")
	}
	if !strings.HasPrefix(p.rest, ">") {
		p.next()
		return "", errors.New("expected a quote or a fenced block")
	}
	text := make([]byte, 0, 1024)
	for strings.HasPrefix(p.rest, ">") {
		text = append(append(text, strings.TrimPrefix(p.next()[1:], " ")...), '\n')
	}
	return string(text[:len(text)-1]), nil
}

func (p *parser) fence(indent string) (string, error) {
	opening, indented := strings.CutPrefix(p.next(), indent)
	fence := opening[:leadingRun(opening, '`')]
	if !indented || len(fence) < 3 {
		return "", errors.New("expected a fenced block")
	}
	text := make([]byte, 0, 1024)
	for start := p.line; ; {
		if p.rest == "" {
			p.line = start
			return "", errors.New("the fenced block is never closed")
		}
		line, indented := strings.CutPrefix(p.next(), indent)
		if !indented && line != "" {
			return "", errors.New("the line is not indented like its fenced block")
		}
		if line == fence {
			break
		}
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), fence) {
			return "", fmt.Errorf("expected %q alone, to close the block", fence)
		}
		text = append(append(text, line...), '\n')
	}
	content := strings.TrimSuffix(string(text), "\n")
	if strings.HasSuffix(opening, escapedInfo) {
		return unescape(content, false)
	}
	return content, nil
}

// item reads the first line of a list item, without its marker.
func (p *parser) item() (string, error) {
	line := p.next()
	if text, ok := strings.CutPrefix(line, "- "); ok {
		return text, nil
	}
	if line != "-" {
		return "", errors.New("expected a list item")
	}
	return "", nil
}

// codeItem reads a list item that starts with inline code.
func (p *parser) codeItem() (code, rest string, err error) {
	item, err := p.item()
	if err != nil {
		return "", "", err
	}
	code, rest, err = cutSpan(item)
	return code, strings.TrimPrefix(rest, " "), err
}

// code reads what appendCode wrote, given the rest of the item's first line.
func (p *parser) code(rest string) (string, error) {
	if rest == "" {
		return p.fence("  ")
	}
	code, rest, err := cutSpan(rest)
	if err == nil && rest != "" {
		err = fmt.Errorf("unexpected text %.40q", rest)
	}
	return code, err
}

func (p *parser) cells(count int) ([]string, error) {
	row, opened := strings.CutPrefix(p.next(), "| ")
	row, closed := strings.CutSuffix(row, " |")
	cells := strings.SplitN(row, " | ", count+1)
	if !opened || !closed || len(cells) != count {
		return nil, fmt.Errorf("expected a table row of %d cells", count)
	}
	return cells, nil
}

func (p *parser) summary() (string, error) {
	item, err := p.item()
	if err != nil {
		return "", err
	}
	return unescape(item, true)
}

func (p *parser) errorRow() (string, error) {
	item, err := p.item()
	if err != nil {
		return "", err
	}
	return p.code(item)
}

func (p *parser) file() (f File, err error) {
	var rest string
	if f.Path, rest, err = p.codeItem(); err != nil {
		return f, err
	}
	rest, f.Seen = strings.CutSuffix(rest, seenSuffix)
	rest, f.Shell = strings.CutSuffix(rest, shellSuffix)
	errCounts := errors.New(`expected a change and line counts, such as "created, +12 −0"`)
	counts := strings.LastIndex(rest, ", +")
	if counts < 0 {
		return f, errCounts
	}
	added, removed, _ := strings.Cut(rest[counts+len(", +"):], " −")
	if f.Added, err = strconv.Atoi(added); err != nil {
		return f, errCounts
	}
	if f.Removed, err = strconv.Atoi(removed); err != nil {
		return f, errCounts
	}
	change, err := unescape(rest[:counts], true)
	f.Change = Change(change)
	return f, err
}

func (p *parser) command() (c Command, err error) {
	item, err := p.item()
	if err != nil {
		return c, err
	}
	if rest, passed := strings.CutPrefix(item, passedPrefix); passed {
		c.Exit, item = new(0), strings.TrimPrefix(rest, " ")
	} else if rest, failed := strings.CutPrefix(item, failedPrefix); failed {
		status, code, _ := strings.Cut(rest, " ")
		exit, err := strconv.Atoi(status)
		if err != nil || exit == 0 {
			return c, errors.New("expected an exit status other than 0")
		}
		c.Exit, item = &exit, code
	}
	c.Command, err = p.code(item)
	return c, err
}

func (p *parser) commit() (c Commit, err error) {
	if c.Hash, c.Subject, err = p.codeItem(); err != nil {
		return c, err
	}
	c.Subject, err = unescape(c.Subject, true)
	return c, err
}

func (p *parser) task() (Task, error) {
	cells, err := p.cells(2)
	if err != nil {
		return Task{}, err
	}
	subject, subjectErr := unescape(cells[0], true)
	status, statusErr := unescape(cells[1], true)
	return Task{Subject: subject, Status: status}, cmp.Or(subjectErr, statusErr)
}

func (p *parser) tokens() (t Tokens, err error) {
	cells, err := p.cells(5)
	if err != nil {
		return t, err
	}
	for i, count := range []*int64{&t.Input, &t.CacheRead, &t.CacheWrite, &t.Output} {
		if *count, err = strconv.ParseInt(strings.ReplaceAll(cells[i+1], ",", ""), 10, 64); err != nil {
			return t, fmt.Errorf("expected a whole number, not %.40q", cells[i+1])
		}
	}
	t.Model, err = unescape(cells[0], true)
	return t, err
}

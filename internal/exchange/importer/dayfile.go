package importer

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// section is a part of an entry of agent-diary, which writes them in this order.
type section int

const (
	noSection section = iota
	categoriesSection
	requestsSection
	createdSection
	modifiedSection
	gitSection
	statsSection
	commandsSection
	responseSection
	summarySection
	issuesSection
	maskedSection
	detailsSection
)

var sectionNames = [detailsSection][3]string{
	categoriesSection: {"🏷", "Categories", "카테고리"},
	requestsSection:   {"📋", "Task Requests", "작업 요청"},
	createdSection:    {"📄", "Files Created", "생성된 파일"},
	modifiedSection:   {"✏", "Files Modified", "수정된 파일"},
	gitSection:        {"🔀", "Git", "Git"},
	statsSection:      {"📊", "Code Stats", "변경 통계"},
	commandsSection:   {"⚡", "Key Commands", "주요 명령어"},
	responseSection:   {"💬", "Response", "응답"},
	summarySection:    {"📝", "Work Summary", "작업 요약"},
	issuesSection:     {"⚠", "Issues Encountered", "발생한 이슈"},
	maskedSection:     {"🔒", "secrets masked", "시크릿 마스킹됨"},
}

// sectionOf returns the section that a line opens, and the rest of the line.
func sectionOf(line string) (s section, rest string) {
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, "<details>") {
		return detailsSection, line
	}
	inside, bold := strings.CutPrefix(line, "**")
	label, rest, closed := strings.Cut(inside, "**")
	if !bold || !closed {
		return noSection, ""
	}
	label = norm.NFC.String(strings.TrimRight(label, ": "))
	for i, names := range sectionNames[1:] {
		if strings.HasPrefix(label, names[0]) || label == names[1] || label == names[2] {
			if section(i+1) == maskedSection { // its count is in its label
				return maskedSection, label
			}
			return section(i + 1), strings.TrimLeft(rest, ": \t")
		}
	}
	return noSection, ""
}

var headingPattern = lazily(`^###[\s\pZ]*⏰\x{FE0F}?[\s\pZ]*(\d[^|]{0,30}?)[\s\pZ]*\\?\|[\s\pZ]*📁\x{FE0F}?(.*)$`)

// heading is the first line of an entry.
type heading struct {
	clock, project string
	glued          bool // other text stands before it on its line
}

func headingOf(line string) (h heading, ok bool) {
	start := strings.LastIndex(line, "###")
	if start < 0 {
		return h, false
	}
	part := headingPattern().FindStringSubmatch(line[start:])
	if part == nil {
		return h, false
	}
	return heading{clock: part[1], project: unspan(part[2]), glued: strings.Trim(line[:start], " \t\uFEFF") != ""}, true
}

// block is an entry of a day file, as its lines.
type block struct {
	heading
	line     int
	sections [detailsSection + 1][]string // the items of each; the first holds text that is in none
}

// daySplitter finds the entries of a day file. Commands and summaries are written
// raw, so a line that looks like a heading counts only where the order of the
// sections shows that a new entry has begun.
type daySplitter struct {
	lines []string
	at    int
	left  damage
}

func splitDay(text string, left damage) (blocks []block) {
	s := &daySplitter{lines: strings.Split(text, "\n"), left: left}
	for stray, resumed := false, false; s.at < len(s.lines); {
		line := strings.TrimSpace(s.lines[s.at])
		h, ok := headingOf(line)
		switch {
		case ok && (!h.glued || resumed || !strings.HasPrefix(line, ">")):
			if h.glued && !resumed && !stray && !isRule(line[:strings.LastIndex(line, "###")]) {
				left(s.at+1, errors.New("the entry before this one is cut short"))
			}
			b, err := s.block(h)
			stray, resumed = false, err != nil && s.at < len(s.lines)
			if err != nil {
				left(b.line, err)
			} else {
				blocks = append(blocks, b)
			}
			continue
		case line == "" || isRule(line) || stray:
		case len(blocks) == 0 && (strings.HasPrefix(line, "# ") || strings.HasPrefix(line, ">")):
		case !utf8.ValidString(line) || strings.Contains(line, "\x00"):
			left(s.at+1, errNotUTF8)
			stray = true
		default:
			left(s.at+1, errors.New("this text is in no entry: an entry starts like ### ⏰ 09:10:00 | 📁 `shop`"))
			stray = true
		}
		s.at, resumed = s.at+1, false
	}
	return blocks
}

func isRule(line string) bool {
	return len(line) >= 3 && strings.Trim(line, "-*_ ") == ""
}

// block reads the entry whose heading is the current line.
func (s *daySplitter) block(h heading) (block, error) {
	b := block{heading: h, line: s.at + 1}
	in, whole := noSection, false
	for s.at++; s.at < len(s.lines) && (!whole || in != detailsSection); s.at++ {
		line := s.lines[s.at]
		text := strings.TrimSpace(line)
		if s.startsEntry(in) {
			break
		}
		switch next, rest := sectionOf(line); {
		case text == "":
			if in == responseSection || in.isProse() { // it parts two replies or two paragraphs
				b.sections[in] = append(b.sections[in], "")
			}
		case next != noSection && (next == detailsSection || next > in || !in.isProse()):
			in, whole = next, false
			if rest != "" {
				b.sections[in] = append(b.sections[in], rest)
			}
		case in == commandsSection && isCommandItem(line):
			b.sections[in], whole = append(b.sections[in], s.command()), false
		default:
			whole = isRule(text)
			if !whole || in.isProse() && s.following(s.at) != noSection {
				b.add(in, line)
			}
		}
		if in == detailsSection {
			whole = strings.HasSuffix(text, "</details>")
		}
	}
	switch {
	case !whole:
		return b, errors.New("the entry is cut short")
	case !utf8.ValidString(h.project) || !utf8.ValidString(strings.Join(s.lines[b.line:s.at], "\n")):
		return b, errNotUTF8
	}
	return b, nil
}

// isProse reports whether the items of a section may have lines of any shape.
func (s section) isProse() bool {
	return s == summarySection || s == issuesSection
}

// startsEntry reports whether the current line begins an entry, though the last has not reached its details.
func (s *daySplitter) startsEntry(in section) bool {
	line := s.lines[s.at]
	h, ok := headingOf(line)
	if !ok {
		return false
	}
	_, isItem := listItem(line)
	quoting := in.isProse() || h.glued && (isItem || in == responseSection && strings.HasPrefix(strings.TrimSpace(line), ">"))
	next := s.following(s.at)
	return !quoting || next != noSection && next <= in
}

// following returns the section that the next line with any text opens.
func (s *daySplitter) following(at int) section {
	next, _ := sectionOf(s.textAfter(at))
	return next
}

func (s *daySplitter) textAfter(at int) string {
	for _, line := range s.lines[at+1:] {
		if strings.TrimSpace(line) != "" {
			return line
		}
	}
	return ""
}

// shownCommand is the most characters that agent-diary writes of a command, with the punctuation around it.
const shownCommand = 120 + len("  - `...`")

// command reads the item at the current line, and moves to its last line.
func (s *daySplitter) command() string {
	const longest = 200 // lines
	length, quotesHeading := 0, false
	for end := s.at; end < min(len(s.lines), s.at+longest); end++ {
		line := strings.TrimSpace(s.lines[end])
		_, isHeading := headingOf(line)
		length, quotesHeading = length+utf8.RuneCountInString(line)+1, quotesHeading || isHeading
		overran := length > shownCommand && (quotesHeading || line == "</details>")
		inNextEntry := quotesHeading && end > s.at && isCommandItem(line)
		if overran || inNextEntry {
			break
		}
		if !strings.HasSuffix(line, "`") {
			continue
		}
		if s.following(end) > commandsSection || isCommandItem(s.textAfter(end)) {
			lines := append([]string{bulleted(s.lines[s.at])}, s.lines[s.at+1:end+1]...)
			s.at = end
			return unspan(strings.Join(lines, "\n"))
		}
	}
	return unspan(bulleted(s.lines[s.at]))
}

// listItem returns the text after a line's bullet or number.
func listItem(line string) (text string, ok bool) {
	line = strings.TrimSpace(line)
	rest := strings.TrimLeft(line, "0123456789")
	signs := "-*+"
	if rest != line {
		signs = ".)"
	}
	if rest == "" || !strings.Contains(signs, rest[:1]) {
		return "", false
	}
	text = strings.TrimSpace(rest[1:])
	return text, text == "" || text != rest[1:]
}

func bulleted(line string) string {
	if text, ok := listItem(line); ok {
		return text
	}
	return ""
}

func isCommandItem(line string) bool { return strings.HasPrefix(bulleted(line), "`") }

// add keeps a line in its section. One that does not belong there is the user's own remark.
func (b *block) add(in section, line string) {
	item, isItem := listItem(line)
	switch {
	case in.isProse() || in == detailsSection || in == responseSection && strings.HasPrefix(strings.TrimSpace(line), ">"):
	case isItem && slices.Contains([]section{requestsSection, createdSection, modifiedSection, gitSection, commandsSection}, in):
		line = item
	default:
		in = noSection
	}
	b.sections[in] = append(b.sections[in], line)
}

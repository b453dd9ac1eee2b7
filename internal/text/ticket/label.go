package ticket

import "strings"

// Without returns a subject without the labels at its start and end, such as
// "[ABC-123] ", "ABC-123: " and " (ABC-123)". A ticket that is part of the sentence stays,
// as does one that is the whole subject.
func (p *Pattern) Without(text string) string {
	for from := 0; ; {
		found := p.next(text, from, fitsText)
		if found.id == "" {
			return text
		}
		if rest := withoutLabel(text[:found.start], text[found.end:]); rest != "" {
			text, from = rest, 0
		} else {
			from = found.end
		}
	}
}

const separators = " \t:|,-–—"

// withoutLabel joins what stands around a ticket, or returns "" if the ticket is no label.
func withoutLabel(before, after string) string {
	switch opening := strings.TrimSpace(before); {
	case opening == "":
		if rest := strings.TrimLeft(after, separators); strings.ContainsAny(after[:len(after)-len(rest)], " :") {
			return rest
		}
	case opening == "[" || opening == "(":
		if rest, closed := cutClosing(after, opening); closed {
			return strings.TrimLeft(rest, separators)
		}
		if rest, listed := strings.CutPrefix(after, ","); listed && startsWithID(strings.TrimSpace(rest)) {
			return opening + strings.TrimSpace(rest)
		}
	case strings.HasSuffix(opening, "[") || strings.HasSuffix(opening, "("):
		last := len(opening) - 1
		rest, closed := cutClosing(after, opening[last:])
		if closed && endsSubject(rest) {
			return strings.TrimRight(opening[:last], separators) + strings.TrimRight(rest, ". ")
		}
	case strings.TrimSpace(after) == "" && endsWithSeparator(before):
		return strings.TrimRight(before, separators)
	}
	return ""
}

func cutClosing(text, opening string) (string, bool) {
	if opening == "[" {
		return strings.CutPrefix(text, "]")
	}
	return strings.CutPrefix(text, ")")
}

func startsWithID(text string) bool {
	c, ok := candidateAt(text, strings.IndexByte(text, '-'))
	return ok && c.before == ""
}

// endsSubject allows for the number that a forge adds to a squashed pull request.
func endsSubject(rest string) bool {
	rest = strings.Trim(rest, ". ")
	return rest == "" || strings.HasPrefix(rest, "(#") && strings.Trim(rest, "(#0123456789)") == ""
}

func endsWithSeparator(text string) bool {
	return strings.HasSuffix(text, " - ") || strings.HasSuffix(text, " | ") || strings.HasSuffix(text, " — ")
}

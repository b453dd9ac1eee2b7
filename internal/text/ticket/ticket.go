// Package ticket finds the ids of an issue tracker, such as ABC-123, in the
// names of branches and the subjects of commits.
package ticket

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// Pattern says what an id looks like. Nil, like the zero value, finds those of Jira and Linear.
// It is safe for concurrent use.
type Pattern struct {
	own []expression
}

// expression is one of the user's own.
type expression struct {
	typed, anyCase *regexp.Regexp
	upper          string // its source, in capitals
}

// match is an id, and where the text that names it lies.
type match struct {
	id         string
	start, end int
}

const example = `use a regular expression such as 'ABC-[0-9]+' or 'issue-([0-9]+)'`

// Compile reads the user's regular expressions, which replace the usual form.
// The first group of each, if it has one, is the id.
func Compile(expressions ...string) (*Pattern, error) {
	p := &Pattern{}
	for _, source := range expressions {
		typed, err := regexp.Compile(source)
		if bad, ok := errors.AsType[*syntax.Error](err); ok {
			return nil, fmt.Errorf("%s; %s", bad.Code, example)
		}
		anyCase, err := regexp.Compile("(?i)" + source)
		if err != nil {
			return nil, fmt.Errorf("%w; %s", err, example)
		}
		if matchesNothing(typed) {
			return nil, errors.New("it matches an empty name; " + example)
		}
		p.own = append(p.own, expression{typed: typed, anyCase: anyCase, upper: strings.ToUpper(source)})
	}
	return p, nil
}

// matchesNothing also sees \b[0-9]*, which needs a word beside it to match no text.
func matchesNothing(pattern *regexp.Regexp) bool {
	at := pattern.FindStringIndex("_")
	return pattern.MatchString("") || at != nil && at[0] == at[1]
}

// InBranch returns the first ticket in a branch's name, in capitals, or "".
func (p *Pattern) InBranch(name string) string {
	return strings.ToUpper(p.next(name, 0, fitsBranch).id)
}

// InText returns the first ticket in a commit's subject or a title, in capitals, or "".
func (p *Pattern) InText(subject string) string {
	return strings.ToUpper(p.next(subject, 0, fitsText).id)
}

// Same reports whether what a user typed names a ticket.
func Same(typed, id string) bool {
	bare := func(text string) string { return strings.Trim(text, " \t[]#") }
	return bare(id) != "" && strings.EqualFold(bare(typed), bare(id))
}

// next returns the first match that starts at or after from, or one without an id.
func (p *Pattern) next(text string, from int, fits func(candidate) bool) match {
	if p == nil || len(p.own) == 0 {
		return nextUsual(text, from, fits)
	}
	var first match
	for _, own := range p.own {
		found := own.next(text, from, fits)
		if found.id != "" && (first.id == "" || found.start < first.start) {
			first = found
		}
	}
	return first
}

func (e expression) next(text string, from int, fits func(candidate) bool) match {
	for _, at := range e.anyCase.FindAllStringSubmatchIndex(text, -1) {
		found := match{id: idOf(text, at), start: at[0], end: at[1]}
		if found.start < from || found.id == "" {
			continue
		}
		insideWord := found.start > 0 && isLetter(text[found.start-1]) && isLetter(text[found.start])
		if !insideWord && e.means(text, found, fits) {
			return found
		}
	}
	return match{}
}

// idOf takes the first group that has text, so that each alternative can have its own.
func idOf(text string, at []int) string {
	if len(at) == 2 {
		return strings.TrimSpace(text[at[0]:at[1]])
	}
	for group := at[2:]; len(group) > 0; group = group[2:] {
		if group[0] < group[1] {
			return strings.TrimSpace(text[group[0]:group[1]])
		}
	}
	return strings.TrimSpace(text[at[0]:at[1]])
}

// means keeps [A-Z]+-[0-9]+ from finding release-2. What matches only since case is
// ignored must have a key that the expression spells out, or be likely by the usual rules.
func (e expression) means(text string, found match, fits func(candidate) bool) bool {
	named := text[found.start:found.end]
	dash := strings.LastIndexByte(named, '-')
	if dash < 0 || e.typed.MatchString(named) {
		return true
	}
	c, ok := candidateAt(text, found.start+dash)
	return !ok || strings.Contains(e.upper, strings.ToUpper(c.key)) || fits(c)
}

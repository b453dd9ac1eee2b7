package ticket

import (
	"strconv"
	"strings"
)

// A wrong ticket goes on an invoice, and shows a client a piece of a branch's name.
// So what is in doubt here is no ticket: ticket.pattern finds those.

// candidate is text of the form KEY-123, with what stands around it.
type candidate struct {
	before, key, digits, after string
	number                     int
}

const (
	longestKey    = 10 // Jira's limit
	longestNumber = 6
)

func nextUsual(text string, from int, fits func(candidate) bool) match {
	for dash := from; dash < len(text); dash++ {
		if text[dash] != '-' {
			continue
		}
		if c, ok := candidateAt(text, dash); ok && fits(c) {
			start, end := len(c.before), len(text)-len(c.after)
			return match{id: text[start:end], start: start, end: end}
		}
	}
	return match{}
}

// candidateAt reads the word before a dash and the number after it.
func candidateAt(text string, dash int) (candidate, bool) {
	start, end := dash, dash+1
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	if end == dash+1 {
		return candidate{}, false
	}
	for start > 0 && (isLetter(text[start-1]) || isDigit(text[start-1])) {
		start--
	}
	if start == dash {
		return candidate{}, false
	}
	c := candidate{before: text[:start], key: text[start:dash], digits: text[dash+1 : end], after: text[end:]}
	c.number, _ = strconv.Atoi(c.digits) // too long a number is refused by its length
	return c, true
}

func fitsBranch(c candidate) bool {
	switch {
	case !c.wellFormed() || isBotBranch(c.before):
		return false
	case c.inCapitals():
		return c.likelyInCapitals()
	}
	return c.startsName() && c.likelyInLowerCase()
}

func fitsText(c candidate) bool {
	switch {
	case !c.wellFormed():
		return false
	case c.inCapitals():
		return c.likelyInCapitals() && !c.inCompound()
	}
	return c.isLeadingLabel() && c.likelyInLowerCase()
}

func (c candidate) wellFormed() bool {
	goodKey := len(c.key) >= 2 && len(c.key) <= longestKey && isLetter(c.key[0])
	goodNumber := len(c.digits) <= longestNumber && c.digits[0] != '0'
	return goodKey && goodNumber && !c.numberGoesOn()
}

// numberGoesOn sees the rest of a hash, a version or a date: 4f2a, 3.12, 2.x, 1-2, 2026-07-01.
func (c candidate) numberGoesOn() bool {
	if c.after == "" {
		return false
	}
	next := firstWord(c.after[1:])
	isPart := next != "" && strings.Trim(next, "0123456789") == ""
	switch c.after[0] {
	case '.':
		return next == "x" || next != "" && isDigit(next[0])
	case '-', '_':
		isRetry := len(next) == 1 && c.number >= 100 && !c.isYear()
		isStatus := len(next) == 3 && c.number >= 10 && !c.isYear()
		return isPart && !isRetry && !isStatus
	}
	return isLetter(c.after[0]) || c.after[0] == '%'
}

func (c candidate) inCapitals() bool {
	return !strings.ContainsFunc(c.key, func(r rune) bool { return r >= 'a' })
}

func (c candidate) likelyInCapitals() bool {
	key := strings.ToLower(c.key)
	isPeriod := len(key) == 2 && isDigit(key[1]) // Q3-2026, V2-1
	isQuoted := c.isWellKnown() && len(c.digits) == 3 && has(protocols, key)
	isVersion := c.number < 100 && has(products, key)
	return !isPeriod && !isQuoted && !isVersion && !has(standards, key) && !has(counted, key)
}

// likelyInLowerCase asks for more the more the key looks like a word.
func (c candidate) likelyInLowerCase() bool {
	key := strings.ToLower(c.key)
	if strings.ContainsAny(key, "0123456789") || !c.likelyInCapitals() || has(products, key) || has(ordinary, key) {
		return false
	}
	next := strings.ToLower(firstWord(strings.TrimLeft(c.after, "-_")))
	described := c.after != "" // a tracker adds the ticket's title to the names that it makes
	switch {
	case has(units, next) && (c.number < 100 || c.isWellKnown()):
		return false
	case c.isYear():
		return len(key) <= 3 && strings.Count(c.after, "-") >= 2 && !has(areas, key)
	case len(key) > 5:
		return c.number >= 100 && !c.isWellKnown() && described
	case len(key) == 5 || len(key) == 2 || has(areas, key):
		return !c.isWellKnown() && (c.number >= 100 || c.number >= 10 && described)
	case c.isWellKnown():
		return (described || len(key) == 3) && !has(symptoms, next)
	}
	return c.number >= 10 || described || c.followsName()
}

// followsName reports whether the key comes after a person's name, as in sam/abc-7.
func (c candidate) followsName() bool {
	owner, isFolder := strings.CutSuffix(c.before, "/")
	return isFolder && !has(changes, strings.ToLower(owner))
}

// startsName reports whether the key begins a part of a branch's name, or follows only the kind of change.
func (c candidate) startsName() bool {
	part := c.before[strings.LastIndexByte(c.before, '/')+1:]
	if part == "" || part == "worktree-" { // an agent puts that before the name which it is given
		return true
	}
	// After fix-, a small number is more often a version.
	return c.number >= 100 && !c.isWellKnown() && has(changes, strings.ToLower(strings.TrimRight(part, "-_")))
}

// isLeadingLabel sees "abc-123: ", "[abc-123] " and "fix(abc-123): ".
func (c candidate) isLeadingLabel() bool {
	switch kind, scoped := strings.CutSuffix(c.before, "("); {
	case c.before == "":
		return strings.HasPrefix(c.after, ":") || strings.HasPrefix(c.after, " - ")
	case c.before == "[":
		return strings.HasPrefix(c.after, "]")
	case scoped:
		return strings.HasPrefix(c.after, ")") && (kind == "" || has(changes, strings.ToLower(kind)))
	}
	return false
}

// inCompound sees a part of a longer name in capitals, as in AES-GCM-256 or US-EAST-1.
func (c candidate) inCompound() bool {
	rest, joined := strings.CutSuffix(c.before, "-")
	return joined && rest != "" && rest[len(rest)-1] >= 'A' && rest[len(rest)-1] <= 'Z' && c.number < 1000
}

func (c candidate) isYear() bool { return c.number >= 2015 && c.number <= 2035 }

// isWellKnown reports whether the number is more often a status, a size or a port.
func (c candidate) isWellKnown() bool { return c.isYear() || has(wellKnown, c.digits) }

func isBotBranch(before string) bool {
	for part := range strings.SplitSeq(before, "/") {
		if has(bots, part) {
			return true
		}
	}
	return false
}

func firstWord(text string) string {
	end := 0
	for end < len(text) && (isLetter(text[end]) || isDigit(text[end])) {
		end++
	}
	return text[:end]
}

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }
func isDigit(b byte) bool  { return b >= '0' && b <= '9' }

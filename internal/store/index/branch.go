package index

import (
	"fmt"
	"regexp"
	"strings"
)

// No branch that git allows has one of these in its name.
const branchWildcards = "*?["

// CheckBranch says why a [Filter.Branch] is neither a name nor a pattern.
func CheckBranch(pattern string) error {
	if !strings.ContainsAny(pattern, branchWildcards) {
		return nil
	}
	_, err := compileBranch(pattern)
	return err
}

// AdmitsBranch reports whether the filter's Branch lets an entry of this branch through.
func (f Filter) AdmitsBranch(name string) bool {
	if named(f.Branch, name) {
		return true
	}
	pattern, err := compileBranch(f.Branch)
	return err == nil && name != "" && pattern.MatchString(name)
}

// compileBranch reads a glob as `git branch --list` does: * and ? also match a slash.
func compileBranch(pattern string) (*regexp.Regexp, error) {
	token := regexp.MustCompile(`(?s)\[[!^]?\]?(?:\[:[a-z]+:\]|[^\]])*\]|.`)
	isClosed := true
	expression := token.ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part == "*":
			return ".*"
		case part == "?":
			return "."
		case part == "[", part == "[]", part == "[!]", part == "[^]":
			isClosed = false
		case strings.HasPrefix(part, "[!"):
			return "[^" + part[2:]
		case part[0] == '[':
			return part
		}
		return regexp.QuoteMeta(part)
	})
	compiled, err := regexp.Compile("(?is)^" + expression + "$")
	if err != nil || !isClosed {
		return nil, fmt.Errorf("%q is not a pattern: each [ needs its characters and a ], as in 'feature/*' or 'abc-[0-9]*'", pattern)
	}
	return compiled, nil
}

// andBranch takes a stored name for itself even if it looks like a pattern, as one with a mask in it does.
func (r reader) andBranch(s *selection, wanted string) {
	wanted = strings.ToLower(wanted)
	if !strings.ContainsAny(wanted, branchWildcards) || r.number("SELECT 1 FROM entries WHERE branch = ?", wanted) != 0 {
		s.and("branch = ?", wanted)
		return
	}
	// Each step leaps to the next name, so the cost goes by branches and not by entries.
	const names = `WITH RECURSIVE names(name) AS (VALUES ('') UNION ALL
		SELECT (SELECT min(branch) FROM entries WHERE branch > name) FROM names WHERE name IS NOT NULL)
		SELECT name FROM names WHERE name > ''`
	matching := []string{}
	if pattern, err := compileBranch(wanted); err == nil {
		for row := range r.query(names) {
			if name := row.ColumnText(0); pattern.MatchString(name) {
				matching = append(matching, name)
			}
		}
	}
	s.and("branch IN (SELECT value FROM json_each(?))", matching)
}

package shell

import (
	"regexp"
	"strings"
)

// Rewrite is a change to a file's text that a command spells out.
type Rewrite struct {
	Path string // absolute; "" if it is made in files that the command does not name

	// New replaces what Pattern matches in a line, or else the text Old. Each may be part of a line.
	// With neither, New is whole lines, in order, that are put somewhere in the file.
	Pattern  *regexp.Regexp
	Old, New string // with a Pattern, New is a template for [regexp.Regexp.Expand]
	All      bool   // each match in a line, and not only the first
	Whole    bool   // New is all that the file then holds
}

// Apply returns what a rewrite that replaces something makes of a line.
func (r Rewrite) Apply(line string) string {
	switch {
	case r.Pattern == nil && r.All:
		return strings.ReplaceAll(line, r.Old, r.New)
	case r.Pattern == nil:
		return strings.Replace(line, r.Old, r.New, 1)
	case r.All:
		return r.Pattern.ReplaceAllString(line, r.New)
	}
	match := r.Pattern.FindStringSubmatchIndex(line)
	if match == nil {
		return line
	}
	return line[:match[0]] + string(r.Pattern.ExpandString(nil, r.New, line, match)) + line[match[1]:]
}

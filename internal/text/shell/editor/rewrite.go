// Package editor reads the small programs with which commands edit files: sed,
// Perl, patches, Python, JavaScript and Ruby. It runs nothing.
package editor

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
	Some     bool   // only in lines that an address or a count picks
	Whole    bool   // New is all that the file then holds
}

// Replaces reports whether the rewrite depends on what the file held.
func (r Rewrite) Replaces() bool { return r.Pattern != nil || r.Old != "" }

// Output is what a program writes to one file.
type Output struct {
	Path     string // as the program spells it; "" if it works that out
	InPlace  bool   // it changes what the file held
	Append   bool
	Computed bool      // the rewrites do not tell all of it
	Rewrites []Rewrite // without paths
	Inserts  []string  // the files whose text it puts in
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

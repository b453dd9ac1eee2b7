package replay

import (
	"os"
	"path/filepath"
	"strings"
)

// Who runs the formatter.
const (
	laidOutByTurn   = "run by the turn"
	laidOutByPerson = "run by the person"
)

// formatters are two names of one program, which gives drafts the layout that their commit has.
var formatters = []string{"just fmt", "prettier --write"}

func (s *stage) tools() string { return filepath.Join(s.outside, "bin") }

// draft writes the changes in another layout, and leaves the real one to the formatter.
func (s *stage) draft(number int, changes []change) {
	formatted := filepath.Join(s.outside, "formatted")
	check(os.RemoveAll(formatted))
	check(os.MkdirAll(formatted, 0o700))
	for _, command := range formatters {
		program := filepath.Join(s.tools(), strings.Fields(command)[0])
		writeFile(program, "#!/bin/sh\ncp -R "+quote(formatted)+"/. .\n")
		check(os.Chmod(program, 0o700))
	}
	var drafts []change
	var paths string
	for _, c := range changes {
		writeFile(filepath.Join(formatted, c.to), c.after)
		text, relaid := roughen(c)
		for _, line := range relaid {
			m := &s.truth.Files[c.to][line]
			m.IsRelaid = m.IsRelaid || m.First == number
		}
		drafts, paths = append(drafts, change{c.from, c.to, c.before, text}), paths+" "+quote(c.to)
	}
	s.editAll(drafts)
	if s.truth.Steps[number].Detail == laidOutByTurn {
		s.bash([]string{formatters[0], formatters[1] + paths}[s.IntN(2)])
	}
}

// roughen lays out the added lines otherwise. It also returns those that it has wrapped or joined.
func roughen(c change) (text string, relaid []int) {
	after, at := lines(c.after), 0
	var result []string
	for _, h := range hunks(lines(c.before), after, 0) {
		result = append(result, after[at:h.newStart]...)
		for at = h.newStart; at < h.newEnd; {
			rough, count := joined(after[at:h.newEnd])
			if count == 1 {
				rough = wrapped(rough, filepath.Ext(c.to) == ".md")
			}
			isRelaid := rough != after[at]
			for range count {
				if isRelaid {
					relaid = append(relaid, at)
				}
				at++
			}
			result = append(result, strings.NewReplacer("\t", "    ", " := ", ":=", " + ", "+").Replace(rough))
		}
	}
	return join(result, after[at:]), relaid
}

// joined puts a list that spans lines on one, without its trailing comma. It returns how many lines that takes.
func joined(text []string) (line string, count int) {
	const most = 8
	line = text[0]
	for count = 1; count < min(len(text), most); count++ {
		head, next := strings.TrimSuffix(line, "\n"), strings.TrimLeft(text[count], " \t")
		isOpen := endsIn(head, "({[") && endsIn(strings.TrimSuffix(next, "\n"), ",")
		switch {
		case strings.Contains(head, "//") || next == "\n":
			return line, count
		case endsIn(head, ",") && strings.IndexAny(next, ")}]") == 0:
			line = strings.TrimSuffix(head, ",") + next
		case endsIn(head, ",") || strings.HasSuffix(head, "&&") || strings.HasSuffix(head, "||"):
			line = head + " " + next
		case isOpen:
			line = head + next
		default:
			return line, count
		}
	}
	return line, count
}

func endsIn(text, marks string) bool {
	return text != "" && strings.Contains(marks, text[len(text)-1:])
}

// wrapped breaks a long line: prose at a space, and code into a line for each argument, with a trailing comma.
func wrapped(line string, isProse bool) string {
	const width = 72
	code := strings.TrimLeft(line, " \t")
	if len(line) <= width || strings.HasPrefix(code, "//") || strings.HasPrefix(code, "|") {
		return line
	}
	if isProse {
		space := strings.LastIndex(line[:width], " ")
		if space <= 0 {
			return line
		}
		return line[:space] + "\n" + wrapped(line[space+1:], true)
	}
	stops := argumentStops(line)
	if stops == nil {
		return line
	}
	indent, result := line[:len(line)-len(code)], line[:stops[0]+1]+"\n"
	for i, stop := range stops[1:] {
		result += indent + "\t" + strings.TrimSpace(line[stops[i]+1:stop]) + ",\n"
	}
	return result + indent + line[stops[len(stops)-1]:]
}

// argumentStops finds the brackets and commas of a line's first list of several items.
func argumentStops(line string) []int {
	var stops []int
	var inQuotes byte
	depth := 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case inQuotes != 0:
			if c == inQuotes {
				inQuotes = 0
			}
		case strings.IndexByte("\"'`", c) >= 0:
			inQuotes = c
		case strings.IndexByte("({[", c) >= 0:
			depth++
			if depth == 1 {
				stops = []int{i}
			}
		case c == ',' && depth == 1:
			stops = append(stops, i)
		case strings.IndexByte(")}]", c) >= 0 && depth > 0:
			depth--
			if depth == 0 && len(stops) > 1 {
				return append(stops, i)
			}
		}
	}
	return nil
}

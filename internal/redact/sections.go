package redact

import (
	"slices"
	"strconv"
	"strings"
)

// sectionReader takes out of an output the parts that it shows to be from private files.
type sectionReader struct {
	*privateFiles
	text     string
	searched bool // any line may start with a file's name
	found    []span
}

// privateSections returns those parts, without the headings and names that say whose they are.
func (f *privateFiles) privateSections(text string, searched bool) []span {
	r := sectionReader{privateFiles: f, text: text, searched: searched}
	matched := map[string]bool{}
	for at := 0; at < len(text); {
		line, next := r.line(at)
		if end := r.section(line, next); end > next {
			r.found, next = append(r.found, span{next, next + len(strings.TrimSuffix(text[next:end], "\n")), maskedPath}), end
		} else if name := r.matchedFile(line, matched); name != "" {
			r.found = append(r.found, span{at + len(name) + 1, at + len(line), maskedPath})
		}
		at = next
	}
	if len(r.found) > 0 {
		r.contextLines(matched)
	}
	return r.found
}

func (r *sectionReader) line(at int) (line string, next int) {
	line, _, _ = strings.Cut(r.text[at:], "\n")
	return line, min(len(r.text), at+len(line)+1)
}

// until returns the start of the first line from at on that passes a test.
func (r *sectionReader) until(at int, ends func(line string, next int) bool) int {
	for at < len(r.text) {
		line, next := r.line(at)
		if ends(line, next) {
			break
		}
		at = next
	}
	return at
}

// section returns the end of the private part that a line is the heading of, or 0.
func (r *sectionReader) section(line string, next int) int {
	if line == "" || isBlank(line[0]) || len(line) > 2*maxPathLen {
		return 0
	}
	switch name := headingName(line); {
	case name != "":
		if r.has(name) {
			return r.until(next, func(line string, _ int) bool { return headingName(line) != "" })
		}
	case anyOf(strings.HasPrefix, line, "diff ", "--- ", "+++ ", "*** Add File: ", "*** Update File: "):
		if r.isPrivateDiff(line) {
			return r.diffEnd(next)
		}
	case isNumbered(r.text[next:]) && !some(line, isBlank) && r.has(line): // as rg writes to a terminal
		return r.until(next, func(line string, _ int) bool { return line == "" })
	}
	return 0
}

func isNumbered(line string) bool {
	t := scan{text: line}
	end := t.skip(0, 8, isDigit)
	return end > 0 && oneOf(t.at(end), ":-")
}

// headingName returns the name in a line such as "==> a <==" or "--- a ---", or "".
func headingName(line string) string {
	if len(line) < 7 || !oneOf(line[0], "=-#") || line[1] != line[0] {
		return ""
	}
	opening, rest, _ := strings.Cut(line, " ")
	name, closed := strings.CutSuffix(rest, " "+strings.Replace(opening, "==>", "<==", 1))
	if !closed || some(opening, isAlnum) {
		return ""
	}
	return name
}

func (r *sectionReader) isPrivateDiff(heading string) bool {
	heading, _, _ = strings.Cut(heading, "\t")
	_, whole, _ := strings.Cut(heading, " ")
	candidates := strings.Fields(whole)
	if at := strings.LastIndex(whole, " b/"); at >= 0 {
		whole = whole[at+1:] // a name may have spaces
	}
	if !slices.Contains(candidates, whole) {
		candidates = append(candidates, whole)
	}
	for _, name := range candidates {
		if unquoted, err := strconv.Unquote(name); err == nil {
			name = unquoted
		}
		isGits := len(name) > 2 && name[1] == '/' && oneOf(name[0], "abciwo")
		if isGits && r.hasInProject(name[2:]) || r.has(name) {
			return true
		}
	}
	return false
}

var isDiffHeader = wordSet("index new old deleted similarity dissimilarity rename copy Binary mode")

// diffEnd returns the end of one file's diff. The lines of a diff by words have no signs, so hunks are counted too.
func (r *sectionReader) diffEnd(at int) int {
	if line, next := r.line(at); line == maskedPath {
		return next
	}
	left, inHunks := 0, false
	return r.until(at, func(line string, next int) bool {
		first, _, _ := strings.Cut(line, " ")
		startsFile := first == "---" && strings.HasPrefix(r.text[next:], "+++ ") && inHunks
		switch {
		case first == "diff", first == "commit", first == "***", startsFile:
			return true
		case strings.HasPrefix(line, "@@"):
			left, inHunks = hunkLen(line), true
		case line == "" || oneOf(line[0], " +"):
			left--
		case oneOf(line[0], `-\<>`), isGap(line), !inHunks && (isDiffHeader(first) || isDigit(line[0])):
		default:
			left--
			return left < 0
		}
		return false
	})
}

// hunkLen returns how many lines a hunk's heading gives its new side.
func hunkLen(heading string) int {
	_, rest, _ := strings.Cut(heading, " +")
	rest, _, _ = strings.Cut(rest, " ")
	_, count, counted := strings.Cut(rest, ",")
	if !counted {
		return 1
	}
	n, _ := strconv.Atoi(count)
	return n
}

// isGap reports whether a line is the notice of a cut.
func isGap(line string) bool { return strings.HasPrefix(line, "[… ") }

// matchedFile returns the start of a line such as "a/.env:3:x" up to the end of the name, if that is a private file's.
func (r *sectionReader) matchedFile(line string, known map[string]bool) string {
	if line == "" || isBlank(line[0]) {
		return ""
	}
	head := line[:min(len(line), maxPathLen)]
	start := 0
	for range 2 { // git grep may put a revision first
		length := strings.IndexByte(head[start:], ':')
		if length <= 0 {
			break
		}
		name, rest := head[start:start+length], head[start+length+1:]
		// A shell that has read a file complains as in ".env: line 3: x".
		if r.searched || isNumbered(rest) || strings.HasPrefix(rest, " line ") {
			private, seen := known[name]
			if !seen {
				private = r.has(name)
				known[name] = private
			}
			if private {
				return head[:start+length]
			}
		}
		if !r.searched || strings.ContainsAny(name, ". ") {
			break
		}
		start += length + 1
	}
	return ""
}

// contextLines adds the lines around a search's matches, which have a dash after the name.
func (r *sectionReader) contextLines(private map[string]bool) {
	for at := 0; at < len(r.text); {
		line, next := r.line(at)
		start := 0
		for i := range min(len(line), maxPathLen) {
			if line[i] == ':' && start == 0 {
				start = i + 1
			}
			if line[i] == '-' && (private[line[:i]] || private[line[start:i]]) {
				r.found = append(r.found, span{at + i + 1, at + len(line), maskedPath})
				break
			}
		}
		at = next
	}
}

var isUsualVariable = wordSet("HOME PWD OLDPWD SHELL SHLVL USER LOGNAME HOSTNAME TERM LANG TMPDIR _")

// listsEnvironment knows an environment by its look, whatever has printed it.
func listsEnvironment(output string) bool {
	if !strings.Contains(output, "PATH=") {
		return false
	}
	usual, hasPath := map[string]bool{}, false
	for line := range strings.Lines(output) {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(line, "declare -x "), "export "), "=")
		hasPath = hasPath || name == "PATH" && !strings.Contains(value, "$")
		if isUsualVariable(name) && !strings.Contains(value, "$") {
			usual[name] = true
		}
	}
	return hasPath && len(usual) >= 3
}

package fix

import (
	"path"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/failure"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// spot is where an output shows an error.
type spot struct {
	lines   []failure.Line // all of the output's
	matched []int          // those that say the error
	tests   []string       // that failed with it
	files   []string       // see [filesIn]
}

// spotIn returns nil unless an output holds the error, in a line that tells at least so much.
func (p *Problem) spotIn(output string, s sought, least failure.Kind) *spot {
	if !s.mayBeIn(output) {
		return nil
	}
	at := &spot{lines: failure.Sift(output)}
	for i, line := range at.lines {
		if line.Kind >= least && s.mayBeOf(line.Test) && s.isIn(line.Text) {
			at.matched, at.tests = append(at.matched, i), lists.Union(at.tests, line.Test)
		}
	}
	at.tests = slices.DeleteFunc(at.tests, func(test string) bool { return test == "" })
	if len(at.matched) == 0 {
		return nil
	}
	at.files = filesIn(output)
	if s.isCommon() && !p.isSameCase(s, at) {
		return nil
	}
	return at
}

func (at *spot) line() string { return at.lines[at.matched[0]].Text }

// mayBeOf reports whether the error could be one of a test's. A rare message is the same error in any.
func (s sought) mayBeOf(test string) bool {
	if s.onlyTest {
		return test == s.test
	}
	return test == s.test || test == "" || s.test == "" || !s.isCommon()
}

// isSameCase tells apart the errors that have a common message.
func (p *Problem) isSameCase(s sought, at *spot) bool {
	sameTest := s.test != "" && slices.Contains(at.tests, s.test)
	elsewhere := len(p.files) > 0 && len(at.files) > 0 && !overlap(p.files, at.files)
	lacks := func(m message) bool {
		return !slices.ContainsFunc(at.lines, func(line failure.Line) bool { return m.isIn(line.Text) })
	}
	return (sameTest || !elsewhere) && !slices.ContainsFunc(s.also, lacks)
}

// isChosenBy reports whether a pattern for the names of tests picks one that failed with the error.
func (at *spot) isChosenBy(pattern string) bool {
	pattern = strings.ToLower(pattern)
	if strings.Contains(" "+pattern, " not ") {
		return false
	}
	names := strings.ToLower(strings.Join(at.testLines(), "\n"))
	for choice := range strings.SplitSeq(strings.ReplaceAll(pattern, " or ", "|"), "|") {
		choice = strings.Trim(choice, " ^().*")
		exact, isExact := strings.CutSuffix(choice, "$")
		if isExact && slices.Contains(wordsOf(names), strings.TrimRight(exact, ")")) || choice != "" && strings.Contains(names, choice) {
			return true
		}
	}
	return false
}

// testLines returns the names of the tests that failed with the error, each with its file and groups.
func (at *spot) testLines() (names []string) {
	for _, line := range at.lines {
		if line.Kind == failure.Test && slices.Contains(at.tests, line.Test) {
			name, _, _ := strings.Cut(line.Text, " - ")
			names = append(names, strings.TrimPrefix(strings.TrimPrefix(name, "--- FAIL"), "FAILED"))
		}
	}
	return append(names, at.tests...)
}

// liesIn reports whether the error came from a folder, a package, a file or a test.
func (at *spot) liesIn(part string) bool {
	part = path.Clean(strings.TrimSuffix(part, "..."))
	places := append(at.testLines(), at.excerpt()...)
	for _, i := range at.matched {
		places = append(places, at.lines[i].Text, at.verdictOn(i))
	}
	for _, line := range at.lines {
		if slices.Contains(at.tests, line.Test) && len(filesIn(line.Text)) > 0 { // a frame of the test's
			places = append(places, line.Text)
		}
	}
	for _, place := range places {
		for word := range strings.FieldsFuncSeq(place, func(r rune) bool { return strings.ContainsRune(" \t()", r) }) {
			before, after, found := strings.Cut(word, part)
			if found && !strings.ContainsFunc(lastOf(before)+firstOf(after), func(r rune) bool { return isLetter(r) || r == '_' }) {
				return true
			}
		}
	}
	return false
}

// verdictOn returns the line that names the package or the file of a failure: Go's follows it, and others' come before.
func (at *spot) verdictOn(i int) string {
	isListed := strings.Contains(at.lines[i].Text, "  error  ") // by ESLint, below its file
	for _, line := range slices.Backward(at.lines[:i]) {
		if isListed && !strings.Contains(line.Text, " ") || strings.HasPrefix(line.Text, "FAIL ") || strings.Contains(line.Text, " ERROR collecting ") {
			return line.Text
		}
	}
	for _, line := range at.lines[i:] {
		if strings.HasPrefix(line.Text, "FAIL\t") {
			return line.Text
		}
	}
	return ""
}

func firstOf(text string) string { return text[:min(len(text), 1)] }
func lastOf(text string) string  { return text[max(len(text)-1, 0):] }

// excerpt returns the first line that says the error, with its test, its place and the error lines after it.
func (at *spot) excerpt() (lines []string) {
	const most, near = 6, 8
	first := at.matched[0]
	for i := first - 1; i >= 0; i-- {
		if line := at.lines[i]; line.Kind == failure.Test && line.Test == at.lines[first].Test && at.lines[first].Kind != failure.Test {
			lines = append(lines, strings.Trim(line.Text, "_ "))
			break
		}
	}
	for i := first - 1; i >= max(first-3, 0); i-- {
		if text := at.lines[i].Text; startsWithAny(text, `File "`, "thread '") {
			lines = append(lines, text)
			break
		}
	}
	lines = append(lines, at.lines[first].Text)
	for _, line := range at.lines[first+1 : min(first+1+near, len(at.lines))] {
		if line.Kind == failure.Test || len(lines) == most {
			break
		}
		if line.Kind == failure.Cause || strings.HasPrefix(line.Text, "--> ") {
			lines = lists.Union(lines, line.Text)
		}
	}
	return lines
}

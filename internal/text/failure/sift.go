package failure

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/clip"
)

// Kind says how much a line tells of a failure.
type Kind int

// The kinds of line, from the least telling.
const (
	Plain   Kind = iota
	Verdict      // it says that a run, a package or a file failed
	Hint         // it has a word for trouble
	Test         // it names a test that failed
	Cause        // it is an error message
)

// Line is a line of an output, without the spacing around it.
type Line struct {
	Text string
	Kind Kind
	Test string // the failed test that it names or belongs to, if that is known
}

// Sift returns the lines of an output that are not blank, each with what it tells. [Read] picks
// a few of an output that is whole; this also takes a piece, which may begin anywhere.
// It cuts long lines, so it is not for text that has yet to be masked.
func Sift(output string) (lines []Line) {
	var s sifter
	for raw := range strings.Lines(output) {
		text := clip.Bytes(strings.TrimSpace(raw), longestLine)
		if text == "" {
			continue
		}
		kind := s.kindOf(text, raw[0] == ' ' || raw[0] == '\t')
		lines = append(lines, Line{Text: text, Kind: kind, Test: s.test})
		s.previous = lines[len(lines)-1]
		if startsWith(text, "--> ") && len(lines) > 1 && startsWithRule(lines[len(lines)-2].Text) {
			lines[len(lines)-2].Kind = Cause
		}
	}
	return lines
}

type sifter struct {
	previous  Line
	test      string
	unwinding bool // Python's frames are being listed
}

func (s *sifter) kindOf(line string, indented bool) Kind {
	if startsWith(line, `File "`) && strings.Contains(line, `", line `) {
		s.unwinding = true
		return Plain
	}
	if s.unwinding && indented && !isCause(line) {
		return Plain
	}
	raised := s.unwinding && isRaised(line)
	s.unwinding = false
	name := failedTest(line)
	continues := s.previous.Kind == Cause && strings.HasSuffix(s.previous.Text, ":") && !strings.HasPrefix(line, "Error Trace:")
	switch {
	case name != "":
		s.test = name
		return Test
	case startsWith(line, "=== RUN "):
		s.test = strings.TrimSpace(line[len("=== RUN "):])
		return Plain
	case isVerdict(line), namesFailedTest(line):
		s.test = ""
		return Verdict
	case isPass(line), startsWith(line, "PASS ", "ok "):
		s.test = ""
		return Plain
	case isSource(line):
		return Plain
	case raised, continues, isGoTestMessage(line), isListedProblem(line), s.previous.Text == "* What went wrong:":
		return Cause
	case isBanner(line):
		return Plain
	case isCause(line), isOtherCause(line), isComparison(line):
		return Cause
	case hasTroubleWord(line), SoundsWrong(line):
		return Hint
	}
	return Plain
}

// isRaised recognises "shop.SoldOut: no stock" below the frames of a traceback.
func isRaised(line string) bool {
	name, _, _ := strings.Cut(line, ": ")
	return !strings.Contains(name, " ") && !isBanner(line)
}

// isSource recognises a frame of a stack, and the code that a tool quotes beside its number.
func isSource(line string) bool {
	rest := strings.TrimLeft(line, digits+"> ")
	return startsWith(rest, "| ") || startsWith(line, "at ", "throw ", "raise ", "except ")
}

// isOtherCause recognises the messages that [Read] has no need of, since a better line comes with them.
func isOtherCause(line string) bool {
	head, _, found := strings.Cut(line, ": ")
	return startsWith(line, "Cannot find module ", "Uncaught ", "assertion `", "assertion failed", "ERROR  ", "FATAL: ") ||
		startsWith(line, "thread '") && strings.Contains(line, " panicked at ") || found && isException(strings.Trim(head, "[]"))
}

// failedTest returns the name of the test that a line reports or heads, without its file and its groups.
func failedTest(line string) string {
	switch {
	case startsWith(line, "_") && strings.HasSuffix(line, "_") && strings.Contains(line, "_ ") && !strings.Contains(line, " ERROR collecting "):
		line = strings.Trim(line, "_ ")
		line = line[strings.LastIndexByte(line, ' ')+1:]
		function, _, _ := strings.Cut(line, "[")
		line = line[strings.LastIndexByte(function, '.')+1:]
	case startsWith(line, "---- ") && strings.HasSuffix(line, " stdout ----"):
		line = strings.TrimSuffix(line[len("---- "):], " stdout ----")
	case startsWith(line, "● "):
		if line == "● Console" || line == "● Test suite failed to run" {
			return ""
		}
	case startsWith(line, "FAIL ") && !strings.Contains(line, " > "), isVerdict(line):
		return ""
	case !namesFailedTest(line) && (!startsWith(line, "ERROR ") || !strings.Contains(line, ".py::")):
		return ""
	}
	if rest, ok := strings.CutSuffix(line, "ms"); ok && startsWith(line, "× ") {
		line = strings.TrimRight(rest, digits)
	}
	if rest, ok := strings.CutPrefix(line, "not ok "); ok {
		line = strings.TrimLeft(rest, digits+" -")
	}
	for _, lead := range []string{"--- FAIL:", "FAIL:", "FAILED ", "ERROR:", "test ", "● ", "✖ ", "✕ ", "× "} {
		line = strings.TrimPrefix(line, lead)
	}
	for _, end := range []string{" - ", " (", " ... ", " FAILED"} {
		line, _, _ = strings.Cut(line, end)
	}
	for _, separator := range []string{"::", " › ", " > "} {
		parts := strings.Split(line, separator)
		line = parts[len(parts)-1]
	}
	return strings.TrimSpace(line)
}

// SoundsWrong reports whether a text has a phrase, a name or a code that hardly occurs but in an error.
func SoundsWrong(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), namesError) || contains(strings.ToLower(text),
		"connection refused", "connection reset", "permission denied", "access denied", "no such ", "not found", "timed out", "deadline exceeded",
		"cannot find", "cannot read", "cannot use", "cannot import", "could not ", "unable to ", "failed to ", "is not defined", "undefined:",
		"undefined reference", "is not a function", "is not assignable", "has no attribute", "no module named", "does not exist", "already in use",
		"already exists", "out of range", "out of memory", "segmentation fault", "nil pointer", "unexpected token", "unexpected eof", "broken pipe",
		"not permitted", "syntax error", "and not used", "mismatched types", "is locked", "constraint failed", "no space left", "too many open files")
}

// namesError recognises KeyError, ECONNREFUSED, ERR_REQUIRE_ESM, TS2322 and E0308.
func namesError(word string) bool {
	word = strings.Trim(word, "`'\"[]():,.?")
	name := word[strings.LastIndexByte(word, '.')+1:]
	if name == "" || name[0] < 'A' || name[0] > 'Z' || name == "Error" || name == "Exception" {
		return false
	}
	number := strings.TrimLeft(name, "TSEC")
	isCode := len(number) == 4 && strings.Trim(number, digits) == ""
	return isCode || isException(name) || startsWith(name, "ERR_", "ECONN", "EADDR", "ENOENT", "EACCES", "EPERM", "ENOTFOUND", "ETIMEDOUT", "ERESOLVE", "SIGSEGV")
}

// Passed reports whether a test runner or build tool says that its run passed, and nothing that it failed.
func (r *Report) Passed() bool { return r.passed && !r.Declared }

// Package failure finds, in a program's output, the lines that say what went wrong.
package failure

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxCauses = 3
	// longestLine leaves out minified code and data. A line is never cut, since that could halve a secret before it is masked.
	longestLine = 1000
)

// Report is what an output says of a failure.
type Report struct {
	// Declared is set if a test runner or build tool says that the run failed.
	Declared bool

	passed  bool     // one says that it passed
	subject string   // the first test that failed
	causes  []string // the first messages of a compiler, linter, test or exception
	hint    string   // the first line that has a word for trouble
	verdict string   // the first line that says only that something failed
	opening string   // the first line that is no banner
}

// Shown reports whether the output shows a failure, even if the status is not known.
// Error messages alone do not count in a run that is said to have passed.
func (r *Report) Shown() bool {
	return r.Declared || len(r.causes) > 0 && !r.passed
}

// Line says what went wrong, in a few of the output's lines that are joined into one.
func (r *Report) Line() string {
	lines := r.causes
	repeated := slices.ContainsFunc(lines, func(cause string) bool { return strings.HasSuffix(r.subject, cause) })
	if len(lines) == 0 && r.hint != "" {
		lines = []string{r.hint}
	}
	if repeated {
		return r.subject
	}
	if r.subject != "" {
		lines = slices.Concat([]string{r.subject}, lines)
	}
	return cmp.Or(strings.Join(lines, " … "), r.verdict, r.opening)
}

// Read goes through an output that has no colours.
func Read(output string) *Report {
	var r reader
	for raw := range strings.Lines(output) {
		line := strings.TrimSpace(raw)
		if line != "" && len(line) <= longestLine {
			r.read(line, raw[0] == ' ' || raw[0] == '\t')
			r.previous = line
		}
	}
	if !r.Declared && r.subject == "" && r.traceback {
		r.subject = tracebackHeading
	}
	return &r.Report
}

const tracebackHeading = "Traceback (most recent call last):"

// reader keeps what a line can only be understood by.
type reader struct {
	Report
	previous  string
	file      string   // the last line that is not indented, under which ESLint lists a file's problems
	logged    []string // by the Go test that is running, which may yet pass
	failing   bool     // Go has named a failed test, whose messages follow
	traceback bool
	unwinding bool // Python's frames are being listed
	open      bool // the last cause ends in a colon, so the next line finishes it
	fresh     bool // the previous line is the last cause
}

func (r *reader) read(line string, indented bool) {
	open, fresh := r.open, r.fresh
	r.open, r.fresh = false, false
	switch {
	case isVerdict(line):
		r.Declared, r.verdict = true, cmp.Or(r.verdict, line)
		r.keepLogged()
	case namesFailedTest(line):
		r.Declared, r.failing, r.subject = true, true, cmp.Or(r.subject, line)
		r.keepLogged()
	case isPass(line):
		r.passed, r.failing, r.logged = true, false, nil
	case strings.HasPrefix(line, "=== "):
		r.failing, r.logged = false, nil
	case line == tracebackHeading && !indented:
		r.traceback, r.unwinding = true, true
	case r.unwinding: // the frames are indented, and the exception is not
		r.unwinding = indented
		if !indented {
			r.add(line)
		}
	case indented && isGoTestMessage(line):
		r.log(line)
	case strings.HasPrefix(line, "--> "):
		r.locate(line[len("--> "):], fresh)
	case indented && isListedProblem(line):
		r.add(r.file + ":" + strings.Join(strings.Fields(line), " "))
	case isBanner(line):
	case isCause(line), r.previous == "* What went wrong:", r.subject != "" && isComparison(line):
		r.add(line)
	case open:
		r.causes[len(r.causes)-1] += " " + squeeze(line)
	default:
		r.opening = cmp.Or(r.opening, line)
		if r.hint == "" && hasTroubleWord(line) {
			r.hint = line
		}
	}
	if !indented {
		r.file = line
	}
}

func (r *reader) add(line string) {
	if len(r.causes) == maxCauses {
		return
	}
	line = squeeze(line)
	if !slices.Contains(r.causes, line) {
		r.causes, r.fresh, r.open = append(r.causes, line), true, strings.HasSuffix(line, ":")
	}
}

// log takes a Go test's message. With -v it comes before the line that says how the test went.
func (r *reader) log(line string) {
	switch {
	case strings.HasSuffix(line, ":"): // testify's own lines follow
	case r.failing:
		r.add(line)
	case len(r.logged) < maxCauses:
		r.logged = append(r.logged, line)
	}
}

func (r *reader) keepLogged() {
	for _, line := range r.logged {
		r.add(line)
	}
	r.logged = nil
}

// locate takes the place that rustc and Ruff print below a message.
func (r *reader) locate(place string, fresh bool) {
	if !fresh && startsWithRule(r.previous) {
		r.add(r.previous)
		fresh = r.fresh
	}
	if fresh {
		r.causes[len(r.causes)-1] += " (" + place + ")"
	}
	r.open, r.fresh = false, false
}

func squeeze(line string) string { return strings.Join(strings.Fields(line), " ") }

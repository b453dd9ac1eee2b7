package fix

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/failure"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	// maxPaste is how much of a text's two ends is read, in bytes.
	maxPaste = 1 << 20
	// maxMessages is how many of a paste's lines are looked for.
	maxMessages = 4
	// maxLines is how many of its less telling lines are considered.
	maxLines = 100
	// maxQueryWords is the index's limit.
	maxQueryWords = 1000
)

// Problem is a query, read as the error that it may be.
type Problem struct {
	text     string
	messages []sought // the most telling first
	files    []string // see [filesIn]
	sure     bool     // the text alone shows that it is an error
	asked    bool     // it asks how something was fixed
}

// sought is a message of the query, with the test that it came from, if that is known.
type sought struct {
	message
	test     string
	onlyTest bool      // the query names the test, and not what went wrong
	also     []message // the lines that must come with a common one: the values that a test compared
}

// Read takes any text. One that is no error costs a look at its words.
func Read(text string) *Problem {
	rest, asked := withoutQuestion(unframed(clip.Ends(text, maxPaste)))
	lines := failure.Sift(rest)
	isOutput := len(lines) > 1 || slices.ContainsFunc(lines, isTelling)
	isPiece := len(lines) == 1 && failure.SoundsWrong(rest) && !isQuestion(rest)
	p := &Problem{text: text, asked: asked}
	if isOutput {
		p.messages = telling(lines)
	}
	if len(lines) == 1 && (asked || isPiece && !isOutput) {
		p.messages = append(p.messages, readings(lines[0].Text, asked)...)
	}
	p.messages = distinct(p.messages)
	p.sure = len(p.messages) > 0 && (isOutput || isPiece)
	if p.sure {
		p.files = filesIn(rest)
	}
	return p
}

// isTelling leaves out a line such as "Expected delivery date", which is an error only among others.
func isTelling(line failure.Line) bool {
	return line.Kind == failure.Test || line.Kind == failure.Cause && (strings.ContainsAny(line.Text, ":(") || strings.HasPrefix(line.Text, "E "))
}

// Query returns the text for an ordinary search: itself or, if that is too long, its most telling line.
func (p *Problem) Query() string {
	if len(p.messages) == 0 || countWords(p.text) <= maxQueryWords {
		return p.text
	}
	return p.messages[0].query()
}

// countWords counts no fewer than the index does.
func countWords(text string) (count int) {
	inWord := false
	for _, r := range text {
		isPart := unicode.IsLetter(r) || unicode.IsDigit(r)
		if isPart && (!inWord || r > unicode.MaxLatin1 && !unicode.IsUpper(r) && !unicode.IsLower(r)) {
			count++
		}
		inWord = isPart
	}
	return count
}

// frame matches what a CI job or a container puts before each line of a program's.
var frame = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(([^\t]+\t){2})?\d{4}-\d\d-\d\dT[\d:.]+Z (##\[error\])?|^[a-z][\w.-]*[-_]\d+ +\| |^#\d+ \d+\.\d+ `)
})

// unframed returns a paste as its program wrote it, without colours.
func unframed(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		line = term.Clean(strings.ReplaceAll(line[strings.LastIndexByte(line, '\r')+1:], "\x1b[K", ""))
		if containsAny(line, "Z ", "| ", "#") {
			line = line[len(frame().FindString(line)):]
		}
		if len(line) > longestLine { // as when a shell has joined the lines
			line = fromException(line)
		}
		if !strings.HasPrefix(line, "```") {
			b.WriteString(line + "\n")
		}
	}
	return strings.TrimSpace(b.String())
}

// telling picks a paste's error messages or, if it has none, its failed tests or its complaints.
func telling(lines []failure.Line) []sought {
	var rare, common, tests, hints []sought
	for _, line := range lines {
		switch line.Kind {
		case failure.Cause, failure.Test:
			s := sought{message: newMessage(causeIn(line)), test: line.Test}
			switch {
			case len(s.words) == 0:
			case s.isCommon():
				common = append(common, s)
			default:
				rare = distinct(append(rare, s))
			}
			if line.Kind == failure.Test {
				tests = append(tests, sought{message: newMessage(line.Test), test: line.Test, onlyTest: true})
			}
		case failure.Hint:
			if len(hints) < maxLines && len(strings.Fields(line.Text)) > 1 {
				hints = append(hints, sought{message: newMessage(line.Text)})
			}
		}
		if len(rare) == maxMessages || len(common)+len(tests) > maxLines {
			break
		}
	}
	if len(rare)+len(common) > 0 {
		return append(rare, withValues(common)...)
	}
	// Of lines that only have a word for trouble, those that sound most like an error come first.
	slices.SortStableFunc(hints, func(a, b sought) int { return score(failure.SoundsWrong(b.text)) - score(failure.SoundsWrong(a.text)) })
	return append(tests, hints...)
}

// causeIn returns a line's error message. pytest gives one after the name of the test.
func causeIn(line failure.Line) string {
	if line.Kind == failure.Cause {
		return line.Text
	}
	if _, cause, _ := strings.Cut(line.Text, " - "); startsWithAny(line.Text, "FAILED ", "ERROR ") {
		return cause
	}
	return ""
}

// withValues makes one of the first few common lines of each test.
func withValues(common []sought) (joined []sought) {
	const most = 3
	tests, ofTest := lists.Group(common, func(s sought) string { return s.test })
	for _, test := range tests {
		first := ofTest[test][0]
		for _, s := range ofTest[test][1:min(len(ofTest[test]), most+1)] {
			first.also = append(first.also, s.message)
		}
		joined = append(joined, first)
	}
	return joined
}

func distinct(all []sought) (kept []sought) {
	for _, s := range all {
		same := func(other sought) bool {
			return slices.Equal(s.words, other.words) && (s.test == other.test || !s.isCommon()) && (!s.scattered || other.scattered)
		}
		if len(s.words) > 0 && len(kept) < maxMessages && !slices.ContainsFunc(kept, same) {
			kept = append(kept, s)
		}
	}
	return kept
}

var placePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([^\s"'(/\\]+\.[a-zA-Z]{1,6})(:\[?\d|\(\d+,|", line \d|::)`)
})

// filesIn returns the names of the project's files to which an output points.
func filesIn(output string) (names []string) {
	const most, longestLine = 50, 500
	for line := range strings.Lines(output) {
		isLibrary := containsAny(line, "node_modules", "site-packages", "/lib/python", "/go/src/", "/pkg/mod/", "/rustc/", "/.cargo/")
		if isLibrary || len(line) > longestLine || len(names) >= most || !containsAny(line, ":", ", line ") || !strings.Contains(line, ".") {
			continue
		}
		for _, match := range placePattern().FindAllStringSubmatch(line, -1) {
			names = lists.Union(names, match[1])
		}
	}
	return names
}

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
	// maxQueryWords is the index's limit.
	maxQueryWords = 1000
)

// Problem is a query, read as the error that it may be.
type Problem struct {
	text     string
	messages []sought // the most telling first
	files    []string // see [filesIn]
	sure     bool     // the text alone shows that it is an error, or asks for a fix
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
	p := &Problem{text: text}
	plain := unframed(clip.Ends(text, maxPaste))
	rest, asked := withoutQuestion(plain)
	lines := failure.Sift(rest)
	p.sure = asked || failure.SoundsWrong(rest) && isFragment(rest) || slices.ContainsFunc(lines, isTelling)
	switch {
	case len(lines) > 1 || p.sure && !asked:
		p.messages, p.files = telling(lines), filesIn(rest)
		p.sure = p.sure || len(p.messages) > 0
	case asked:
		p.messages = readings(rest)
	}
	if len(lines) == 1 && !asked && p.sure {
		p.messages = append(p.messages, readings(rest)...)
	}
	p.messages = slices.DeleteFunc(p.messages, func(s sought) bool { return len(s.words) == 0 })
	p.messages = distinct(p.messages)
	return p
}

// isFragment tells a piece of an error from a question that happens to hold one's words.
func isFragment(text string) bool {
	first, _, _ := strings.Cut(strings.ToLower(text), " ")
	return !slices.Contains([]string{"what", "why", "when", "where", "which", "who", "how", "did", "do", "does", "is", "was"}, first) ||
		strings.Contains(text, ": ")
}

// isTelling leaves out a line such as "Expected delivery date", which is an error only among others.
func isTelling(line failure.Line) bool {
	return line.Kind == failure.Test || line.Kind == failure.Cause && strings.ContainsAny(line.Text, ":(=")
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
		if !strings.HasPrefix(line, "```") {
			b.WriteString(line + "\n")
		}
	}
	return strings.TrimSpace(b.String())
}

// question matches the ways to ask for a fix, before an error or after it.
var question = sync.OnceValue(func() *regexp.Regexp {
	const (
		it    = `( (this|that|it|these)( one| error| errors| problem| issue| bug| failure)?\b)?( (before|last time|again|earlier|previously)\b)?`
		asks  = `\b(how|what|where|when|who|did|have|has)( (did|do|does|have|has|had|was|were|is|can|to|we|i|you|they|ever|already|the|this|that|it))* `
		fixes = `(fix(ed|es)?|solved?|resolved?|solution|g[eo]t rid of|work(ed)? around|seen|hit|run into)\b( (for|to))?`
	)
	return regexp.MustCompile(`(?i)` + asks + fixes + it + ` ?[?:]*|(이거 |이 에러 |이 오류 )?어떻게 (고쳤|해결했)\S*`)
})

func withoutQuestion(text string) (rest string, asked bool) {
	if !containsAny(strings.ToLower(text), "fix", "solv", "solution", " rid ", " around", " seen", " hit ", " run into", "어떻게") {
		return text, false
	}
	// A question stands in the first line or the last, and an error's own advice is none.
	first, _, _ := strings.Cut(text, "\n")
	for _, from := range []int{0, strings.LastIndexByte(text, '\n') + 1} {
		line := text[from:]
		if from == 0 {
			line = first
		}
		if at := question().FindStringIndex(line); at != nil {
			return strings.Trim(text[:from+at[0]]+" "+text[from+at[1]:], " \n?,—"), true
		}
	}
	return text, false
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
			if len(hints) < maxMessages && len(strings.Fields(line.Text)) > 1 {
				hints = append(hints, sought{message: newMessage(line.Text)})
			}
		}
		if len(rare) == maxMessages || len(common)+len(tests) > 100 {
			break
		}
	}
	if len(rare)+len(common) > 0 {
		return append(rare, withValues(common)...)
	}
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

// readings returns what one line of a person's may mean: what they quote, all of it,
// what comes before "when I run it", and last its words in any order.
func readings(line string) (all []sought) {
	add := func(m message) {
		if len(m.words) > 1 || len(m.words) == 1 && isName(m.text) {
			all = append(all, sought{message: m})
		}
	}
	for _, mark := range []string{"`", `"`} {
		if parts := strings.Split(line, mark); len(parts) == 3 && len(strings.Fields(parts[1])) > 1 {
			add(newMessage(parts[1]))
		}
	}
	add(newMessage(line))
	for _, word := range []string{" when ", " while ", " after ", " again", " before", " last ", " in the ", " on the ", " from the "} {
		line, _, _ = strings.Cut(line, word)
	}
	add(newMessage(line))
	described := newMessage(line)
	described.scattered = true
	described.words = slices.DeleteFunc(described.words, func(word string) bool {
		return slices.Contains([]string{
			"the", "a", "an", "that", "this", "on", "in", "for", "with", "about", "of", "our", "my", "i", "we", "get", "got", "getting",
			"error", "errors", "bug", "issue", "problem", "failure", "failing",
		}, word)
	})
	add(described)
	return all
}

// isName tells KeyError and test_total from a word such as "build".
func isName(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		return strings.ContainsFunc(word[1:], func(r rune) bool { return r == '_' || 'A' <= r && r <= 'Z' })
	})
}

func distinct(all []sought) (kept []sought) {
	for _, s := range all {
		same := func(other sought) bool {
			return slices.Equal(s.words, other.words) && (s.test == other.test || !s.isCommon()) && (!s.scattered || other.scattered)
		}
		if len(kept) < maxMessages && !slices.ContainsFunc(kept, same) {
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

package fix

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// gap stands where a line had something that differs from run to run.
const gap = "\x00"

// maxFields is how many words of a message count. A longer one may have been cut.
const maxFields = 40

// The patterns are for text in lower case.
var (
	pathPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("[^\\s'\"`(\\[<=,]*[/\\\\][^\\s'\"`)\\]>,:]*") })
	// changing matches addresses, ids, places in files, times and timings.
	changing = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b\d{4}[-/]\d\d[-/]\d\d(t[\d:.+z-]+)?|\b\d\d?:\d\d:\d\d([.,]\d+)?|\b0x[0-9a-f]+|\b[0-9a-f]{8}(-[0-9a-f]{4,12}){4}|` +
			`\b[0-9a-f]{7,}\b|(\b\d+(\.\d+){3}|\blocalhost\b|\[?::1\b\]?)(:\d+)?|(:\d+)+\b|[(\[]\d+,\d+[)\]]|` +
			`\b(line|column|position|char|goroutine|pid|errno) \d+|\b(\d+[hm])*\d+(\.\d+)? ?(ns|µs|ms|s|secs?|seconds)\b|\b\d{4,}\b`)
	})
	// preamble matches what a tool, a log or a shell puts before a message, such as its place.
	preamble = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\s*(e\s\s|npm (error|err!)|\[error\]|vet:|uncaught |caused by:|\S*\b(ba|z|da)?sh:( line \d+:| \d+:)?|` +
			`\S+\.\w+((:\d+)+|:?[(\[]\d+,\d+[)\]]):?( -)?\s|\d+:\d+\s|(error|fatal)\s+\[[^\]]*\]|` +
			`\[?\d{4}[-/]\d\d[-/]\d\d[ t][\d:.,+z-]+\]?(\s+((error|fatal|critical|warn|warning)\b:?|\[[^\]]*\]))*))+`)
	})
)

// message is what stays the same when an error comes again.
type message struct {
	text      string   // as it was given
	words     []string // in lower case
	phrases   []string // the stretches between its gaps
	scattered bool     // the words are a description, and may stand anywhere in a line
}

func newMessage(text string) message {
	m := message{text: text}
	line := strings.ToLower(fromException(text))
	line = line[len(preamble().FindString(line)):]
	if whole, isCut := strings.CutSuffix(line, "..."); isCut { // pytest cuts its summary inside a word
		line = whole[:strings.LastIndexByte(whole, ' ')+1]
	}
	if fields := strings.Fields(line); len(fields) > maxFields {
		line = strings.Join(fields[:maxFields], " ")
	}
	line = steady(line)
	m.words = wordsOf(line)
	for stretch := range strings.SplitSeq(line, gap) {
		if len(wordsOf(stretch)) > 0 {
			m.phrases = append(m.phrases, stretch)
		}
	}
	return m
}

// fromException drops what a log or a person has put before "KeyError: …", and the exception's package.
func fromException(line string) string {
	for _, ending := range []string{"Error: ", "Exception: "} {
		if at := strings.Index(line, ending); at >= 0 {
			return line[strings.LastIndexAny(line[:at], " \t.[('\"`")+1:]
		}
	}
	return line
}

// steady puts a gap for all that depends on the machine or the moment.
func steady(line string) string {
	if strings.ContainsAny(line, `/\`) {
		line = pathPattern().ReplaceAllStringFunc(line, withoutFolders)
	}
	if strings.ContainsAny(line, "0123456789") || strings.Contains(line, "localhost") {
		line = changing().ReplaceAllString(line, gap)
	}
	return line
}

// withoutFolders keeps the last name of a path, and all of a package's name such as @babel/core.
func withoutFolders(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	isFile := strings.Contains(name, ".")
	isRooted := strings.ContainsAny(path[:1], `/\.~`) || strings.Contains(path, ":")
	switch {
	case !isFile && (strings.Contains(path, "/tmp") || strings.Contains(path, "/var/folders/")):
		return gap
	case isFile, isRooted:
		return gap + name
	}
	return path
}

// wordsOf keeps price_cents, lodash-es and os.path whole, which are other things than their beginnings.
func wordsOf(text string) (words []string) {
	const joiners = "_-."
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isLetter(r) && !strings.ContainsRune(joiners, r) }) {
		if strings.ContainsFunc(word, isLetter) {
			words = append(words, strings.Trim(word, "-."))
		}
	}
	return words
}

func isLetter(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.M) }

// mayBeIn is a cheap look at a text of any length.
func (m message) mayBeIn(text string) bool {
	text = strings.ToLower(text)
	return len(m.words) > 0 && !slices.ContainsFunc(m.words, func(word string) bool { return !strings.Contains(text, word) })
}

// isIn reports whether a line says the message.
func (m message) isIn(line string) bool {
	if !m.mayBeIn(line) {
		return false
	}
	has := " " + strings.Join(wordsOf(steady(strings.ToLower(line))), " ") + " "
	lacks := func(words string) bool {
		return !strings.Contains(has, " "+words+" ") && !strings.Contains(has, "."+words+" ")
	}
	if m.scattered {
		return !slices.ContainsFunc(m.words, lacks)
	}
	return !lacks(strings.Join(m.words, " "))
}

// query asks the index for the entries that may hold the message.
func (m message) query() string {
	if m.scattered {
		return strings.Join(lists.Map(m.words, quoted), " ")
	}
	return strings.Join(lists.Map(m.phrases, quoted), " ")
}

func quoted(phrase string) string {
	return `"` + strings.NewReplacer(`"`, " ", "“", " ", "”", " ", "*", " ").Replace(phrase) + `"`
}

// isCommon reports whether many errors say just this, so that only their test or their place tells them apart.
func (m message) isCommon() bool {
	text := " " + strings.Join(m.words, " ")
	compares := strings.Contains(text, " got") && (strings.Contains(text, " want") || strings.Contains(text, " expected"))
	return len(m.words) < 2 || compares ||
		startsWithAny(text, " assert", " expect", " received", " actual", " left", " right", " error expect", " error not equal", " error should be", " thread ") ||
		containsAny(text, "nil pointer", "out of range", "segmentation fault", "mismatched types", "cannot find symbol", "invalid syntax",
			"exit code", "exit status", "command failed", "unexpected error", "data race", "expected values to be")
}

func startsWithAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(one string) bool { return slices.Contains(b, one) })
}

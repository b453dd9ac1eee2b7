package redact

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A detector looks for a secret around one of its keywords, which it is given
// the bounds of. It returns the position up to which it need not be asked again.
//
// To keep a scan linear, a detector reads a bounded stretch, or else returns
// the end of what it read.
type detector struct {
	keywords []string
	detect   func(t *scan, start, end int) (done int)
}

type detectorSet struct {
	detectors []detector
	keywords  []string
	owners    []int // by keyword: its detector
	index     *keywordIndex
}

var builtIn = sync.OnceValue(newDetectorSet)

func newDetectorSet() *detectorSet {
	set := &detectorSet{detectors: []detector{
		{strings.Fields(nameKeywords), (*scan).assignment},
		{labelKeywords(), (*scan).labelled},
		{strings.Fields("authorization"), (*scan).authorization},
		{strings.Fields("bearer"), (*scan).bearer},
		{strings.Fields("auth=( basicauth("), (*scan).loginPair},
		{strings.Fields("htpasswd"), (*scan).htpasswd},
		{strings.Fields("cookie"), (*scan).cookies},
		{strings.Fields("://"), (*scan).urlPassword},
		{strings.Fields("@tcp( @unix("), (*scan).dsnPassword},
		{strings.Fields("eyj"), (*scan).webToken},
		{strings.Fields(":aa"), (*scan).botToken},
		{[]string{"private key", "private-lines:"}, (*scan).privateKey},
		{strings.Fields(keyStarts), (*scan).bareKey},
		{[]string{"kind: secret"}, (*scan).kubernetesSecret},
		{[]string{"identified "}, (*scan).sqlPassword},
		{[]string{"echo ", "echo\t", "printf ", "print ", "yes ", "write-output "}, withinReach((*scan).printed)},
		{[]string{`" |`, "' |"}, withinReach((*scan).pipedString)},
		{[]string{"<<"}, withinReach((*scan).hereText)},
	}}
	set.detectors = slices.Concat(set.detectors, terminalDetectors(), outputDetectors(), programDetectors(), vendorDetectors(), gitleaksDetectors())
	for i, d := range set.detectors {
		for _, keyword := range d.keywords {
			set.keywords, set.owners = append(set.keywords, keyword), append(set.owners, i)
		}
	}
	set.index = newKeywordIndex(set.keywords)
	return set
}

// scan is one search of a text for secrets.
type scan struct {
	text     string
	cuts     cuts
	found    []span
	codes    []terminalCode
	suspect  bool // it has something that a line's number or name may have kept from being read as a secret
	tableEnd int  // up to where tables have been read
}

func scanText(v view) scan {
	set := builtIn()
	var t *scan    // most texts hold no keyword, and need none
	var done []int // by detector
	for keyword, end := range set.index.in(v.text) {
		if t == nil {
			t = &scan{text: v.text, cuts: v.cuts}
		}
		owner, start := set.owners[keyword], end-len(set.keywords[keyword])
		if done != nil && start < done[owner] {
			continue
		}
		if upTo := set.detectors[owner].detect(t, start, end); upTo > end {
			if done == nil {
				done = make([]int, len(set.detectors))
			}
			done[owner] = upTo
		}
	}
	if t == nil {
		return scan{text: v.text, cuts: v.cuts}
	}
	return *t
}

// mask records a secret and returns its end.
func (t *scan) mask(start, end int) int {
	t.found = append(t.found, span{start, end, Mask})
	return end
}

// isMasked reports whether the latest secret covers [start, end), which spares an expression its run.
func (t *scan) isMasked(start, end int) bool {
	last := len(t.found) - 1
	return last >= 0 && t.found[last].start <= start && end <= t.found[last].end
}

// at returns the byte at i, or 0 outside the text.
func (t *scan) at(i int) byte {
	if i < 0 || i >= len(t.text) {
		return 0
	}
	return t.text[i]
}

// has reports whether the text goes on with s at i, in any case.
func (t *scan) has(i int, s string) bool {
	return i >= 0 && i+len(s) <= len(t.text) && strings.EqualFold(t.text[i:i+len(s)], s)
}

// which returns the first of the options that the text goes on with at i, or "".
func (t *scan) which(i int, options ...string) string {
	for _, option := range options {
		if t.has(i, option) {
			return option
		}
	}
	return ""
}

// unbounded lets a run go on to the end of the text.
const unbounded = 1 << 30

// skip returns the end of the run of up to limit bytes of a class that starts at i.
func (t *scan) skip(i, limit int, class func(byte) bool) int {
	for end := i + min(limit, len(t.text)-i); i < end && class(t.text[i]); {
		i++
	}
	return i
}

// skipBack returns the start of the run of up to limit bytes of a class that ends at i.
func (t *scan) skipBack(i, limit int, class func(byte) bool) int {
	for start := max(0, i-limit); i > start && class(t.text[i-1]); {
		i--
	}
	return i
}

// skipBlanks also passes the spaces of French and CJK typography.
func (t *scan) skipBlanks(i int) int {
	i = t.skip(i, 64, isBlank)
	if isASCII(t.at(i)) {
		return i
	}
	rest := t.text[i:min(len(t.text), i+64)]
	return i + len(rest) - len(strings.TrimLeft(rest, " \t\u00a0\u202f\u3000"))
}

// lineBefore returns the last stretch of the line before i.
func (t *scan) lineBefore(i int) string {
	before := t.text[max(0, i-200):i]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

func (t *scan) lineEnd(i int) int { return t.skip(i, unbounded, isInLine) }

// startsWord reports whether a word can start at i: also straight after an
// escape such as \n, %3D or a terminal's colour code.
func (t *scan) startsWord(i int) bool {
	if !isAlnum(t.at(i-1)) || t.at(i-2) == '\\' || t.at(i-3) == '%' || t.has(i-6, `\u`) {
		return true
	}
	_, afterCode := slices.BinarySearch(t.cuts.joints, i)
	return afterCode
}

func isASCII(c byte) bool   { return c < utf8.RuneSelf }
func isDigit(c byte) bool   { return '0' <= c && c <= '9' }
func isLower(c byte) bool   { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool   { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool  { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool   { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool     { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isIdent(c byte) bool   { return isAlnum(c) || c == '_' }
func isName(c byte) bool    { return isIdent(c) || c == '-' }
func isDotted(c byte) bool  { return isName(c) || c == '.' }
func isBase64(c byte) bool  { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isToken(c byte) bool   { return isDotted(c) || isBase64(c) || c == '~' || c == '%' }
func isBlank(c byte) bool   { return c == ' ' || c == '\t' }
func isSpace(c byte) bool   { return c <= ' ' }
func isVisible(c byte) bool { return ' ' < c && c < 0x7f }
func isInLine(c byte) bool  { return c != '\n' && c != '\r' }
func isQuote(c byte) bool   { return c == '"' || c == '\'' || c == '`' }

// isWide reports whether r is CJK or typographic, and so may follow a word without a blank.
func isWide(r rune) bool { return r >= 0x2000 }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func all(s string, class func(byte) bool) bool {
	for i := range len(s) {
		if !class(s[i]) {
			return false
		}
	}
	return true
}

func some(s string, class func(byte) bool) bool {
	return !all(s, func(c byte) bool { return !class(c) })
}

// anyOf reports whether a test such as [strings.HasSuffix] holds for s and any of the parts.
func anyOf(test func(s, part string) bool, s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return test(s, part) })
}

// wordSet returns a test for the words in list, which builds its table on first use.
func wordSet(list string) func(string) bool {
	set := sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
		return set
	})
	return func(word string) bool { return set()[word] }
}

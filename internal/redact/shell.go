package redact

import "strings"

// A command may be cut short or stand in a sentence, which a shell's parser
// would refuse. These limits bound what is read in its place.
const (
	maxShellWords   = 48
	maxShellWordLen = 8 << 10
	maxCommandHead  = 400
	maxRedirections = 7 // counted in "<"
)

// withinReach hides from a detector what is far away, or follows a crowd of its
// keyword. Commands nest, so it cannot skip what it has read, and this keeps it linear.
func withinReach(detect func(t *scan, start, end int) int) func(t *scan, start, end int) int {
	const crowd, near, far = 8, 2 << 10, 64 << 10
	return func(t *scan, start, end int) int {
		whole, reach := t.text, end
		limit := min(len(whole), end+near)
		for range crowd {
			next := strings.Index(whole[reach:limit], whole[start:end])
			if next < 0 {
				reach = min(len(whole), end+far)
				break
			}
			reach += next + end - start
		}
		t.text = whole[:reach]
		done := detect(t, start, end)
		t.text = whole
		return done
	}
}

// word is a word of a shell command, with its quotes.
type word struct{ start, end int }

// command is a simple command, and the operator that ends it.
type command struct {
	words    []word
	operator string // such as "|", "&&" or ")"; empty if nothing can follow
	end      int    // of the operator
}

func (c command) pipes() bool { return c.operator == "|" || c.operator == "|&" || c.operator == `\|` }

// command reads up to limit words from i on.
func (t *scan) command(i, limit int) command {
	var c command
	for len(c.words) < limit {
		i = t.skipToArgument(i)
		c.operator = t.shellOperator(i)
		if c.operator != "" {
			c.end = i + len(c.operator)
			break
		}
		end := t.wordEnd(i)
		if end == i || t.at(i) == '#' && t.at(i+1) <= ' ' {
			break
		}
		c.words, i = append(c.words, word{i, end}), end
		if isQuote(t.at(t.skip(end, 7, isBackslash))) {
			break
		}
	}
	return c
}

func (t *scan) shellOperator(i int) string {
	if t.has(i, `\| `) { // in a Markdown table
		return `\|`
	}
	if !oneOf(t.at(i), "|&;()}\r\n") {
		return ""
	}
	return t.which(i, "||", "|&", "&&", "\r\n", t.text[i:i+1])
}

// wordEnd returns the end of the word at start. A quote that closes a string
// around the whole command ends it too.
func (t *scan) wordEnd(start int) int {
	i, limit := start, min(len(t.text), start+maxShellWordLen)
	for i < limit {
		c, next := t.text[i], t.at(i+1)
		quote := t.skip(i, 7, isBackslash)
		switch {
		case c == '\\' && t.at(i-1) == '\'' && next == '\'':
			i += 2
		case isQuote(t.at(quote)):
			closes := i > start && (t.at(quote) == '`' || isAlnum(t.at(i-1)) && !isAlnum(t.at(quote+1)))
			if closes {
				return i
			}
			end := t.quoteEnd(i, quote+1)
			if end == 0 && !isAlnum(t.at(quote+1)) {
				return i
			}
			i = max(end, quote+1)
		case c == '\\' && isInLine(next):
			i += 2
		case oneOf(c, "$<") && oneOf(next, "({"), c == '{' && next == '{':
			i = t.bracketEnd(i)
		case c == '<' && i == start && isLetter(next):
			i = t.slotEnd(i)
		case c == '>' && next == '&':
			i += 2
		case c <= ' ' || oneOf(c, `|&;()\`), c == '<' && i > start && t.at(i-1) != '<' && next == '<':
			return i
		default:
			i++
		}
	}
	return min(i, len(t.text))
}

// quoteEnd returns the end of the string that opens with the quote at [start, i), or 0.
func (t *scan) quoteEnd(start, i int) int {
	quote := t.text[start:i]
	for limit := min(len(t.text), i+maxShellWordLen); i < limit; i++ {
		switch c := t.text[i]; {
		case c == quote[0] && strings.HasPrefix(t.text[i:], quote):
			return i + len(quote)
		case c == '\\' && quote != "'":
			i++
		}
	}
	return 0
}

// bracketEnd returns the end of a substitution such as $(a b) or ${{ a }}.
func (t *scan) bracketEnd(start int) int {
	depth := 0
	for i := start; i < start+maxValueLen && i < len(t.text); i++ {
		switch t.text[i] {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return min(len(t.text), start+maxValueLen)
}

// slotEnd returns the end of a placeholder such as <your token>, or else of its bracket.
func (t *scan) slotEnd(start int) int {
	end := t.skip(start+1, 40, func(c byte) bool { return isName(c) || c == ' ' })
	if t.at(end) == '>' {
		return end + 1
	}
	return start + 1
}

// unquote narrows a word to what stands between its outer quotes.
func (t *scan) unquote(w word) word {
	start := w.start
	if t.has(start, "$'") {
		start++
	}
	quote := t.text[start:min(w.end, t.skip(start, 7, isBackslash)+1)]
	isQuoted := quote != "" && oneOf(quote[len(quote)-1], `"'`) && strings.HasSuffix(t.text[start+len(quote):w.end], quote)
	if !isQuoted {
		return w
	}
	return word{start + len(quote), w.end - len(quote)}
}

func (t *scan) spell(w word) string { return t.text[w.start:w.end] }

// wordsBefore returns the words of the command that runs up to end.
func (t *scan) wordsBefore(end int) []word {
	limit := max(0, end-maxCommandHead)
	start, redirections := end, 0
	for ; start > limit && redirections < maxRedirections; start-- {
		c := t.text[start-1]
		if c == '<' {
			redirections++
		}
		if oneOf(c, `"'`) && isBlank(t.at(start)) {
			start = limit + 1 + max(0, strings.LastIndexByte(t.text[limit:start-1], c))
			continue
		}
		continued := t.has(start-2, "\\\n") || t.has(start-3, "\\\r\n")
		opensString := oneOf(c, `"'`) && isLetter(t.at(start)) && !isAlnum(t.at(start-2))
		separates := oneOf(c, "|;(`") || t.has(start-2, "&&") || c == '\n' && !continued
		if separates || opensString {
			break
		}
	}
	head := scan{text: t.text[:end]}
	return head.command(start, maxShellWords).words
}

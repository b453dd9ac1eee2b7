package codex

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// invocation is a call of a tool in a script.
type invocation struct {
	name  string
	words []string // from its argument on
}

// invocations lists the calls in a script. It is opaque if it also gets at tools, or at what they returned earlier, in some other way.
func invocations(source string) (calls []invocation, opaque bool) {
	words := tokenize(source)
	for i, word := range words {
		isCall := word == "tools" && i+3 < len(words) && words[i+1] == "." && words[i+3] == "("
		if isCall {
			calls = append(calls, invocation{words[i+2], words[i+4:]})
		}
		opaque = opaque || !isCall && (word == "tools" || word == "load" || word == "globalThis" || word == "eval")
		// A template can hold a call.
		opaque = opaque || word[0] == '`' && strings.Contains(word, "${") && strings.Contains(word, "tools.")
	}
	return calls, opaque
}

// tokenize splits JavaScript into words, signs and quoted strings. Comments are dropped.
func tokenize(source string) (words []string) {
	for source != "" {
		size, keep := 1, true
		switch c := source[0]; {
		case c <= ' ':
			keep = false
		case strings.HasPrefix(source, "//"):
			size, keep = lengthThrough(source, "\n"), false
		case strings.HasPrefix(source, "/*"):
			size, keep = lengthThrough(source, "*/"), false
		case isQuote(c):
			for size < len(source) && source[size] != c {
				if source[size] == '\\' {
					size++
				}
				size++
			}
			size = min(size+1, len(source))
		case isWordByte(c):
			for size < len(source) && isWordByte(source[size]) {
				size++
			}
		}
		if keep {
			words = append(words, source[:size])
		}
		source = source[size:]
	}
	return words
}

func lengthThrough(text, end string) int {
	before, _, found := strings.Cut(text, end)
	if !found {
		return len(text)
	}
	return len(before) + len(end)
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= utf8.RuneSelf || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
}

// input reads the call's argument, if it is spelled out whole.
func (c invocation) input() jsonl.Value {
	var text []byte
	for i, word := range c.words[:max(0, len(c.words)-1)] {
		switch next := c.words[i+1]; {
		case word == "," && (next == "}" || next == "]" || next == ")"):
		case isQuote(word[0]):
			text = appendString(text, word)
		case next == ":":
			text = strconv.AppendQuote(text, word)
		default:
			text = append(text, word...)
		}
		if c.words[i+1] == ")" {
			break
		}
	}
	if !json.Valid(text) {
		return jsonl.Value{}
	}
	return parseJSON(string(text))
}

// appendString writes a quoted string as JSON. A template that computes something is no literal, and spoils the JSON.
func appendString(text []byte, quoted string) []byte {
	text = append(text, '"')
	for i := 1; i < len(quoted)-1; i++ {
		c, escaped := quoted[i], quoted[i] == '\\'
		if escaped {
			i++
			c = quoted[i]
		}
		switch {
		case !escaped && quoted[0] == '`' && c == '$' && quoted[i+1] == '{':
			return append(text, 0)
		case escaped && c == '\n': // the line goes on
		case escaped && c == 'x':
			text = append(text, `\u00`...)
		case c == '"', c == '\\', escaped && strings.IndexByte("bfnrtu", c) >= 0:
			text = append(text, '\\', c)
		case c < ' ':
			text = fmt.Appendf(text, `\u%04x`, c)
		default:
			text = append(text, c)
		}
	}
	return append(text, '"')
}

package index

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/git-diary/git-diary/entry"
)

// word is a unit of search, folded, with its place in a text.
type word struct {
	text       string
	start, end int
	unspaced   bool // it is of a script that is searched by pairs of characters
}

type class int

const (
	gap class = iota
	spaced
	unspaced
)

func classify(r rune) class {
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
		return spaced
	case r < utf8.RuneSelf, unicode.Is(unicode.Variation_Selector, r), !unicode.In(r, unicode.L, unicode.Nd, unicode.Mn, unicode.Mc):
		return gap
	case r == 'ー', r == 'ｰ', unicode.In(r, unicode.Hangul, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return unspaced
	}
	return spaced
}

// words splits a text that is in NFC. Korean, Japanese and Chinese give a word
// for each character, which holds the next one too: "abc" is "ab", "bc" and "c".
func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		for at := 0; at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			w := word{start: at, end: at + size}
			at += size
			switch classify(r) {
			case gap:
				continue
			case spaced:
				at = endOfWord(text, w.start)
				w.end = at
			case unspaced:
				if next, size := utf8.DecodeRuneInString(text[at:]); classify(next) == unspaced {
					w.end += size
				}
				w.unspaced = true
			}
			w.text = fold(text[w.start:w.end])
			if w.text != "" && !yield(w) {
				return
			}
		}
	}
}

func endOfWord(text string, start int) int {
	end := len(text)
	for i, r := range text[start:] {
		if classify(r) != spaced {
			end = start + i
			break
		}
	}
	if end == start+1 && text[start] > '9' { // C++ and F# are not C and F
		for _, sign := range [...]string{"++", "#"} {
			if strings.HasPrefix(text[end:], sign) {
				return end + len(sign)
			}
		}
	}
	return end
}

// fold removes the differences of case, accent and width.
func fold(text string) string {
	const firstCompatible = 0xF900
	if !strings.ContainsFunc(text, func(r rune) bool {
		return r >= utf8.RuneSelf && (r >= firstCompatible || classify(r) != unspaced)
	}) {
		return strings.ToLower(text)
	}
	var b strings.Builder
	for _, r := range norm.NFKD.String(text) {
		const firstAccent, lastAccent = 0x300, 0x36F
		r = unicode.ToLower(r)
		if (r < firstAccent || r > lastAccent) && classify(r) != gap {
			b.WriteString(plainLetter(r))
		}
	}
	return norm.NFC.String(b.String())
}

// plainLetter covers the letters that Unicode does not take apart.
func plainLetter(r rune) string {
	for _, pair := range [...]string{"ßss", "æae", "œoe", "øo", "łl", "đd", "ıi", "ςσ"} {
		if letter, size := utf8.DecodeRuneInString(pair); letter == r {
			return pair[size:]
		}
	}
	return string(r)
}

// longestIdentifier keeps encoded data from being taken apart.
const longestIdentifier = 100

// parts splits a word such as parseHTTPRequest. A plain word has none.
func parts(text string, w word) (found []word) {
	if w.unspaced || w.end-w.start > longestIdentifier || text[w.start:w.end] == w.text {
		return nil
	}
	start, previous := w.start, rune(0)
	for i, r := range text[w.start:w.end] {
		if at := w.start + i; i > 0 && unicode.IsUpper(r) {
			rest := text[at+utf8.RuneLen(r) : w.end]
			next, _ := utf8.DecodeRuneInString(rest)
			if unicode.IsLower(previous) || unicode.IsLower(next) && rest != "s" { // URLs is one part
				found, start = append(found, word{text: fold(text[start:at]), start: start, end: at}), at
			}
		}
		previous = r
	}
	if found != nil {
		found = append(found, word{text: fold(text[start:w.end]), start: start, end: w.end})
	}
	return found
}

// boundary is no word, so no phrase reaches across it.
const boundary = "¶"

// sequence returns the words of a text, and after them the parts of its identifiers.
func sequence(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		var later []word
		for w := range words(text) {
			if !yield(w) {
				return
			}
			if found := parts(text, w); found != nil {
				later = append(append(later, word{text: boundary}), found...)
			}
		}
		for _, w := range later {
			if !yield(w) {
				return
			}
		}
	}
}

// The columns of the table of words, from the weightiest.
const (
	inTitle = iota
	inAsked
	inAnswered
	inDone
	columns
)

const ranking = "bm25(words, 4, 3, 1.5, 1)"

// passage is one of an entry's texts, in NFC.
type passage struct {
	field  string
	column int
	text   string
}

// passages returns all that can be searched, with what makes the best excerpt first.
func passages(e *entry.Entry) (all []passage) {
	add := func(field string, column int, texts ...string) {
		for _, text := range texts {
			if text != "" {
				all = append(all, passage{field, column, norm.NFC.String(text)})
			}
		}
	}
	add("text", inAsked, e.Text)
	add("prompt", inAsked, e.Prompts...)
	add("summary", inAsked, e.Summary...)
	add("reply", inAnswered, e.Replies...)
	add("title", inTitle, e.Title)
	for _, commit := range e.Commits {
		add("commit", inAsked, commit.Subject)
		add("commit", inDone, commit.Hash)
	}
	for _, file := range e.Files {
		add("file", inDone, file.Path, file.RepoPath)
	}
	for _, command := range e.Commands {
		add("command", inDone, command.Command)
	}
	add("error", inDone, e.Errors...)
	for _, task := range e.Tasks {
		add("task", inDone, task.Subject, task.Description, task.ActiveForm, task.Owner)
		add("task", inDone, texts(task.Metadata)...)
	}
	for _, key := range slices.Sorted(maps.Keys(e.Fields)) {
		add(key, inAnswered, texts(e.Fields[key])...)
	}
	add("category", inDone, e.Categories...)
	add("project", inDone, e.Project)
	add("branch", inDone, e.Branch)
	stepTexts(e.Steps, func(field string, texts ...string) { add(field, inDone, texts...) })
	return all
}

// texts returns the strings and numbers in a JSON value.
func texts(value any) (found []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case float64:
		return []string{strconv.FormatFloat(value, 'f', -1, 64)}
	case []any:
		for _, item := range value {
			found = append(found, texts(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, texts(value[key])...)
		}
	}
	return found
}

// document returns an entry's words for each column, with spaces between them.
func document(e *entry.Entry) (joined [columns]string) {
	var builders [columns]strings.Builder
	for _, p := range passages(e) {
		b := &builders[p.column]
		b.Grow(len(p.text) + len(boundary) + 2)
		if b.Len() > 0 {
			b.WriteString(boundary + " ")
		}
		for w := range sequence(p.text) {
			b.WriteString(w.text)
			b.WriteByte(' ')
		}
	}
	for i := range builders {
		joined[i] = builders[i].String()
	}
	return joined
}

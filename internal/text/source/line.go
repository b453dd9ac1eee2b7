// Package source compares lines of code, and looks past their layout.
package source

import (
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Style is how a file holds its lines.
type Style struct {
	Notebook bool // as JSON strings
	Legacy   bool // in an encoding that is not Unicode, so that only ASCII can be compared
}

// Table gives equal texts one [Line]. Only lines of one table can be compared, by one goroutine at a time.
type Table struct {
	style Style
	lines map[string]*Line
	keys  map[string]*Key
	round int   // of counting
	room  []int // for [Slide] to work in
}

// NewTable returns an empty table.
func NewTable(style Style) *Table {
	return &Table{style: style, lines: map[string]*Line{}, keys: map[string]*Key{}}
}

// Size is the number of different lines that the table holds.
func (t *Table) Size() int { return len(t.lines) }

// Line is the text of a line, without its end.
type Line struct {
	Text   string
	Key    *Key
	Weight int // its letters and digits

	table *Table
	code  string // what Text stands for
	next  *Line  // what followed it last time, and most likely will again

	// Worked out when first asked for.
	kind  kind
	hash  string
	split []*Key
	bare  *string
}

// Key is shared by lines that differ only in spacing outside strings, the kind of quotes, or a last comma or semicolon.
type Key struct {
	id   int
	text string
	tally
}

// tally counts a key on both sides of a comparison.
type tally struct{ round, inA, inB, atA int }

// Split returns the lines of a text.
func (t *Table) Split(text string) []*Line {
	lines := make([]*Line, 0, strings.Count(text, "\n")+1)
	last := new(Line)
	for raw := range strings.Lines(text) {
		raw = strings.TrimSuffix(strings.TrimSuffix(raw, "\n"), "\r")
		if last.next == nil || last.next.Text != raw {
			last.next = t.Line(raw)
		}
		last = last.next
		lines = append(lines, last)
	}
	return lines
}

// Line returns the one line that has a text.
func (t *Table) Line(text string) *Line {
	text = strings.TrimSuffix(text, "\r")
	if line := t.lines[text]; line != nil {
		return line
	}
	text = strings.Clone(text) // else it would keep a whole file in memory
	line := &Line{Text: text, table: t, code: t.decode(text)}
	for _, r := range line.code {
		if isWord(r) {
			line.Weight++
		}
	}
	line.Key, t.lines[text] = t.key(plain(line.code)), line
	return line
}

// plain writes code with one kind of quotes, without a last comma or semicolon, and with only the spaces that part words or are in a string.
func plain(code string) string {
	key := make([]byte, 0, 128)
	stringEnd, afterWord, afterSpace := -1, false, false
	for i, r := range code {
		switch {
		case r == '\'' || r == '"':
			if i > stringEnd && !afterWord {
				stringEnd = i + 1 + strings.IndexRune(code[i+1:], r)
			}
			r = '"'
		case r == '\uFEFF' || unicode.IsSpace(r) && i > stringEnd:
			afterSpace = afterSpace || afterWord
			afterWord = false
			continue
		}
		afterWord = isWord(r)
		if afterWord && afterSpace {
			key = append(key, ' ')
		}
		key, afterSpace = utf8.AppendRune(key, r), false
	}
	if n := len(key); n > 1 && (key[n-1] == ',' || key[n-1] == ';') {
		key = key[:n-1]
	}
	return string(key)
}

func isWord(r rune) bool { return 'a' <= r && r <= 'z' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (t *Table) key(text string) *Key {
	key := t.keys[text]
	if key == nil {
		key = &Key{id: len(t.keys), text: text}
		t.keys[text] = key
	}
	return key
}

func (t *Table) decode(text string) string {
	// A line of a cell may itself be a string, so both sides are decoded until neither is one.
	for decoded := t.style.Notebook; decoded; {
		quoted := strings.TrimPrefix(strings.TrimSuffix(strings.TrimSpace(text), ","), `"source":`)
		quoted = strings.TrimSpace(quoted)
		decoded = strings.HasPrefix(quoted, `"`) && json.Unmarshal([]byte(quoted), &text) == nil
	}
	if strings.Contains(text, "\n") { // a string may hold a whole cell
		return strings.Join(lists.Map(strings.Split(text, "\n"), t.decode), "")
	}
	if t.style.Legacy {
		return withoutOtherScripts(text)
	}
	return text
}

// withoutOtherScripts drops each word that is not all ASCII. In encodings such as
// Shift JIS, a character's second byte may look like any from "@" on.
func withoutOtherScripts(text string) string {
	var kept []byte
	for len(text) > 0 {
		n, isASCII := 0, true
		for ; n < len(text) && text[n] >= '@'; n++ {
			isASCII = isASCII && text[n] <= unicode.MaxASCII
		}
		n = max(n, 1)
		if isASCII {
			kept = append(kept, text[:n]...)
		}
		text = text[n:]
	}
	return string(kept)
}

// Blank reports whether the line has nothing but spacing.
func (l *Line) Blank() bool { return l.Key.text == "" }

// Indent is the width of the spacing before the line.
func (l *Line) Indent() int { return len(l.code) - len(strings.TrimLeft(l.code, " \t")) }

// Hashes returns what an entry may have as the line's [entry.LineHash]: in a notebook that of the code, too.
func (l *Line) Hashes() [2]string {
	if l.hash == "" {
		l.hash = entry.LineHash(strings.ToValidUTF8(l.Text, "\uFFFD"))
	}
	if l.table.style.Notebook {
		return [2]string{l.hash, entry.LineHash(l.code)}
	}
	return [2]string{l.hash, l.hash}
}

// Respaced reports whether two lines differ in nothing but spacing.
func Respaced(a, b *Line) bool {
	return a == b || a.Key == b.Key && entry.LineHash(a.code) == entry.LineHash(b.code)
}

// words returns a key for each of the line's words.
func (l *Line) words() []*Key {
	if l.split == nil {
		for word := range strings.FieldsFuncSeq(l.code, func(r rune) bool { return !isWord(r) }) {
			l.split = append(l.split, l.table.key(word))
		}
	}
	return l.split
}

// Set holds keys. Its zero value is empty.
type Set []uint64

// Add puts a key in the set.
func (s *Set) Add(key *Key) {
	if missing := key.id/64 + 1 - len(*s); missing > 0 {
		*s = append(*s, make(Set, missing)...)
	}
	(*s)[key.id/64] |= 1 << (key.id % 64)
}

// Has reports whether the set holds a key.
func (s Set) Has(key *Key) bool {
	return key.id/64 < len(s) && s[key.id/64]&(1<<(key.id%64)) != 0
}

// KeysOf returns the keys of some lines.
func KeysOf(lines []*Line) (keys Set) {
	for _, line := range lines {
		keys.Add(line.Key)
	}
	return keys
}

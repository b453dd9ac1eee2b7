package jsonl

import (
	"bytes"
	"encoding/hex"
	"iter"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// Value is a part of a record. Asking a missing value, or one of another type,
// gives the zero answer. A value from [Scan] lasts until the next line.
type Value struct {
	doc   *document
	index int32
}

// Raw is the value's JSON text.
func (v Value) Raw() []byte {
	if v.doc == nil {
		return nil
	}
	n := v.doc.nodes[v.index]
	return v.doc.text[n.start:n.end]
}

func (v Value) first() byte {
	if v.doc == nil {
		return 0
	}
	return v.doc.text[v.doc.nodes[v.index].start]
}

// Exists reports whether the value is there and is not null.
func (v Value) Exists() bool { return v.doc != nil && v.first() != 'n' }

// IsText reports whether the value is a string.
func (v Value) IsText() bool { return v.first() == '"' }

// IsList reports whether the value is an array.
func (v Value) IsList() bool { return v.first() == '[' }

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.first() == 't' }

// Is reports whether the value is the given word, which needs no escapes.
func (v Value) Is(word string) bool {
	raw := v.Raw()
	return len(raw) == len(word)+2 && raw[0] == '"' && string(raw[1:len(raw)-1]) == word
}

// Get returns an object's first member with a key, which needs no escapes.
func (v Value) Get(key string) Value {
	if v.first() != '{' {
		return Value{}
	}
	nodes := v.doc.nodes
	for i := v.index + 1; i < nodes[v.index].next; i = nodes[i+1].next {
		n := nodes[i]
		if int(n.end-n.start) == len(key)+2 && string(v.doc.text[n.start+1:n.end-1]) == key {
			return Value{v.doc, i + 1}
		}
	}
	return Value{}
}

// Members yields an object's keys and values.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		if v.first() != '{' {
			return
		}
		nodes := v.doc.nodes
		for i := v.index + 1; i < nodes[v.index].next; i = nodes[i+1].next {
			if !yield(Value{v.doc, i}, Value{v.doc, i + 1}) {
				return
			}
		}
	}
}

// Items yields an array's items with their positions.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if !v.IsList() {
			return
		}
		nodes := v.doc.nodes
		for n, i := 0, v.index+1; i < nodes[v.index].next; n, i = n+1, nodes[i].next {
			if !yield(n, Value{v.doc, i}) {
				return
			}
		}
	}
}

// Text decodes a string into valid UTF-8.
func (v Value) Text() string {
	if !v.IsText() {
		return ""
	}
	raw := v.Raw()
	inner := raw[1 : len(raw)-1]
	if bytes.IndexByte(inner, '\\') < 0 && utf8.Valid(inner) {
		return string(inner)
	}
	text := unescape(inner)
	if !utf8.ValidString(text) {
		return strings.Map(func(r rune) rune { return r }, text) // which replaces each bad byte
	}
	return text
}

// unescape leaves a broken escape as it is, so that it does not cost the whole text.
func unescape(rest []byte) string {
	var b strings.Builder
	b.Grow(len(rest))
	for {
		i := bytes.IndexByte(rest, '\\')
		if i < 0 || i == len(rest)-1 {
			b.Write(rest)
			return b.String()
		}
		b.Write(rest[:i])
		if c := shortEscapes[rest[i+1]]; c != 0 {
			b.WriteByte(c)
			rest = rest[i+2:]
			continue
		}
		r, size := escapeAt(rest[i:])
		b.WriteRune(r)
		rest = rest[i+size:]
	}
}

var shortEscapes = [256]byte{'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f', '"': '"', '\\': '\\', '/': '/'}

func escapeAt(text []byte) (r rune, size int) {
	r = codeAt(text)
	switch {
	case r < 0:
		return '\\', 1
	case !utf16.IsSurrogate(r):
		return r, 6
	}
	if pair := utf16.DecodeRune(r, codeAt(text[6:])); pair != utf8.RuneError {
		return pair, 12
	}
	return utf8.RuneError, 6
}

// codeAt reads an escape such as \u00e9, or returns -1.
func codeAt(text []byte) rune {
	var code [2]byte
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	if _, err := hex.Decode(code[:], text[2:6]); err != nil {
		return -1
	}
	return rune(code[0])<<8 | rune(code[1])
}

// Texts decodes the strings of an array.
func (v Value) Texts() []string {
	var texts []string
	for _, item := range v.Items() {
		if item.IsText() {
			texts = append(texts, item.Text())
		}
	}
	return texts
}

// Int decodes a number.
func (v Value) Int() int64 {
	if c := v.first(); c != '-' && (c < '0' || c > '9') {
		return 0
	}
	number, err := strconv.ParseFloat(string(v.Raw()), 64)
	if err != nil || number > 1<<53 || number < -1<<53 {
		return 0
	}
	return int64(number)
}

// Time decodes an RFC 3339 time, in UTC.
func (v Value) Time() time.Time {
	var t time.Time
	if !v.IsText() || t.UnmarshalJSON(v.Raw()) != nil {
		return time.Time{}
	}
	return t.UTC()
}

// Clone returns a copy of the value that outlasts its line.
func (v Value) Clone() Value {
	if v.doc == nil {
		return v
	}
	d := &document{text: bytes.Clone(v.Raw()), nodes: make([]node, 0, v.doc.nodes[v.index].next-v.index)}
	d.value(0, 0)
	return Value{doc: d}
}

// Package jsonedit changes a JSON file that a person keeps, and leaves each
// byte outside the change as it was: layout, comments, line ends, a BOM.
package jsonedit

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

const (
	bom   = "\uFEFF"
	space = " \t\r\n"
)

// Document is the text of a JSON object.
type Document struct {
	text string
	bare string // text with spaces in place of the BOM, comments and last commas, so offsets agree
}

// Parse reads a JSON object, with or without comments. Its errors start with
// the line, as in "line 3: ...".
func Parse(text string, comments bool) (*Document, error) {
	d := &Document{text: text, bare: blankBOM(text)}
	if comments {
		d.bare = blankComments(d.bare)
	}
	return d.checked()
}

// ParseLoose is [Parse] with comments, and with commas after last items.
func ParseLoose(text string) (*Document, error) {
	d := &Document{text: text, bare: blankLastCommas(blankComments(blankBOM(text)))}
	return d.checked()
}

func (d *Document) checked() (*Document, error) {
	if err := json.Unmarshal([]byte(d.bare), new(json.RawMessage)); err != nil {
		offset := 0
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = max(int(syntax.Offset)-1, 0)
		}
		return nil, fmt.Errorf("line %d: %w", d.line(offset), err)
	}
	if root := d.Root(); !root.IsObject() {
		return nil, fmt.Errorf("line %d: not a JSON object", root.Line())
	}
	return d, nil
}

// Blank reports whether a text holds nothing but white space.
func Blank(text string) bool {
	return strings.Trim(blankBOM(text), space) == ""
}

func blankBOM(text string) string {
	if rest, found := strings.CutPrefix(text, bom); found {
		return strings.Repeat(" ", len(bom)) + rest
	}
	return text
}

var stringOrComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:\\.|[^"\\])*"|//[^\r\n]*|(?s:/\*.*?\*/)`)
})

func blankComments(text string) string {
	if !strings.Contains(text, "//") && !strings.Contains(text, "/*") {
		return text
	}
	return stringOrComment().ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return strings.Repeat(" ", len(match))
	})
}

// String returns the text with all changes so far.
func (d *Document) String() string { return d.text }

// Root returns the outermost object.
func (d *Document) Root() Value {
	root := gjson.Parse(strings.TrimRight(d.bare, space))
	return Value{Result: root, doc: d}
}

func (d *Document) line(offset int) int {
	return 1 + strings.Count(d.text[:min(offset, len(d.text))], "\n")
}

// Value is a value in a document. A change to the document ends its validity:
// look it up again from the root.
type Value struct {
	gjson.Result
	Key    string // if the value is a member of an object
	doc    *Document
	parent *Value
	start  int // of the key, or else of the value
}

// Children lists the members of an object or the items of an array.
func (v Value) Children() []Value {
	if !v.IsObject() && !v.IsArray() {
		return nil
	}
	var children []Value
	v.ForEach(func(key, value gjson.Result) bool {
		child := Value{Result: value, doc: v.doc, parent: &v, start: value.Index}
		if v.IsObject() {
			child.Key, child.start = key.Str, key.Index
		}
		children = append(children, child)
		return true
	})
	return children
}

// Member follows keys down from an object. Of a repeated key the last one
// counts, as in JavaScript. The result may not exist.
func (v Value) Member(keys ...string) Value {
	for _, key := range keys {
		children := v.Children()
		v = Value{doc: v.doc}
		for _, child := range children {
			if child.Key == key {
				v = child
			}
		}
	}
	return v
}

// Line is the number of the line where the value starts.
func (v Value) Line() int { return v.doc.line(v.Index) }

func (v Value) end() int { return v.Index + len(v.Raw) }

// Replace puts another value in this one's place.
func (v Value) Replace(value any) error {
	text, err := v.doc.render(value, v.doc.indentAt(v.start), strings.Contains(v.Raw, "\n"))
	if err == nil {
		v.doc.splice(v.Index, v.end(), text)
	}
	return err
}

// Append adds a last member to an object, or a last item to an array, which
// ignores the key. It follows the layout of its neighbours.
func (v Value) Append(key string, value any) error {
	d, children := v.doc, v.Children()
	outer := d.indentAt(v.Index)
	indent, multiline := outer+d.indentStep(), v.parent == nil || strings.Contains(d.text[d.Root().Index:d.Root().end()], "\n")
	if len(children) > 0 {
		indent = d.indentAt(children[len(children)-1].start)
		multiline = strings.Contains(d.text[v.Index:children[0].start], "\n")
	}
	text, err := d.render(value, indent, multiline)
	if err != nil {
		return err
	}
	if v.IsObject() {
		name, _ := d.render(key, "", false) // a string always renders
		if multiline {
			text = " " + text
		}
		text = name + ":" + text
	}

	// The new text goes after any comments, which stay with what they describe.
	closing := v.end() - 1
	at := len(strings.TrimRight(d.text[:closing], space))
	if lineEnd := strings.IndexAny(d.text[at:closing], "\r\n"); lineEnd >= 0 {
		at += lineEnd
		multiline = multiline || d.text[at-lineEnd-1] != d.bare[at-lineEnd-1]
	} else if multiline && len(children) == 0 {
		text += safefile.LineEnd(d.text) + outer
	}
	if multiline {
		text = safefile.LineEnd(d.text) + indent + text
	}
	comma := v.lastComma()
	d.splice(at, at, text)
	if comma >= 0 {
		d.splice(at+len(text), at+len(text), ",")
		d.moveLastComma(comma, at+len(text))
	} else if len(children) > 0 {
		last := children[len(children)-1].end()
		d.splice(last, last, ",")
	}
	return nil
}

// Remove takes the value out of its object or array, and undoes [Value.Append].
// Comments around it stay.
func (v Value) Remove() {
	d, siblings := v.doc, v.parent.Children()
	position := slices.IndexFunc(siblings, func(sibling Value) bool { return sibling.Index == v.Index })
	start := d.breakBefore(v.start)
	if comma := v.parent.lastComma(); comma >= 0 && position == len(siblings)-1 {
		if position > 0 {
			d.moveLastComma(comma, strings.LastIndexByte(d.bare[:v.start], ','))
		}
		d.splice(comma, comma+1, "")
		d.cut(start, v.end())
		return
	}
	switch {
	case position < len(siblings)-1:
		comma := v.end() + strings.IndexByte(d.bare[v.end():], ',')
		d.splice(comma, comma+1, "")
		d.cut(start, v.end())
	case position > 0:
		comma := strings.LastIndexByte(d.bare[:v.start], ',')
		d.cut(start, v.end())
		d.splice(comma, comma+1, "")
	case v.Alone():
		d.splice(v.parent.Index+1, v.parent.end()-1, "")
	default:
		d.cut(start, v.end())
	}
}

// Alone reports whether the value's object or array holds nothing else, not even a comment.
func (v Value) Alone() bool {
	return Blank(v.doc.text[v.parent.Index+1:v.start] + v.doc.text[v.end():v.parent.end()-1])
}

// breakBefore returns where the indentation and line break before an offset start.
func (d *Document) breakBefore(offset int) int {
	before := strings.TrimRight(d.text[:offset], " \t")
	if line, found := strings.CutSuffix(before, "\n"); found {
		return len(strings.TrimSuffix(line, "\r"))
	}
	return len(before)
}

// cut removes a range, but keeps a line break that may end a comment.
func (d *Document) cut(start, end int) {
	before := len(strings.TrimRight(d.text[:start], " \t")) - 1
	afterComment := d.text[before] != d.bare[before] && blankComments(d.text)[before] == ' '
	lineGoesOn := strings.IndexAny(strings.TrimLeft(d.text[end:], " \t"), "\r\n") != 0
	if afterComment && lineGoesOn {
		d.splice(start, end, safefile.LineEnd(d.text))
		return
	}
	d.splice(start, end, "")
}

func (d *Document) splice(start, end int, text string) {
	d.text = d.text[:start] + text + d.text[end:]
	d.bare = d.bare[:start] + text + d.bare[end:]
}

func (d *Document) render(value any, indent string, multiline bool) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if multiline {
		encoder.SetIndent(indent, d.indentStep())
	}
	err := encoder.Encode(value)
	return strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\n", safefile.LineEnd(d.text)), err
}

// indentAt returns the indentation of the line that holds an offset.
func (d *Document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *Document) indentStep() string {
	if members := d.Root().Children(); len(members) > 0 && d.indentAt(members[0].start) != "" {
		return d.indentAt(members[0].start)
	}
	return "  "
}

// Package jsonedit changes a JSON file that a person keeps, and leaves each
// byte outside the change as it was: layout, comments, line ends, a BOM.
package jsonedit

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

const (
	bom   = "\uFEFF"
	space = " \t\r\n"
)

// Document is the text of a JSON object.
type Document struct {
	text string
	bare string // text with spaces in place of the BOM and comments, so offsets agree
}

// Parse reads a JSON object, with or without comments. Its errors start with
// the line, as in "line 3: ...".
func Parse(text string, comments bool) (*Document, error) {
	d := &Document{text: text, bare: blankBOM(text)}
	if comments {
		d.bare = blankComments(d.bare)
	}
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

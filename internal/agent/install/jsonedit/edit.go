package jsonedit

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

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
	d.splice(at, at, text)
	if len(children) > 0 {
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
	afterComment := d.text[before] != d.bare[before]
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

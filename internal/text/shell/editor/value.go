package editor

import (
	"cmp"
	"slices"
	"strings"
)

type valueKind int

const (
	unknown  valueKind = iota
	literal            // a string or a path that is known
	number             // text holds its digits
	list               // items
	table              // items are lists of a key and a value
	pattern            // text, and flags
	function           // parameters and body
	file               // an open one; text is its path
	content            // made of what files held, and of changes; text is what it was split at
)

// value is what is known of an expression. Lists and contents are changed in place.
type value struct {
	kind        valueKind
	text, flags string
	items       []*value

	parameters, body []token
	sink             *sink // of a file that is open for writing

	sources   []string // of a content: the files that it was read from; "" is one of unknown name
	changes   []*change
	computed  bool
	untouched bool // it is just what its one source holds
}

// change is a rewrite on its way to a file.
type change struct {
	Rewrite
	order int
}

func textValue(text string) *value { return &value{kind: literal, text: text} }

func listOf(items ...*value) *value { return &value{kind: list, items: items} }

// item returns the one at an index, which may be unknown.
func item(items []*value, i int) *value {
	if i < 0 || i >= len(items) {
		return &value{}
	}
	return items[i]
}

// known returns the text of a literal, and else "".
func (v *value) known() string {
	if v.kind != literal {
		return ""
	}
	return v.text
}

// path returns the file that a value names or has open, or "".
func (v *value) path() string {
	if v.kind == file {
		return v.text
	}
	return v.known()
}

// field returns a table's value for a key, or nil.
func (v *value) field(key string) *value {
	if v.kind == table {
		for _, pair := range slices.Backward(v.items) {
			if pair.items[0].text == key {
				return pair.items[1]
			}
		}
	}
	return nil
}

// concat joins values into a literal if all are known, and else into a content.
func (m *machine) concat(parts []*value, separator string) *value {
	var runs []*value
	var texts []string
	endRun := func() {
		if texts != nil {
			runs, texts = append(runs, textValue(strings.Join(texts, separator))), nil
		}
	}
	for _, part := range parts {
		if (part.kind == literal || part.kind == number) && m.spend(1+(len(part.text)+len(separator))/bytesPerStep) {
			texts = append(texts, part.text)
			continue
		}
		endRun()
		runs = append(runs, part)
	}
	endRun()
	switch {
	case len(runs) == 0:
		return textValue("")
	case len(runs) == 1 && (runs[0].kind == literal || runs[0].untouched):
		return runs[0]
	}
	return m.mix(runs...)
}

// mix returns a content that holds some values in an unknown arrangement.
func (m *machine) mix(parts ...*value) *value {
	mixed := &value{kind: content}
	for _, part := range parts {
		m.stir(mixed, part, 0)
	}
	slices.SortFunc(mixed.changes, func(a, b *change) int { return cmp.Compare(a.order, b.order) })
	slices.Sort(mixed.sources)
	mixed.changes, mixed.sources = slices.Compact(mixed.changes), slices.Compact(mixed.sources)
	return mixed
}

func (m *machine) stir(mixed, part *value, depth int) {
	if !m.spend(1+(len(part.changes)+len(part.sources))/8) || depth > maxDepth {
		mixed.computed = true
		return
	}
	switch part.kind {
	case literal:
		if strings.TrimSpace(part.text) != "" {
			m.change(mixed, Rewrite{New: part.text})
		}
	case list:
		if lines, isText := linesIn(part); isText {
			m.stir(mixed, m.concat(lines, "\n"), depth+1)
			return
		}
		for _, each := range part.items {
			m.stir(mixed, each, depth+1)
		}
	case file:
		mixed.sources = append(mixed.sources, part.text)
	case content:
		mixed.sources, mixed.changes = append(mixed.sources, part.sources...), append(mixed.changes, part.changes...)
		mixed.computed = mixed.computed || part.computed
	default:
		mixed.computed = true
	}
}

// linesIn returns the items of a list of literals, without their line ends.
func linesIn(v *value) (lines []*value, isText bool) {
	for _, each := range v.items {
		if each.kind != literal {
			return nil, false
		}
		lines = append(lines, textValue(strings.TrimSuffix(each.text, "\n")))
	}
	return lines, true
}

func (m *machine) change(v *value, rewrites ...Rewrite) {
	for _, rewrite := range rewrites {
		m.changes++
		v.changes = append(v.changes, &change{rewrite, m.changes})
	}
}

// sink gathers what is written to a file.
type sink struct {
	path    string
	appends bool
	parts   []*value
}

func (m *machine) create(path string, appends bool, parts ...*value) *sink {
	s := &sink{path: path, appends: appends}
	m.sinks = append(m.sinks, s)
	m.write(s, parts...)
	return s
}

func (m *machine) write(s *sink, parts ...*value) {
	for _, part := range parts {
		if part.kind != literal && !part.untouched || m.doubts > 0 && len(s.parts) > 0 {
			part = m.mix(part)
		}
		s.parts = append(s.parts, part)
	}
}

func (m *machine) output(s *sink) Output {
	out, written := Output{Path: s.path, Append: s.appends}, m.concat(s.parts, "")
	if copied, known := m.staged(written); known && written.sources[0] != s.path {
		written = textValue(copied)
	}
	if written.kind == literal {
		out.Rewrites, out.Computed = []Rewrite{{New: written.text, Whole: !s.appends}}, len(s.parts) == 0
		return out
	}
	out.InPlace = slices.Contains(written.sources, s.path)
	out.Computed = written.computed || slices.ContainsFunc(written.sources, func(source string) bool { return source != s.path })
	for _, c := range written.changes {
		out.Rewrites = append(out.Rewrites, c.Rewrite)
	}
	return out
}

// staged returns the text of a value that is all of a file, if that is known.
func (m *machine) staged(v *value) (text string, known bool) {
	if !v.untouched {
		return "", false
	}
	return m.Read(v.sources[0])
}

func contentOf(path string) *value {
	return &value{kind: content, sources: []string{path}, untouched: true}
}

// Package jsonl streams the records of a transcript. Nearly all of a
// transcript's bytes are tool output that nobody asks for, so a record is
// indexed in one pass that leaps over strings, and only what is asked for is decoded.
//
// gjson passes over those bytes once to check a record, and again for each
// level that it descends. Reading with it took over 3 times the CPU time on
// long sessions, and 1.5 times on short ones and on those full of images.
package jsonl

import "bytes"

const (
	maxDepth  = 500
	maxValues = 4 << 20 // in one record
)

// document is a JSON text and the place of each key and value in it.
type document struct {
	text  []byte
	nodes []node
}

// node is a key or a value. Those inside it follow it, up to the index next.
type node struct {
	start, end, next int32
}

// Parse indexes a JSON object. For anything else it returns a missing value.
// It checks the structure but not the inside of a string or a bare word, so
// that damage there costs only that value.
func Parse(text []byte) Value {
	return new(document).parse(text)
}

func (d *document) parse(text []byte) Value {
	d.text, d.nodes = text, d.nodes[:0]
	start := d.skipSpace(0)
	if d.at(start) != '{' {
		return Value{}
	}
	if end := d.value(start, 0); end < 0 || d.skipSpace(end) != len(text) {
		return Value{}
	}
	return Value{doc: d}
}

func (d *document) at(i int) byte {
	if i < len(d.text) {
		return d.text[i]
	}
	return 0
}

func (d *document) skipSpace(i int) int {
	for i < len(d.text) && isSpace(d.text[i]) {
		i++
	}
	return i
}

func isSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t')
}

// value indexes the value at start. Like the methods below, it returns where
// the value ends, or -1 if it is broken.
func (d *document) value(start, depth int) int {
	index := len(d.nodes)
	if index == maxValues || depth == maxDepth {
		return -1
	}
	d.nodes = append(d.nodes, node{})
	var end int
	switch d.at(start) {
	case '"':
		end = d.stringEnd(start)
	case '{':
		end = d.members(start, '}', depth)
	case '[':
		end = d.members(start, ']', depth)
	default:
		end = d.wordEnd(start)
	}
	d.nodes[index] = node{int32(start), int32(end), int32(len(d.nodes))}
	return end
}

func (d *document) members(start int, closer byte, depth int) int {
	i := d.skipSpace(start + 1)
	if d.at(i) == closer {
		return i + 1
	}
	for {
		if closer == '}' {
			i = d.key(i, depth)
			if i < 0 {
				return -1
			}
		}
		i = d.value(i, depth+1)
		if i < 0 {
			return -1
		}
		i = d.skipSpace(i)
		switch d.at(i) {
		case closer:
			return i + 1
		case ',':
			i = d.skipSpace(i + 1)
		default:
			return -1
		}
	}
}

// key indexes a key and passes its colon.
func (d *document) key(start, depth int) int {
	if d.at(start) != '"' {
		return -1
	}
	end := d.value(start, depth)
	if end < 0 {
		return -1
	}
	end = d.skipSpace(end)
	if d.at(end) != ':' {
		return -1
	}
	return d.skipSpace(end + 1)
}

func (d *document) stringEnd(start int) int {
	for i := start + 1; ; {
		n := bytes.IndexByte(d.text[i:], '"')
		if n < 0 {
			return -1
		}
		i += n + 1
		slashes := 0
		for d.text[i-2-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}

// wordEnd passes a number, true, false or null.
func (d *document) wordEnd(start int) int {
	for i := start; ; i++ {
		switch c := d.at(i); {
		case c >= '0' && c <= '9', c >= 'a' && c <= 'z', c == '-', c == '+', c == '.', c == 'E':
		case i == start:
			return -1
		default:
			return i
		}
	}
}

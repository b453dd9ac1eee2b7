// Package tomledit adds, changes and removes one [table] in the valid TOML
// that a person keeps, and leaves each byte outside it as it was.
package tomledit

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

const bom = "\uFEFF"

// statement is the lines of a table's header, of a key with its value, or of a comment.
type statement struct {
	kind       unstable.Kind
	table, key []string
	start, end int // without the final line break
}

func statements(text string) []statement {
	skipped := len(text) - len(strings.TrimPrefix(text, bom))
	parser := unstable.Parser{KeepComments: true}
	parser.Reset([]byte(text[skipped:]))
	var all []statement
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		s, offset := statement{kind: node.Kind}, node.Raw.Offset
		if node.Kind != unstable.Comment {
			for parts := node.Key(); parts.Next(); {
				s.key, offset = append(s.key, string(parts.Node().Data)), parts.Node().Raw.Offset
			}
		}
		if node.Kind == unstable.Table || node.Kind == unstable.ArrayTable {
			table = s.key
		}
		s.table, s.start = table, skipped+strings.LastIndexByte(text[skipped:skipped+int(offset)], '\n')+1
		all = append(all, s)
	}
	next := len(text)
	for n := range slices.Backward(all) {
		end := len(strings.TrimRight(text[:next], " \t\r\n"))
		all[n].end = next - len(strings.TrimLeft(text[end:next], " \t"))
		next = all[n].start
	}
	return all
}

// AppendTable adds the header of a table with bare keys, after an empty line.
// The text ends with a line break if it did before.
func AppendTable(text string, table []string) string {
	header, nl := "["+strings.Join(table, ".")+"]", safefile.LineEnd(text)
	if strings.TrimPrefix(text, bom) == "" || strings.HasSuffix(text, "\n") {
		return text + nl + header + nl
	}
	return text + nl + nl + header
}

// Set gives a key of a table its value. It changes nothing if the table has no header.
func Set(text string, table []string, key string, value any) (string, error) {
	encoded, err := toml.Marshal(map[string]any{key: value})
	if err != nil {
		return text, err
	}
	line, last := strings.TrimSuffix(string(encoded), "\n"), -1
	for _, s := range statements(text) {
		if s.kind == unstable.Comment || !slices.Equal(s.table, table) {
			continue
		}
		if s.kind == unstable.KeyValue && slices.Equal(s.key, []string{key}) {
			return text[:s.start] + line + text[s.end:], nil
		}
		last = s.end
	}
	if last < 0 {
		return text, nil
	}
	return text[:last] + safefile.LineEnd(text) + line + text[last:], nil
}

// RemoveTable removes a table with those below it, and undoes [AppendTable].
// Lines that are comments stay.
func RemoveTable(text string, table []string) string {
	for _, s := range slices.Backward(statements(text)) {
		if s.kind == unstable.Comment || len(s.table) < len(table) || !slices.Equal(s.table[:len(table)], table) {
			continue
		}
		before, after := text[:s.start], text[s.end:]
		if line := cutBreak(before); s.kind != unstable.KeyValue && (strings.HasSuffix(line, "\n") || strings.TrimPrefix(line, bom) == "") {
			before = line // the empty line above a header
		}
		if after == "" {
			before = cutBreak(before)
		}
		text = before + strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n")
	}
	return text
}

func cutBreak(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
}

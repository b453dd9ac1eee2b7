package editor

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func (m *machine) textCall(c call) *value {
	subject, other := item(c.arguments, 0), item(c.arguments, 1)
	switch c.name {
	case "Path", "PurePath", "Pathname", "joinpath", "resolve", "abspath", "absolute", "cwd", "getcwd":
		return joinPaths(c.arguments...)
	case "str", "String", "raw", "toString", "to_s", "encode", "decode", "dup", "copy":
		return subject
	case "join":
		return m.join(c)
	case "compile", "RegExp":
		return &value{kind: pattern, text: subject.known(), flags: other.known() + flagsOf(c)}
	case "escape":
		return orUnknown(regexp.QuoteMeta(subject.known()), subject.kind == literal && m.spend(len(subject.text)/bytesPerStep))
	case "getenv":
		return orUnknown(m.Variable(subject.known()))
	case "b64decode", "atob", "from":
		decoded, err := base64.StdEncoding.DecodeString(subject.known())
		return orUnknown(string(decoded), err == nil && len(decoded) > 0 && (c.name != "from" || other.known() == "base64"))
	case "loads", "load", "parse":
		return m.parseJSON(subject)
	case "dedent", "strip", "lstrip", "rstrip", "trim", "trimStart", "trimEnd", "chomp", "split", "splitlines", "lines", "partition", "rpartition", "rsplit":
		return m.reshape(c)
	}
	return nil
}

func (m *machine) join(c call) *value {
	items, separator := item(c.arguments, 0), item(c.arguments, 1)
	if m.language == Python {
		items, separator = separator, items
	}
	switch {
	case item(c.arguments, 0).kind == literal && items.kind == literal:
		return joinPaths(c.arguments...)
	case items.kind == list:
		return m.concat(items.items, separator.known())
	case items.kind == content && items.text != "" && separator.kind == literal: // split(old).join(new)
		joined := m.mix(items)
		if items.text != separator.text {
			m.change(joined, Rewrite{Old: items.text, New: separator.text, All: true})
		}
		return joined
	}
	return m.mix(items)
}

// reshape follows what trims a text or cuts it up.
func (m *machine) reshape(c call) *value {
	subject, by := item(c.arguments, 0), item(c.arguments, 1).known()
	switch {
	case subject.kind != literal || !m.spend(len(subject.text)/bytesPerStep+strings.Count(subject.text, "\n")):
		parts := m.mix(subject)
		if c.name == "split" && strings.TrimSpace(by) != "" {
			parts.text = by
		}
		return parts
	case c.name == "dedent":
		return textValue(dedent(subject.text))
	case c.name == "splitlines" || c.name == "lines" || c.name == "split" && by == "\n":
		lines := listOf()
		for line := range strings.Lines(subject.text) {
			if c.name == "split" || c.name == "splitlines" && len(c.arguments)+len(c.named) == 1 {
				line = strings.TrimSuffix(line, "\n")
			}
			lines.items = append(lines.items, textValue(line))
		}
		return lines
	case strings.Contains(c.name, "split") || strings.Contains(c.name, "partition"):
		return &value{}
	}
	return textValue(trimmed(subject.text, c.name, by))
}

func trimmed(text, method, letters string) string {
	if letters == "" {
		letters = " \t\r\n"
	}
	if method != "rstrip" && method != "trimEnd" && method != "chomp" {
		text = strings.TrimLeft(text, letters)
	}
	if method != "lstrip" && method != "trimStart" {
		text = strings.TrimRight(text, letters)
	}
	return text
}

func (m *machine) parseJSON(v *value) *value {
	if v.kind == file {
		v = m.read(v)
	}
	text := v.known()
	if v.untouched {
		text, _ = m.staged(v)
	}
	var parsed any
	if !m.spend(len(text)/8) || json.Unmarshal([]byte(text), &parsed) != nil {
		return &value{}
	}
	return fromJSON(parsed)
}

func fromJSON(parsed any) *value {
	v := &value{}
	switch parsed := parsed.(type) {
	case string:
		return textValue(parsed)
	case float64:
		return &value{kind: number, text: strconv.FormatFloat(parsed, 'f', -1, 64)}
	case []any:
		v.kind = list
		for _, each := range parsed {
			v.items = append(v.items, fromJSON(each))
		}
	case map[string]any:
		v.kind = table
		for _, key := range slices.Sorted(maps.Keys(parsed)) {
			v.items = append(v.items, listOf(textValue(key), fromJSON(parsed[key])))
		}
	}
	return v
}

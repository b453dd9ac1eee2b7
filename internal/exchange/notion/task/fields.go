package task

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// fields reads the values of one JSON object, and notes those of the wrong type.
type fields struct {
	object map[string]any
	prefix string
	*findings
}

func (f fields) fail(path, format string, args ...any) {
	if fault := f.prefix + path + " " + fmt.Sprintf(format, args...); !slices.Contains(f.faults, fault) {
		f.faults = append(f.faults, fault)
	}
}

func (f fields) warn(path, format string, args ...any) {
	f.warnings = append(f.warnings, f.prefix+path+" "+fmt.Sprintf(format, args...))
}

// at returns the value at a path such as "title" or "summary.intro", or nil.
func (f fields) at(path string) any {
	first, second, nested := strings.Cut(path, ".")
	if !nested {
		return f.object[first]
	}
	inner, _ := f.object[first].(map[string]any)
	return inner[second]
}

// items treats a lone value as a list of one.
func (f fields) items(path string) []any {
	switch value := f.at(path).(type) {
	case nil:
		return nil
	case []any:
		return value
	default:
		return []any{value}
	}
}

func (f fields) scalar(path string, value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return strings.TrimSpace(value)
	case json.Number:
		return value.String()
	}
	f.fail(path, "is %s; it should be text", describe(value))
	return ""
}

// text reads a single value.
func (f fields) text(path string) string {
	return f.scalar(path, f.at(path))
}

// list joins the values at all the paths, without blanks and repeats.
func (f fields) list(paths ...string) []string {
	var texts []string
	for _, path := range paths {
		_, isList := f.at(path).([]any)
		for i, item := range f.items(path) {
			name := path
			if isList {
				name = fmt.Sprintf("%s[%d]", path, i)
			}
			texts = append(texts, f.scalar(name, item))
		}
	}
	return lists.Union(texts)
}

// first returns what the first path with any text holds.
func (f fields) first(paths ...string) string {
	for _, path := range paths {
		if texts := f.list(path); len(texts) > 0 {
			return strings.Join(texts, " ")
		}
	}
	return ""
}

func (f fields) flag(path string) bool {
	value, ok := f.at(path).(bool)
	if !ok && f.at(path) != nil {
		f.warn(path, "is %s, not true or false, and was left out", describe(f.at(path)))
	}
	return value
}

// index reads a position in a list of count tasks. Null, a boolean and a
// negative number all mean none.
func (f fields) index(path string, value any, count int) (int, bool) {
	if _, isFlag := value.(bool); isFlag {
		return 0, false
	}
	text := f.scalar(path, value)
	number, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	switch {
	case text == "" || err == nil && number < 0:
	case err != nil || number >= count:
		f.fail(path, "is %q; it should be the position of a task, from 0 to %d", text, count-1)
	default:
		return number, true
	}
	return 0, false
}

func describe(value any) string {
	switch value.(type) {
	case nil:
		return "missing"
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	case bool:
		return "a boolean"
	case json.Number:
		return "a number"
	}
	return "text"
}

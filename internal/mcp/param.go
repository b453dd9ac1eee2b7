package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf16"
)

// param defines an argument once: the schema that is advertised, the check and
// the words of its error all come from it.
type param struct {
	name, help string
	kind       string // as JSON Schema names it
	needed     bool
	min, max   int // of a number, a text's length or a list's; a max of 0 is none
	choices    []string
	usual      any
	item       *param  // of a list
	fields     []param // of an object
}

func text(name, help string) param { return param{name: name, help: help, kind: "string"} }

func flag(name, help string) param { return param{name: name, help: help, kind: "boolean"} }

func number(name, help string, least, most int) param {
	return param{name: name, help: help, kind: "integer", min: least, max: most}
}

func choice(name string, choices ...string) param {
	return param{name: name, kind: "string", choices: choices}
}

func list(name, help string, item param) param {
	return param{name: name, help: help, kind: "array", item: &item}
}

func object(fields ...param) param { return param{kind: "object", fields: fields} }

// required also refuses an empty text or list.
func (p param) required() param {
	p.needed = true
	if p.kind != "integer" && p.choices == nil {
		p.min = 1
	}
	return p
}

func (p param) upTo(length int) param {
	p.max = length
	return p
}

// or gives the value of an argument that is left out: a string, an int or a bool.
func (p param) or(usual any) param {
	p.usual = usual
	return p
}

func (p param) schema() map[string]any {
	schema := map[string]any{"type": p.kind}
	put := func(key string, value any, when bool) {
		if when {
			schema[key] = value
		}
	}
	bounds := map[string][2]string{
		"string": {"minLength", "maxLength"}, "integer": {"minimum", "maximum"}, "array": {"minItems", "maxItems"},
	}
	if keys, bounded := bounds[p.kind]; bounded {
		put(keys[0], p.min, p.min > 0 || p.kind == "integer")
		put(keys[1], p.max, p.max > 0)
	}
	put("description", p.help, p.help != "")
	put("enum", p.choices, p.choices != nil)
	put("default", p.usual, p.usual != nil)
	if p.item != nil {
		schema["items"] = p.item.schema()
	}
	properties, needed := map[string]any{}, []string{}
	for _, field := range p.fields {
		properties[field.name] = field.schema()
		if field.needed {
			needed = append(needed, field.name)
		}
	}
	put("properties", properties, p.kind == "object")
	put("required", needed, len(needed) > 0)
	return schema
}

// allowed says in words what the schema does.
func (p param) allowed() string {
	switch {
	case p.choices != nil:
		return "one of " + strings.Join(p.choices, ", ")
	case p.kind == "boolean":
		return "true or false"
	case p.kind == "integer" && p.max == 0:
		return fmt.Sprintf("a whole number, %d or more", p.min)
	case p.kind == "integer":
		return fmt.Sprintf("a whole number from %d to %d", p.min, p.max)
	case p.kind == "string" && p.max > 0:
		return fmt.Sprintf("text of at most %d characters", p.max)
	case p.kind == "string":
		return "text"
	case p.kind == "array" && p.max > 0:
		return fmt.Sprintf("a list of %d to %d items, each %s", p.min, p.max, p.item.allowed())
	case p.kind == "array":
		return "a list of items, each " + p.item.allowed()
	}
	fields := make([]string, len(p.fields))
	for i, field := range p.fields {
		fields[i] = field.name + ": " + field.allowed()
		if field.needed {
			fields[i] += ", required"
		}
	}
	return "{" + strings.Join(fields, "; ") + "}"
}

// length counts as JavaScript does, in which the limits of the reflection tools were set.
func length(text string) int {
	return len(utf16.Encode([]rune(text)))
}

// check returns a value with its numbers as ints and its objects as args. An error never quotes the value.
func (p param) check(path string, value any) (any, error) {
	within := func(n int) bool { return n >= p.min && (p.max == 0 || n <= p.max) }
	switch value := value.(type) {
	case bool:
		if p.kind == "boolean" {
			return value, nil
		}
	case float64:
		if p.kind == "integer" && value == math.Trunc(value) && math.Abs(value) <= math.MaxInt32 && within(int(value)) {
			return int(value), nil
		}
	case string:
		if p.kind == "string" && p.min > 0 && strings.TrimSpace(value) == "" {
			return nil, fmt.Errorf("%s is empty", path)
		}
		if p.kind == "string" && within(length(value)) && (p.choices == nil || slices.Contains(p.choices, value)) {
			return value, nil
		}
	case []any:
		if p.kind == "array" && within(len(value)) {
			return p.checkItems(path, value)
		}
	case map[string]any:
		if p.kind == "object" {
			return p.checkFields(path+".", value)
		}
	}
	return nil, fmt.Errorf("%s must be %s", path, p.allowed())
}

func (p param) checkItems(path string, items []any) (_ []any, err error) {
	for i := range items {
		if items[i], err = p.item.check(fmt.Sprintf("%s[%d]", path, i), items[i]); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (p param) checkFields(prefix string, given map[string]any) (checked args, err error) {
	checked = args{}
	for _, field := range p.fields {
		switch value := given[field.name]; {
		case value != nil:
			if checked[field.name], err = field.check(prefix+field.name, value); err != nil {
				return nil, err
			}
		case field.needed:
			return nil, fmt.Errorf("%s%s is missing", prefix, field.name)
		case field.usual != nil:
			checked[field.name] = field.usual
		}
		delete(given, field.name)
	}
	// Unknown arguments are dropped, but not a misspelt one: "private" must not leave an entry public.
	for _, name := range slices.Sorted(maps.Keys(given)) {
		for _, field := range p.fields {
			if looseName(name) == looseName(field.name) {
				return nil, fmt.Errorf("%.40s is spelled %s", name, field.name)
			}
		}
	}
	return checked, nil
}

func looseName(name string) string {
	return strings.TrimPrefix(strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name)), "is")
}

func readArguments(params []param, raw json.RawMessage) (args, error) {
	var given map[string]any
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, errors.New("the arguments must be a JSON object")
	}
	return object(params...).checkFields("", given)
}

// args are checked arguments. One that was left out reads as its zero value.
type args map[string]any

func (a args) text(name string) string {
	value, _ := a[name].(string)
	return value
}

func (a args) number(name string) int {
	value, _ := a[name].(int)
	return value
}

func (a args) flag(name string) bool {
	return a[name] == true
}

// items returns a list of strings, or of args.
func items[T any](a args, name string) (list []T) {
	values, _ := a[name].([]any)
	for _, value := range values {
		list = append(list, value.(T))
	}
	return list
}

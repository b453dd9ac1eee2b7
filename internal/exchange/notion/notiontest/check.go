package notiontest

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

const (
	maxText  = 2000
	maxArray = 100
)

// as returns a value that must have a type.
func as[T any](value any, where string) T {
	typed, ok := value.(T)
	if !ok {
		invalid("%s should be %T, instead was `%v`.", where, typed, value)
	}
	return typed
}

// fields returns an object that may have only the given keys.
func fields(value any, where string, keys ...string) Object {
	object := as[Object](value, where)
	for key := range object {
		if !slices.Contains(keys, key) {
			invalid("%s.%s should be not present.", where, key)
		}
	}
	return object
}

// variant returns the one key of an object that is not among the common ones.
func variant(value any, where string, common ...string) (string, any) {
	object := as[Object](value, where)
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(object)), func(key string) bool { return slices.Contains(common, key) })
	if len(keys) != 1 || object["type"] != nil && object["type"] != keys[0] {
		invalid("%s should have one type, instead had %q.", where, keys)
	}
	return keys[0], object[keys[0]]
}

func array(value any, where string) []any {
	items := as[[]any](value, where)
	if len(items) > maxArray {
		invalid("%s.length should be ≤ `%d`, instead was `%d`.", where, maxArray, len(items))
	}
	return items
}

func oneOf(value any, where string, allowed ...string) string {
	if text := as[string](value, where); !slices.Contains(allowed, text) {
		invalid("%s should be one of %q, instead was %q.", where, allowed, text)
	}
	return value.(string)
}

func short(value any, where string, most int) string {
	text := as[string](value, where)
	if length := len(utf16.Encode([]rune(text))); length > most {
		invalid("%s.length should be ≤ `%d`, instead was `%d`.", where, most, length)
	}
	return text
}

// plainText checks rich text. A link, mention or style is refused, since all that git-diary sends is plain.
func plainText(value any, where string) string {
	var text strings.Builder
	for _, item := range array(value, where) {
		content := fields(fields(item, where, "type", "text")["text"], where+".text", "content")["content"]
		text.WriteString(short(content, where+".text.content", maxText))
	}
	return text.String()
}

func richText(text string) []Object {
	if text == "" {
		return []Object{}
	}
	return []Object{{
		"type": "text", "text": Object{"content": text, "link": nil}, "plain_text": text, "href": nil,
		"annotations": Object{"bold": false, "italic": false, "strikethrough": false, "underline": false, "code": false, "color": "default"},
	}}
}

func optionName(value any, where string) string {
	name := short(fields(value, where, "name", "id", "color")["name"], where+".name", 100)
	if name == "" || strings.Contains(name, ",") {
		invalid("Invalid select option, commas not allowed and a name is needed: %q", name)
	}
	return name
}

func day(value any, where string) string {
	text := as[string](value, where)
	if _, err := time.Parse(time.DateOnly, text); err != nil {
		invalid("%s should be a valid ISO 8601 date string, instead was %q.", where, text)
	}
	return text
}

// blockText checks the blocks of a request, and returns them as lines such as "to_do[x] Ship it".
func blockText(value any, depth int) (lines []string) {
	if depth > 2 {
		invalid("body.children should nest at most two levels.")
	}
	for _, block := range array(value, "body.children") {
		kind, content := variant(block, "body.children", "object", "type")
		extra, known := map[string]string{
			"paragraph": "color", "heading_2": "is_toggleable", "bulleted_list_item": "color", "toggle": "color", "to_do": "checked", "callout": "icon",
		}[kind]
		if !known {
			invalid("body.children has the unknown type %q.", kind)
		}
		parts := fields(content, "body.children."+kind, "rich_text", "children", extra)
		if parts["checked"] == true {
			kind += "[x]"
		}
		lines = append(lines, strings.Repeat("  ", depth)+kind+" "+plainText(parts["rich_text"], "body.children.rich_text"))
		if parts["children"] != nil {
			lines = append(lines, blockText(parts["children"], depth+1)...)
		}
	}
	if len(lines) > 1000 {
		invalid("A request may hold 1000 blocks.")
	}
	return lines
}

// paginate returns one page of a list. Its cursors are positions.
func paginate[T any](kind string, items []T, render func(T) Object, cursor string, size int) Object {
	start, err := strconv.Atoi(strings.TrimPrefix(cursor, "cursor-"))
	if cursor != "" && (err != nil || start > len(items)) {
		invalid("The start_cursor provided is invalid: %s", cursor)
	}
	if size < 1 || size > maxArray {
		invalid("page_size should be from 1 to %d, instead was `%d`.", maxArray, size)
	}
	end, results := min(start+size, len(items)), []Object{}
	for _, item := range items[start:end] {
		results = append(results, render(item))
	}
	list := Object{"object": "list", "type": kind, kind: Object{}, "results": results, "has_more": end < len(items), "next_cursor": nil}
	if end < len(items) {
		list["next_cursor"] = "cursor-" + strconv.Itoa(end)
	}
	return list
}

// list paginates by the parameters of a URL.
func (c admitted) list(kind string, items []Object) Object {
	size := maxArray
	if c.URL.Query().Has("page_size") {
		size, _ = strconv.Atoi(c.URL.Query().Get("page_size"))
	}
	return paginate(kind, items, func(item Object) Object { return item }, c.URL.Query().Get("start_cursor"), size)
}

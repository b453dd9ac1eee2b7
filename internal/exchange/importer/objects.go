package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

var (
	errCut       = errors.New("the record is cut short")
	errTooBroken = errors.New("too much is damaged to read on from here")
)

// valueReader reads the JSON values at offsets of a text. It bounds the effort
// that goes into failed attempts, so that no damage makes a file slow to read.
type valueReader struct {
	text   string
	wasted int
}

func (r *valueReader) at(offset int) (string, error) {
	const retries, allowance = 8, 1 << 20
	if r.wasted > retries*len(r.text)+allowance {
		return "", errTooBroken
	}
	var raw json.RawMessage
	err := json.NewDecoder(strings.NewReader(r.text[offset:])).Decode(&raw)
	if err == nil {
		return r.text[offset : offset+len(raw)], nil
	}
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		r.wasted += len(r.text) - offset
		return "", errCut
	}
	r.wasted += int(syntax.Offset)
	return "", fmt.Errorf("the record is cut short or not JSON: %w", err)
}

// eachObject calls use with each record of JSON Lines or a JSON array. A record
// is an object that has the key. After damage, it goes on at the next one.
func eachObject(text, key string, use func(raw string) error, left damage) {
	values, lines := valueReader{text: text}, lineCounter{text: text}
	const between = " \t\n,[]\uFEFF" // files that were joined have byte-order marks inside
	margin := ""                     // what stands before a record at the start of its line
	if first := strings.IndexByte(text, '{'); first >= 0 {
		margin = text[strings.LastIndexByte(text[:first], '\n')+1 : first]
	}
	lost := false
	for rest := strings.TrimLeft(text, between); rest != ""; rest = strings.TrimLeft(rest, between) {
		offset := len(text) - len(rest)
		raw, err := values.at(offset)
		if err == nil && raw[0] == '{' && gjson.Get(raw, key).Exists() {
			if err := useText(raw, use); err != nil {
				left(lines.at(offset), err)
			}
			rest, lost = rest[len(raw):], false
			continue
		}
		if errors.Is(err, errTooBroken) {
			left(lines.at(offset), err)
			return
		}
		if !lost || strings.HasSuffix(text[:offset], "\n"+margin) && rest[0] != '}' {
			left(lines.at(offset), cmp.Or(err, fmt.Errorf("the record has no %q", key)))
		}
		skip := max(len(raw), 1)
		next := strings.IndexAny(rest[skip:], "{\n")
		if next < 0 {
			return
		}
		rest, lost = rest[skip+next:], true
	}
	if whole := strings.TrimSpace(text); !lost && strings.HasPrefix(whole, "[") && !strings.HasSuffix(whole, "]") {
		left(lines.at(len(strings.TrimRight(text, " \t\n"))), errors.New("the file is cut short after this line"))
	}
}

func useText(raw string, use func(string) error) error {
	if !utf8.ValidString(raw) {
		return errNotUTF8
	}
	return use(raw)
}

// unmarshal names a key of the wrong type in the words of the file, not of Go.
func unmarshal(raw string, into any) error {
	err := json.Unmarshal([]byte(raw), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:], "the record"), wrong.Value)
	}
	return err
}

// parseObject reads a file that is one JSON object.
func parseObject(text string, left damage) gjson.Result {
	var members map[string]json.RawMessage
	err := json.Unmarshal([]byte(text), &members)
	switch syntax, broken := errors.AsType[*json.SyntaxError](err); {
	case broken:
		left((&lineCounter{text: text}).at(int(syntax.Offset)-1), fmt.Errorf("it is not JSON: %w", err))
	case err != nil:
		left(0, errors.New("it is not a JSON object"))
	case !utf8.ValidString(text):
		left(0, errNotUTF8)
	default:
		return gjson.Parse(text)
	}
	return gjson.Result{}
}

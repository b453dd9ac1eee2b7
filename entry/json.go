package entry

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// tagged is an Entry without its JSON methods.
type tagged Entry

// placeKeys are set beside an entry's own keys by whoever prints it.
var placeKeys = []string{"diary", "member", "link", "previous_turn", "next_turn", "session_title"}

var jsonKeys = sync.OnceValue(func() (keys []string) {
	for field := range reflect.TypeFor[Entry]().Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "-" {
			keys = append(keys, key)
		}
	}
	return keys
})

// takenInJSON ignores case, as some decoders do.
func takenInJSON(key string) bool {
	same := func(known string) bool { return strings.EqualFold(known, key) }
	return slices.ContainsFunc(jsonKeys(), same) || slices.ContainsFunc(placeKeys, same) ||
		strings.HasPrefix(key, fieldPrefix)
}

// MarshalJSON writes Fields beside the other keys. A field named like one of
// those, or "diary", "member" or "link", gets the prefix "fields.".
func (e Entry) MarshalJSON() ([]byte, error) {
	data, err := marshal((*tagged)(&e))
	if err != nil || len(e.Fields) == 0 {
		return data, err
	}
	fields := make(map[string]any, len(e.Fields))
	for key, value := range e.Fields {
		if takenInJSON(key) {
			key = fieldPrefix + key
		}
		fields[key] = value
	}
	more, err := marshal(fields)
	if err != nil {
		return nil, err
	}
	return append(append(data[:len(data)-1], ','), more[1:]...), nil
}

func marshal(value any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	// JSON is printed to terminals too, and the encoder lets some controls through.
	return appendEscaped(nil, strings.TrimSpace(b.String()), ""), err
}

// UnmarshalJSON keeps unknown keys in Fields. It skips those that say where
// an entry was found, such as "diary" and "next_turn", which are no part of it.
func (e *Entry) UnmarshalJSON(data []byte) error {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(data, &object); err != nil {
		return err
	}
	known := []byte{'{'}
	for key, raw := range object {
		switch {
		case slices.Contains(jsonKeys(), key):
			known = fmt.Appendf(known, "%q:%s,", key, raw)
		case !slices.Contains(placeKeys, key):
			var value any
			if err := json.Unmarshal(raw, &value); err != nil {
				return err
			}
			if e.Fields == nil {
				e.Fields = map[string]any{}
			}
			e.Fields[strings.TrimPrefix(key, fieldPrefix)] = value
		}
	}
	return json.Unmarshal(append(bytes.TrimSuffix(known, []byte{','}), '}'), (*tagged)(e))
}

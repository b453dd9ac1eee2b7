package entry

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// maxDepth is the deepest nesting that encoding/json reads back.
	maxDepth = 10000
	// Zones of the distant past have offsets that RFC 3339 cannot express.
	layoutWithOffsetSeconds = "2006-01-02T15:04:05.999999999Z07:00:00"
)

// isWord reports whether YAML of any version reads s, unquoted, as that string.
func isWord(s string) bool {
	if s == "" || !isLetter(s[0]) {
		return false
	}
	for i := range len(s) {
		if !isAlnumOr(s[i], "_-./") {
			return false
		}
	}
	if len(s) <= len("false") {
		switch strings.ToLower(s) {
		case "true", "false", "null", "yes", "no", "on", "off", "y", "n":
			return false
		}
	}
	return true
}

func appendString(b []byte, s string) []byte {
	if isWord(s) {
		return append(b, s...)
	}
	return appendQuoted(b, s)
}

// appendValue writes a value of Fields as JSON that is also YAML.
func appendValue(b []byte, value any, depth int) ([]byte, error) {
	switch value := value.(type) {
	case string:
		return appendQuoted(b, value), nil
	case []string:
		return appendList(b, value, depth)
	case []any:
		return appendList(b, value, depth)
	case map[string]string:
		return appendMap(b, value, depth)
	case map[string]any:
		return appendMap(b, value, depth)
	}
	data, err := json.Marshal(value)
	return appendEscaped(b, string(data), ""), err
}

var errTooDeep = errors.New("the value is nested too deeply")

func appendList[T any](b []byte, list []T, depth int) (_ []byte, err error) {
	if depth == maxDepth {
		return b, errTooDeep
	}
	b = append(b, '[')
	for i, item := range list {
		if i > 0 {
			b = append(b, ", "...)
		}
		if b, err = appendValue(b, item, depth+1); err != nil {
			return b, err
		}
	}
	return append(b, ']'), nil
}

func appendMap[T any](b []byte, object map[string]T, depth int) (_ []byte, err error) {
	if depth == maxDepth {
		return b, errTooDeep
	}
	b = append(b, '{')
	for i, key := range slices.Sorted(maps.Keys(object)) {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = append(appendQuoted(b, key), ": "...)
		if b, err = appendValue(b, object[key], depth+1); err != nil {
			return b, err
		}
	}
	return append(b, '}'), nil
}

// parseValue reads a value: JSON, or else unquoted text.
func parseValue(s string) (any, error) {
	if isWord(s) {
		return s, nil
	}
	if strings.HasPrefix(s, `"`) {
		return unquote(s)
	}
	var value any
	if json.Unmarshal([]byte(s), &value) == nil {
		return value, nil
	}
	if s != "" && isAlnum(s[0]) && !strings.Contains(s, ": ") && !strings.Contains(s, " #") {
		return s, nil
	}
	return nil, errors.New("expected a word or a JSON value")
}

func parseString(s string) (string, error) {
	if isWord(s) {
		return s, nil
	}
	return unquote(s)
}

func appendTime(b []byte, t time.Time) ([]byte, error) {
	if _, offset := t.Zone(); offset%60 == 0 {
		return t.AppendText(b)
	}
	text := t.Format(layoutWithOffsetSeconds)
	if back, err := parseTime(text); err != nil || !back.Equal(t) {
		return b, fmt.Errorf("the time %s is out of range", text)
	}
	return append(b, text...), nil
}

func parseTime(s string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339Nano, layoutWithOffsetSeconds} {
		if t, err := time.ParseInLocation(layout, s, time.UTC); err == nil {
			if _, offset := t.Zone(); max(offset, -offset) < 24*60*60 {
				return t, nil
			}
		}
	}
	return time.Time{}, errors.New("expected a time such as 2026-07-01T14:30:15+09:00")
}

// appendSpans writes each span as an ISO 8601 interval.
func appendSpans(b []byte, spans []Span) ([]byte, error) {
	intervals := make([]string, len(spans))
	for i, span := range spans {
		from, fromErr := appendTime(nil, span.From)
		to, toErr := appendTime(nil, span.To)
		if err := errors.Join(fromErr, toErr); err != nil {
			return b, err
		}
		intervals[i] = string(from) + "/" + string(to)
	}
	return appendList(b, intervals, 0)
}

func parseSpans(s string) ([]Span, error) {
	intervals, err := parseStrings(s)
	if err != nil {
		return nil, err
	}
	var spans []Span
	for _, interval := range intervals {
		start, end, _ := strings.Cut(interval, "/")
		from, fromErr := parseTime(start)
		to, toErr := parseTime(end)
		if fromErr != nil || toErr != nil {
			return nil, errors.New("expected two times with a slash between them")
		}
		spans = append(spans, Span{From: from, To: to})
	}
	return spans, nil
}

func parseStrings(s string) ([]string, error) {
	var list []string
	if json.Unmarshal([]byte(s), &list) != nil {
		return nil, errors.New("expected a list of strings in double quotes")
	}
	return list, nil
}

// words is a long list of short strings, stored as one string where it can be.
type words []string

func appendWords(b []byte, list words) ([]byte, error) {
	if joined := strings.Join(list, " "); strings.Count(joined, " ") == len(list)-1 {
		return appendQuoted(b, joined), nil
	}
	return appendList(b, list, 0)
}

func parseWords(s string) (words, error) {
	if strings.HasPrefix(s, "[") {
		return parseStrings(s)
	}
	joined, err := parseString(s)
	return strings.Split(joined, " "), err
}

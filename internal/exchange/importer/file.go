package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize is the size of the largest file that is read.
const maxFileSize = 1 << 30

var (
	errNotPlain = errors.New("it is not a plain file")
	errNotUTF8  = errors.New("it is not UTF-8: save the file as UTF-8, and import it again")
)

// readText returns a file without its byte-order mark, and with Unix line ends.
func readText(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errNotPlain
	case info.Size() > maxFileSize:
		return "", fmt.Errorf("it is larger than the limit of %d GiB: import it in parts", maxFileSize>>30)
	}
	data, err := os.ReadFile(path)
	return decode(data), err
}

func decode(data []byte) string {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	text := string(data)
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text)
	}
	return text
}

// readHead returns enough of a file to tell what it is.
func readHead(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", cmp.Or(err, errNotPlain)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, 16<<10))
	return decode(data), err
}

// head is "" for a file that cannot be read, which its name may still give away.
func head(path string) string {
	start, _ := readHead(path)
	return start
}

// peek reads a JSON file for a hint. Whatever is wrong with it is not for this reader to report.
func peek(path string) gjson.Result {
	text, _ := readText(path)
	return gjson.Parse(text)
}

// Problem is something that was left, and why.
type Problem struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"` // 0 where the file has no lines, or all of it is meant
	What string `json:"what"`
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.What
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.What)
}

// damage is told of each record that a parser leaves.
type damage func(line int, err error)

// withoutPath keeps a problem from naming its file twice.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// lineCounter gives the lines of rising offsets in a text, in linear time.
type lineCounter struct {
	text           string
	offset, breaks int
}

func (c *lineCounter) at(offset int) int {
	offset = max(min(offset, len(c.text)), c.offset)
	c.breaks, c.offset = c.breaks+strings.Count(c.text[c.offset:offset], "\n"), offset
	return c.breaks + 1
}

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

package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize is the size of the largest file that is read.
const maxFileSize = 1 << 30

var errNotUTF8 = errors.New("it is not UTF-8: save the file as UTF-8, and import it again")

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

// readText returns a file without its byte-order mark, and with Unix line ends.
func readText(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a plain file")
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

// The year must come first: 01/02/2026 has two readings.
const (
	dateSyntax  = `(\d{4})(?:[-/._]|년) ?(\d\d?)(?:[-/._]|월) ?(\d\d?)일?`
	clockSyntax = `(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?([AaPp])[Mm])?`
)

// lazily compiles a pattern at its first use, which the hook's start-up never is.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var timePattern = lazily(`^` + dateSyntax + `(?:[Tt, ]+` + clockSyntax + `)? ?([Zz]|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`)

// parseTime reads a date with or without a time of day. Without an offset it is in zone.
func parseTime(text string, zone *time.Location) (time.Time, error) {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t, err = parseSpelledTime(strings.Join(strings.Fields(text), " "), zone)
	}
	if err != nil || t.Unix() < 0 || t.Year() > 9000 {
		return time.Time{}, fmt.Errorf("%.40q is not a time such as 2026-09-14 09:00:00", text)
	}
	return t, nil
}

func parseSpelledTime(text string, zone *time.Location) (time.Time, error) {
	part := timePattern().FindStringSubmatch(text)
	if part == nil {
		return time.Time{}, strconv.ErrSyntax
	}
	hour := number(part[4])
	if half := strings.ToLower(part[8]); half != "" && hour <= 12 {
		hour = hour%12 + map[string]int{"p": 12}[half]
	}
	plain := fmt.Sprintf("%s-%02d-%02d %02d:%02d:%02d.%s0", part[1], number(part[2]), number(part[3]), hour, number(part[5]), number(part[6]), part[7])
	switch offset := strings.ReplaceAll(part[9], ":", ""); {
	case offset == "":
		return time.ParseInLocation(time.DateTime, plain, zone)
	case offset[0] == '+' || offset[0] == '-':
		return time.Parse(time.DateTime+"-0700", plain+(offset + "00")[:5])
	}
	return time.Parse(time.DateTime, plain)
}

// number reads digits that a pattern has matched. None, or too many, are 0.
func number(digits string) int {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

// unspan returns the text of a code span, or else the text itself.
func unspan(text string) string {
	if text = strings.TrimSpace(text); len(text) > 1 && text[0] == '`' && text[len(text)-1] == '`' {
		return text[1 : len(text)-1]
	}
	return text
}

// known returns "" for the word that the old tools write in place of a value.
func known(value string) string {
	if value == "unknown" || value == "?" {
		return ""
	}
	return value
}

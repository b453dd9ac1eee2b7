package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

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

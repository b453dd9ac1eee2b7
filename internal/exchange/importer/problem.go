package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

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

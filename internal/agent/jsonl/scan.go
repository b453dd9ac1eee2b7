package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Line is a line that is not blank.
type Line struct {
	Value          // missing if nothing could be read
	Bytes   []byte // as in the file, unless a string was cut
	At, End int64  // where it lies, without the line break
	Bad     bool   // all or part of it could not be read
}

type scanner struct {
	in   *bufio.Reader
	doc  document
	long longLine
}

var scanners = sync.Pool{New: func() any { return &scanner{in: bufio.NewReaderSize(nil, 128<<10)} }}

// Scan calls visit with each line from an offset on, until it returns false.
// A last line that is still being written is left out.
func Scan(path string, from int64, visit func(*Line) bool) error {
	file, err := open(path, from)
	if err != nil {
		return err
	}
	defer file.Close()
	s := scanners.Get().(*scanner)
	defer s.release()
	s.in.Reset(file)

	var line Line
	for at, last := from, false; !last; {
		text, size, err := s.next()
		// A compressed file ends unexpectedly while it is being written.
		last = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return fmt.Errorf("read %s: %w", path, err)
		}
		trimmed := bytes.TrimRight(text, " \t\r\n")
		line = Line{Bytes: trimmed, Bad: s.long.shortened, At: at, End: at + size - int64(len(text)-len(trimmed))}
		at += size
		trimmed = bytes.TrimPrefix(trimmed, []byte("\uFEFF"))
		if len(trimmed) == 0 {
			continue
		}
		line.Value = s.doc.parse(trimmed)
		if !line.Exists() {
			if last {
				break
			}
			line.Value, line.Bad = s.salvage(trimmed), true
		}
		if !visit(&line) {
			break
		}
	}
	return nil
}

// At returns the first record from an offset on, if one is among the next few lines.
func At(path string, offset int64) (record Value) {
	tries := 0
	_ = Scan(path, offset, func(line *Line) bool { // an unreadable file has no record
		record = line.Clone()
		tries++
		return !record.Exists() && tries < 8
	})
	return record
}

func (s *scanner) release() {
	s.in.Reset(nil)
	s.long, s.doc.text = longLine{}, nil
	scanners.Put(s)
}

// next returns a line, and how many bytes of the file it took.
func (s *scanner) next() (text []byte, size int64, err error) {
	s.long.shortened = false
	text, err = s.in.ReadSlice('\n')
	size = int64(len(text))
	if !errors.Is(err, bufio.ErrBufferFull) {
		return text, size, err
	}
	s.long = longLine{text: s.long.text[:0], tail: s.long.tail[:0]}
	s.long.add(text)
	for errors.Is(err, bufio.ErrBufferFull) {
		text, err = s.in.ReadSlice('\n')
		size += int64(len(text))
		s.long.add(text)
	}
	return s.long.text, size, err
}

// salvage finds the whole record that was appended to a half-written one. Only
// from the end can strings be told from structure.
func (s *scanner) salvage(text []byte) Value {
	depth, quoted := 0, false
	for i := len(text) - 1; i > 0; i-- {
		switch c := text[i]; {
		case c == '"':
			if slashes := i - len(bytes.TrimRight(text[:i], `\`)); slashes%2 == 0 {
				quoted = !quoted
			}
		case quoted:
		case c == '}':
			depth++
		case c == '{':
			depth--
		}
		if depth <= 0 {
			// A line that was cut after an inner object ends alike.
			if record := s.doc.parse(text[i:]); record.Get("type").Exists() && record.Get("timestamp").Exists() {
				return record
			}
			break
		}
	}
	return Value{}
}

// quotes follows JSON text in and out of its strings.
type quotes struct {
	inside  bool
	escaped bool // a backslash came last
}

// pass takes the next byte, and reports whether a string is open after it.
func (q *quotes) pass(c byte) bool {
	switch {
	case q.escaped:
		q.escaped = false
	case c == '"':
		q.inside = !q.inside
	case c == '\\':
		q.escaped = q.inside
	}
	return q.inside
}

// Bytes returns up to size bytes from an offset, as [Scan] sees them.
func Bytes(path string, from int64, size int) ([]byte, error) {
	file, err := open(path, from)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(size)))
}

// open gives a file as lines, from an offset on. The offsets of a compressed
// file are those that it had before.
func open(path string, from int64) (io.ReadCloser, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // opening a pipe would wait
		return nil, fmt.Errorf("read %s: not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var lines io.ReadCloser = file
	switch filepath.Ext(path) {
	case ".zst":
		var decoder *zstd.Decoder
		decoder, err = zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err == nil {
			lines = compressed{decoder, file}
			_, err = io.CopyN(io.Discard, lines, from)
		}
	case ".json":
		lines = &listedObjects{ReadCloser: file}
		_, err = io.CopyN(io.Discard, lines, from)
	default:
		_, err = file.Seek(from, io.SeekStart)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		lines.Close()
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return lines, nil
}

type compressed struct {
	*zstd.Decoder
	file *os.File
}

func (c compressed) Close() error {
	c.Decoder.Close()
	return c.file.Close()
}

// listedObjects turns a document such as {"messages": [{…}, {…}]} into a line
// for each listed object. All else becomes line breaks, so offsets stay true.
type listedObjects struct {
	io.ReadCloser
	quotes quotes
	depth  int
}

func (l *listedObjects) Read(buffer []byte) (int, error) {
	const objectDepth = 3
	n, err := l.ReadCloser.Read(buffer)
	for i, c := range buffer[:n] {
		before := l.depth
		if !l.quotes.pass(c) {
			switch c {
			case '{', '[':
				l.depth++
			case '}', ']':
				l.depth--
			}
		}
		if max(before, l.depth) < objectDepth {
			buffer[i] = '\n'
		} else if c == '\n' {
			buffer[i] = ' '
		}
	}
	return n, err
}

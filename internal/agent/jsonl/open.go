package jsonl

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
)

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

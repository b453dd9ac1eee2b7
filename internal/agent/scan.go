package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Scan lists every file at or below the given paths that may be a transcript.
// It follows links and opens no file. A missing folder is no error; if one
// cannot be listed, Scan returns the error along with all that it found.
func Scan(dirs ...string) ([]File, error) {
	s := scanner{entered: map[string]bool{}}
	for _, dir := range dirs {
		s.follow(dir)
	}
	return s.files, s.err
}

type scanner struct {
	files   []File
	entered map[string]bool // by real path
	err     error
}

// follow visits a path that may be a link.
func (s *scanner) follow(path string) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		s.fail(err)
		return
	}
	info, err := os.Stat(target)
	switch {
	case err != nil:
		s.fail(err)
	case info.IsDir():
		s.enter(path, target)
	case mayBeTranscript(path):
		s.add(path, info)
	}
}

func (s *scanner) enter(dir, target string) {
	if s.entered[target] {
		return
	}
	s.entered[target] = true
	items, err := os.ReadDir(dir)
	s.fail(err)
	for _, item := range items {
		path := filepath.Join(dir, item.Name())
		switch {
		case item.IsDir():
			s.enter(path, filepath.Join(target, item.Name()))
		case item.Type()&fs.ModeSymlink != 0:
			s.follow(path)
		case mayBeTranscript(path):
			info, err := item.Info()
			s.fail(err)
			if err == nil {
				s.add(path, info)
			}
		}
	}
}

func (s *scanner) add(path string, info fs.FileInfo) {
	if info.Mode().IsRegular() {
		s.files = append(s.files, File{Path: path, Size: info.Size(), ModTime: info.ModTime()})
	}
}

func (s *scanner) fail(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.err = errors.Join(s.err, err)
	}
}

func mayBeTranscript(path string) bool {
	return strings.HasSuffix(path, ".jsonl") || strings.HasSuffix(path, ".jsonl.zst") || strings.HasSuffix(path, ".json")
}

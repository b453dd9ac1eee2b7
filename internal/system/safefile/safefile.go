// Package safefile replaces files so that a crash leaves the old content or the new.
package safefile

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Write replaces the file at path, and returns once the new content is on
// disk. Missing folders are created for the user alone.
func Write(path string, data []byte, mode fs.FileMode) error {
	if err := put(path, data, mode, (*os.File).Sync, os.Rename); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// WriteUnsynced is [Write] for a file that can be rebuilt after a power cut.
func WriteUnsynced(path string, data []byte, mode fs.FileMode) error {
	return put(path, data, mode, func(*os.File) error { return nil }, os.Rename)
}

// Create is [Write] for the user alone, but fails if anything is at path.
func Create(path string, data []byte) error {
	return put(path, data, 0o600, (*os.File).Sync, func(written, path string) error {
		err := os.Link(written, path)
		if _, absent := os.Lstat(path); err != nil && absent != nil { // the file system has no links
			return os.Rename(written, path)
		}
		return errors.Join(err, os.Remove(written))
	})
}

func put(path string, data []byte, mode fs.FileMode, flush func(*os.File) error, name func(written, path string) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".tmp-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Chmod(mode), flush(file), file.Close())
	if err == nil {
		err = name(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// SyncDir makes the names in a folder durable.
func SyncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil // folders cannot be opened for flushing there
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Probe says why nothing can be written in a folder, as on a full disk.
func Probe(dir string) error {
	path := filepath.Join(dir, ".probe")
	defer os.Remove(path)
	return Write(path, make([]byte, 4096), 0o600)
}

// WriteJSON writes a value for the user alone, by way of [Write] or [WriteUnsynced].
func WriteJSON(write func(string, []byte, fs.FileMode) error, path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return write(path, data, 0o600)
}

// ReadJSON is for state that can be done without. If the file is missing or damaged, it returns the zero value.
func ReadJSON[T any](path string) (value T, whole bool) {
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &value) != nil {
		return *new(T), false
	}
	return value, true
}

// ReadOptional returns nil for a file that is not there.
func ReadOptional(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Exists reports whether there is a file or folder at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// LineEnd returns the line end to use when adding to a file's text.
func LineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// Within reports whether path is dir or lies below it, by their names alone.
func Within(dir, path string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && dir != "" && filepath.IsLocal(rest)
}

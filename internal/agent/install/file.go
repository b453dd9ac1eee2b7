package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// backupSuffix ends the name of a file that uninstalling puts back.
const backupSuffix = ".before-git-diary"

const maxFileSize = 64 << 20

// ReadFile returns "" for a file that does not exist.
func ReadFile(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return "", fmt.Errorf("%s is not a plain file of at most %d MiB", path, maxFileSize>>20)
	}
	text, err := os.ReadFile(path)
	return string(text), err
}

// UnixLines drops a byte order mark and carriage returns.
func UnixLines(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}

// ReadTOML decodes a file, and returns its text.
func ReadTOML(path string, into any) (string, error) {
	text, err := ReadFile(path)
	if err != nil {
		return "", err
	}
	err = toml.Unmarshal([]byte(UnixLines(text)), into)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return "", fmt.Errorf("%s, line %d: %w", path, line, err)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// writeFile replaces a file in one step. It writes through a symlink, and uses
// the mode only for a new file.
func writeFile(path, text string, mode fs.FileMode) error {
	target, err := followLinks(path)
	if err != nil {
		return err
	}
	if info, err := os.Stat(target); err == nil {
		mode = info.Mode().Perm()
	}
	if err := safefile.Write(target, []byte(text), mode); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// followLinks is [filepath.EvalSymlinks] for a file that may not exist yet.
func followLinks(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return resolved, err
	}
	dir, err := followLinks(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	if !IsLink(path) {
		return filepath.Join(dir, filepath.Base(path)), nil
	}
	target, err := os.Readlink(path)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return followLinks(target)
}

// Exists is also true of a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsLink reports whether a path is a symbolic link.
func IsLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// unusedName returns path, with a number after it if it is taken.
func unusedName(path string) string {
	name := path
	for n := 2; Exists(name); n++ {
		name = fmt.Sprintf("%s.%d", path, n)
	}
	return name
}

// removeOrRestore removes a file, and puts back the one that it had replaced.
func removeOrRestore(path string) error {
	if Exists(path + backupSuffix) {
		return os.Rename(path+backupSuffix, path)
	}
	return os.Remove(path)
}

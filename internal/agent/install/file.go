package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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
	if !isLink(path) {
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

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// unusedName returns path, with a number after it if it is taken.
func unusedName(path string) string {
	name := path
	for n := 2; exists(name); n++ {
		name = fmt.Sprintf("%s.%d", path, n)
	}
	return name
}

// removeOrRestore removes a file, and puts back the one that it had replaced.
func removeOrRestore(path string) error {
	if exists(path + backupSuffix) {
		return os.Rename(path+backupSuffix, path)
	}
	return os.Remove(path)
}

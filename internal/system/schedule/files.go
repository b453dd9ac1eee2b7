package schedule

import (
	"errors"
	"io/fs"
	"os"
	"regexp"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// writeAll writes files for the user alone, since a job's variables may be secret.
func writeAll(files []file) (paths []string, undo func() error, err error) {
	earlier := map[string][]byte{}
	undo = func() (err error) {
		for _, path := range paths {
			if content, existed := earlier[path]; existed {
				err = errors.Join(err, safefile.Write(path, content, 0o600))
			} else {
				err = errors.Join(err, removeFiles(path))
			}
		}
		return err
	}
	for _, f := range files {
		if content, err := os.ReadFile(f.path); err == nil {
			earlier[f.path] = content
		}
		content := []byte(f.text)
		if f.encode != nil {
			content = f.encode(f.text)
		}
		if err := safefile.Write(f.path, content, 0o600); err != nil {
			return paths, undo, err
		}
		paths = append(paths, f.path)
	}
	return paths, undo, nil
}

func removeFiles(paths ...string) (err error) {
	for _, path := range paths {
		if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// readBack returns what a pattern's group matches in each line of a file, unescaped.
func readBack(path, pattern string, unescape func(string) string) (found []string) {
	text, _ := os.ReadFile(path) // no file, no lines
	for _, match := range regexp.MustCompile(`(?m)^`+pattern+`\r?$`).FindAllStringSubmatch(string(text), -1) {
		found = append(found, unescape(match[1]))
	}
	return found
}

func fileExists(path string) (bool, error) {
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

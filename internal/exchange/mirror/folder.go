package mirror

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Folder holds a Markdown file a day. It may hold the user's own notes too, so
// it changes only files whose front matter names its generator.
type Folder struct {
	Dir       string
	Generator string // the command that writes them
	Style
}

// endings follow the date in a file's name. The second is for a day whose usual name is taken.
var endings = []string{".md", ".git-diary.md"}

// Days groups a listing that has the oldest first by local day. An error ends it.
func Days(items iter.Seq2[index.Item, error]) iter.Seq2[[]index.Item, error] {
	return func(yield func([]index.Item, error) bool) {
		var day []index.Item
		for item, err := range items {
			if err != nil {
				yield(nil, err)
				return
			}
			if len(day) > 0 && DateOf(day[0].Time) != DateOf(item.Time) {
				if !yield(day, nil) {
					return
				}
				day = nil
			}
			day = append(day, item)
		}
		if len(day) > 0 {
			yield(day, nil)
		}
	}
}

// DateOf names the local day of a time.
func DateOf(t time.Time) string { return t.Local().Format(time.DateOnly) }

func (f Folder) generatorLine() string { return "generator: " + f.Generator }

// Put writes one day's file, unless it is there already and the same.
func (f Folder) Put(items []index.Item) error {
	date := DateOf(items[0].Time)
	page := "---\n" + f.generatorLine() + "\ndate: " + date + "\ntags: [git-diary]\n---\n\n" + f.Day(items)
	path, err := f.pathOf(date)
	if err != nil {
		return err
	}
	if old, err := os.ReadFile(path); err == nil && string(old) == page {
		return nil
	}
	return safefile.WriteUnsynced(path, []byte(page), 0o600)
}

// pathOf prefers the file that the day already has, and then a free name.
func (f Folder) pathOf(date string) (string, error) {
	free := ""
	for _, ending := range endings {
		path := filepath.Join(f.Dir, date+ending)
		if f.owns(path) {
			return path, nil
		}
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) && free == "" {
			free = path
		}
	}
	if free == "" {
		return "", fmt.Errorf("cannot write the day %s: %s is no folder, or its files for that day are not from `%s`; choose another",
			date, f.Dir, f.Generator)
	}
	return free, nil
}

// owns also knows a file that an editor has saved anew, with other line ends or more properties.
func (f Folder) owns(path string) bool {
	const longestFront = 4096
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, longestFront)) // what cannot be read is not ours
	text := strings.NewReplacer("\r", "", "\ufeff", "", `"`, "").Replace(string(start))
	front, _, _ := strings.Cut(text, "\n---")
	return strings.HasPrefix(front, "---\n") && strings.Contains(front+"\n", "\n"+f.generatorLine()+"\n")
}

// files returns the paths of the folder's own files, by date.
func (f Folder) files() (map[string][]string, error) {
	all, err := os.ReadDir(f.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	paths := map[string][]string{}
	for _, file := range all {
		for _, ending := range endings {
			date, ends := strings.CutSuffix(file.Name(), ending)
			if _, err := time.Parse(time.DateOnly, date); ends && err == nil && f.owns(filepath.Join(f.Dir, file.Name())) {
				paths[date] = append(paths[date], filepath.Join(f.Dir, file.Name()))
			}
		}
	}
	return paths, nil
}

package blame

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-diary/git-diary/internal/code/coderepo"
)

// OpenFile is [Open] for the repository of a file that a user names: by its path from a
// folder, or else from the root of the folder's repository. It also returns the path for a [Question].
func OpenFile(ctx context.Context, diary Diary, dir, name string) (*Tracer, string, error) {
	file, err := filepath.EvalSymlinks(Resolve(dir, name))
	if os.IsNotExist(err) {
		file, err = filepath.EvalSymlinks(Resolve(coderepo.NewFinder(diary.Home).Project(ctx, dir).Root, name))
	}
	if os.IsNotExist(err) {
		return nil, "", fmt.Errorf("there is no file %s; for one that was deleted, use `git diary trace %[1]s`", name)
	} else if err != nil {
		return nil, "", err
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return nil, "", fmt.Errorf("%s is a folder, not a file: `git diary blame --stat %[1]s` sums one up", name)
	}
	t, err := Open(ctx, diary, filepath.Dir(file))
	if err != nil {
		return nil, "", err
	}
	path, err := t.Checkout.PathOf(file)
	return t, path, err
}

// Resolve returns what a path means in a folder.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

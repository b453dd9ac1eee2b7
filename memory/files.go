package memory

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// NewFileStore returns a store of JSON files in the layout of autodiary:
// USER_preferences.json and USER_conversations.json. The folder is created
// when needed, and several processes may share it.
func NewFileStore(dir string) Store { return documentStore{folder(dir)} }

type folder string

func (f folder) place(user, kind string) string {
	return filepath.Join(string(f), user+"_"+kind+".json")
}

func (folder) get(_ context.Context, path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (folder) put(_ context.Context, path string, data []byte) error {
	return safefile.Write(path, data, 0o600)
}

func (f folder) lock(ctx context.Context, user string) (func(), error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(string(f), "."+user+".lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Package repo is one diary's git repository: logs of opaque blobs, with the
// refs, locks and packing that keep them whole. docs/format.md gives the bytes.
package repo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Hash names a git object. The zero Hash stands for none.
type Hash = plumbing.Hash

// Repo is a bare repository that holds a diary. Reading is safe for concurrent
// use; whoever moves a branch holds [Repo.Lock].
type Repo struct {
	path    string
	git     git.Client
	objects objectReader
}

const initialConfig = `[core]
	repositoryformatversion = 0
	bare = true
	fsync = committed,reference
	hooksPath = ` + os.DevNull + `
	logAllRefUpdates = false
[gc]
	auto = 0
[maintenance]
	auto = false
`

// Init creates an empty repository. It writes the files itself, since
// `git init` would apply the user's templates, hash and ref format.
func Init(path string) (*Repo, error) {
	for _, dir := range []string{"objects/info", "objects/pack", "refs/heads", "refs/tags"} {
		if err := os.MkdirAll(filepath.Join(path, dir), 0o700); err != nil {
			return nil, err
		}
	}
	if err := safefile.Write(filepath.Join(path, "config"), []byte(initialConfig), 0o600); err != nil {
		return nil, err
	}
	if err := safefile.Write(filepath.Join(path, "HEAD"), []byte("ref: "+ViewRef+"\n"), 0o600); err != nil {
		return nil, err
	}
	return Open(path)
}

// Open opens a repository. The caller closes it.
func Open(path string) (*Repo, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(path, "HEAD")); err != nil {
		return nil, fmt.Errorf("%s is not a diary: %w", path, err)
	}
	client := git.Client{
		Dir: path,
		Env: []string{"GIT_DIR=" + path, "GIT_SHALLOW_FILE="}, // a shallow boundary would hide commits
		// The commit graph is a cache, and could lie about a commit's parents.
		Config: []string{"core.hooksPath=" + os.DevNull, "core.commitGraph=false"},
	}
	return &Repo{path: path, git: client, objects: objectReader{git: client}}, nil
}

// Close ends the git process that reads objects.
func (r *Repo) Close() {
	r.objects.close()
}

// Path is the repository's folder.
func (r *Repo) Path() string {
	return r.path
}

// Git runs git in the repository and returns its output. stdin may be nil.
func (r *Repo) Git(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	return r.git.Pipe(ctx, stdin, args...)
}

// Settings returns values from the repository's own git config; "" for a key that is not set.
func (r *Repo) Settings(keys ...string) ([]string, error) {
	return git.ReadConfig(filepath.Join(r.path, "config"), keys...)
}

// SetSetting writes a value to the repository's git config; "" removes it.
func (r *Repo) SetSetting(ctx context.Context, key, value string) error {
	args := []string{"config", "--local", "--replace-all", "--", key, value}
	if value == "" {
		args = []string{"config", "--local", "--unset-all", "--", key}
	}
	const notSet = 5
	r.clearStaleLocks("config")
	if _, err := r.git.Output(ctx, args...); err != nil && !git.Exited(err, notSet) {
		return err
	}
	return nil
}

// readOptional returns nothing for a file of the repository that is not there.
func (r *Repo) readOptional(name string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(r.path, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// ParseHash reads a hash in hexadecimal. Anything else gives the zero Hash.
func ParseHash(text string) Hash {
	if !plumbing.IsHash(text) {
		return Hash{}
	}
	return plumbing.NewHash(text)
}

// Package repo is one diary's git repository: logs of opaque blobs, with the
// refs, locks and packing that keep them whole. docs/format.md gives the bytes.
package repo

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/gofrs/flock"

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
	return git.ReadConfig(r.file("config"), keys...)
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

func (r *Repo) file(name string) string { return filepath.Join(r.path, name) }

// ParseHash reads a hash in hexadecimal. Anything else gives the zero Hash.
func ParseHash(text string) Hash {
	if !plumbing.IsHash(text) {
		return Hash{}
	}
	return plumbing.NewHash(text)
}

// Locks of the operating system, which end with their process.
const (
	writeLock  = "diary-write.flock"
	upkeepLock = "diary-upkeep.flock"
)

// Lock waits for the right to move branches, which is held briefly. It first
// completes the moves of a [Repo.Rewrite] that was killed.
func (r *Repo) Lock(ctx context.Context) (unlock func(), err error) {
	return r.lock(ctx, writeLock, r.finishMoves)
}

// LockUpkeep waits for the right to do long work that recording need not wait
// for: fetching, packing and erasing. Take it before [Repo.Lock]. It first
// completes a [Repo.Rewrite] that was killed.
func (r *Repo) LockUpkeep(ctx context.Context) (unlock func(), err error) {
	return r.lock(ctx, upkeepLock, r.finishRewrite)
}

// UpkeepIsBusy reports whether [Repo.LockUpkeep] would have to wait.
func (r *Repo) UpkeepIsBusy() bool {
	lock := flock.New(r.file(upkeepLock))
	defer lock.Close()
	free, err := lock.TryLock()
	return !free && err == nil
}

func (r *Repo) lock(ctx context.Context, name string, finishKilled func(context.Context) error) (func(), error) {
	lock := flock.New(r.file(name))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock the diary: %w", err)
	}
	unlock := func() { _ = lock.Unlock() }
	if err := finishKilled(ctx); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

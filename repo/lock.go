package repo

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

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
	lock := flock.New(filepath.Join(r.path, upkeepLock))
	defer lock.Close()
	free, err := lock.TryLock()
	return !free && err == nil
}

func (r *Repo) lock(ctx context.Context, name string, finishKilled func(context.Context) error) (func(), error) {
	lock := flock.New(filepath.Join(r.path, name))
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

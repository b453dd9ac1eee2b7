// Package index answers questions about entries from one SQLite file, which is
// a cache of the diaries and nothing more.
//
// Every query takes a [Filter]. [Index.Rows] lists light rows and
// [Index.Entries] whole entries; [Index.Get] finds one by its id,
// [Index.Search] by its words and [Index.Trace] by its files; [Index.Summary]
// adds them up. No query starts git. Project and member names in results are
// those to display, and days are those of [time.Local].
package index

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// Progress is told how many entries of a log have been read. It may be nil.
type Progress func(done, total int)

// Index is safe for concurrent use, also by several processes. It holds no
// lock between calls, nor while the body of a loop over a listing runs.
type Index struct {
	config   *config.Config
	shelf    *diary.Shelf
	progress Progress

	mu        sync.Mutex
	store     *store
	current   bool // the store has caught up at least once
	logs      []diary.Log
	announced []diary.Log // as they stood at the last Refresh
	me        string      // the user's id in the personal diary
	problems  []error
}

// Open returns the index, up to date with the diaries. The caller closes it.
func Open(ctx context.Context, cfg *config.Config, shelf *diary.Shelf, progress Progress) (*Index, error) {
	x := &Index{config: cfg, shelf: shelf, progress: progress}
	if _, err := x.Refresh(ctx); err != nil {
		x.Close()
		return nil, err
	}
	return x, nil
}

// Rebuild is [Open] without trust in the file that is there.
func Rebuild(ctx context.Context, cfg *config.Config, shelf *diary.Shelf, progress Progress) (*Index, error) {
	if err := removeFile(cfg); err != nil {
		return nil, err
	}
	return Open(ctx, cfg, shelf, progress)
}

// Close releases the file.
func (x *Index) Close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.release()
}

// Refresh catches up with the diaries, and reports whether they have changed
// since the last call. If they have not, it reads only a few small files.
func (x *Index) Refresh(ctx context.Context) (changed bool, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.current = false
	err = x.persevere(ctx, func(*store) error { return nil })
	if err == nil {
		changed = !slices.Equal(x.announced, x.logs)
		x.announced = x.logs
	}
	return changed, err
}

// Problems names the entries and logs that cannot be read, and so are in no result.
func (x *Index) Problems() []error {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.problems
}

// Me is the name that results give the user, in whichever diary.
func (x *Index) Me() string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.me
}

// Shared reports whether any diary holds another member's log.
func (x *Index) Shared() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.ContainsFunc(x.logs, func(log diary.Log) bool { return !log.Own })
}

// reader is one consistent view of the index.
type reader struct {
	*store
	*catalog
}

// read runs a query. It runs it again if the file had to be rebuilt.
func read[T any](ctx context.Context, x *Index, query func(reader) T) (result T, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	err = x.persevere(ctx, func(s *store) error {
		return s.transaction(ctx, "BEGIN", func() {
			if c := s.currentCatalog(x.config, x.me); s.err == nil {
				result = query(reader{s, c})
			}
		})
	})
	return result, err
}

// diskAttempts is how often a file is tried before the index moves into memory.
const diskAttempts = 2

// persevere runs work on a store that has caught up, and replaces a store that fails.
func (x *Index) persevere(ctx context.Context, work func(*store) error) error {
	for attempt := 0; ; attempt++ {
		err := x.prepare(ctx, attempt >= diskAttempts)
		if err == nil {
			err = work(x.store)
		}
		if err == nil || ctx.Err() != nil || attempt == diskAttempts {
			return errors.Join(err, ctx.Err())
		}
		switch {
		case x.store != nil && x.store.moved():
			x.release()
		case unusable(err) || errors.Is(err, diary.ErrRewritten):
			x.release()
			_ = removeFile(x.config) // a file that stays fails again, and then memory is used
		default:
			return err
		}
	}
}

// prepare opens the file before it reads the logs. An erasure deletes the cache
// after it has moved them, so whatever was read too early goes with the file.
func (x *Index) prepare(ctx context.Context, inMemory bool) (err error) {
	if x.store != nil && x.store.moved() {
		x.release()
	}
	if x.store == nil {
		if x.store, err = openStore(ctx, x.config, x.shelf, inMemory); err != nil {
			return err
		}
	}
	if !x.current {
		err = x.catchUp(ctx)
		x.current = err == nil
	}
	return err
}

func (x *Index) release() {
	if x.store != nil {
		x.store.close()
	}
	x.store, x.current = nil, false
}

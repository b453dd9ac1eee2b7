// Package index answers questions about entries from one SQLite file, which is
// a cache of the diaries and nothing more.
//
// Every query takes a [Filter]. [Index.Rows] lists light rows and
// [Index.Entries] whole entries; [Index.Get] finds one by its id,
// [Index.Search] by its words and [Index.Trace] by its files; [Index.Summary]
// adds them up. No query starts git: [Index.Visit] asks checkouts. Project and member names in results are
// those to display, and days are those of [time.Local].
package index

import (
	"context"
	"errors"
	"fmt"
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

func (x *Index) catchUp(ctx context.Context) error {
	s := x.store
	var behind bool
	var failures []error
	err := s.transaction(ctx, "BEGIN", func() {
		tips := x.compare(ctx)
		behind = slices.ContainsFunc(x.logs, func(log diary.Log) bool { return tips[log] != log.Tip })
		x.problems = s.unreadable()
	})
	if err != nil || !behind {
		return err
	}
	s.catalog = nil
	return s.transaction(ctx, "BEGIN IMMEDIATE", func() {
		s.fail(s.conn.Exec(writingCache)) // it stays, as the memory is paid for
		tips := x.compare(ctx)            // again: another process may have done the work meanwhile
		if encrypted, err := x.shelf.Encrypted(ctx); err != nil || encrypted && s.clear {
			s.fail(errors.Join(err, errUnusable))
		}
		w := newWriter(s, x.config)
		for _, log := range x.logs {
			if s.err != nil || tips[log] == log.Tip {
				continue
			}
			switch err := x.readLog(ctx, w, log, tips[log]); {
			case err == nil:
				s.exec("REPLACE INTO logs VALUES (?, ?, ?, ?)", log.Diary, log.Member, log.Own, log.Tip)
			case log.Diary == diary.Personal || errors.Is(err, diary.ErrRewritten):
				s.fail(err)
			default:
				// The row stays, so that the log is missed if it vanishes.
				s.exec("INSERT OR IGNORE INTO logs VALUES (?, ?, ?, '')", log.Diary, log.Member, log.Own)
				failures = append(failures, fmt.Errorf("the entries of %s are out of date or missing: %w", log.Member, err))
			}
		}
		w.sortTies(ctx, x.shelf, x.logs)
		w.finish()
		x.problems = append(failures, s.unreadable()...)
		s.exec("COMMIT")
	})
}

// compare reads the logs as they stand, and returns how far the store has read
// each. It runs inside a transaction, so the store cannot be ahead of them.
func (x *Index) compare(ctx context.Context) map[diary.Log]string {
	s := x.store
	var known []diary.Log
	for row := range s.query("SELECT diary, member, own, tip FROM logs") {
		known = append(known, diary.Log{Diary: row.ColumnText(0), Member: row.ColumnText(1), Own: row.ColumnBool(2), Tip: row.ColumnText(3)})
	}
	if err := x.readLogs(ctx); err != nil {
		s.fail(err)
		return nil
	}
	tips := map[diary.Log]string{}
	for _, old := range known {
		i := slices.IndexFunc(x.logs, func(log diary.Log) bool {
			return log.Diary == old.Diary && log.Member == old.Member && log.Own == old.Own
		})
		if i < 0 {
			s.fail(diary.ErrRewritten) // a log is dropped to be rid of its text
			return nil
		}
		tips[x.logs[i]] = old.Tip
	}
	return tips
}

func (x *Index) readLogs(ctx context.Context) error {
	logs, err := x.shelf.Reader.Logs(ctx)
	if err != nil {
		return err
	}
	personal, err := x.shelf.Diary(ctx, diary.Personal)
	if err != nil {
		return err
	}
	info, err := personal.Info()
	x.logs, x.me = logs, info.Member
	return err
}

// readAhead is how many entries may wait for SQLite, which works on one processor.
const readAhead = 512

// readLog returns the errors of the diary. Those of the store stay in it.
func (x *Index) readLog(ctx context.Context, w *writer, log diary.Log, since string) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	updates := make(chan chan update, readAhead) // in order, each made on any processor
	go func() {
		defer close(updates)
		err = x.shelf.Reader.Updates(ctx, log, since, func(u diary.Update) error {
			made := make(chan update, 1)
			updates <- made
			go func() { made <- w.newUpdate(witnessOf(log.Own, log.Member), u) }()
			return nil
		})
	}()
	done := 0
	for made := range updates {
		u := <-made
		w.apply(log, u)
		done++
		if w.err != nil {
			stop()
		} else if x.progress != nil {
			x.progress(done, u.Total)
		}
	}
	return err
}

func (s *store) unreadable() (problems []error) {
	for row := range s.query("SELECT diary, member, cause FROM unreadable") {
		problems = append(problems, fmt.Errorf("the log of %s in diary %s: %s", row.ColumnText(1), row.ColumnText(0), row.ColumnText(2)))
	}
	return problems
}

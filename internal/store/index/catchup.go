package index

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/store/diary"
)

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
		w := newWriter(s)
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
	updates := make(chan update, readAhead)
	go func() {
		defer close(updates)
		err = x.shelf.Reader.Updates(ctx, log, since, func(u diary.Update) error {
			updates <- newUpdate(u)
			return nil
		})
	}()
	done := 0
	for u := range updates {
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

package copilot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/git-diary/git-diary/entry"
)

// scratch is a database in memory for SQL that nobody has checked. It can reach no file, and its work and size are bounded.
type scratch struct {
	conn  *sqlite3.Conn // nil once it has failed
	ticks int           // that the session's queries have left
}

const (
	maxMemory = 64 << 20
	maxValue  = 64 << 10
	// Queries are bounded by their work, so that all machines agree. A tick is a statement, or about a thousand of SQLite's instructions.
	queryTicks   = 2000
	sessionTicks = 50 * queryTicks
	// stuckAfter ends the replay, should single instructions be very slow.
	stuckAfter = time.Minute
)

const schema = `
	PRAGMA temp_store = MEMORY;
	PRAGMA max_page_count = 4096;
	CREATE TABLE todos (id TEXT PRIMARY KEY, title TEXT NOT NULL, description TEXT,
		status TEXT DEFAULT 'pending' CHECK (status IN ('pending', 'in_progress', 'done', 'blocked')), created_at TEXT, updated_at TEXT);
	CREATE TABLE todo_deps (todo_id TEXT NOT NULL, depends_on TEXT NOT NULL, PRIMARY KEY (todo_id, depends_on));`

func newScratch() *scratch {
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), maxMemory), ":memory:")
	if err != nil {
		return &scratch{}
	}
	s := &scratch{conn: conn, ticks: sessionTicks}
	if errors.Join(conn.Exec(schema), conn.SetAuthorizer(authorize)) != nil {
		s.close()
		return s
	}
	conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	conn.Limit(sqlite3.LIMIT_LENGTH, maxValue)
	conn.Limit(sqlite3.LIMIT_SQL_LENGTH, 16*maxValue)
	conn.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, 256)
	return s
}

// authorize allows plain tables and their rows. Chance would make a hook and a backfill differ.
func authorize(action sqlite3.AuthorizerActionCode, _, function, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_FUNCTION:
		if slices.Contains([]string{"random", "randomblob", "load_extension"}, strings.ToLower(function)) {
			return sqlite3.AUTH_DENY
		}
		return sqlite3.AUTH_OK
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_INSERT, sqlite3.AUTH_UPDATE, sqlite3.AUTH_DELETE, sqlite3.AUTH_RECURSIVE,
		sqlite3.AUTH_CREATE_TABLE, sqlite3.AUTH_CREATE_TEMP_TABLE, sqlite3.AUTH_ALTER_TABLE, sqlite3.AUTH_DROP_TABLE, sqlite3.AUTH_DROP_TEMP_TABLE,
		sqlite3.AUTH_CREATE_INDEX, sqlite3.AUTH_DROP_INDEX, sqlite3.AUTH_REINDEX, sqlite3.AUTH_TRANSACTION, sqlite3.AUTH_SAVEPOINT:
		return sqlite3.AUTH_OK
	case sqlite3.AUTH_PRAGMA:
		return sqlite3.AUTH_IGNORE
	default:
		return sqlite3.AUTH_DENY
	}
}

// budget ends after a number of ticks, since SQLite asks for its error at each.
type budget struct {
	context.Context
	ticks int
}

func (b *budget) Err() error {
	if b.ticks--; b.ticks < 0 {
		return context.Canceled
	}
	return b.Context.Err()
}

// within does some work, and returns the ticks that it took. The library panics when its memory runs out.
func (s *scratch) within(ticks int, work func()) (used int) {
	if s.conn == nil {
		return 0
	}
	ctx, cancel := context.WithTimeout(context.Background(), stuckAfter)
	defer cancel()
	defer func() {
		if recover() != nil || ctx.Err() != nil {
			s.close()
		}
	}()
	left := &budget{ctx, ticks}
	s.conn.SetInterrupt(left)
	work()
	return ticks - left.ticks
}

// run executes the first statements of a query, up to one that cannot be understood.
func (s *scratch) run(query string, count int) {
	s.ticks -= s.within(min(queryTicks, s.ticks), func() {
		for range count {
			statement, rest, err := s.conn.Prepare(query)
			if err != nil || statement == nil {
				return
			}
			if statement.ColumnCount() == 0 || !statement.ReadOnly() {
				_ = statement.Exec() // what fails changes no task
			}
			_ = statement.Close()
			query = rest
		}
	})
}

// tasks returns nil if they cannot be read. It takes none of the session's ticks, since a backfill asks more often than a hook.
func (s *scratch) tasks() (tasks []entry.Task) {
	s.within(queryTicks, func() {
		rows, _, err := s.conn.Prepare(`SELECT id, title, status, description,
			(SELECT group_concat(depends_on, char(10)) FROM todo_deps WHERE todo_id = todos.id) FROM todos ORDER BY rowid LIMIT 500`)
		if err != nil {
			return
		}
		defer rows.Close()
		text := func(column int) string {
			return strings.TrimSpace(strings.ToValidUTF8(rows.ColumnText(column), "\uFFFD"))
		}
		list := []entry.Task{}
		for rows.Step() {
			list = append(list, entry.Task{
				ID: cmp.Or(text(0), text(1)), Subject: text(1), Status: text(2), Description: text(3),
				BlockedBy: strings.FieldsFunc(text(4), func(r rune) bool { return r == '\n' }),
			})
		}
		if rows.Err() == nil {
			tasks = list
		}
	})
	return tasks
}

func (s *scratch) close() {
	if conn := s.conn; conn != nil {
		s.conn = nil
		_ = conn.Close() // it is only memory
	}
}

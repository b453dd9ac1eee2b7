package index

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"
	_ "github.com/ncruces/go-sqlite3/vfs/adiantum" // the encrypting file system

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// schemaVersion changes with the schema, the keys, the codec and the splitting of words.
const schemaVersion = 15

// An entry's key n sorts by time; see [keyAt].
const schema = `
CREATE TABLE logs (diary TEXT, member TEXT, own INTEGER, tip TEXT, PRIMARY KEY (diary, member)) WITHOUT ROWID;
CREATE TABLE places (place INTEGER PRIMARY KEY, entries INTEGER, facets BLOB);
CREATE TABLE entries (n INTEGER PRIMARY KEY, place INTEGER, tasks INTEGER, id TEXT, session TEXT, categories TEXT, branch TEXT, doc INTEGER, card BLOB, milestone INTEGER, reach INTEGER);
CREATE INDEX entries_id ON entries (id);
CREATE INDEX entries_session ON entries (session);
CREATE INDEX entries_branch ON entries (branch);
CREATE INDEX entries_tasks ON entries (n) WHERE tasks;
CREATE INDEX entries_milestones ON entries (n, branch, session, milestone) WHERE milestone;
CREATE INDEX entries_long ON entries (n, reach) WHERE reach - n > ` + longReach + `;
CREATE INDEX entries_dealers ON entries (n, branch, session, milestone) WHERE milestone > 1;
CREATE TABLE bodies (n INTEGER PRIMARY KEY, body BLOB);
CREATE TABLE files (file INTEGER PRIMARY KEY, origin TEXT, path TEXT, UNIQUE (origin, path));
CREATE TABLE neighbours (origin TEXT, folder TEXT, PRIMARY KEY (origin, folder)) WITHOUT ROWID;
CREATE TABLE touches (file INTEGER, n INTEGER, PRIMARY KEY (file, n)) WITHOUT ROWID;
CREATE TABLE links (hash TEXT, n INTEGER, PRIMARY KEY (hash, n)) WITHOUT ROWID;
CREATE TABLE clues (witness TEXT, origin TEXT, kind TEXT, value TEXT, entries INTEGER, last INTEGER,
	PRIMARY KEY (witness, origin, kind, value)) WITHOUT ROWID;
CREATE TABLE made (origin TEXT, n INTEGER, hash TEXT, subject TEXT, witness TEXT, PRIMARY KEY (origin, n, hash)) WITHOUT ROWID;
CREATE TABLE checkouts (top TEXT PRIMARY KEY, round INTEGER, stamp TEXT, said TEXT) WITHOUT ROWID;
CREATE TABLE rounds (round INTEGER, due INTEGER); -- a round begins with new commits to look for in checkouts
INSERT INTO rounds VALUES (0, 0);
CREATE TABLE tombstones (id TEXT, diary TEXT, PRIMARY KEY (id, diary)) WITHOUT ROWID;
CREATE TABLE unreadable (id TEXT, diary TEXT, member TEXT, cause TEXT, PRIMARY KEY (id, diary, member)) WITHOUT ROWID;
CREATE TABLE rollups (question BLOB UNIQUE, first INTEGER, last INTEGER, answer BLOB);
CREATE INDEX rollups_span ON rollups (last, first);
CREATE TABLE findings (question TEXT UNIQUE, last INTEGER, answer BLOB);
CREATE INDEX findings_last ON findings (last);
CREATE TABLE steps (n INTEGER PRIMARY KEY, body BLOB);
CREATE TABLE unsearched (n INTEGER PRIMARY KEY);
CREATE TABLE documents (chunk INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE segments (segment INTEGER PRIMARY KEY, corpus INTEGER, size INTEGER);
CREATE TABLE blocks (block INTEGER PRIMARY KEY, segment INTEGER, last TEXT, words BLOB, lists BLOB, positions BLOB, UNIQUE (segment, last));
`

// Sorting and statement journals stay in memory, so there are no temporary files.
const pragmas = `PRAGMA temp_store = memory; PRAGMA synchronous = normal;` + readingCache

// A query sees most pages once, and fresh memory for each costs more than reading it.
const (
	readingCache = "PRAGMA cache_size = -192"
	writingCache = "PRAGMA cache_size = -32768"
)

const (
	maxMemory = 1<<31 - 1<<16 // address space, of which only an index in memory uses much
	maxWait   = time.Hour     // for another process, which may be building the index
)

// errUnusable marks a file that is worth replacing.
var errUnusable = errors.New("the index is unusable")

func unusable(err error) bool {
	causes := []error{
		errUnusable, sqlite3.CORRUPT, sqlite3.NOTADB, sqlite3.IOERR, sqlite3.FULL, sqlite3.READONLY, sqlite3.CANTOPEN, sqlite3.PERM,
	}
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

// store is a connection to the file. After an error its statements do nothing,
// and the transaction returns that error.
type store struct {
	conn       *sqlite3.Conn
	path       string      // "" in memory
	file       fs.FileInfo // what the path named when it was opened
	clear      bool        // it is on disk, and not encrypted
	statements map[string]*sqlite3.Stmt
	err        error

	unsaved map[string]sighting // by checkout, where the file could not be written

	catalog        *catalog
	catalogVersion int64
}

func filePath(cfg *config.Config) string {
	return filepath.Join(cfg.Cache, "index.db")
}

func removeFile(cfg *config.Config) error {
	return errors.Join(os.RemoveAll(filePath(cfg)+"-journal"), os.RemoveAll(filePath(cfg)))
}

func openStore(ctx context.Context, cfg *config.Config, shelf *diary.Shelf, inMemory bool) (*store, error) {
	s, name := &store{statements: map[string]*sqlite3.Stmt{}, unsaved: map[string]sighting{}}, ":memory:"
	if !inMemory {
		key, err := shelf.Keys.ForCache(ctx)
		if err == nil {
			name, err = s.claim(filePath(cfg), key)
		}
		if _, ofFile := errors.AsType[*fs.PathError](err); ofFile {
			return nil, fmt.Errorf("%w: %w", errUnusable, err)
		} else if err != nil {
			return nil, err
		}
	}
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, maxMemory), name)
	if err == nil {
		s.conn = conn
		if err = s.setUp(ctx); err != nil {
			s.close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnusable, err)
	}
	return s, nil
}

// claim makes sure of a file that only the user can read, and returns its name for SQLite.
func (s *store) claim(path string, key []byte) (name string, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close()
	}
	s.path, s.clear = path, key == nil
	s.file, err = os.Stat(path)
	uri := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "mode=rw"}
	if key != nil {
		uri.RawQuery += "&vfs=adiantum&hexkey=" + hex.EncodeToString(key)
	}
	return uri.String(), err
}

func (s *store) setUp(ctx context.Context) error {
	s.conn.SetInterrupt(ctx)
	if err := errors.Join(s.conn.BusyTimeout(maxWait), s.conn.Exec(pragmas)); err != nil {
		return err
	}
	version := s.number("PRAGMA user_version")
	if s.err == nil && version == 0 {
		// SQLite alone would not notice damage inside a page.
		s.fail(s.conn.EnableChecksums("main"))
		s.fail(s.transaction(ctx, "BEGIN IMMEDIATE", func() {
			version = s.number("PRAGMA user_version")
			if version == 0 {
				version = schemaVersion
				s.fail(s.conn.Exec(fmt.Sprint(schema, "PRAGMA user_version = ", version)))
			}
			s.exec("COMMIT")
		}))
	}
	if version != schemaVersion {
		s.fail(errors.New("it is of another version"))
	}
	return s.err
}

// moved reports whether the file has been deleted or replaced.
func (s *store) moved() bool {
	if s.path == "" {
		return false
	}
	now, err := os.Stat(s.path)
	return err != nil || !os.SameFile(s.file, now)
}

func (s *store) close() {
	for _, statement := range s.statements {
		_ = statement.Close()
	}
	_ = s.conn.Close() // nothing is left to write
}

func (s *store) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// transaction runs work, and rolls back what that does not commit.
func (s *store) transaction(ctx context.Context, begin string, work func()) error {
	s.conn.SetInterrupt(ctx)
	s.exec(begin)
	if s.err == nil {
		work()
	}
	err := s.err
	s.err = nil
	s.conn.SetInterrupt(context.Background())
	if !s.conn.GetAutocommit() {
		err = errors.Join(err, s.conn.Exec("ROLLBACK"))
	}
	return err
}

// maxStatements bounds what a long-lived caller gathers, as filters shape the SQL.
const maxStatements = 200

func (s *store) statement(sql string) *sqlite3.Stmt {
	if s.statements[sql] == nil {
		for text, idle := range s.statements {
			if len(s.statements) >= maxStatements && !idle.Busy() {
				_ = idle.Close()
				delete(s.statements, text)
			}
		}
		prepared, _, err := s.conn.Prepare(sql)
		if err != nil {
			s.fail(err)
			return nil
		}
		s.statements[sql] = prepared
	}
	return s.statements[sql]
}

// query yields the statement at each row of its result.
func (s *store) query(sql string, args ...any) func(yield func(*sqlite3.Stmt) bool) {
	return func(yield func(*sqlite3.Stmt) bool) {
		if s.err != nil {
			return
		}
		statement := s.statement(sql)
		if statement == nil {
			return
		}
		for i, arg := range args {
			s.fail(bind(statement, i+1, arg))
		}
		for more := true; more && s.err == nil && statement.Step(); {
			more = yield(statement)
		}
		s.fail(statement.Err())
		_ = statement.Reset() // it repeats that error
	}
}

func bind(statement *sqlite3.Stmt, at int, arg any) error {
	switch value := arg.(type) {
	case int64:
		return statement.BindInt64(at, value)
	case int:
		return statement.BindInt(at, value)
	case bool:
		return statement.BindBool(at, value)
	case string:
		return statement.BindText(at, value)
	case []byte:
		return statement.BindBlob(at, value)
	}
	return statement.BindJSON(at, arg) // a list, for json_each
}

func (s *store) exec(sql string, args ...any) {
	s.number(sql, args...)
}

// number returns the first value of a result, or 0.
func (s *store) number(sql string, args ...any) int64 {
	for row := range s.query(sql, args...) {
		return row.ColumnInt64(0)
	}
	return 0
}

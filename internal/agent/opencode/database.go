package opencode

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// lockPatience is short, since a job that fails is tried again.
const lockPatience = 300 * time.Millisecond

// database is a connection that cannot write, nor read the tables with the user's login tokens.
// It holds no transaction between queries, which would keep opencode from emptying its log.
type database struct {
	path       string
	conn       *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	watched    map[string]fileState // the files that are read without locks
}

func openDatabase(path string) (*database, error) {
	path, err := filepath.EvalSymlinks(path) // the log lies beside the real file
	if err != nil {
		return nil, err
	}
	parameters, watched := withoutLocks(path)
	db := &database{path: path, statements: map[string]*sqlite3.Stmt{}, watched: watched}
	if endsWithinPage(path, watched[path].size) {
		return nil, db.failure(sqlite3.CORRUPT)
	}
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "mode=ro" + parameters}
	if db.conn, err = sqlite3.OpenFlags(address.String(), sqlite3.OPEN_READONLY|sqlite3.OPEN_URI); err != nil {
		return nil, db.failure(err)
	}
	if err := errors.Join(db.conn.BusyTimeout(lockPatience), db.conn.SetAuthorizer(authorize)); err != nil {
		db.close()
		return nil, db.failure(err)
	}
	return db, nil
}

// endsWithinPage finds the copies that SQLite would fill up with zeros. It notices by itself if whole pages are missing.
func endsWithinPage(path string, size int64) bool {
	const sizeAt, largest = 16, 1 << 16
	header := []byte(startOf(path, sizeAt+2))
	if len(header) < sizeAt+2 {
		return false
	}
	page := int64(binary.BigEndian.Uint16(header[sizeAt:]))
	if page <= 1 {
		page = largest
	}
	return size%page != 0
}

// startOf returns as much of a file's start as can be read.
func startOf(path string, size int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, size))
	return string(start)
}

func authorize(action sqlite3.AuthorizerActionCode, table, _, _, _ string) sqlite3.AuthorizerReturnCode {
	if action == sqlite3.AUTH_SELECT || action == sqlite3.AUTH_FUNCTION || action == sqlite3.AUTH_READ && isReadable(table) {
		return sqlite3.AUTH_OK
	}
	return sqlite3.AUTH_DENY
}

func isReadable(table string) bool {
	switch table {
	case "session", "message", "part", "session_message", "event", "event_sequence":
		return true
	}
	return false
}

func (db *database) close() {
	for _, statement := range db.statements {
		_ = statement.Close() // nothing was written
	}
	_ = db.conn.Close()
}

func (db *database) failure(err error) error { return fmt.Errorf("read %s: %w", db.path, err) }

var errChanged = errors.New("it changed while it was read")

// each calls visit with every row of a query. An argument is a string or an int64.
func (db *database) each(query string, visit func(row *sqlite3.Stmt), args ...any) error {
	statement, err := db.prepare(query, args)
	if err != nil {
		return db.failure(err)
	}
	for statement.Step() {
		visit(statement)
	}
	if err := statement.Reset(); err != nil {
		return db.failure(err)
	}
	for path, before := range db.watched {
		if stateOf(path) != before {
			return db.failure(errChanged)
		}
	}
	return nil
}

func (db *database) prepare(query string, args []any) (statement *sqlite3.Stmt, err error) {
	if statement = db.statements[query]; statement == nil {
		if statement, _, err = db.conn.Prepare(query); err != nil {
			return nil, err
		}
		db.statements[query] = statement
	}
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			err = errors.Join(err, statement.BindText(i+1, arg))
		case int64:
			err = errors.Join(err, statement.BindInt64(i+1, arg))
		}
	}
	return statement, err
}

// lacksTable reports whether a query failed for a table that only later versions have.
func lacksTable(err error) bool {
	return errors.Is(err, sqlite3.ERROR) && strings.Contains(err.Error(), "no such table")
}

// isForeign reports whether a query failed since the file, which is only named like a build's database, is a plugin's or the like.
func (db *database) isForeign(err error) bool {
	return lacksTable(err) && filepath.Base(db.path) != name+".db"
}

// Package sqlfile reads and changes the SQLite files of other programs.
package sqlfile

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3/driver"
)

// Change runs setup and then, in one transaction, change. It waits for other
// writers. What is deleted is overwritten, and leaves the write-ahead log too.
func Change(ctx context.Context, path, setup string, change func(*sql.Tx) error) (err error) {
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "_txlock=immediate"}
	db, err := driver.Open(name.String())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxOpenConns(1) // pragmas hold for one connection
	if _, err := db.ExecContext(ctx, "PRAGMA secure_delete = on;"+setup); err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // the cause is what the user needs
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "PRAGMA wal_checkpoint(truncate)")
	return err
}

// ReadCopy lets read query a private copy of a database and its write-ahead
// log. Even a reader of the original would make or change files beside it.
func ReadCopy(ctx context.Context, path string, read func(*sql.Conn) error) error {
	dir, err := os.MkdirTemp("", "git-diary-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	duplicate := filepath.Join(dir, "copy.db")
	for _, suffix := range []string{"", "-wal"} {
		if err := copyFile(path+suffix, duplicate+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	// With writable_schema, SQLite reads as far as it can in a file that is cut short.
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(duplicate), RawQuery: "_pragma=writable_schema(on)"}
	db, err := driver.Open(name.String())
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return read(conn)
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

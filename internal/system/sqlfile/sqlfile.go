// Package sqlfile reads and changes the SQLite files of other programs.
package sqlfile

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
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

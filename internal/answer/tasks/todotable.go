package tasks

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/git-diary/git-diary/internal/system/sqlfile"
)

// The first table and its indexes are todo-log's. The second names the rows
// that git-diary wrote, so that SELECT * gives the columns that it always did.
const tableSchema = `
CREATE TABLE IF NOT EXISTS log_entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    timestamp TEXT NOT NULL,
    session_id TEXT NOT NULL,
    cwd TEXT NOT NULL,
    tool_name TEXT NOT NULL DEFAULT '',
    task_id TEXT NOT NULL DEFAULT '',
    subject TEXT NOT NULL DEFAULT '',
    description TEXT NOT NULL DEFAULT '',
    status TEXT NOT NULL DEFAULT '',
    active_form TEXT NOT NULL DEFAULT '',
    owner TEXT NOT NULL DEFAULT '',
    blocks TEXT NOT NULL DEFAULT '[]',
    blocked_by TEXT NOT NULL DEFAULT '[]',
    metadata TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX IF NOT EXISTS idx_entries_session ON log_entries(session_id);
CREATE INDEX IF NOT EXISTS idx_entries_status ON log_entries(status);
CREATE TABLE IF NOT EXISTS git_diary_rows (id INTEGER PRIMARY KEY, entry TEXT NOT NULL, digest TEXT NOT NULL);
`

func writeTable(ctx context.Context, path string, events []Event) error {
	setup := ""
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		setup = "PRAGMA journal_mode = wal;"
		_ = file.Close() // nothing was written
	}
	return sqlfile.Change(ctx, path, setup, func(tx *sql.Tx) error {
		var old int
		if err := tx.QueryRow("SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name = 'todos'").Scan(&old); err != nil {
			return err
		} else if old > 0 {
			return errors.New("it has the tables of todo-log before 3.0; take it in with `git diary import`, then move it away")
		}
		if _, err := tx.Exec(tableSchema); err != nil {
			return err
		}
		theirs, written, err := readRows(tx)
		if err != nil {
			return err
		}
		return replaceRows(tx, written, missing(events, theirs))
	})
}

// ownRow is a row that git-diary wrote.
type ownRow struct {
	id     int64
	digest string
}

func readRows(tx *sql.Tx) (theirs []Record, ours []ownRow, err error) {
	rows, err := tx.Query(`SELECT id, coalesce(digest, ''), timestamp, session_id, tool_name, task_id, status
		FROM log_entries LEFT JOIN git_diary_rows USING (id) ORDER BY id`)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var own ownRow
		var r Record
		if err := rows.Scan(&own.id, &own.digest, &r.Timestamp, &r.Session, &r.Tool, &r.Task.ID, &r.Task.Status); err != nil {
			return nil, nil, err
		}
		if own.digest == "" {
			theirs = append(theirs, r)
		} else {
			ours = append(ours, own)
		}
	}
	return theirs, ours, rows.Err()
}

// replaceRows rewrites our rows from the first that differs, so that their ids stay in the order of time.
func replaceRows(tx *sql.Tx, written []ownRow, wanted []Record) error {
	for len(written) > 0 && len(wanted) > 0 && written[0].digest == wanted[0].digest() {
		written, wanted = written[1:], wanted[1:]
	}
	if len(written) > 0 {
		if _, err := tx.Exec("DELETE FROM log_entries WHERE id IN (SELECT id FROM git_diary_rows WHERE id >= ?)", written[0].id); err != nil {
			return err
		}
	}
	if _, err := tx.Exec("DELETE FROM git_diary_rows WHERE id NOT IN (SELECT id FROM log_entries)"); err != nil {
		return err
	}
	for _, r := range wanted {
		t := r.Task
		var id int64
		err := tx.QueryRow("INSERT INTO log_entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
			r.Timestamp, r.Session, r.Cwd, r.Tool, t.ID, t.Subject, t.Description, t.Status, t.ActiveForm, t.Owner,
			jsonOr(t.Blocks, "[]"), jsonOr(t.BlockedBy, "[]"), jsonOr(t.Metadata, "{}")).Scan(&id)
		if err == nil {
			_, err = tx.Exec("INSERT INTO git_diary_rows VALUES (?, ?, ?)", id, r.Entry, r.digest())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r Record) digest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(jsonOr(r, ""))))
}

func jsonOr(value any, empty string) string {
	if data, err := json.Marshal(value); err == nil && string(data) != "null" {
		return string(data)
	}
	return empty
}

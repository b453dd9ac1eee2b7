package importer

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/internal/system/sqlfile"
)

func isDatabase(head string) bool {
	return strings.HasPrefix(head, "SQLite format 3\x00")
}

// Each query gives a row as the JSON that todo-log's other backend would have written.
const (
	eventsQuery = `SELECT id, json_object('timestamp', timestamp, 'session_id', session_id, 'cwd', cwd, 'tool_name', tool_name,
		'task', json_object('id', task_id, 'subject', subject, 'description', description, 'status', status,
			'activeForm', active_form, 'owner', owner,
			'blocks', iif(json_valid(blocks), json(blocks), nullif(blocks, '')),
			'blockedBy', iif(json_valid(blocked_by), json(blocked_by), nullif(blocked_by, '')),
			'metadata', iif(json_valid(metadata), json(metadata), nullif(metadata, ''))))
		FROM log_entries`
	notOurRows = ` WHERE id NOT IN (SELECT id FROM git_diary_rows)`

	listsQuery = `SELECT e.id, json_object('timestamp', timestamp, 'session_id', session_id, 'cwd', cwd,
		'todos', json_group_array(json_object('content', content, 'status', status, 'activeForm', active_form) ORDER BY t.id)
			FILTER (WHERE t.id IS NOT NULL))
		FROM log_entries e LEFT JOIN todos t ON t.entry_id = e.id GROUP BY e.id`
)

// query reads todo-log's database. After an error, the rows before it are kept.
func (t *todoRecords) query(ctx context.Context, file string, left damage) error {
	return sqlfile.ReadCopy(ctx, file, func(db *sql.Conn) error {
		var events, lists, ours bool
		err := db.QueryRowContext(ctx, `SELECT total(name = 'log_entries') > 0, total(name = 'todos') > 0, total(name = 'git_diary_rows') > 0
			FROM sqlite_schema WHERE type = 'table'`).Scan(&events, &lists, &ours)
		query := eventsQuery
		switch {
		case err != nil:
			return fmt.Errorf("the database is damaged: %w", err)
		case !events:
			return errors.New("the database is not todo-log's: it has no table log_entries")
		case lists:
			query = listsQuery
		case ours:
			query += notOurRows
		}
		rows, err := db.QueryContext(ctx, query+" ORDER BY 1")
		if err != nil {
			return fmt.Errorf("the database is damaged, or not todo-log's: %w", err)
		}
		defer rows.Close()
		var id, raw string
		for rows.Next() {
			err := rows.Scan(&id, &raw)
			if err == nil {
				err = useText(raw, t.take)
			}
			if err != nil {
				left(0, fmt.Errorf("row %s: %w", id, err))
			}
		}
		if err := rows.Err(); err != nil {
			return fmt.Errorf("the database is damaged after row %s: %w", cmp.Or(id, "0"), err)
		}
		return nil
	})
}

package opencode

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// Every query here but those of list and origin goes by an index. The sizes keep out what
// would not fit SQLite's memory; octet_length does not load a value.
const (
	sessionQuery  = `SELECT parent_id, directory, version, time_created FROM session WHERE id = ?`
	childrenQuery = `SELECT id FROM session WHERE parent_id = ? AND time_updated >= ? ORDER BY time_created, id`
	countQuery    = `SELECT count(*) FROM message WHERE session_id = ? AND time_created < ?`
	removedQuery  = `SELECT data FROM event WHERE aggregate_id = ? AND type = 'message.removed.1'`
	partsQuery    = `SELECT id, iif(octet_length(data) < 64e6, data, '') FROM part WHERE message_id = ? ORDER BY id`
	// Only a prompt grows so large, by the diffs of its turn.
	messagesQuery = `SELECT id, time_created, iif(octet_length(data) < 4e6, data, '{"role":"user"}') FROM message
		WHERE session_id = ? AND time_created >= ? ORDER BY time_created, id LIMIT ?`
	copiedQuery = `SELECT time_created FROM message WHERE session_id = ? AND time_created < ? ORDER BY time_created DESC LIMIT 1`
	originQuery = `SELECT id FROM session WHERE parent_id IS NULL AND time_created <= ?1
		AND EXISTS (SELECT 1 FROM message WHERE session_id = session.id AND time_created = ?1) ORDER BY time_created LIMIT 1`

	// A session's own time does not follow all of its rows, but the number of its last event does.
	listColumns = `SELECT id, parent_id, time_updated,
		(SELECT time_updated FROM message WHERE session_id = session.id ORDER BY time_created DESC, id DESC LIMIT 1)`
	listQuery    = listColumns + `, (SELECT seq FROM event_sequence WHERE aggregate_id = session.id) FROM session WHERE time_updated >= ?`
	oldListQuery = listColumns + `, 0 FROM session WHERE time_updated >= ?`
)

func (db *database) session(id string) (s session, err error) {
	err = db.each(sessionQuery, func(row *sqlite3.Stmt) {
		s = session{id: id, parent: row.ColumnText(0), dir: row.ColumnText(1), version: row.ColumnText(2), created: row.ColumnInt64(3)}
	}, id)
	return s, err
}

// root returns the session that a subagent works for, or "" if there is none with the id.
func (db *database) root(id string) (string, error) {
	for range maxNesting {
		s, err := db.session(id)
		if err != nil || s.parent == "" {
			return s.id, err
		}
		id = s.parent
	}
	return "", nil
}

func (db *database) texts(query string, args ...any) (texts []string, err error) {
	err = db.each(query, func(row *sqlite3.Stmt) { texts = append(texts, row.ColumnText(0)) }, args...)
	return texts, err
}

func (db *database) number(query string, args ...any) (number int64, err error) {
	err = db.each(query, func(row *sqlite3.Stmt) { number = row.ColumnInt64(0) }, args...)
	return number, err
}

func (db *database) children(id string, from int64) ([]string, error) {
	return db.texts(childrenQuery, id, from)
}

func (db *database) countBefore(id string, at int64) (int64, error) {
	return db.number(countQuery, id, at)
}

func (db *database) messages(id string, from, limit int64) (messages []message, err error) {
	err = db.each(messagesQuery, func(row *sqlite3.Stmt) {
		messages = append(messages, newMessage(row.ColumnText(0), row.ColumnInt64(1), jsonl.Parse(row.ColumnRawText(2))))
	}, id, from, limit)
	return messages, err
}

func (db *database) parts(message string) (parts []part, err error) {
	err = db.each(partsQuery, func(row *sqlite3.Stmt) {
		parts = append(parts, part{row.ColumnText(0), jsonl.Parse(slices.Clone(row.ColumnRawText(1)))})
	}, message)
	return parts, err
}

func (db *database) removed(id string) (messages []string, err error) {
	err = db.each(removedQuery, func(row *sqlite3.Stmt) {
		messages = append(messages, jsonl.Parse(row.ColumnRawText(0)).Get("messageID").Text())
	}, id)
	if lacksTable(err) {
		return nil, nil
	}
	return messages, err
}

// origin goes by the time of the last message that a fork has copied, since nothing links the two.
func (db *database) origin(s session) (string, error) {
	copied, err := db.number(copiedQuery, s.id, s.created)
	if err != nil || copied == 0 {
		return "", err
	}
	ids, err := db.texts(originQuery, copied)
	if len(ids) == 0 {
		return "", err
	}
	return ids[0], err
}

// list gives a subagent's session the path of the one that it works for.
func (db *database) list(path string, since time.Time) (files []agent.File, err error) {
	var ids []string
	parents := map[string]string{}
	add := func(row *sqlite3.Stmt) {
		id, updated, written := row.ColumnText(0), row.ColumnInt64(2), row.ColumnInt64(3)
		ids, parents[id] = append(ids, id), row.ColumnText(1)
		files = append(files, agent.File{Size: 1 + row.ColumnInt64(4), ModTime: time.UnixMilli(max(updated, written))})
	}
	if err = db.each(listQuery, add, since.UnixMilli()); lacksTable(err) {
		err = db.each(oldListQuery, add, since.UnixMilli())
	}
	if err != nil {
		return nil, err
	}
	for i, id := range ids {
		if parent := parents[id]; parent != "" {
			id = parent
		}
		if parent, listed := parents[id]; !listed || parent != "" {
			if id, err = db.root(id); err != nil {
				return nil, err
			}
		}
		if isSession(id) {
			files[i].Path = filepath.Join(path, id)
		}
	}
	return slices.DeleteFunc(files, func(file agent.File) bool { return file.Path == "" }), nil
}

package dump

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"strings"

	"github.com/git-diary/git-diary/internal/exchange/mirror"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sqlfile"
)

// The other tables name their entry by n, since two members may share an id.
const schema = `
PRAGMA journal_mode = off;
CREATE TABLE entries (n INTEGER PRIMARY KEY, id TEXT, kind TEXT, diary TEXT, member TEXT, date TEXT, time TEXT, end_time TEXT,
	agent TEXT, session TEXT, project TEXT, origin TEXT, cwd TEXT, branch TEXT, title TEXT, text TEXT,
	lines_added INTEGER, lines_removed INTEGER, json TEXT);
CREATE TABLE texts (n INTEGER REFERENCES entries, role TEXT, text TEXT);
CREATE TABLE categories (n INTEGER REFERENCES entries, category TEXT);
CREATE TABLE files (n INTEGER REFERENCES entries, path TEXT, change TEXT, added INTEGER, removed INTEGER, seen INTEGER);
CREATE TABLE commands (n INTEGER REFERENCES entries, command TEXT, exit INTEGER);
CREATE TABLE commits (n INTEGER REFERENCES entries, hash TEXT, subject TEXT);
CREATE TABLE tasks (n INTEGER REFERENCES entries, time TEXT, id TEXT, subject TEXT, status TEXT, owner TEXT, json TEXT);
CREATE TABLE tokens (n INTEGER REFERENCES entries, model TEXT, input INTEGER, cache_read INTEGER, cache_write INTEGER, output INTEGER);
CREATE INDEX entries_date ON entries (date);
CREATE INDEX texts_n ON texts (n);
CREATE INDEX categories_n ON categories (n);
CREATE INDEX files_n ON files (n);
CREATE INDEX commands_n ON commands (n);
CREATE INDEX commits_n ON commits (n);
CREATE INDEX tasks_n ON tasks (n);
CREATE INDEX tokens_n ON tokens (n);
`

func writeDatabase(ctx context.Context, path string, items listing) error {
	return sqlfile.Change(ctx, path, schema, func(tx *sql.Tx) error {
		w := &inserter{tx: tx, statements: map[string]*sql.Stmt{}}
		for item, err := range items {
			if err != nil {
				return err
			}
			w.add(item)
			if w.err != nil {
				return w.err
			}
		}
		return nil
	})
}

// inserter does nothing after its first error.
type inserter struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt // by table; they close with the transaction
	n          int
	err        error
}

func (w *inserter) insert(table string, values ...any) {
	if w.err == nil && w.statements[table] == nil {
		w.statements[table], w.err = w.tx.Prepare("INSERT INTO " + table + " VALUES (?" + strings.Repeat(", ?", len(values)) + ")")
	}
	if w.err == nil {
		_, w.err = w.statements[table].Exec(append([]any{w.n}, values...)...)
	}
}

func (w *inserter) json(value any) string {
	data, err := json.Marshal(value)
	w.err = cmp.Or(w.err, err)
	return string(data)
}

func (w *inserter) add(item index.Item) {
	w.n++
	added, removed := item.Lines()
	w.insert("entries", item.ID, string(item.Kind), item.Diary, item.Member, mirror.DateOf(item.Time), timeOf(item.Time), timeOf(item.End),
		item.Agent, item.Session, item.Project, item.Origin, item.Cwd, item.Branch, item.Title, item.Text, added, removed, w.json(item))
	texts := func(role string, list []string) {
		for _, text := range list {
			w.insert("texts", role, text)
		}
	}
	texts("prompt", item.Prompts)
	texts("reply", item.Replies)
	texts("summary", item.Summary)
	texts("error", item.Errors)
	for _, category := range item.Categories {
		w.insert("categories", category)
	}
	for _, f := range item.Files {
		w.insert("files", f.Path, string(f.Change), f.Added, f.Removed, f.Seen)
	}
	for _, c := range item.Commands {
		w.insert("commands", c.Command, c.Exit)
	}
	for _, c := range item.Commits {
		w.insert("commits", c.Hash, c.Subject)
	}
	for _, t := range item.Tasks {
		w.insert("tasks", timeOf(t.Time), t.ID, t.Subject, t.Status, t.Owner, w.json(t))
	}
	for _, t := range item.Tokens {
		w.insert("tokens", t.Model, t.Input, t.CacheRead, t.CacheWrite, t.Output)
	}
}

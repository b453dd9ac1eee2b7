package importer

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/system/sqlfile"
	"github.com/git-diary/git-diary/internal/text/lists"
)

const guessedField = "guessed_ids" // todo-log does not know the id of a task that is created

// todoRecord is an event of todo-log or, before 3.0, a whole list.
type todoRecord struct {
	tasks.Record
	time time.Time
}

// todoRecords gathers the records of one file.
type todoRecords struct {
	records []todoRecord
	husks   int // records whose task todo-log lost
}

func (t *todoRecords) take(raw string) (err error) {
	var record todoRecord
	if err := unmarshal(raw, &record); err != nil {
		return err
	}
	if record.time, err = parseTime(record.Timestamp, time.UTC); err != nil {
		return err
	}
	if strings.EqualFold(strings.TrimSpace(record.Tool), tasks.CreateTool) {
		record.Tool = tasks.CreateTool
	}
	switch task := record.Task; {
	case record.Entry != "":
	case record.Todos == nil && task.ID == "" && task.Subject == "" && task.Description == "":
		t.husks++
	case record.Todos == nil && record.Tool == "":
		return errors.New("the record has no tool_name")
	default:
		t.records = append(t.records, record)
	}
	return nil
}

func (r *run) readTodoLog(ctx context.Context) error {
	for _, file := range r.Files {
		var log todoRecords
		if isDatabase(head(file)) {
			if err := log.query(ctx, file, r.damageIn(file)); err != nil {
				r.damageIn(file)(0, err)
			}
		} else if text, ok := r.text(file); ok {
			eachObject(text, "timestamp", log.take, r.damageIn(file))
		}
		if log.husks > 0 {
			r.note("%s: todo-log itself had lost the task of %d of the records.", file, log.husks)
		}
		for _, e := range log.entries(func(cwd string) string { return r.project(ctx, cwd).Root }) {
			draft := r.draftIn(ctx, e)
			draft.Extent = int64(len(e.Tasks))
			if err := r.add(ctx, draft); err != nil {
				return err
			}
		}
	}
	return nil
}

// entries makes an entry of each day of a session. Records without a session go by their project.
func (t *todoRecords) entries(projectOf func(cwd string) string) (entries []*entry.Entry) {
	slices.SortStableFunc(t.records, func(a, b todoRecord) int { return a.time.Compare(b.time) })
	boards := map[[2]string]*todoBoard{}
	for _, record := range t.records {
		key := [2]string{known(record.Session)}
		if key[0] == "" {
			key[1] = projectOf(known(record.Cwd))
		}
		b := boards[key]
		if b == nil {
			b = &todoBoard{tasks: map[string]entry.Task{}}
			boards[key] = b
		}
		const day = 24 * time.Hour
		if b.entry == nil || record.time.Sub(b.entry.Time) >= day || b.leaves(known(record.Cwd), projectOf) {
			b.entry, b.listed = &entry.Entry{
				ID:   entry.DeriveID(TodoLog, fmt.Sprint(key[0], "/", record.Cwd, "/", record.time.UnixMilli())),
				Kind: entry.KindTask, Time: record.time.Local().Truncate(time.Second),
				Agent: originalAgent().Name, Session: key[0], Cwd: known(record.Cwd), Source: TodoLog,
			}, false
			entries = append(entries, b.entry)
		}
		b.entry.End = record.time.Local().Truncate(time.Second)
		if record.Todos != nil {
			b.replace(record)
		} else {
			b.change(record)
		}
	}
	return slices.DeleteFunc(entries, func(e *entry.Entry) bool { return len(e.Tasks) == 0 })
}

// todoBoard is the state of one session's tasks.
type todoBoard struct {
	entry *entry.Entry

	tasks  map[string]entry.Task // by id
	lastID int

	list   []entry.Task // as it last stood, before 3.0
	listed bool         // the entry has had a whole list
}

// leaves reports whether a folder is outside the entry's project, where other skip rules may hold.
func (b *todoBoard) leaves(cwd string, projectOf func(string) string) bool {
	root := projectOf(b.entry.Cwd)
	return cwd != "" && projectOf(cwd) != root && !safefile.Within(root, cwd)
}

func (b *todoBoard) change(record todoRecord) {
	task := record.task(record.Task, record.Tool)
	if task.ID == "" && task.Tool == tasks.CreateTool {
		task.ID = strconv.Itoa(b.lastID + 1)
		setField(b.entry, guessedField, true)
	}
	if before := b.tasks[task.ID]; task.Tool != tasks.CreateTool {
		task.Subject, task.Status = cmp.Or(task.Subject, before.Subject), cmp.Or(task.Status, before.Status)
	}
	b.lastID = max(b.lastID, number(task.ID))
	b.tasks[task.ID], b.entry.Tasks = task, append(b.entry.Tasks, task)
}

// replace gives an entry its first list whole, and of later ones what changed.
func (b *todoBoard) replace(record todoRecord) {
	old := b.list
	_, before := lists.Group(old, func(task entry.Task) string { return task.Subject })
	b.list = nil
	for _, item := range record.Todos {
		task := record.task(item, tasks.ListTool)
		namesakes := before[task.Subject]
		if !b.listed || len(namesakes) == 0 || namesakes[0].Status != task.Status || namesakes[0].ActiveForm != task.ActiveForm {
			b.entry.Tasks = append(b.entry.Tasks, task)
		}
		before[task.Subject], b.list = namesakes[min(len(namesakes), 1):], append(b.list, task)
	}
	for _, task := range old {
		for _, gone := range before[task.Subject] {
			if (tasks.Task{Task: gone}).Open() && (b.listed || len(record.Todos) == 0) {
				b.entry.Tasks = append(b.entry.Tasks, record.task(tasks.RecordTask{Subject: gone.Subject, Status: tasks.Deleted}, tasks.ListTool))
			}
		}
		delete(before, task.Subject)
	}
	b.listed = b.listed || len(b.entry.Tasks) > 0
}

func (r todoRecord) task(t tasks.RecordTask, tool string) entry.Task {
	task := entry.Task{
		ID: t.ID, Subject: cmp.Or(t.Subject, t.Content), Status: t.Status, Time: r.time.Local().Truncate(time.Millisecond), Tool: tool,
		Description: t.Description, ActiveForm: t.ActiveForm, Owner: t.Owner, Blocks: t.Blocks, BlockedBy: t.BlockedBy, Metadata: t.Metadata,
	}
	if tool == tasks.ListTool {
		task.ID = ""
	}
	return task
}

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

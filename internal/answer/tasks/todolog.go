package tasks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// The formats of todo-log's file.
const (
	JSON   = "json"
	SQLite = "sqlite"
)

// The variables by which todo-log is set up.
const (
	backendVariable = "TODO_STORAGE_BACKEND"
	jsonVariable    = "TODO_LOG_PATH"
	sqliteVariable  = "TODO_SQLITE_PATH"
)

// TodoLog is a file in todo-log's format, inside a project.
type TodoLog struct {
	Root    string // without symbolic links
	Path    string
	Backend string
}

// LocateTodoLog returns the file that todo-log would use in a project, and
// whether any of its variables had a say. It refuses a file outside the project.
func LocateTodoLog(root string, getenv func(string) string) (log TodoLog, chosen bool, err error) {
	backend := strings.ToLower(strings.TrimSpace(getenv(backendVariable)))
	log.Backend = cmp.Or(backend, JSON)
	variable, usual := jsonVariable, "todos.json"
	if log.Backend == SQLite {
		variable, usual = sqliteVariable, "todos.db"
	} else if log.Backend != JSON {
		return log, true, fmt.Errorf("%s cannot be %q: use json or sqlite", backendVariable, backend)
	}
	custom := strings.TrimSpace(getenv(variable))
	chosen = backend != "" || custom != ""
	if log.Root, err = filepath.EvalSymlinks(root); err != nil {
		return log, chosen, err
	}
	log.Path = filepath.FromSlash(cmp.Or(custom, all.Agents().Original().Folder+"/"+usual))
	if !filepath.IsAbs(log.Path) {
		log.Path = filepath.Join(log.Root, log.Path)
	}
	if log.Path, err = log.resolve(); err != nil {
		err = fmt.Errorf("%w; set %s to a file inside it", err, variable)
	}
	return log, chosen, err
}

// resolve returns the path without symbolic links, if that lies in the project.
func (l TodoLog) resolve() (string, error) {
	existing, rest := filepath.Clean(l.Path), ""
	for {
		if _, err := os.Lstat(existing); !errors.Is(err, fs.ErrNotExist) || existing == filepath.Dir(existing) {
			break
		}
		existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
	}
	resolved, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return "", fmt.Errorf("%q leads nowhere in the project %s", l.Path, l.Root)
	}
	resolved = filepath.Join(resolved, rest)
	if inside, err := filepath.Rel(l.Root, resolved); err != nil || inside == "." || !filepath.IsLocal(inside) {
		return "", fmt.Errorf("%s is outside the project %s", resolved, l.Root)
	}
	return resolved, nil
}

// Write makes the file hold the given events, beside the records that todo-log
// itself wrote there. Those are never changed, and an event that one of them
// tells of is not added. A file that cannot be read is left as it is.
func (l TodoLog) Write(ctx context.Context, events []Event) error {
	path, err := l.resolve() // a link may have changed since
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if l.Backend == SQLite {
		err = writeTable(ctx, path, events)
	} else {
		err = writeArray(path, events)
	}
	if err != nil {
		return fmt.Errorf("%s was left as it is: %w", path, err)
	}
	return nil
}

// Record is an element of todo-log's array, or a row of its table.
type Record struct {
	Timestamp string       `json:"timestamp"`
	Session   string       `json:"session_id"`
	Cwd       string       `json:"cwd"`
	Tool      string       `json:"tool_name"`
	Task      RecordTask   `json:"task"`
	Todos     []RecordTask `json:"todos,omitempty"` // a whole list, before todo-log 3.0

	// Entry is set in what git-diary wrote, which goes when that entry does.
	Entry string `json:"git_diary_entry,omitempty"`
}

// RecordTask is a task as todo-log spells it.
type RecordTask struct {
	ID          string         `json:"id,omitempty"`
	Subject     string         `json:"subject"`
	Content     string         `json:"content,omitempty"` // the subject, before todo-log 3.0
	Description string         `json:"description,omitempty"`
	Status      string         `json:"status"`
	ActiveForm  string         `json:"activeForm,omitempty"`
	Owner       string         `json:"owner,omitempty"`
	Blocks      []string       `json:"blocks,omitempty"`
	BlockedBy   []string       `json:"blockedBy,omitempty"`
	Metadata    map[string]any `json:"metadata,omitempty"`
}

const (
	timestampLayout = "2006-01-02T15:04:05.000Z"
	unknown         = "unknown"
)

func recordOf(e Event) Record {
	return Record{
		Timestamp: e.Time.UTC().Format(timestampLayout), Session: cmp.Or(e.Session, unknown), Cwd: cmp.Or(e.Cwd, unknown),
		Tool: e.Tool, Entry: e.Entry,
		Task: RecordTask{
			ID: e.ID, Subject: e.Subject, Description: e.Description, Status: e.Status, ActiveForm: e.ActiveForm,
			Owner: e.Owner, Blocks: e.Blocks, BlockedBy: e.BlockedBy, Metadata: e.Metadata,
		},
	}
}

// time is zero for a timestamp that cannot be read.
func (r Record) time() time.Time {
	t, _ := time.Parse(time.RFC3339Nano, r.Timestamp)
	return t
}

// missing returns records for the events that none of todo-log's own tells of.
func missing(events []Event, theirs []Record) (ours []Record) {
	bySession := map[string][]entry.Task{}
	for _, r := range theirs {
		session := cmp.Or(r.Session, unknown)
		bySession[session] = append(bySession[session], entry.Task{ID: r.Task.ID, Status: r.Task.Status, Time: r.time(), Tool: r.Tool})
	}
	for _, event := range events {
		session := cmp.Or(event.Session, unknown)
		i := slices.IndexFunc(bySession[session], func(r entry.Task) bool { return echoes(r, event.Task) })
		switch {
		case i < 0:
			ours = append(ours, recordOf(event))
		case !listed(event.Task): // one record of a whole list tells of many events
			bySession[session] = slices.Delete(bySession[session], i, i+1)
		}
	}
	return ours
}

// writeArray keeps todo-log's elements in their order, with any keys that they have, and puts ours between them by time.
func writeArray(path string, events []Event) error {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	theirs, elements, err := foreignElements(old)
	if err != nil {
		return fmt.Errorf("it is not an array of todo-log's records (%w); mend it or move it away", err)
	}
	all := []any{}
	for _, ours := range missing(events, theirs) {
		for len(theirs) > 0 && !theirs[0].time().After(ours.time()) {
			all, theirs, elements = append(all, elements[0]), theirs[1:], elements[1:]
		}
		all = append(all, ours)
	}
	for _, element := range elements {
		all = append(all, element)
	}
	data, err := json.MarshalIndent(all, "", "  ")
	data = append(data, '\n')
	if err != nil || bytes.Equal(data, old) {
		return err
	}
	return safefile.Write(path, data, 0o600)
}

// foreignElements returns the elements that git-diary did not write, read and as they are.
func foreignElements(data []byte) (records []Record, elements []json.RawMessage, err error) {
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return nil, nil, err
	}
	var all []json.RawMessage
	if err := json.Unmarshal(data, &all); err != nil {
		if _, wrongShape := errors.AsType[*json.UnmarshalTypeError](err); wrongShape {
			err = errors.New("it holds other JSON")
		}
		return nil, nil, err
	}
	for _, element := range all {
		var r Record
		_ = json.Unmarshal(element, &r) // an element of another shape is kept all the same
		if r.Todos != nil {
			r.Tool = ListTool
		}
		if r.Entry == "" {
			records, elements = append(records, r), append(elements, element)
		}
	}
	return records, elements, nil
}

// Package entry defines a diary entry and its Markdown form. It does no I/O.
package entry

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"time"
)

// Kind says what an entry records.
type Kind string

// The kinds of entry.
const (
	KindTurn       Kind = "turn"
	KindNote       Kind = "note"
	KindCommit     Kind = "commit"
	KindTask       Kind = "task"
	KindWork       Kind = "work"
	KindJournal    Kind = "journal"
	KindReflection Kind = "reflection"
	KindMessage    Kind = "message"
	KindMemory     Kind = "memory"

	// KindClosing closes or reopens tasks of another entry, and is itself no work.
	KindClosing Kind = "closing"
)

// Kinds lists every kind but [KindClosing], which is not for reading.
func Kinds() []Kind {
	return []Kind{KindTurn, KindNote, KindCommit, KindTask, KindWork, KindJournal, KindReflection, KindMessage, KindMemory}
}

// Personal reports whether entries of this kind stay out of teams, and out of
// reports and exporters unless asked for by kind.
func (k Kind) Personal() bool {
	return k == KindJournal || k == KindReflection || k == KindMessage || k == KindMemory
}

// Entry is one record in a diary: most often a turn of a coding agent.
type Entry struct {
	ID   string    `json:"id"`
	Kind Kind      `json:"kind"`
	Time time.Time `json:"time"` // the start, to the second, in the writer's zone
	End  time.Time `json:"end,omitzero"`
	Idle []Span    `json:"idle,omitempty"` // long waits between Time and End

	Agent   string `json:"agent,omitempty"`
	Session string `json:"session,omitempty"`
	Project string `json:"project,omitempty"`
	Origin  string `json:"origin,omitempty"` // the code remote as host/path, else the project's path
	Cwd     string `json:"cwd,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Source  string `json:"source,omitempty"` // the tool that an imported entry came from

	// Continues is the id of the session that this one was rebuilt or forked from, and goes on with.
	Continues string `json:"continues,omitempty"`

	// Began is the folder in which the session began, if that is not Cwd.
	Began string `json:"began,omitempty"`
	// CwdOrigin is set if Cwd lies outside the project: to the origin that a session begun there would have.
	CwdOrigin string `json:"cwd_origin,omitempty"`

	// These show which folders are one project.
	RootCommit string   `json:"root_commit,omitempty"` // the first that holds a file, along first parents
	CloneID    string   `json:"clone_id,omitempty"`    // names one clone, wherever it is moved
	Pushed     []string `json:"pushed,omitempty"`      // the origins that it pushed to, if its own is a path

	Title      string   `json:"title,omitempty"`
	Text       string   `json:"text,omitempty"` // the body of a note, journal or reflection
	Prompts    []string `json:"prompts,omitempty"`
	Replies    []string `json:"replies,omitempty"`
	Summary    []string `json:"summary,omitempty"`
	Categories []string `json:"categories,omitempty"`

	Files    []File    `json:"files,omitempty"`
	Commands []Command `json:"commands,omitempty"`
	Errors   []string  `json:"errors,omitempty"`
	Commits  []Commit  `json:"commits,omitempty"`
	Pulls    []string  `json:"pulls,omitempty"` // the URLs of the pull requests that it opened or was linked to
	Tasks    []Task    `json:"tasks,omitempty"`
	Tokens   []Tokens  `json:"tokens,omitempty"`
	Usage    []Usage   `json:"usage,omitempty"`

	// Steps is the turn itself, in order. The other fields sum it up.
	Steps []Step `json:"steps,omitempty"`

	// Masked counts the places where a privacy rule replaced text.
	Masked int `json:"masked,omitempty"`

	// Nonce is random in each revision, so that a blob's hash cannot confirm
	// a guess at erased text.
	Nonce string `json:"-"`

	// Fields holds a kind's own fields, and keys that this version does not
	// know. Values are those of encoding/json: string, float64, bool, nil,
	// []any and map[string]any. In JSON they sit beside the other keys.
	Fields map[string]any `json:"-"`
}

// Span is a stretch of time.
type Span struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// Change says what happened to a file.
type Change string

// The changes to a file. A move is one deletion and one creation.
const (
	Created  Change = "created"
	Modified Change = "modified"
	Deleted  Change = "deleted"
)

// File is the net change to one file.
type File struct {
	// Path is relative to the project's root, with forward slashes. Outside
	// the project it is absolute, or starts with "~/".
	Path    string `json:"path"`
	Change  Change `json:"change"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`

	// Shell marks a change made by one of the agent's shell commands.
	Shell bool `json:"shell,omitempty"`
	// Seen marks a change known only from the work tree: anyone may have made it.
	Seen bool `json:"seen,omitempty"`

	// Origin and RepoPath place a file that belongs to another repository
	// than the entry's own.
	Origin   string `json:"origin,omitempty"`
	RepoPath string `json:"repo_path,omitempty"`

	// LineHashes holds the [LineHash] of the added lines, without repeats. A deleted
	// file has those of its lines that the turn put in another.
	LineHashes []string `json:"line_hashes,omitempty"`
}

// Command is a shell command that the agent ran.
type Command struct {
	Command string `json:"command"`
	Exit    *int   `json:"exit,omitempty"` // nil if it was interrupted or its status is unknown
}

// Commit is a commit made in a code repository.
type Commit struct {
	Hash    string `json:"hash"` // abbreviated if only the transcript knew it
	Subject string `json:"subject"`
	PatchID string `json:"patch_id,omitempty"` // from git patch-id --stable
	Origin  string `json:"origin,omitempty"`   // set if not the entry's own
}

// Task is one event in the life of a task; an entry lists them in order.
// Subject and Status are the task's state after the event, where known. The
// other fields are what the event set, and Blocks and BlockedBy are additions.
//
// Some tools write a whole list at once, and give no ids. There the events at
// the time of an entry's first such event are the whole list, and later events
// are only what changed; an unfinished item that leaves the list is "deleted".
type Task struct {
	ID          string         `json:"id,omitempty"`
	Subject     string         `json:"subject"`
	Status      string         `json:"status"`
	Time        time.Time      `json:"time,omitzero"` // to the millisecond
	Tool        string         `json:"tool,omitempty"`
	Description string         `json:"description,omitempty"`
	ActiveForm  string         `json:"active_form,omitempty"`
	Owner       string         `json:"owner,omitempty"`
	Blocks      []string       `json:"blocks,omitempty"`
	BlockedBy   []string       `json:"blocked_by,omitempty"`
	Metadata    map[string]any `json:"metadata,omitempty"`
}

// Tokens is the use of one model.
type Tokens struct {
	Model      string `json:"model,omitempty"`
	Input      int64  `json:"input"` // without cached tokens
	CacheRead  int64  `json:"cache_read"`
	CacheWrite int64  `json:"cache_write"`
	Output     int64  `json:"output"` // with reasoning
}

// Add adds the counts of other to t.
func (t *Tokens) Add(other Tokens) {
	t.Input += other.Input
	t.CacheRead += other.CacheRead
	t.CacheWrite += other.CacheWrite
	t.Output += other.Output
}

// Total is the sum of all four counts.
func (t Tokens) Total() int64 {
	return t.Input + t.CacheRead + t.CacheWrite + t.Output
}

// The Fields in which an entry gives its totals of lines where its source did
// not count them for each file.
const (
	LinesAddedField   = "lines_added"
	LinesRemovedField = "lines_removed"
)

// Lines returns how many lines the entry's work added and removed. It leaves
// out changes that were only seen in the work tree: they may be anyone's.
func (e *Entry) Lines() (added, removed int) {
	for _, file := range e.Files {
		if !file.Seen {
			added, removed = added+file.Added, removed+file.Removed
		}
	}
	if added+removed > 0 {
		return added, removed
	}
	totalAdded, _ := e.Fields[LinesAddedField].(float64)
	totalRemoved, _ := e.Fields[LinesRemovedField].(float64)
	return int(totalAdded), int(totalRemoved)
}

// Clone returns a copy of e that can be changed without changing e.
func (e *Entry) Clone() *Entry {
	c := *e
	c.Idle = slices.Clone(e.Idle)
	c.Prompts = slices.Clone(e.Prompts)
	c.Replies = slices.Clone(e.Replies)
	c.Summary = slices.Clone(e.Summary)
	c.Categories = slices.Clone(e.Categories)
	c.Errors = slices.Clone(e.Errors)
	c.Commits = slices.Clone(e.Commits)
	c.Pulls, c.Pushed = slices.Clone(e.Pulls), slices.Clone(e.Pushed)
	c.Tokens = slices.Clone(e.Tokens)
	c.Usage = slices.Clone(e.Usage)
	c.Steps = cloneSteps(e.Steps)
	c.Fields = cloneObject(e.Fields)
	c.Files = slices.Clone(e.Files)
	for i, file := range e.Files {
		c.Files[i].LineHashes = slices.Clone(file.LineHashes)
	}
	c.Commands = slices.Clone(e.Commands)
	for i, command := range e.Commands {
		if command.Exit != nil {
			c.Commands[i].Exit = new(*command.Exit)
		}
	}
	c.Tasks = slices.Clone(e.Tasks)
	for i, task := range e.Tasks {
		c.Tasks[i].Blocks = slices.Clone(task.Blocks)
		c.Tasks[i].BlockedBy = slices.Clone(task.BlockedBy)
		c.Tasks[i].Metadata = cloneObject(task.Metadata)
	}
	return &c
}

func cloneObject(object map[string]any) map[string]any {
	clone := maps.Clone(object)
	for key, value := range object {
		clone[key] = cloneValue(value)
	}
	return clone
}

func cloneValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return cloneObject(value)
	case map[string]string:
		return maps.Clone(value)
	case []string:
		return slices.Clone(value)
	case []any:
		clone := slices.Clone(value)
		for i, item := range value {
			clone[i] = cloneValue(item)
		}
		return clone
	}
	return value
}

// IDLength is the number of hexadecimal digits in an entry's id.
const IDLength = 16

// DeriveID returns the id of the entry for something that has an identifier
// of its own, such as a turn of an agent. Every machine derives the same id.
func DeriveID(source, key string) string {
	sum := sha256.Sum256([]byte("git-diary id\x00" + source + "\x00" + key))
	return hex.EncodeToString(sum[:IDLength/2])
}

// NewID returns a random id.
func NewID() string {
	return DeriveID("random", rand.Text())
}

// LineHash returns a short hash of a line of code that ignores its spacing.
// A blank line has none.
func LineHash(line string) string {
	words := strings.Fields(line)
	if len(words) == 0 {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(words, "")))
	return base64.RawURLEncoding.EncodeToString(sum[:6])[:6]
}

package agent

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// Reader finds and reads the transcripts of one coding agent. It is safe for
// concurrent use.
type Reader interface {
	// Name is the agent's name in entries and on the command line.
	Name() string

	// Dirs lists the folders where the agent keeps its transcripts.
	Dirs() []string

	// Owns reports whether a file is a transcript of this agent, by its first lines.
	Owns(path string) bool

	// Main returns the session transcript that a file belongs to: the file
	// itself, or a subagent's parent. It returns "" if there is none.
	Main(path string) string

	// Locate finds the transcript of a session by its id, or returns "".
	Locate(session string) string

	// Read calls emit, oldest first, with each turn that began or grew after
	// the cursor, always whole and with the work of its subagents. It may also
	// emit a turn that has not grown. A cursor that is empty, damaged or made
	// for other content starts from the top.
	Read(path string, cursor Cursor, emit func(*Turn) error) (Progress, error)
}

// Lister is a reader whose sessions [Scan] would not find, or not cheaply. A
// session in a database has the database's path, and then its id as a file's name.
type Lister interface {
	// List is [Scan] for some places, or without any for its own. It may leave out what has not changed since a time.
	List(since time.Time, places ...string) ([]File, error)
}

// Watcher is a [Lister] whose list is dear, but which can tell cheaply whether that may have changed.
type Watcher interface {
	// State changes whenever its own sessions do. It is 0 if there are none.
	State() uint64
}

// Files lists what may be a reader's transcripts in some places, or without any in its own.
func Files(r Reader, since time.Time, places ...string) ([]File, error) {
	if lister, ok := r.(Lister); ok {
		return lister.List(since, places...)
	}
	if len(places) == 0 {
		places = r.Dirs()
	}
	return Scan(places...)
}

// Namer is a reader whose transcripts do not differ by their files' names, or whose hooks may name only the session.
type Namer interface {
	// SessionIn returns the session's id, from the path alone.
	SessionIn(path string) string
}

// Surveyor is a reader that can tell how well it understands a transcript.
type Surveyor interface {
	Survey(path string) Survey
}

// Survey is a look at a transcript's newest records.
type Survey struct {
	Version string // of the agent that wrote them, if they say
	Records int    // without those that the reader knowingly passes over
	Unread  int    // those of a kind or shape that the reader does not know
}

// Undoer is a reader whose agent deletes what the user takes back, and keeps a note of that.
type Undoer interface {
	// Undone lists the ids of the turns that may have lost all or some of their records so.
	Undone(path string) []string
}

// Known reports whether a diary holds, or an order is about, the turn with an id that began at a time.
type Known func(id string, began time.Time) bool

// Regrouper is a reader that takes as a part of a turn what diaries may hold as a turn of its own.
type Regrouper interface {
	// KeepingApart returns a reader for which each such part that is known stays a turn. Else it would be
	// counted twice, or come back after a purge.
	KeepingApart(Known) Reader
}

// Holding is what a diary has of a turn.
type Holding struct {
	Found  bool
	Extent int64
	Tokens entry.Tokens // of all models
	Sealed bool         // its tokens cannot be read without asking the user
}

// Held looks up the turn with an id that began at a time.
type Held func(id string, began time.Time) Holding

// Apportioner is a reader whose agent counts tokens only by session, so that it must share them out among the turns.
type Apportioner interface {
	// Heeding returns a reader that leaves each turn what it is held with. Else a second sharing would count some twice.
	Heeding(Held) Reader
}

// Cursor is a reader's own note of where it stopped. It holds offsets, counts
// and hashes, never text or paths: it is stored in the clear.
type Cursor = json.RawMessage

// Progress is the result of reading a transcript.
type Progress struct {
	Cursor   Cursor // nil for what is read only once
	BadLines int    // lines after the old cursor that could not be read
}

// File is a file that may be a transcript.
type File struct {
	Path    string
	Size    int64
	ModTime time.Time
}

// Scan lists every file at or below the given paths that may be a transcript.
// It follows links and opens no file. A missing folder is no error; if one
// cannot be listed, Scan returns the error along with all that it found.
func Scan(dirs ...string) ([]File, error) {
	s := scanner{entered: map[string]bool{}}
	for _, dir := range dirs {
		s.follow(dir)
	}
	return s.files, s.err
}

type scanner struct {
	files   []File
	entered map[string]bool // by real path
	err     error
}

// follow visits a path that may be a link.
func (s *scanner) follow(path string) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		s.fail(err)
		return
	}
	info, err := os.Stat(target)
	switch {
	case err != nil:
		s.fail(err)
	case info.IsDir():
		s.enter(path, target)
	case mayBeTranscript(path):
		s.add(path, info)
	}
}

func (s *scanner) enter(dir, target string) {
	if s.entered[target] {
		return
	}
	s.entered[target] = true
	items, err := os.ReadDir(dir)
	s.fail(err)
	for _, item := range items {
		path := filepath.Join(dir, item.Name())
		switch {
		case item.IsDir():
			s.enter(path, filepath.Join(target, item.Name()))
		case item.Type()&fs.ModeSymlink != 0:
			s.follow(path)
		case mayBeTranscript(path):
			info, err := item.Info()
			s.fail(err)
			if err == nil {
				s.add(path, info)
			}
		}
	}
}

func (s *scanner) add(path string, info fs.FileInfo) {
	if info.Mode().IsRegular() {
		s.files = append(s.files, File{Path: path, Size: info.Size(), ModTime: info.ModTime()})
	}
}

func (s *scanner) fail(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.err = errors.Join(s.err, err)
	}
}

func mayBeTranscript(path string) bool {
	return strings.HasSuffix(path, ".jsonl") || strings.HasSuffix(path, ".jsonl.zst") || strings.HasSuffix(path, ".json")
}

// Drifts reports whether most of them go unread. A few may only be a new kind of remark.
func (s Survey) Drifts() bool { return s.Unread >= 3 && 2*s.Unread >= s.Records }

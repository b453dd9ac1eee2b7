package agent

import (
	"encoding/json"
	"time"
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

// Cursor is a reader's own note of where it stopped. It holds offsets, counts
// and hashes, never text or paths: it is stored in the clear.
type Cursor = json.RawMessage

// Progress is the result of reading a transcript.
type Progress struct {
	Cursor   Cursor
	BadLines int // lines after the old cursor that could not be read
}

// File is a file that may be a transcript.
type File struct {
	Path    string
	Size    int64
	ModTime time.Time
}

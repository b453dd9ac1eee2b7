// Package pi reads the sessions of the Pi coding agent.
package pi

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	name      = "pi"
	extension = ".jsonl"
)

type reader struct {
	home    string
	folders *transcript.Folders
}

// header is a session's first line.
type header struct {
	session, cwd string
	parent       string // the file that it was forked from
	made         time.Time
}

// New returns the reader for a user's home folder.
func New(home string) agent.Reader { return &reader{home: home, folders: &transcript.Folders{}} }

func (r *reader) Name() string { return name }

func (r *reader) Dirs() []string {
	dirs := []string{usualStore(r.home)}
	if chosen := chosenStore(r.home); filepath.IsAbs(chosen) && chosen != dirs[0] {
		dirs = append(dirs, chosen)
	}
	return dirs
}

// usualStore has a folder for each project.
func usualStore(home string) string { return filepath.Join(userDir(home), "sessions") }

// chosenStore returns the one folder that the user wants all sessions in, or "". A relative one starts from the project.
func chosenStore(home string) string {
	dir := os.Getenv("PI_CODING_AGENT_SESSION_DIR")
	if dir == "" {
		dir = settings(home).Root().Member("sessionDir").Str
	}
	return filepath.FromSlash(expand(dir, home))
}

func (r *reader) Owns(path string) bool {
	h := readHeader(path)
	return h.session != "" && h.cwd != ""
}

func readHeader(path string) header {
	if filepath.Ext(path) != extension {
		return header{}
	}
	line := jsonl.At(path, 0)
	if !line.Get("type").Is("session") {
		return header{}
	}
	return header{
		session: line.Get("id").Text(), cwd: line.Get("cwd").Text(),
		parent: line.Get("parentSession").Text(), made: line.Get("timestamp").Time(),
	}
}

// sessionIn reads the id in a path that ends in TIME_ID.jsonl. It may be of another operating system.
func sessionIn(path string) string {
	_, session, _ := strings.Cut(path[strings.LastIndexAny(path, `/\`)+1:], "Z_")
	return strings.TrimSuffix(session, extension)
}

func (r *reader) Main(path string) string {
	if filepath.Ext(path) != extension {
		return ""
	}
	return path
}

func (r *reader) Locate(session string) string {
	if session == "" {
		return ""
	}
	dirs := r.Dirs()
	for _, project := range r.folders.Names(dirs[0], "--") {
		dirs = append(dirs, filepath.Join(dirs[0], project))
	}
	for _, dir := range dirs {
		for _, base := range slices.Backward(r.folders.Names(dir, "")) {
			if sessionIn(base) == session {
				return filepath.Join(dir, base)
			}
		}
	}
	return ""
}

func (r *reader) Read(path string, cursor agent.Cursor, emit func(*agent.Turn) error) (agent.Progress, error) {
	h := readHeader(path)
	format := transcript.Format[state]{
		Agent: name,
		IDs:   func(jsonl.Value) []string { return nil },
		Parser: func(pass *transcript.Pass[state]) func(jsonl.Value) {
			return (&parser{Pass: pass, header: h, home: r.home}).parse
		},
		Continues: func(path, _ string) string {
			if parent := sessionIn(h.parent); parent != "" {
				return parent
			}
			return rebuiltFrom(path)
		},
	}
	return format.Read(path, nil, cursor, emit)
}

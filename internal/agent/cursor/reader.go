// Package cursor reads the sessions of Cursor. Its transcripts have no results,
// tokens, folder or ids, and a time only for each prompt. Its hooks are told the rest.
package cursor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	transcripts = "agent-transcripts"
	subagents   = "subagents"
	extension   = ".jsonl"
)

type reader struct {
	projects string
	folders  *transcript.Folders
	told     func(session string) ([]agent.Told, error) // may be nil
}

// New returns the reader for a user's home folder.
func New(home string) agent.Reader { return newReader(home) }

func newReader(home string) *reader {
	return &reader{projects: filepath.Join(userDir(home), "projects"), folders: &transcript.Folders{}}
}

func (r *reader) Hearing(told func(string) ([]agent.Told, error)) agent.Reader {
	hearing := *r
	hearing.told = told
	return &hearing
}

func (r *reader) Name() string { return name }

func (r *reader) Dirs() []string { return []string{r.projects} }

// List passes over a project's other folders, which describe each tool of each MCP server in a file.
func (r *reader) List(_ time.Time, places ...string) ([]agent.File, error) {
	if len(places) == 0 {
		for _, project := range r.folders.Names(r.projects, "") {
			if !strings.HasPrefix(project, ".") {
				places = append(places, filepath.Join(r.projects, project, transcripts))
			}
		}
	}
	return agent.Scan(places...)
}

func (r *reader) Owns(path string) bool {
	if filepath.Ext(path) != extension || !transcript.IsFile(path) {
		return false
	}
	first := jsonl.At(path, 0)
	isMessage := first.Get("role").Exists() && first.Get("message").Get("content").Exists() && !first.Get("type").Exists()
	return isMessage || projectFolder(path) != "" && first.Exists()
}

func (r *reader) Survey(path string) agent.Survey { return transcript.Survey(path, look) }

func sessionIn(path string) string { return strings.TrimSuffix(filepath.Base(path), extension) }

// sessionFolder holds a session's subagents, and in later versions its transcript.
func sessionFolder(path string) string {
	if dir := filepath.Dir(path); filepath.Base(dir) == sessionIn(path) {
		return dir
	}
	return strings.TrimSuffix(path, extension)
}

// projectFolder returns the one with the dashed name, or "" for a transcript that lies in none.
func projectFolder(path string) string {
	if dir := filepath.Dir(sessionFolder(path)); filepath.Base(dir) == transcripts {
		return filepath.Dir(dir)
	}
	return ""
}

// transcriptOf returns that of a session's folder, or "".
func transcriptOf(folder string) string {
	for _, path := range []string{filepath.Join(folder, filepath.Base(folder)+extension), folder + extension} {
		if transcript.IsFile(path) {
			return path
		}
	}
	return ""
}

func (r *reader) Main(path string) string {
	switch dir := filepath.Dir(path); {
	case filepath.Ext(path) != extension:
		return ""
	case filepath.Base(dir) == subagents:
		return transcriptOf(filepath.Dir(dir))
	case filepath.Base(dir) == sessionIn(path):
		return path
	}
	return transcriptOf(sessionFolder(path))
}

func (r *reader) Locate(session string) string { return r.locate(session, "") }

// locate looks first where a workspace's sessions are.
func (r *reader) locate(session, workspace string) string {
	if !transcript.IsName(session) {
		return ""
	}
	projects, wanted := r.folders.Names(r.projects, ""), dashed(workspace)
	if i := slices.IndexFunc(projects, func(project string) bool { return dashed(project) == wanted }); i >= 0 {
		projects = append([]string{projects[i]}, projects...)
	}
	for _, project := range projects {
		if path := transcriptOf(filepath.Join(r.projects, project, transcripts, session)); path != "" {
			return path
		}
	}
	return ""
}

// position is a cursor. A transcript without results is small, so it is read whole.
type position struct {
	Turns    []uint64 `json:"turns"` // a hash of how each stood
	BadLines int      `json:"bad_lines,omitempty"`
}

func (r *reader) Read(path string, saved agent.Cursor, emit func(*agent.Turn) error) (agent.Progress, error) {
	s, err := r.open(path)
	if err != nil {
		return agent.Progress{}, err
	}
	var old position
	if json.Unmarshal(saved, &old) != nil {
		old = position{}
	}
	copied, continues := 0, ""
	if origin := r.originOf(path, s.chat); origin != nil {
		// The turn in which it moved goes on here.
		copied, continues = len(origin.exchanges)-1, origin.session
		s.exchanges[copied].key = origin.exchanges[copied].key
	}
	next, isNews := position{BadLines: s.badLines}, false
	for i := range s.exchanges {
		turn := s.turnAt(i)
		if turn == nil || i < copied {
			continue
		}
		turn.Continues = cmp.Or(turn.Continues, continues)
		at, state := len(next.Turns), transcript.Hash(fmt.Sprint(turn.Key, turn.Extent(), turn.Done))
		next.Turns = append(next.Turns, state)
		isNews = isNews || at >= len(old.Turns) || old.Turns[at] != state || len(turn.Claims) > 0
		if !isNews {
			continue
		}
		if err := emit(turn); err != nil {
			return agent.Progress{}, err
		}
	}
	cursor, err := json.Marshal(next)
	return agent.Progress{Cursor: cursor, BadLines: max(0, next.BadLines-old.BadLines)}, err
}

// open reads a session's files, and what its hooks were told. A subagent's hooks name a session of its own.
func (r *reader) open(path string) (*session, error) {
	c, err := r.readHeard(path)
	if err != nil {
		return nil, err
	}
	s := &session{chat: c, workspace: newWorkspace(path, c)}
	dir := filepath.Join(sessionFolder(path), subagents)
	for _, file := range r.folders.Names(dir, "") {
		if child := filepath.Join(dir, file); filepath.Ext(file) == extension && transcript.IsFile(child) {
			runs, err := r.readHeard(child)
			if err != nil {
				return nil, err
			}
			s.runs, s.badLines = append(s.runs, runs.exchanges...), s.badLines+runs.badLines
		}
	}
	slices.SortStableFunc(s.runs, func(a, b *exchange) int { return a.start.Compare(b.start) })
	return s, nil
}

func (r *reader) readHeard(path string) (*chat, error) {
	c, err := readChat(path)
	if err != nil {
		return nil, err
	}
	notes, err := r.notesOf(c.session)
	c.assign(notes)
	return c, err
}

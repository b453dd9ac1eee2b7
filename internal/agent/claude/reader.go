// Package claude reads the transcripts of Claude Code.
package claude

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	name           = "claude"
	extension      = ".jsonl"
	subagentPrefix = "agent-"
)

type reader struct {
	projects string
	folders  *transcript.Folders
	sessions *sync.Map // a subagent's path to its session's id
	known    agent.Known
}

// New returns the reader for a user's home folder.
func New(home string) agent.Reader {
	return &reader{projects: filepath.Join(userDir(home), "projects"), folders: &transcript.Folders{}, sessions: &sync.Map{}}
}

// KeepingApart concerns the work on a notice, such as a teammate's message.
func (r *reader) KeepingApart(known agent.Known) agent.Reader {
	apart := *r
	apart.known = known
	return &apart
}

func (r *reader) Name() string { return name }

func (r *reader) Dirs() []string { return []string{r.projects} }

func (r *reader) Owns(path string) (owns bool) {
	if !mayBeTranscript(path) {
		return false
	}
	lines := 0
	err := jsonl.Scan(path, 0, func(line *jsonl.Line) bool {
		switch kind := line.Get("type"); {
		case line.Get("payload").Exists(), line.Get("projectHash").Exists(), isQwens(line):
			return false
		case kind.Is("user"), kind.Is("assistant"):
			owns = line.Get("message").Exists()
		case kind.IsText():
			owns = line.Get("sessionId").IsText() || line.Get("leafUuid").IsText() || kind.Is("file-history-snapshot")
		}
		lines++
		return !owns && lines < 50
	})
	return owns && err == nil
}

// isQwens knows a line of Qwen Code's, which has the same envelope.
func isQwens(line *jsonl.Line) bool {
	return line.Get("message").Get("parts").Exists() || line.Get("systemPayload").Exists()
}

// mayBeTranscript leaves out a workflow's journal, which lies among its subagents.
func mayBeTranscript(path string) bool {
	return filepath.Ext(path) == extension && filepath.Base(path) != "journal.jsonl"
}

func isSubagent(path string) bool {
	return mayBeTranscript(path) && strings.HasPrefix(filepath.Base(path), subagentPrefix)
}

func (r *reader) Main(path string) string {
	if !mayBeTranscript(path) {
		return ""
	}
	if !isSubagent(path) {
		return path
	}
	if i := strings.LastIndex(filepath.ToSlash(path), "/subagents/"); i >= 0 && transcript.IsFile(path[:i]+extension) {
		return path[:i] + extension
	}
	session := r.sessionOf(path)
	if beside := filepath.Join(filepath.Dir(path), session+extension); transcript.IsName(session) && transcript.IsFile(beside) {
		return beside
	}
	return r.Locate(session)
}

func (r *reader) sessionOf(subagent string) string {
	if session, known := r.sessions.Load(subagent); known {
		return session.(string)
	}
	session := jsonl.At(subagent, 0).Get("sessionId").Text()
	if session != "" {
		r.sessions.Store(subagent, session)
	}
	return session
}

// Locate prefers the latest file, since a session that moves to a worktree can leave one behind.
func (r *reader) Locate(session string) (found string) {
	if !transcript.IsName(session) {
		return ""
	}
	var latest os.FileInfo
	for _, project := range r.folders.Names(r.projects, "") {
		path := filepath.Join(r.projects, project, session+extension)
		if info, err := os.Stat(path); err == nil && (latest == nil || info.ModTime().After(latest.ModTime())) {
			found, latest = path, info
		}
	}
	return found
}

func (r *reader) Read(path string, cursor agent.Cursor, emit func(*agent.Turn) error) (agent.Progress, error) {
	subagents, err := r.subagents(path)
	if err != nil {
		return agent.Progress{}, err
	}
	return newSession(path, subagents, r.known).format.Read(path, subagents, cursor, emit)
}

func (r *reader) subagents(path string) ([]string, error) {
	stem, dir := strings.TrimSuffix(path, extension), filepath.Dir(path)
	var paths []string
	if info, err := os.Stat(stem); err == nil && info.IsDir() {
		files, err := agent.Scan(filepath.Join(stem, "subagents"))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if isSubagent(file.Path) {
				paths = append(paths, file.Path)
			}
		}
		if calls := filepath.Join(stem, "subagents", "model-calls", "calls.jsonl.record"); transcript.IsFile(calls) {
			paths = append(paths, calls)
		}
	}
	// Version 2.0 puts them beside the session.
	for _, name := range r.folders.Names(dir, subagentPrefix) {
		if beside := filepath.Join(dir, name); isSubagent(beside) && r.sessionOf(beside) == filepath.Base(stem) {
			paths = append(paths, beside)
		}
	}
	return paths, nil
}

// session is what the parsers of one read share.
type session struct {
	path, id  string
	subagents []string
	known     agent.Known // may be nil
	format    transcript.Format[state]
	ids       map[string]transcript.IDSet // by path
	began     func() string
}

// state is what a turn needs to know of those before it.
type state struct {
	Tasks    []taskNote   `json:"tasks,omitempty"`
	Queue    []queueNote  `json:"queue,omitempty"`
	Dequeued bool         `json:"dequeued,omitempty"` // the next prompt comes from the queue
	Command  commandNote  `json:"command,omitzero"`
	Agents   []agentNote  `json:"agents,omitempty"`
	Reads    []readNote   `json:"reads,omitempty"`
	Endings  []endingNote `json:"endings,omitempty"`
	Pull     uint64       `json:"pull,omitempty"` // the latest that was linked
}

// noted returns a new list that ends with a note, and has lost the oldest beyond a limit.
func noted[T any](notes []T, note T, limit int) []T {
	return slices.Concat(notes[max(0, len(notes)+1-limit):], []T{note})
}

// without returns a new list that lacks some notes. An empty one is nil, as it is once a cursor has been saved.
func without[T any](notes []T, drop func(T) bool) []T {
	return append([]T(nil), slices.DeleteFunc(slices.Clone(notes), drop)...)
}

func newSession(path string, subagents []string, known agent.Known) *session {
	s := &session{path: path, id: strings.TrimSuffix(filepath.Base(path), extension), ids: map[string]transcript.IDSet{}}
	s.subagents, s.known, s.began = subagents, known, sync.OnceValue(s.firstFolder)
	s.format = transcript.Format[state]{Agent: name, Parser: s.parser, IDs: idsOf, Continues: continued}
	return s
}

func (s *session) firstFolder() (dir string) {
	_ = jsonl.Scan(s.path, 0, func(line *jsonl.Line) bool { // the read that asks reports a failure
		dir = strings.Clone(line.Get("cwd").Text())
		return dir == ""
	})
	return dir
}

func (s *session) parser(pass *transcript.Pass[state]) func(jsonl.Value) {
	p := &parser{Pass: pass, session: s}
	if pass.Subagent {
		p.child = s.childAt(pass.Path)
	}
	return p.parse
}

func idsOf(line jsonl.Value) []string {
	if !isConversation(line) {
		return nil
	}
	return []string{line.Get("uuid").Text(), line.Get("message").Get("id").Text()}
}

// holds reports whether a transcript has a line or a response with an id.
func (s *session) holds(path, id string) bool {
	if s.ids[path] == nil {
		s.ids[path] = s.format.IDsBefore(path, math.MaxInt64)
	}
	return s.ids[path].Has(id)
}

// credit notes the session that a turn's line was first written in. A fork's
// copy of a turn is read only if the original is not beside it.
func (s *session) credit(d *transcript.Draft, origin string) {
	if origin == "" || origin == d.Session {
		return
	}
	d.Session = origin
	if origin != s.id && transcript.IsName(origin) {
		d.Skip = s.holds(s.beside(origin), d.Key)
	}
}

func (s *session) beside(other string) string {
	return filepath.Join(filepath.Dir(s.path), other+extension)
}

package copilot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	sessionsFolder = "session-state"
	eventsFile     = "events.jsonl"
	workspaceFile  = "workspace.yaml"
	extension      = ".jsonl"
)

type reader struct {
	own      string
	storages []string // VS Code's
}

// New returns the reader for a user's home folder.
func New(home string) agent.Reader {
	return &reader{own: userDir(home), storages: editorStorages(home)}
}

func eventsPath(own, session string) string {
	return filepath.Join(own, sessionsFolder, session, eventsFile)
}

func (r *reader) Name() string { return name }

func (r *reader) Dirs() []string {
	return append([]string{filepath.Join(r.own, sessionsFolder)}, r.storages...)
}

// List enters neither a session's folder nor a workspace's, which hold much else.
func (r *reader) List(_ time.Time, places ...string) ([]agent.File, error) {
	if len(places) > 0 {
		return agent.Scan(places...)
	}
	var l listing
	sessions := filepath.Join(r.own, sessionsFolder)
	for _, item := range l.items(sessions) {
		// Early versions wrote a file in place of the folder.
		session, isFlat := strings.CutSuffix(item, extension)
		if !l.add(eventsPath(r.own, session)) && isFlat {
			l.add(filepath.Join(sessions, item))
		}
	}
	for _, dir := range r.editorFolders(&l) {
		for _, item := range l.items(dir) {
			l.add(filepath.Join(dir, item))
		}
	}
	return l.files, l.err
}

type listing struct {
	files []agent.File
	err   error
}

func (l *listing) items(dir string) (names []string) {
	items, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrPermission) {
		l.err = errors.Join(l.err, err)
	}
	for _, item := range items {
		names = append(names, item.Name())
	}
	return names
}

func (l *listing) add(path string) (found bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	l.files = append(l.files, agent.File{Path: path, Size: info.Size(), ModTime: info.ModTime()})
	return true
}

func (r *reader) editorFolders(l *listing) (dirs []string) {
	for _, storage := range r.storages {
		for _, workspace := range l.items(storage) {
			dirs = append(dirs, filepath.Join(storage, workspace, editorFolder, editorTranscripts))
		}
	}
	return dirs
}

func (r *reader) Owns(path string) bool { return readHeader(path).session != "" }

func (r *reader) Main(path string) string {
	folder := filepath.Base(filepath.Dir(path))
	isInPlace := filepath.Base(path) == eventsFile || folder == sessionsFolder || isEditors(path)
	if filepath.Ext(path) == extension && (isInPlace || r.Owns(path)) {
		return path
	}
	return ""
}

func (r *reader) SessionIn(path string) string {
	if filepath.Base(path) == eventsFile {
		return filepath.Base(filepath.Dir(path))
	}
	return strings.TrimSuffix(filepath.Base(path), extension)
}

func (r *reader) Locate(session string) string {
	if !transcript.IsName(session) {
		return ""
	}
	if path := eventsPath(r.own, session); transcript.IsFile(path) {
		return path
	}
	for _, dir := range append([]string{filepath.Join(r.own, sessionsFolder)}, r.editorFolders(&listing{})...) {
		if path := filepath.Join(dir, session+extension); transcript.IsFile(path) {
			return path
		}
	}
	return ""
}

// header is what a transcript's first line says.
type header struct {
	session string
	cwd     string
	// began parts the session's own lines from those of a fork's parent, and from a history that VS Code has written again under new ids.
	began    time.Time
	inEditor bool
	isChore  bool // Copilot started it itself, to keep its memory
}

func readHeader(path string) header {
	if filepath.Ext(path) != extension || !transcript.IsFile(path) {
		return header{}
	}
	line := jsonl.At(path, 0)
	data := line.Get("data")
	if !line.Get("type").Is("session.start") {
		return header{}
	}
	h := header{
		session: data.Get("sessionId").Text(), cwd: data.Get("context").Get("cwd").Text(), began: data.Get("startTime").Time(),
		inEditor: data.Get("vscodeVersion").Exists() || isEditors(path), isChore: data.Get("detachedFromSpawningParentSessionId").Exists(),
	}
	if h.inEditor {
		h.began = line.Get("timestamp").Time()
	}
	return h
}

func (r *reader) Read(path string, cursor agent.Cursor, emit func(*agent.Turn) error) (agent.Progress, error) {
	h := readHeader(path)
	if h.session == "" {
		h.session, h.inEditor = strings.ToValidUTF8(r.SessionIn(path), "\uFFFD"), isEditors(path)
	}
	switch {
	case h.cwd != "":
	case h.inEditor:
		h.cwd = editorCwd(path)
	default:
		h.cwd = workspaceCwd(path)
	}
	var replays []*todos
	defer func() {
		for _, replay := range replays {
			replay.close()
		}
	}()
	format := transcript.Format[state]{
		Agent: name, ByClock: true,
		IDs:       func(line jsonl.Value) []string { return []string{line.Get("id").Text()} },
		Continues: func(string, string) string { return continued(path, h) },
		Parser: func(pass *transcript.Pass[state]) func(jsonl.Value) {
			p := &parser{Pass: pass, header: h, todos: &todos{path: path, header: h}}
			replays = append(replays, p.todos)
			return p.parse
		},
	}
	return format.Read(path, nil, cursor, emit)
}

// workspaceCwd is for the versions whose transcripts name no folder.
func workspaceCwd(path string) string {
	var workspace struct{ Cwd string }
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(path), workspaceFile)) // without it the folder stays unknown
	_ = yaml.Unmarshal(text, &workspace)
	return strings.ToValidUTF8(workspace.Cwd, "\uFFFD")
}

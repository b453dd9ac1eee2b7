// Package cline reads the sessions of Cline CLI.
package cline

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	name   = "cline"
	suffix = ".messages.json"
)

// reader reads a folder for each session: ID.messages.json, a manifest ID.json, and the messages of its subagents.
type reader struct {
	store string
}

// New returns the reader for a user's home folder.
func New(home string) agent.Reader {
	return &reader{store: storeDir(home)}
}

func storeDir(home string) string { return dataDir(home, "CLINE_SESSION_DATA_DIR", "sessions") }

func messagesOf(store, session string) string { return filepath.Join(store, session, session+suffix) }

func manifestOf(messages string) string { return strings.TrimSuffix(messages, suffix) + ".json" }

func (r *reader) Name() string { return name }

func (r *reader) Dirs() []string { return []string{r.store} }

func (r *reader) SessionIn(path string) string {
	return strings.TrimSuffix(filepath.Base(path), suffix)
}

// List passes over the manifests, which change without a turn.
func (r *reader) List(_ time.Time, places ...string) (files []agent.File, err error) {
	if len(places) > 0 {
		return agent.Scan(places...)
	}
	sessions, err := os.ReadDir(r.store)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, session := range sessions {
		for _, path := range documents(filepath.Join(r.store, session.Name())) {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, agent.File{Path: path, Size: info.Size(), ModTime: info.ModTime()})
			}
		}
	}
	return files, err
}

func documents(dir string) (paths []string) {
	items, _ := os.ReadDir(dir) // what is no folder has none
	for _, item := range items {
		if strings.HasSuffix(item.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, item.Name()))
		}
	}
	return paths
}

// head returns the start of a document, where its members come before the messages.
func head(path string) gjson.Result {
	if filepath.Ext(path) != ".json" || !transcript.IsFile(path) {
		return gjson.Result{}
	}
	file, err := os.Open(path)
	if err != nil {
		return gjson.Result{}
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 4096)) // a short one has fewer members
	return gjson.Parse(strings.ToValidUTF8(strings.TrimPrefix(string(text), "\uFEFF"), "\uFFFD"))
}

func (r *reader) Owns(path string) bool {
	h := head(path)
	return h.Get("sessionId").Str != "" && h.Get("updated_at").Exists() && h.Get("agent").Str != ""
}

func (r *reader) Main(path string) string {
	if !strings.HasSuffix(path, suffix) {
		return ""
	}
	dir := filepath.Dir(path)
	main := filepath.Join(dir, filepath.Base(dir)+suffix)
	switch {
	case path == main || transcript.IsFile(main):
		return main
	case head(path).Get("agent").Str == "lead": // a copy, outside its folder
		return path
	}
	return ""
}

func (r *reader) Locate(session string) string {
	if path := messagesOf(r.store, session); transcript.IsName(session) && transcript.IsFile(path) {
		return path
	}
	return ""
}

// manifest is what Cline says of a session.
type manifest struct {
	session, cwd, branch string
	status               string
	parent               string // the session that it was forked from
	made                 int64  // in milliseconds; older messages are copies from another session
}

// readManifest fails for one that is half written, since a turn without its folder would escape the rules for it.
func readManifest(messages string) (manifest, error) {
	m := manifest{session: strings.TrimSuffix(filepath.Base(messages), suffix)}
	if digits, _, _ := strings.Cut(m.session, "_"); len(digits) == len("1700000000000") {
		m.made, _ = strconv.ParseInt(digits, 10, 64) // the user may have chosen the id
	}
	text, err := os.ReadFile(manifestOf(messages))
	if errors.Is(err, fs.ErrNotExist) {
		m.cwd = folderInPrompt(messages)
		return m, nil
	}
	if err != nil {
		return m, err
	}
	doc := jsonl.Parse([]byte(strings.TrimPrefix(string(text), "\uFEFF")))
	if !doc.Exists() {
		return m, fmt.Errorf("read %s: it is not whole", manifestOf(messages))
	}
	fork := doc.Get("metadata").Get("fork")
	m.cwd, m.branch = doc.Get("cwd").Text(), doc.Get("metadata").Get("git").Get("branch").Text()
	m.status = doc.Get("status").Text()
	m.parent, m.made = fork.Get("forkedFromSessionId").Text(), max(m.made, fork.Get("forkedAt").Time().UnixMilli())
	return m, nil
}

// folderInPrompt finds a session's folder in what the model was told.
func folderInPrompt(messages string) string {
	text, _ := os.ReadFile(messages) // reading the turns reports it
	_, rest, _ := strings.Cut(gjson.GetBytes(text, "system_prompt").Str, "Working Directory: ")
	dir, _, _ := strings.Cut(rest, "\n")
	return strings.ToValidUTF8(dir, "\uFFFD")
}

// Read goes on from a cursor though the document is written anew each time, since what it had stays in place.
func (r *reader) Read(path string, cursor agent.Cursor, emit func(*agent.Turn) error) (agent.Progress, error) {
	m, err := readManifest(path)
	if err != nil {
		return agent.Progress{}, err
	}
	format := transcript.Format[state]{
		Agent: name, ByClock: true,
		IDs: func(jsonl.Value) []string { return nil },
		Parser: func(pass *transcript.Pass[state]) func(jsonl.Value) {
			return (&parser{Pass: pass, manifest: m}).parse
		},
		Continues: func(path, _ string) string {
			if first := jsonl.At(path, 0); m.parent == "" && agent.IsCopy(first.Get("id").Text()) {
				return agent.Continued(transcript.Text(first.Get("content")))
			}
			return m.parent
		},
	}
	return format.Read(path, r.subagents(path), cursor, emit)
}

func (r *reader) subagents(main string) (paths []string) {
	if filepath.Base(filepath.Dir(main)) != r.SessionIn(main) {
		return nil
	}
	for _, path := range documents(filepath.Dir(main)) {
		if path != main {
			paths = append(paths, path)
		}
	}
	return paths
}

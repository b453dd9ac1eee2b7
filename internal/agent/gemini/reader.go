// Package gemini reads the sessions of Gemini CLI.
package gemini

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	name   = "gemini"
	prefix = "session-"
	chats  = "chats"
)

type reader struct {
	projects string
	folders  *transcript.Folders
	known    agent.Known
}

// header is what a session's file begins with.
type header struct {
	session, projectHash string
	subagent             bool
}

// New returns the reader for a user's home folder.
func New(home string) agent.Reader {
	return &reader{projects: filepath.Join(userDir(home), "tmp"), folders: &transcript.Folders{}}
}

// KeepingApart concerns the work on a notice, such as a hook's demand to go on.
func (r *reader) KeepingApart(known agent.Known) agent.Reader {
	apart := *r
	apart.known = known
	return &apart
}

func (r *reader) Name() string { return name }

func (r *reader) Dirs() []string { return []string{r.projects} }

func (r *reader) Owns(path string) bool {
	h := readHeader(path)
	return h.session != "" && h.projectHash != ""
}

func isSession(path string) bool {
	return filepath.Ext(path) == ".jsonl" || filepath.Ext(path) == ".json"
}

// readHeader reads the first line, or the first members of the older single document.
func readHeader(path string) header {
	if !isSession(path) || !transcript.IsFile(path) {
		return header{}
	}
	file, err := os.Open(path)
	if err != nil {
		return header{}
	}
	defer file.Close()
	head := make([]byte, 4096)
	n, _ := io.ReadFull(file, head) // a short file is fine
	fields := gjson.GetManyBytes(head[:n], "sessionId", "projectHash", "kind")
	kind := fields[2].Str
	if kind == "" && filepath.Ext(path) == ".json" {
		kind = trailingKind(file)
	}
	return header{strings.ToValidUTF8(fields[0].Str, "\uFFFD"), fields[1].Str, kind == "subagent"}
}

// trailingKind reads the kind of a single document, which follows its messages.
func trailingKind(file *os.File) string {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return ""
	}
	tail := make([]byte, min(size, 16<<10))
	n, _ := file.ReadAt(tail, size-int64(len(tail))) // a short tail has no kind
	at := bytes.LastIndex(tail[:n], []byte(`"kind"`))
	if at < 0 {
		return ""
	}
	// Only a member of the document itself leaves one brace to close.
	return jsonl.Parse(append([]byte("{"), tail[at:n]...)).Get("kind").Text()
}

func (r *reader) Main(path string) string {
	const maxNesting = 16
	for range maxNesting {
		dir := filepath.Dir(path)
		switch {
		case !isSession(path):
			return ""
		case filepath.Base(filepath.Dir(dir)) == chats: // chats/<parent>/<subagent>.jsonl
			path = r.parent(filepath.Dir(dir), filepath.Base(dir))
		case readHeader(path).subagent: // beside its session, and under that one's id
			return r.find(dir, readHeader(path).session)
		case filepath.Base(dir) == chats && strings.HasPrefix(filepath.Base(path), prefix), r.Owns(path):
			return path
		default:
			return ""
		}
	}
	return ""
}

// parent finds the session or subagent with an id.
func (r *reader) parent(dir, id string) string {
	if path := r.find(dir, id); path != "" {
		return path
	}
	for _, other := range r.folders.Names(dir, "") {
		if path := filepath.Join(dir, other, id+".jsonl"); transcript.IsFile(path) {
			return path
		}
	}
	return ""
}

// find prefers the largest file, since resuming briefly makes an empty one.
func (r *reader) find(dir, session string) (found string) {
	var size int64
	for _, path := range r.filesOf(dir, session, false) {
		if info, err := os.Stat(path); err == nil && info.Size() > size {
			found, size = path, info.Size()
		}
	}
	return found
}

// filesOf lists the files in a folder that bear a session's id: its own, or its subagents'.
func (r *reader) filesOf(dir, session string, subagents bool) (paths []string) {
	mark := "-" + session[:min(8, len(session))] + "."
	for _, base := range r.folders.Names(dir, prefix) {
		if !strings.Contains(base, mark) {
			continue
		}
		path := filepath.Join(dir, base)
		if h := readHeader(path); h.session == session && h.subagent == subagents {
			paths = append(paths, path)
		}
	}
	return paths
}

func (r *reader) Locate(session string) string {
	for _, project := range r.folders.Names(r.projects, "") {
		if path := r.find(filepath.Join(r.projects, project, chats), session); path != "" {
			return path
		}
	}
	return ""
}

func (r *reader) Read(path string, cursor agent.Cursor, emit func(*agent.Turn) error) (agent.Progress, error) {
	h := readHeader(path)
	root := projectRoot(path, h.projectHash)
	format := transcript.Format[state]{Agent: name, IDs: idsOf, Continues: continued, Parser: func(pass *transcript.Pass[state]) func(jsonl.Value) {
		return (&parser{Pass: pass, session: h.session, root: root, known: r.known}).parse
	}}
	progress, err := format.Read(path, r.subagents(filepath.Dir(path), h.session), cursor, emit)
	if root == "" { // a later turn may reveal it
		progress.Cursor = nil
	}
	return progress, err
}

// subagents lists a session's subagents, and theirs.
func (r *reader) subagents(dir, session string) []string {
	paths := r.filesOf(dir, session, true)
	listed := map[string]bool{}
	for ids := []string{session}; len(ids) > 0; ids = ids[1:] {
		if listed[ids[0]] || !transcript.IsName(ids[0]) {
			continue
		}
		listed[ids[0]] = true
		for _, base := range r.folders.Names(filepath.Join(dir, ids[0]), "") {
			if isSession(base) {
				paths = append(paths, filepath.Join(dir, ids[0], base))
				ids = append(ids, strings.TrimSuffix(base, filepath.Ext(base)))
			}
		}
	}
	return paths
}

// projectRoot returns the folder that a session ran in, or "". The session
// holds only its hash, so if no file beside it tells, the paths in it are tried.
func projectRoot(path, hash string) (root string) {
	project := filepath.Dir(filepath.Dir(path))
	if marker, err := os.ReadFile(filepath.Join(project, rootMarker)); err == nil {
		root = strings.ToValidUTF8(strings.Trim(string(marker), "\uFEFF\r\n"), "\uFFFD")
		if root != "" {
			return root
		}
	}
	if registry, err := os.ReadFile(filepath.Join(project, "..", "..", "projects.json")); err == nil {
		for dir, folder := range jsonl.Parse(registry).Get("projects").Members() {
			if folder.Text() == filepath.Base(project) || hashOf(dir.Text()) == hash {
				return dir.Text()
			}
		}
	}
	_ = jsonl.Scan(path, 0, func(line *jsonl.Line) bool { // reading the turns reports any error
		for _, call := range line.Get("toolCalls").Items() {
			for _, holder := range []jsonl.Value{call.Get("args"), call.Get("resultDisplay")} {
				for _, key := range []string{"file_path", "absolute_path", "dir_path", "path", "filePath"} {
					root = ancestor(holder.Get(key).Text(), hash)
					if root != "" {
						return false
					}
				}
			}
		}
		return true
	})
	return root
}

// ancestor returns the folder with a hash that a path lies in, or "".
func ancestor(path, hash string) string {
	for path != "" && hashOf(path) != hash {
		path = path[:max(0, strings.LastIndexAny(path, `/\`))]
	}
	return path
}

func hashOf(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:])
}

// Package qwen reads the sessions of Qwen Code.
package qwen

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

// A project's folder holds chats/SESSION.jsonl and subagents/SESSION/agent-ID.jsonl.
const (
	name           = "qwen"
	extension      = ".jsonl"
	chats          = "chats"
	subagents      = "subagents"
	subagentPrefix = "agent-"
	archive        = "archive" // in chats
)

type reader struct {
	projects string
	folders  *transcript.Folders
}

// New returns the reader for a user's home folder.
func New(home string) agent.Reader {
	return &reader{projects: projectsDir(home), folders: &transcript.Folders{}}
}

func (r *reader) Name() string { return name }

func (r *reader) Dirs() []string { return []string{r.projects} }

// List looks at no project's memory or workflows.
func (r *reader) List(_ time.Time, places ...string) ([]agent.File, error) {
	if len(places) > 0 {
		return agent.Scan(places...)
	}
	for _, project := range r.folders.Names(r.projects, "") {
		if dir := filepath.Join(r.projects, project); !transcript.IsFile(dir) {
			places = append(places, filepath.Join(dir, chats), filepath.Join(dir, subagents))
		}
	}
	return agent.Scan(places...)
}

// Owns goes by the parts of the first message. The rest of a line looks like Claude Code's.
func (r *reader) Owns(path string) (owns bool) {
	if filepath.Ext(path) != extension {
		return false
	}
	lines := 0
	err := jsonl.Scan(path, 0, func(line *jsonl.Line) bool {
		message := line.Get("message")
		owns = line.Get("sessionId").IsText() && (message.Get("parts").IsList() || line.Get("systemPayload").Exists())
		lines++
		return !owns && !message.Exists() && lines < 50
	})
	return owns && err == nil
}

func (r *reader) Main(path string) string {
	dir, base := filepath.Dir(path), filepath.Base(path)
	switch {
	case filepath.Ext(path) != extension, strings.HasSuffix(base, ".ledger"+extension):
		return ""
	case filepath.Base(filepath.Dir(dir)) == subagents:
		return sessionIn(filepath.Dir(filepath.Dir(dir)), filepath.Base(dir))
	case strings.HasPrefix(base, subagentPrefix):
		return ""
	}
	return path
}

func sessionIn(project, session string) string {
	for _, dir := range []string{chats, filepath.Join(chats, archive)} {
		if path := filepath.Join(project, dir, session+extension); transcript.IsFile(path) {
			return path
		}
	}
	return ""
}

func (r *reader) Locate(session string) string {
	if !transcript.IsName(session) {
		return ""
	}
	for _, project := range r.folders.Names(r.projects, "") {
		if path := sessionIn(filepath.Join(r.projects, project), session); path != "" {
			return path
		}
	}
	return ""
}

func (r *reader) Read(path string, cursor agent.Cursor, emit func(*agent.Turn) error) (agent.Progress, error) {
	children, began := r.subagentsOf(path), jsonl.At(path, 0).Get("cwd").Text()
	isFiled := func(subagent string) bool {
		return slices.ContainsFunc(children, func(child string) bool { return filepath.Base(child) == fileOf(subagent) })
	}
	format := transcript.Format[state]{
		Agent: name, Continues: continued,
		IDs: func(line jsonl.Value) []string { return []string{line.Get("uuid").Text()} },
		Parser: func(pass *transcript.Pass[state]) func(jsonl.Value) {
			p := &parser{Pass: pass, isFiled: isFiled, began: began}
			if pass.Subagent {
				p.about = metaOf(pass.Path)
			}
			return p.parse
		},
	}
	return format.Read(path, children, cursor, emit)
}

func (r *reader) subagentsOf(path string) (paths []string) {
	project := filepath.Dir(filepath.Dir(path))
	if filepath.Base(filepath.Dir(path)) == archive {
		project = filepath.Dir(project)
	}
	dir := filepath.Join(project, subagents, strings.TrimSuffix(filepath.Base(path), extension))
	for _, base := range r.folders.Names(dir, subagentPrefix) {
		if filepath.Ext(base) == extension {
			paths = append(paths, filepath.Join(dir, base))
		}
	}
	return paths
}

func fileOf(subagent string) string {
	return subagentPrefix + strings.Map(func(r rune) rune {
		if isAlphanumeric(r) || r == '-' {
			return r
		}
		return '_'
	}, subagent) + extension
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// metaOf reads the file beside a subagent's transcript, which alone names its model and the call that began it.
func metaOf(subagent string) jsonl.Value {
	text, _ := os.ReadFile(strings.TrimSuffix(subagent, extension) + ".meta.json") // the run is then placed by its task
	return jsonl.Parse(text)
}

func (r *reader) Survey(path string) agent.Survey {
	return transcript.Survey(path, func(line jsonl.Value) (transcript.Verdict, string) {
		kind := line.Get("type")
		verdict := transcript.PassedIf(kind, "system")
		if kind.Is("user") || kind.Is("assistant") || kind.Is("tool_result") {
			verdict = transcript.TakenIf(line.Get("message").Get("parts").IsList())
		}
		return verdict, line.Get("version").Text()
	})
}

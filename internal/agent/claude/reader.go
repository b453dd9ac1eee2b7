// Package claude reads the transcripts of Claude Code.
package claude

import (
	"os"
	"path/filepath"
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
	folders  transcript.Folders
	sessions sync.Map // a subagent's path to its session's id
}

// New returns the reader for a user's home folder, or for CLAUDE_CONFIG_DIR if that is set.
func New(home string) agent.Reader {
	return &reader{projects: filepath.Join(userDir(home), "projects")}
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
		case line.Get("payload").Exists(), line.Get("projectHash").Exists():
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
	return newSession(path).format.Read(path, subagents, cursor, emit)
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
	}
	// Version 2.0 puts them beside the session.
	for _, name := range r.folders.Names(dir, subagentPrefix) {
		if beside := filepath.Join(dir, name); isSubagent(beside) && r.sessionOf(beside) == filepath.Base(stem) {
			paths = append(paths, beside)
		}
	}
	return paths, nil
}

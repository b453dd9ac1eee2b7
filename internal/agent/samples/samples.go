// Package samples gives tests the sessions that were captured from real agents,
// and what each is known to hold.
package samples

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

const capturedHome = "/home/dev"

// Sample is one run of an agent, as if it had taken place in another home folder.
type Sample struct {
	Agent string
	Files map[string]string // the content of the home folder, by full path
	Hooks []Hook
	Want  map[string]*Work // by the path of each session's transcript
}

// Hook is one call of a hook.
type Hook struct {
	Event   string          `json:"event"`
	Lines   *int            `json:"transcript_lines"` // nil if there was no transcript yet
	Payload json.RawMessage `json:"payload"`
}

func root() string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "testdata")
}

// Names lists the samples, each as agent/scenario.
func Names(t testing.TB) []string {
	t.Helper()
	names, err := fs.Glob(os.DirFS(root()), "*/*/expected.json")
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(names), 16)
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, "/expected.json")
	}
	return names
}

// Load reads a sample for a home folder. It writes nothing.
func Load(t testing.TB, name, home string) Sample {
	t.Helper()
	slashed := filepath.ToSlash(home)
	rehome := strings.NewReplacer(capturedHome, slashed, projectHash(capturedHome), projectHash(slashed))
	source := os.DirFS(filepath.Join(root(), name))
	read := func(path string) string {
		content, err := fs.ReadFile(source, path)
		require.NoError(t, err)
		return rehome.Replace(string(content))
	}
	place := func(path string) string {
		return filepath.Join(home, rehome.Replace(strings.TrimPrefix(path, "home/")))
	}

	s := Sample{Agent: filepath.Dir(name), Files: map[string]string{}, Want: expected(t, read("expected.json"), place)}
	require.NoError(t, fs.WalkDir(source, "home", func(path string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			s.Files[place(path)] = read(path)
		}
		return err
	}))
	for line := range strings.Lines(read("hooks.jsonl")) {
		var hook Hook
		require.NoError(t, json.Unmarshal([]byte(line), &hook))
		s.Hooks = append(s.Hooks, hook)
	}
	return s
}

// projectHash is how Gemini CLI names the project.
func projectHash(home string) string {
	sum := sha256.Sum256([]byte(home + "/shop"))
	return hex.EncodeToString(sum[:])
}

// Install writes a sample's files as they were at its end.
func (s Sample) Install(t testing.TB) {
	t.Helper()
	for path, content := range s.Files {
		Put(t, path, content)
	}
}

// Put is [Write], but makes a database of a dump.
func Put(t testing.TB, path, content string) {
	t.Helper()
	database, isDump := strings.CutSuffix(path, ".sql")
	if !isDump {
		Write(t, path, content)
		return
	}
	require.NoError(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.RemoveAll(database)))
	conn, err := sqlite3.Open(database)
	require.NoError(t, err)
	require.NoError(t, errors.Join(conn.Exec(content), conn.Exec("PRAGMA journal_mode=WAL"), conn.Close()))
}

// Write creates or replaces a file, with its folders.
func Write(t testing.TB, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	// Emptying it first would show a reader less than it has seen, and make the disk flush.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	require.NoError(t, err)
	_, err = file.WriteString(content)
	require.NoError(t, errors.Join(err, file.Truncate(int64(len(content))), file.Close()))
}

// Transcript returns the key in Want of a session, or "".
func (s Sample) Transcript(session string) string {
	if session == "" {
		return ""
	}
	for path := range s.Want {
		if strings.Contains(path, session) || s.Agent == "gemini" && strings.Contains(path, session[:8]+".json") {
			return path
		}
	}
	return ""
}

// Work is what a session did, with its subagents, in a form that can be compared.
type Work struct {
	Prompts  []string
	Files    map[string]entry.Change // by editing tools: the first change to each
	Shell    []string                // files that only a command changed
	Commands []string                // sorted, each with its exit status
	Commits  []string                // each a short hash and a subject
	Tasks    map[string]string       // the last status, by subject
	Tokens   entry.Tokens
}

// NewWork returns the work of a session without turns.
func NewWork() *Work {
	return &Work{Files: map[string]entry.Change{}, Tasks: map[string]string{}}
}

// Add adds a session's next entry.
func (w *Work) Add(e *entry.Entry) {
	w.Prompts = append(w.Prompts, e.Prompts...)
	for _, file := range e.Files {
		if file.Shell {
			w.Shell = append(w.Shell, file.Path)
		} else if w.Files[file.Path] == "" || file.Change == entry.Deleted {
			w.Files[file.Path] = file.Change
		}
	}
	for _, command := range e.Commands {
		exit := "unknown"
		if command.Exit != nil {
			exit = strconv.Itoa(*command.Exit)
		}
		w.Commands = append(w.Commands, command.Command+" → "+exit)
	}
	slices.Sort(w.Commands)
	for _, commit := range e.Commits {
		w.Commits = append(w.Commits, commit.Hash[:7]+" "+commit.Subject)
	}
	for _, task := range e.Tasks {
		w.Tasks[task.Subject] = task.Status
	}
	for _, tokens := range e.Tokens {
		w.Tokens.Add(tokens)
	}
}

// part is one transcript in expected.json.
type part struct {
	Transcript, Kind, Session  string
	Prompts                    []string
	Created, Modified, Deleted []string
	Shell                      []string `json:"changed_by_shell"`
	Commands                   []entry.Command
	Commits                    []entry.Commit
	Tasks                      map[string]string
	Tokens                     *entry.Tokens
	Readable                   *entry.Tokens `json:"tokens_in_transcript"` // where the agent loses some
}

// expected reads expected.json, in which a subagent follows its session.
func expected(t testing.TB, text string, place func(string) string) map[string]*Work {
	t.Helper()
	var file struct{ Transcripts []part }
	text = strings.ReplaceAll(text, `"exit": "interrupted"`, `"exit": null`)
	require.NoError(t, json.Unmarshal([]byte(text), &file))
	sessions := map[string]*Work{}
	var work *Work
	for _, p := range file.Transcripts {
		if p.Kind != "subagent" {
			work = NewWork()
			sessions[filepath.Join(strings.TrimSuffix(place(p.Transcript), ".sql"), p.Session)] = work
		}
		work.Add(p.entry())
	}
	return sessions
}

func (p part) entry() *entry.Entry {
	e := &entry.Entry{Prompts: p.Prompts, Commands: p.Commands, Tokens: []entry.Tokens{*cmp.Or(p.Readable, p.Tokens)}}
	for change, paths := range map[entry.Change][]string{entry.Created: p.Created, entry.Modified: p.Modified, entry.Deleted: p.Deleted} {
		for _, path := range paths {
			e.Files = append(e.Files, entry.File{Path: path, Change: change})
		}
	}
	for _, path := range p.Shell {
		e.Files = append(e.Files, entry.File{Path: path, Shell: true})
	}
	// The code repository is not part of a sample, and only it knows a quiet commit.
	for _, commit := range p.Commits {
		if !slices.ContainsFunc(p.Commands, func(c entry.Command) bool {
			return strings.Contains(c.Command, "commit -q") && strings.Contains(c.Command, commit.Subject)
		}) {
			e.Commits = append(e.Commits, commit)
		}
	}
	for subject, status := range p.Tasks {
		e.Tasks = append(e.Tasks, entry.Task{Subject: subject, Status: status})
	}
	return e
}

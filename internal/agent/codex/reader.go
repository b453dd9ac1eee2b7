// Package codex reads the rollouts of Codex.
package codex

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	name     = "codex"
	prefix   = "rollout-"
	active   = "sessions"
	archived = "archived_sessions"
)

type reader struct {
	root    string
	folders *transcript.Folders
	headers *sync.Map // by path
	known   agent.Known
}

// header is what a rollout's first line says.
type header struct {
	thread, parent      string
	forkOf              string
	cwd, branch, remote string
	created             time.Time
	ownFrom             int64 // the ordinal after the history that a subagent inherited
	internal            bool  // Codex started it for its own ends
	aside               bool  // a guardian's review or housekeeping, of which only the tokens count
	paginated           bool  // every command has an item, also in a script
	rebuilt             bool  // it was made from a diary
	bare                bool  // its lines are response items, without an envelope or a time
}

// New returns the reader for a user's home folder.
func New(home string) agent.Reader {
	return &reader{root: userDir(home), folders: &transcript.Folders{}, headers: &sync.Map{}}
}

// KeepingApart concerns the work on a notice, such as another agent's message.
func (r *reader) KeepingApart(known agent.Known) agent.Reader {
	apart := *r
	apart.known = known
	return &apart
}

func (r *reader) Name() string { return name }

func (r *reader) Dirs() []string {
	return []string{filepath.Join(r.root, active), filepath.Join(r.root, archived)}
}

func (r *reader) Owns(path string) bool {
	return isRollout(path) && readHeader(path).thread != ""
}

func isRollout(path string) bool {
	return strings.HasSuffix(path, ".jsonl") || strings.HasSuffix(path, ".jsonl.zst")
}

func readHeader(path string) header {
	line := jsonl.At(path, 0)
	meta := line.Get("payload")
	bare := !line.Get("type").Exists() && line.Get("timestamp").Exists() && strings.HasPrefix(filepath.Base(path), prefix)
	if bare {
		meta = line
	} else if !line.Get("type").Is("session_meta") {
		return header{}
	}
	role, purpose := meta.Get("source").Get("subagent"), meta.Get("thread_source")
	guardian := purpose.Is("guardian_review") || role.Get("other").Is("guardian")
	housekeeping := meta.Get("source").Get("internal").Exists() || purpose.Is("memory_consolidation") || role.Is("memory_consolidation") ||
		transcript.IsMemoryFolder(meta.Get("cwd").Text())
	return header{
		thread:    meta.Get("id").Text(),
		parent:    cmp.Or(meta.Get("parent_thread_id").Text(), role.Get("thread_spawn").Get("parent_thread_id").Text()),
		cwd:       meta.Get("cwd").Text(),
		branch:    meta.Get("git").Get("branch").Text(),
		remote:    meta.Get("git").Get("repository_url").Text(),
		created:   cmp.Or(meta.Get("timestamp").Time(), line.Get("timestamp").Time()),
		ownFrom:   meta.Get("subagent_history_start_ordinal").Int(),
		internal:  role.Exists() && !role.Is("review"),
		aside:     guardian || housekeeping,
		paginated: meta.Get("history_mode").Is("paginated"),
		bare:      bare,
		forkOf:    meta.Get("forked_from_id").Text(),
		rebuilt:   meta.Get("originator").Is(originator),
	}
}

// header reads a rollout's first line once, since each session looks at those of its neighbours.
func (r *reader) header(path string) header {
	if known, ok := r.headers.Load(path); ok {
		return known.(header)
	}
	h := readHeader(path)
	if h.thread != "" {
		r.headers.Store(path, h)
	}
	return h
}

func (r *reader) Main(path string) string {
	const maxNesting = 16
	for range maxNesting {
		if !isRollout(path) {
			break
		}
		switch h := r.header(path); {
		case h.parent != "":
			path = r.locate(r.rootOf(path), h.parent, filepath.Base(path))
		case h.internal || h.aside:
			return ""
		default:
			return path
		}
	}
	return ""
}

func (r *reader) Locate(session string) string { return r.locate(r.root, session, "") }

// locate finds a thread's latest rollout, as a reverted thread has several.
// Given a subagent's file, it prefers one that was there when that began.
func (r *reader) locate(root, thread, subagent string) (found string) {
	if !transcript.IsName(thread) {
		return ""
	}
	for _, path := range r.rollouts(root, "", "9") {
		base := filepath.Base(path)
		if !strings.Contains(base, "-"+thread+".") && !strings.Contains(base, "-"+thread+"_") {
			continue
		}
		wasThere := subagent == "" || base < subagent
		if found == "" || wasThere && base > filepath.Base(found) {
			found = path
		}
	}
	return found
}

// rootOf returns the folder of Codex that a rollout is in, which need not be this user's.
func (r *reader) rootOf(path string) string {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if base := filepath.Base(dir); base == active || base == archived {
			return filepath.Dir(dir)
		}
	}
	return r.root
}

// rollouts lists the rollouts that began between two days, given as YYYY-MM-DD.
func (r *reader) rollouts(root, first, last string) []string {
	var paths []string
	list := func(dir string) {
		for _, base := range r.folders.Names(dir, prefix) {
			if day := base[len(prefix):]; day >= first && day[:min(len(day), len(last))] <= last && isRollout(base) {
				paths = append(paths, dir+string(filepath.Separator)+base)
			}
		}
	}
	var descend func(dir, date string)
	descend = func(dir, date string) {
		list(dir)
		if len(date) > len(time.DateOnly) {
			return
		}
		for _, part := range r.folders.Names(dir, "") {
			if date := date + part; !isRollout(part) && date >= first[:min(len(date), len(first))] && date <= last {
				descend(filepath.Join(dir, part), date+"-")
			}
		}
	}
	descend(filepath.Join(root, active), "")
	list(filepath.Join(root, archived))
	return paths
}

func (r *reader) Read(path string, cursor agent.Cursor, emit func(*agent.Turn) error) (agent.Progress, error) {
	info, err := os.Stat(path)
	if err != nil {
		return agent.Progress{}, err
	}
	format := transcript.Format[state]{Agent: name, Parser: r.newParser, Continues: r.continued}
	return format.Read(path, r.subagents(path, info.ModTime()), cursor, emit)
}

// subagents looks among the rollouts begun during a session's life. The
// session's own lines would not do: they never mention a guardian's review.
func (r *reader) subagents(path string, changed time.Time) []string {
	h := readHeader(path)
	if h.thread == "" {
		return nil
	}
	const zoneSlack = 14 * time.Hour // names are in local time
	first := h.created.Add(-zoneSlack).Format(time.DateOnly)
	last := slices.MaxFunc([]time.Time{h.created, changed.UTC()}, time.Time.Compare).Add(zoneSlack).Format(time.DateOnly)
	children := map[string][]string{}
	for _, other := range r.rollouts(r.rootOf(path), first, last) {
		if parent := r.header(other).parent; parent != "" {
			children[parent] = append(children[parent], other)
		}
	}
	found := children[h.thread]
	delete(children, h.thread)
	for i := 0; i < len(found); i++ {
		thread := r.header(found[i]).thread
		found = append(found, children[thread]...)
		delete(children, thread)
	}
	return found
}

// Package checkin follows an agent's sessions through their hooks, and invites
// the agent to reflect. It goes by the clock and the session's life alone, and
// never looks at the diary or at what the agent did.
package checkin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// keepFor is how long a session is remembered after its last hook.
const keepFor = 7 * 24 * time.Hour

// Session is what hooks have told of one chat. It is stored in the clear, so it holds no word of it.
type Session struct {
	Agent string `json:"agent"`
	ID    string `json:"id"`
	Skip  bool   `json:"skip,omitempty"` // it runs under the skip switch

	Folder   string    `json:"folder"` // a hash
	Prompted time.Time `json:"prompted,omitzero"`
	Working  bool      `json:"working,omitempty"` // on a turn
	Ended    bool      `json:"ended,omitempty"`

	NextBeat time.Time `json:"next_beat,omitzero"`
	Rested   time.Time `json:"rested,omitzero"`
	Held     []kind    `json:"held,omitempty"` // invitations that wait for a way to the model
}

func stateDir(paths config.Paths) string {
	return filepath.Join(paths.State, "checkin")
}

func sessionFile(paths config.Paths, agent, id string) string {
	return filepath.Join(stateDir(paths), entry.DeriveID(agent, id)+".session")
}

func folderKey(dir string) string {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	return entry.DeriveID("folder", dir)
}

// load takes a missing or damaged file for a session that no hook has told of.
func load(path string) (s Session, known bool) { return safefile.ReadJSON[Session](path) }

// Find returns the session that is calling a tool. id is what the host says,
// which some do not, and some only as of the server's start. So where that one
// is over or unknown, the last to be prompted in dir stands in.
func Find(paths config.Paths, agent, id, dir string) Session {
	named, known := load(sessionFile(paths, agent, id))
	host := all.Agents().Named(agent)
	certain := id != "" && host != nil && host.MCP.Current
	if certain || known && !named.Ended {
		named.Agent, named.ID = agent, id
		return named
	}
	found, folder, skip := Session{Agent: agent, ID: id}, folderKey(dir), false
	for _, s := range recent(paths, agent) {
		if s.Folder != folder {
			continue
		}
		if s.likelierThan(found) {
			found = s
		}
		skip = skip || s.Skip && s.Working // in doubt, the private reading holds
	}
	found.Skip = found.Skip || skip
	return found
}

// Working lists an agent's sessions whose turn no hook has ended, the last to be prompted last.
func Working(paths config.Paths, agent string) []Session {
	working := slices.DeleteFunc(recent(paths, agent), func(s Session) bool { return !s.Working })
	slices.SortFunc(working, func(a, b Session) int { return a.Prompted.Compare(b.Prompted) })
	return working
}

// recent lists an agent's open sessions that were prompted within a day.
func recent(paths config.Paths, agent string) (sessions []Session) {
	files, _ := os.ReadDir(stateDir(paths)) // no folder, no sessions
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), ".session") {
			continue
		}
		s, _ := load(filepath.Join(stateDir(paths), file.Name()))
		if s.Agent == agent && !s.Ended && time.Since(s.Prompted) <= 24*time.Hour {
			sessions = append(sessions, s)
		}
	}
	return sessions
}

// likelierThan prefers a session that is at work, and then the one prompted later.
func (s Session) likelierThan(other Session) bool {
	if s.Working != other.Working {
		return s.Working
	}
	return s.Prompted.After(other.Prompted)
}

func forgetOld(paths config.Paths, now time.Time) {
	files, _ := os.ReadDir(stateDir(paths)) // no folder, nothing to forget
	for _, file := range files {
		if info, err := file.Info(); err == nil && now.Sub(info.ModTime()) > keepFor {
			_ = os.Remove(filepath.Join(stateDir(paths), file.Name())) // the next session's end tries again
		}
	}
}

func signalFile(paths config.Paths, agent, id string) string {
	return filepath.Join(stateDir(paths), entry.DeriveID(agent, id)+".signal")
}

// Signal is an entry that the user must be told of.
type Signal struct {
	Entry string `json:"entry"`
	Exit  bool   `json:"exit,omitempty"` // the agent wants to stop, and does not only suggest it
}

// Raise leaves a signal for the session's next hook. An exit is not displaced by a suggestion.
func (s Session) Raise(paths config.Paths, signal Signal) error {
	if waiting, ok := TakeSignal(paths, s.Agent, s.ID); ok && waiting.Exit && !signal.Exit {
		signal = waiting
	}
	return safefile.WriteJSON(safefile.WriteUnsynced, signalFile(paths, s.Agent, s.ID), signal)
}

// TakeSignal returns a session's signal to one caller only.
func TakeSignal(paths config.Paths, agent, id string) (signal Signal, ok bool) {
	path := signalFile(paths, agent, id)
	signal, ok = safefile.ReadJSON[Signal](path)
	return signal, os.Remove(path) == nil && ok
}

// Package agent says what git-diary must know of a coding agent. Each agent
// fills in an [Agent] in a folder of its own, and package all lists them.
package agent

import (
	"os"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Agent defines a coding agent. Every hook builds the list, so a definition
// holds only constants and functions.
type Agent struct {
	Name  string // in entries and on the command line; also that of its program
	Title string // in sentences

	// Legacy is set if the replaced tools knew it.
	Legacy bool

	Folder       string                     // its own, in the user's home and in a project
	Dir          func(home string) string   // where the user's one is, if HomeVariable is heeded
	Instructions string                     // the file there that it reads in every session
	Notes        []string                   // patterns for the places there in which it keeps its plans and memories
	Projects     func(home string) []string // the folders that it was started in, or nil if it keeps no list
	NewReader    func(home string) Reader
	Setup        func(home string) install.Client // all but what [List.Clients] takes from here

	HomeVariable       string // moves its files
	SessionVariable    string // names the session to the commands that it runs
	InsideVariable     string // is set for those, even where SessionVariable is not
	TranscriptVariable string // names the session's transcript
	ProjectVariable    string // names the project's folder to hooks and MCP servers

	Events []Event
	// Each of these may be nil.
	Sent         func(*Hook) bool           // proves a payload its own, though the hook was another agent's
	CalledPlugin func(*Hook) bool           // tells its calls of the shared plugin from those of [List.Original]
	Hear         func(h *Hook, home string) // fills in what its payload says in other words
	Reply        func(*Hook, Reply) any     // what a hook prints, if not [Reply] itself; nil for nothing
	// HookHint is what else the user may do about hooks that do not fire.
	HookHint string

	MCP    MCPClient
	Daemon Daemon

	Provider string   // who makes its own models
	Families []string // how the names of those begin
	// NumbersWorktrees is set if it keeps worktrees in the user's Folder, as worktrees/ID/REPOSITORY.
	NumbersWorktrees bool

	Resume Resumer
}

// Daemon is a process that does the work of all of an agent's runs. Its hooks,
// commands and MCP servers get the variables of the first run, and the servers its folder too.
type Daemon struct {
	Variable string // is set in it; "" if the agent has none
	// AtWork returns a session's folder, and whether a turn of it may be running.
	AtWork func(home, session string) (dir string, isAtWork bool)
}

// MCPClient is an agent as an MCP server meets it.
type MCPClient struct {
	// Is recognises the name that the client gives.
	Is func(name string) bool
	// Session finds a tool call's session, given its _meta. It is nil if the client never tells.
	Session func(meta map[string]any) string
	// Current is set if that is the session of this call, not the one that started the server.
	Current bool
}

// Names that stand where an agent's does.
const (
	Git    = install.Git // a repository's post-commit hook
	Plugin = "plugin"    // whichever agent has called the plugin that several share
	// External is any other agent, which sends its turns whole.
	External = "external"
)

// CommitID is the id of a commit's own entry.
func CommitID(hash string) string { return entry.DeriveID(Git, hash) }

// List is the agents that can be recorded.
type List []*Agent

// Named returns nil for a name that is no agent's.
func (l List) Named(name string) *Agent {
	for _, a := range l {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// Title is an agent's name in sentences. Any other name is its own title.
func (l List) Title(name string) string {
	if a := l.Named(name); a != nil {
		return a.Title
	}
	return name
}

// Each returns one fact of every agent, leaving out those that are empty.
func (l List) Each(fact func(*Agent) string) []string {
	var facts []string
	for _, a := range l {
		if text := fact(a); text != "" {
			facts = append(facts, text)
		}
	}
	return facts
}

// Names lists the agents' names, and then some more.
func (l List) Names(more ...string) []string {
	return append(l.Each(func(a *Agent) string { return a.Name }), more...)
}

// Titles lists the agents' titles.
func (l List) Titles() []string {
	return l.Each(func(a *Agent) string { return a.Title })
}

// HomeVariables lists the variables that move the agents' files.
func (l List) HomeVariables() []string {
	return l.Each(func(a *Agent) string { return a.HomeVariable })
}

// Legacy lists the agents that the replaced tools knew.
func (l List) Legacy() List {
	return slices.DeleteFunc(slices.Clone(l), func(a *Agent) bool { return !a.Legacy })
}

// Original is the agent that the replaced tools and the shared plugin were written for.
func (l List) Original() *Agent {
	return l.Legacy()[0]
}

// Readers returns a reader for each agent's transcripts in a user's home folder.
func (l List) Readers(home string) []Reader {
	return lists.Map(l, func(a *Agent) Reader { return a.NewReader(home) })
}

// Clients describes the agents to the installer.
func (l List) Clients(home string) []install.Client {
	clients := make([]install.Client, len(l))
	for i, a := range l {
		c := a.Setup(home)
		c.Name, c.Title, c.Dir, c.Instructions = a.Name, a.Title, a.Dir(home), a.Instructions
		for _, e := range a.Events {
			if e.Timeout > 0 {
				c.Events = append(c.Events, install.Event{Name: e.Name, Timeout: e.Timeout})
			}
		}
		clients[i] = c
	}
	return clients
}

// Projects lists the folders that the agents have been started in.
func (l List) Projects(home string) []string {
	var dirs []string
	for _, a := range l {
		if a.Projects != nil {
			dirs = append(dirs, a.Projects(home)...)
		}
	}
	return dirs
}

// Inside returns the name of the agent that is running this process, or "".
func (l List) Inside() string {
	for _, a := range l {
		if os.Getenv(a.SessionVariable) != "" || os.Getenv(a.InsideVariable) != "" {
			return a.Name
		}
	}
	return ""
}

// InDaemon returns the agent whose daemon is running this process, or nil.
func (l List) InDaemon() *Agent {
	for _, a := range l {
		if os.Getenv(a.Daemon.Variable) != "" {
			return a
		}
	}
	return nil
}

// ProjectDir returns the project that an agent has named to this process, or "".
func (l List) ProjectDir() string {
	for _, a := range l {
		if dir := os.Getenv(a.ProjectVariable); dir != "" {
			return dir
		}
	}
	return ""
}

// Host returns the agent and the session that call a tool, given the MCP
// client's name and the call's _meta. An unknown client keeps its name, and may
// be a program that runs inside a session.
func (l List) Host(client string, meta map[string]any) (name, session string) {
	for _, a := range l {
		if a.MCP.Is == nil || !a.MCP.Is(client) {
			continue
		}
		if a.MCP.Session != nil {
			session = a.MCP.Session(meta)
		}
		return a.Name, session
	}
	return client, os.Getenv(l.Original().SessionVariable)
}

// Or joins words as "a, b or c".
func Or(words []string) string { return series(words, " or ") }

// And joins words as "a, b and c".
func And(words []string) string { return series(words, " and ") }

func series(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + conjunction + words[last]
}

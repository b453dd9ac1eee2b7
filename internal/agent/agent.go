// Package agent says what git-diary must know of a coding agent. Each agent
// fills in an [Agent] in a folder of its own, and package all lists them.
package agent

import "github.com/git-diary/git-diary/internal/agent/install"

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
	Worktrees    string                     // where in a project it makes short-lived worktrees, if it does
	Projects     func(home string) []string // the folders that it was started in, or nil if it keeps no list
	NewReader    func(home string) Reader
	Setup        func(home string) install.Client // all but what [List.Clients] takes from here

	HomeVariable       string // moves its files
	SessionVariable    string // names the session to the commands that it runs
	InsideVariable     string // is set for those, even where SessionVariable is not
	TranscriptVariable string // names the session's transcript
	ProjectVariable    string // names the project's folder to hooks and MCP servers

	Events []Event
	// CalledPlugin tells its calls of the shared plugin from those of [List.Original]. It may be nil.
	CalledPlugin func(*Hook) bool
	// HookHint is what else the user may do about hooks that do not fire.
	HookHint string

	MCP MCPClient

	// Resume is the command that reopens a session, but for its id.
	Resume string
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

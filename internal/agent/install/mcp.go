package install

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/health"
)

// Server is an agent's entry for an MCP server.
type Server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// Servers is the file in which a client keeps its MCP servers.
type Servers interface {
	File() string
	// LookUp returns the entry under our name, which may be someone else's, or nil.
	LookUp() (*Server, error)
	// Register keeps the user's further keys in an entry of ours, and replaces any other whole.
	Register(report *Report, c Client, want Server) error
	Unregister(report *Report, c Client) error
	// Check lists what else is wrong with the file or our entry.
	Check(c Client) []health.Finding
}

// parse recognises our server by its arguments, wherever the program was.
func (s *Server) parse() (l Launch, tools string, ours bool) {
	if s == nil || len(s.Args)%2 == 0 || s.Args[0] != "mcp" {
		return l, "", false
	}
	l.Program = s.Command
	for pair := range slices.Chunk(s.Args[1:], 2) {
		switch pair[0] {
		case "--tools":
			tools = pair[1]
		case "--home":
			l.Home = pair[1]
		default:
			return l, "", false
		}
	}
	return l, tools, true
}

// Ours reports whether git-diary added the entry.
func (s *Server) Ours() bool {
	_, _, ours := s.parse()
	return ours
}

// Equals is false of no entry.
func (s *Server) Equals(other Server) bool {
	return s != nil && s.Command == other.Command && slices.Equal(s.Args, other.Args)
}

// InstallMCP registers git-diary as an agent's MCP server, with the given
// groups of tools, or the default ones. Repeating it changes nothing.
func (i Installer) InstallMCP(agent string, tools []string) (Report, error) {
	if agent == Git {
		names := i.names()
		return Report{}, fmt.Errorf("git has no MCP servers: choose %s or %s", strings.Join(names[:len(names)-1], ", "), names[len(names)-1])
	}
	return i.change(agent, func(c Client, report *Report) error { return i.installServer(c, tools, report) })
}

func (i Installer) installServer(c Client, tools []string, report *Report) error {
	if err := i.checkPaths(); err != nil {
		return err
	}
	path := c.Servers.File()
	have, err := c.Servers.LookUp()
	if err != nil {
		return LeftUntouched(err)
	}
	foreign := have != nil && !have.Ours()
	if foreign && !i.Force {
		report.Note("%s has a server named %s that git-diary did not add, so it was kept. Add --force to replace it.", path, Name)
		return nil
	}
	if foreign {
		text, err := ReadFile(path)
		if err != nil {
			return err
		}
		backup := unusedName(path + ".replaced")
		if err := report.keep(backup, text, 0o600); err != nil {
			return err
		}
		report.Note("The earlier server named %s is kept in %s.", Name, backup)
	}
	return i.register(c, strings.Join(tools, ","), report)
}

// ServerTools returns the groups of tools that our server is registered with; none stands for the default.
func (i Installer) ServerTools(agent string) (tools []string, registered bool) {
	c, err := i.client(agent)
	if err != nil {
		return nil, false
	}
	have, _ := c.Servers.LookUp() // a file that does not parse is for Check to report
	_, names, ours := have.parse()
	return strings.FieldsFunc(names, func(r rune) bool { return r == ',' }), ours
}

// UninstallMCP removes the server and its instructions, and leaves the hooks.
func (i Installer) UninstallMCP(agent string) (Report, error) {
	return i.change(agent, func(c Client, report *Report) (err error) {
		if _, registered := i.ServerTools(agent); registered {
			err = c.Servers.Unregister(report, c)
		}
		return errors.Join(err, c.removeInstructions(report))
	})
}

func (i Installer) register(c Client, tools string, report *Report) error {
	launch, args := i.launch(c.Name), []string{"mcp"}
	if tools != "" {
		args = append(args, "--tools", tools)
	}
	for _, path := range []string{launch.Program, launch.Home} {
		if c.Variable != "" && regexp.MustCompile(c.Variable).MatchString(path) {
			return fmt.Errorf("%s would take the $ in %s for a variable: move it to a path without one", c.Title, path)
		}
	}
	return c.Servers.Register(report, c, Server{Command: launch.Program, Args: launch.args(args...)})
}

// refreshServer points a registered server at this program and diary.
func (i Installer) refreshServer(c Client, report *Report) error {
	have, _ := c.Servers.LookUp() // a file that does not parse is for Check to report
	if _, tools, ours := have.parse(); ours {
		return i.register(c, tools, report)
	}
	return nil
}

// checkServer is silent about a server that works, and about none.
func (i Installer) checkServer(c Client) []health.Finding {
	have, _ := c.Servers.LookUp() // the list's own check reports it
	launch, _, ours := have.parse()
	if !ours {
		return c.Servers.Check(c)
	}
	launch.Agent = c.Name
	return append(i.checkLaunch(c.Title+"'s MCP server "+Name, launch), c.Servers.Check(c)...)
}

// MentionsServer lets uninstalling pass over a broken file that holds nothing of ours.
func MentionsServer(path string) (bool, error) {
	text, err := ReadFile(path)
	return strings.Contains(text, Name), err
}

// ServerVariables must reach the MCP server, and some clients pass on only those that its entry lists.
func ServerVariables() []string {
	return append([]string{"GIT_DIARY_SKIP", "CLAUDE_DIARY_SKIP", "GIT_DIARY_HOME"}, config.XDGVariables()...)
}

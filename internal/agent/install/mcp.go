package install

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
	"github.com/git-diary/git-diary/internal/system/health"
)

const serverName = "git-diary"

// server is an agent's entry for an MCP server.
type server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// serverList is the file in which a client keeps its MCP servers.
type serverList interface {
	file() string
	// lookUp returns the entry under our name, which may be someone else's, or nil.
	lookUp() (*server, error)
	// register keeps the user's further keys in an entry of ours, and replaces any other whole.
	register(report *Report, c client, want server) error
	unregister(report *Report, c client) error
}

// parse recognises our server by its arguments, wherever the program was.
func (s *server) parse() (c call, tools string, ours bool) {
	if s == nil || len(s.Args)%2 == 0 || s.Args[0] != "mcp" {
		return c, "", false
	}
	c.program = s.Command
	for pair := range slices.Chunk(s.Args[1:], 2) {
		switch pair[0] {
		case "--tools":
			tools = pair[1]
		case "--home":
			c.home = pair[1]
		default:
			return c, "", false
		}
	}
	return c, tools, true
}

func (s *server) ours() bool {
	_, _, ours := s.parse()
	return ours
}

func (s *server) equals(other server) bool {
	return s != nil && s.Command == other.Command && slices.Equal(s.Args, other.Args)
}

// InstallMCP registers git-diary as an agent's MCP server, with the given
// groups of tools, or the default ones. Repeating it changes nothing.
func (i Installer) InstallMCP(_ context.Context, agent string, tools []string) (Report, error) {
	var report Report
	if agent == gitAgent {
		return report, errors.New("git has no MCP servers: choose claude, codex or gemini")
	}
	c, err := i.client(agent)
	if err = errors.Join(err, i.checkPaths()); err != nil {
		return report, err
	}
	path := c.servers.file()
	have, err := c.servers.lookUp()
	if err != nil {
		return report, leftUntouched(err)
	}
	foreign := have != nil && !have.ours()
	if foreign && !i.Force {
		report.note("%s has a server named %s that git-diary did not add, so it was kept. Add --force to replace it.", path, serverName)
		return report, nil
	}
	if foreign {
		text, err := ReadFile(path)
		if err != nil {
			return report, err
		}
		backup := unusedName(path + ".replaced")
		if err := writeFile(backup, text, 0o600); err != nil {
			return report, err
		}
		report.note("The earlier server named %s is kept in %s.", serverName, backup)
	}
	err = i.register(c, strings.Join(tools, ","), &report)
	return report, err
}

// ServerTools returns the groups of tools that our server is registered with; none stands for the default.
func (i Installer) ServerTools(agent string) (tools []string, registered bool) {
	c, err := i.client(agent)
	if err != nil {
		return nil, false
	}
	have, _ := c.servers.lookUp() // a file that does not parse is for Check to report
	_, names, ours := have.parse()
	return strings.FieldsFunc(names, func(r rune) bool { return r == ',' }), ours
}

// UninstallMCP removes the server and its instructions, and leaves the hooks.
func (i Installer) UninstallMCP(agent string) (Report, error) {
	var report Report
	c, err := i.client(agent)
	if err != nil {
		return report, err
	}
	if _, registered := i.ServerTools(agent); registered && c.servers.file() == c.settings.path {
		err = c.settings.edit(&report, c, func(doc *jsonedit.Document) error { removeServer(doc); return nil })
	} else if registered {
		err = c.servers.unregister(&report, c)
	}
	err = errors.Join(err, c.removeInstructions(&report))
	return report, err
}

func (i Installer) register(c client, tools string, report *Report) error {
	call, args := i.call(c.name), []string{"mcp"}
	if tools != "" {
		args = append(args, "--tools", tools)
	}
	for _, path := range []string{call.program, call.home} {
		if c.variable != "" && regexp.MustCompile(c.variable).MatchString(path) {
			return fmt.Errorf("%s would take the $ in %s for a variable: move it to a path without one", c.title, path)
		}
	}
	return c.servers.register(report, c, server{Command: call.program, Args: call.args(args...)})
}

// refreshServer points a registered server at this program and diary.
func (i Installer) refreshServer(c client, report *Report) error {
	have, _ := c.servers.lookUp() // a file that does not parse is for Check to report
	if _, tools, ours := have.parse(); ours {
		return i.register(c, tools, report)
	}
	return nil
}

// checkServer is silent about a server that works, and about none.
func (i Installer) checkServer(c client) []health.Finding {
	have, err := c.servers.lookUp()
	if err != nil && c.name == "claude" { // the others' files matter to their hooks too, and are reported there
		return []health.Finding{warning("correct that file", "%s's MCP servers cannot be read: %v", c.title, err)}
	}
	call, _, ours := have.parse()
	if !ours {
		return nil
	}
	call.agent = c.name
	findings := i.checkCall(c.title+"'s MCP server "+serverName, call)
	if c.name == "codex" {
		findings = append(findings, checkCodexVariables(c)...)
	}
	return findings
}

// mentionsServer lets uninstalling pass over a broken file that holds nothing of ours.
func mentionsServer(path string) (bool, error) {
	text, err := ReadFile(path)
	return strings.Contains(text, serverName), err
}

package install

import (
	"fmt"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/system/health"
)

// Name is ours among an agent's MCP servers, plugins and hooks.
const Name = "git-diary"

// Client is what an agent's folder tells the installer.
type Client struct {
	// These are filled in from the agent's definition.
	Name, Title  string
	Dir          string
	Instructions string // the file in Dir that it reads in every session
	Events       []Event

	Hooks      Hooks
	Servers    Servers
	Commands   CommandFormat
	Variable   string // matches what it expands in an MCP server's command, with no way to escape it
	PowerShell bool   // whether it runs commands in PowerShell, not in a POSIX shell

	// Each of these may be nil.
	Check        func(c Client, ours []Hook, project string) []health.Finding // what else keeps the hooks from running
	HasPlugin    func() bool                                                  // from whichever marketplace
	Retention    func() time.Duration                                         // see [Installer.Retention]
	OldHookFiles func(projects []string) []string                             // where the replaced tools may have hooks
}

// Event is a moment at which the hook runs. The timeout is in the client's own unit.
type Event struct {
	Name    string
	Timeout int
}

// Hooks is where a client is told to run git-diary. [Settings] is the usual kind.
type Hooks interface {
	File() string
	// Find returns those that are ours.
	Find(c Client) ([]Hook, error)
	// Add gives each event a hook, and brings up to date those that are there.
	Add(report *Report, c Client, launch Launch) error
	// Remove takes all that is ours out of the file.
	Remove(report *Report, c Client) error
}

func (i Installer) client(agent string) (Client, error) {
	for _, c := range i.Clients {
		if c.Name == agent {
			return c, nil
		}
	}
	return Client{}, fmt.Errorf("unknown agent %q: choose %s or %s", agent, strings.Join(i.names(), ", "), Git)
}

// change does something to an agent's files, and reports what that was.
func (i Installer) change(agent string, do func(Client, *Report) error) (report Report, err error) {
	c, err := i.client(agent)
	if err == nil {
		err = do(c, &report)
	}
	return report, err
}

func (i Installer) names() (names []string) {
	for _, c := range i.Clients {
		names = append(names, c.Name)
	}
	return names
}

// HasPlugin reports whether an agent has our plugin.
func (i Installer) HasPlugin(agent string) bool {
	c, _ := i.client(agent) // an unknown agent has none
	return c.HasPlugin != nil && c.HasPlugin()
}

// Retention is how long an agent keeps a transcript, or 0 if for ever.
func (i Installer) Retention(agent string) time.Duration {
	c, _ := i.client(agent) // an unknown agent deletes nothing
	if c.Retention == nil {
		return 0
	}
	return c.Retention()
}

// Day is the usual unit of a retention.
const Day = 24 * time.Hour

// Period is a retention of at least one unit, since 0 means for ever. It is 0 past a century.
func Period(count float64, unit time.Duration) time.Duration {
	if count*float64(unit) > float64(100*365*Day) {
		return 0
	}
	return time.Duration(max(count, 1) * float64(unit))
}

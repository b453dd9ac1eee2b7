// Package install connects git-diary to the coding agents and to git, checks
// those connections, and takes them out again.
package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Git stands for the current repository's commit hook.
const Git = "git"

// Installer edits one user's settings. An agent is the name of a client, or [Git].
type Installer struct {
	Clients   []Client
	Home      string // the user's home folder
	Program   string // the absolute path of git-diary
	DiaryHome string // GIT_DIARY_HOME, if it is set
	Dir       string // the working directory
	Notes     string // a folder for what uninstalling must know
	Force     bool   // also replace or edit what is not ours alone
	Notion    bool   // whether it is set up, so that its command is of use
	DryRun    bool   // only report what installing would change
}

// Found lists the coding agents whose folder exists or whose program is on PATH.
func (i Installer) Found() []string {
	var found []string
	for _, c := range i.Clients {
		if info, err := os.Stat(c.Dir); err == nil && info.IsDir() {
			found = append(found, c.Name)
		} else if _, err := exec.LookPath(c.Name); err == nil && !c.CommonName {
			found = append(found, c.Name)
		}
	}
	return found
}

// Installed reports whether an agent has a hook that records into this
// installer's diary, in its settings or from the plugin.
func (i Installer) Installed(agent string) bool {
	if agent == Git {
		hook, err := i.findGitHook(context.Background())
		return err == nil && hook.installed && hook.launch.Home == i.launch(agent).Home
	}
	c, err := i.client(agent)
	if err != nil {
		return false
	}
	hooks, _ := c.installedHooks() // a file that cannot be read runs none
	recordsHere := func(hook Hook) bool { return hook.Launch.Home == i.launch(agent).Home }
	return slices.ContainsFunc(hooks, recordsHere) || i.HasPlugin(agent)
}

// Install adds the hooks and commands for an agent, or brings them up to date,
// as it does an MCP server that is already registered. Repeating it changes nothing.
func (i Installer) Install(ctx context.Context, agent string) (Report, error) {
	report := Report{dryRun: i.DryRun}
	if err := i.checkPaths(); err != nil {
		return report, err
	}
	if agent == Git {
		err := i.installGitHook(ctx, &report)
		return report, err
	}
	return i.change(agent, func(c Client, report *Report) error {
		if err := errors.Join(i.installHooks(c, report), i.installOverrides(c, report)); err != nil {
			return err
		}
		for _, problem := range i.checkSettings(c) {
			report.Note("%s. To record: %s.", problem.What, problem.Remedy)
		}
		err := c.eachCommand(func(cmd command) error { return i.installCommand(c, cmd, report) })
		return errors.Join(err, i.refreshServer(c, report))
	})
}

func (i Installer) installHooks(c Client, report *Report) error {
	if c.Scripts != nil {
		return i.installScripts(c, report)
	}
	return c.Hooks.edit(report, c, func(doc *jsonedit.Document) error { return c.addHooks(doc, i.launch(c.Name)) })
}

func (i Installer) uninstallHooks(c Client, report *Report) error {
	if c.Scripts != nil {
		return i.uninstallScripts(c, report)
	}
	hooks, _ := c.installedHooks() // removing reports it
	err := c.Hooks.remove(report, c)
	if err == nil && c.HooksRemoved != nil {
		c.HooksRemoved(report, c, hooks)
	}
	return err
}

func (i Installer) checkPaths() error {
	if !filepath.IsAbs(i.Program) {
		return fmt.Errorf("an agent needs the absolute path of git-diary, not %q", i.Program)
	}
	for _, path := range []string{i.Program, i.DiaryHome} {
		if strings.ContainsFunc(path, unicode.IsControl) || !utf8.ValidString(path) {
			return fmt.Errorf("settings cannot name %q: move it to a path of printable characters", path)
		}
	}
	return nil
}

// Uninstall removes what the other methods added, and nothing else.
func (i Installer) Uninstall(ctx context.Context, agent string) (Report, error) {
	var report Report
	if agent == Git {
		err := i.uninstallGitHook(ctx, &report)
		return report, err
	}
	return i.change(agent, func(c Client, report *Report) error {
		err := errors.Join(i.uninstallHooks(c, report), i.uninstallOverrides(c, report))
		if c.Servers.File() != c.Hooks.Path {
			err = errors.Join(err, c.Servers.Unregister(report, c))
		}
		return errors.Join(err, c.removeInstructions(report), c.eachCommand(func(cmd command) error { return i.uninstallCommand(c, cmd, report) }))
	})
}

// Name is ours among an agent's MCP servers, plugins and hooks.
const Name = "git-diary"

// Client is what an agent's folder tells the installer.
type Client struct {
	// These are filled in from the agent's definition.
	Name, Title  string
	Dir          string
	Instructions string // the file in Dir that it reads in every session, if it has one
	Events       []Event

	Hooks      Settings
	Overrides  []Settings // files of the user's whose hooks for an event replace those in Hooks
	Scripts    []Script   // in place of Hooks
	Servers    Servers
	Commands   CommandFormat // without a Path, it gets none
	CommonName bool          // whether other programs have its name, so that only its folder shows it to be there
	Variable   string        // matches what it expands in an MCP server's command, with no way to escape it
	PowerShell bool          // whether it runs commands in PowerShell, not in a POSIX shell

	// Each of these may be nil.
	Check        func(c Client, ours []Hook, project string) []health.Finding // what else keeps the hooks from running
	HooksRemoved func(report *Report, c Client, ours []Hook)                  // what the user must know then
	HasPlugin    func() bool                                                  // from whichever marketplace
	Retention    func() time.Duration                                         // see [Installer.Retention]
	OldHookFiles func(projects []string) []string                             // where the replaced tools may have hooks
}

// Event is a moment at which the hook runs. The timeout is in the client's own unit.
type Event struct {
	Name    string
	Timeout int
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
	report.dryRun = i.DryRun
	c, err := i.client(agent)
	if err == nil {
		report.folders = folders{home: i.Home, agent: c.Dir, notes: i.Notes}
		err = do(c, &report)
	}
	return report, err
}

func (i Installer) names() (names []string) {
	return lists.Map(i.Clients, func(c Client) string { return c.Name })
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

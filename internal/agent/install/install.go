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
	"unicode"
	"unicode/utf8"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
)

// gitAgent stands for the current repository's commit hook.
const gitAgent = "git"

// Installer edits one user's settings. An agent is "claude", "codex", "gemini" or "git".
type Installer struct {
	Home      string // the user's home folder
	Program   string // the absolute path of git-diary
	DiaryHome string // GIT_DIARY_HOME, if it is set
	Dir       string // the working directory
	Force     bool   // also replace or edit what is not ours alone
}

// Report is the outcome of a change. It is filled in even if the change failed part way.
type Report struct {
	Changed []string // files written or removed
	Notes   []string // what the user must know or do
}

// Add takes in the outcome of a further change, and returns its error.
func (r *Report) Add(other Report, err error) error {
	for _, path := range other.Changed {
		r.changed(path)
	}
	r.Notes = append(r.Notes, other.Notes...)
	return err
}

func (r *Report) changed(path string) {
	if !slices.Contains(r.Changed, path) {
		r.Changed = append(r.Changed, path)
	}
}

func (r *Report) write(path, text string, mode os.FileMode) error {
	err := writeFile(path, text, mode)
	if err == nil {
		r.changed(path)
	}
	return err
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Found lists the coding agents whose folder exists or whose program is on PATH.
func (i Installer) Found() []string {
	var found []string
	for _, c := range i.clients() {
		if info, err := os.Stat(c.dir); err == nil && info.IsDir() {
			found = append(found, c.name)
		} else if _, err := exec.LookPath(c.name); err == nil {
			found = append(found, c.name)
		}
	}
	return found
}

// Installed reports whether an agent has a hook that records into this
// installer's diary, in its settings or from the plugin.
func (i Installer) Installed(agent string) bool {
	if agent == gitAgent {
		hook, err := i.findGitHook(context.Background())
		return err == nil && hook.installed && hook.call.home == i.call(agent).home
	}
	c, err := i.client(agent)
	if err != nil {
		return false
	}
	doc, err := c.settings.read()
	return err == nil && slices.ContainsFunc(c.ownHooks(doc), func(hook ownHook) bool {
		return hook.call.home == i.call(agent).home
	}) || i.HasPlugin(agent)
}

// Install adds the hooks and commands for an agent, or brings them up to date,
// as it does an MCP server that is already registered. Repeating it changes nothing.
func (i Installer) Install(ctx context.Context, agent string) (Report, error) {
	var report Report
	if err := i.checkPaths(); err != nil {
		return report, err
	}
	if agent == gitAgent {
		err := i.installGitHook(ctx, &report)
		return report, err
	}
	c, err := i.client(agent)
	if err != nil {
		return report, err
	}
	if err := c.settings.edit(&report, c, func(doc *jsonedit.Document) error { return c.addHooks(doc, i.call(agent)) }); err != nil {
		return report, err
	}
	for _, problem := range i.checkSettings(c) {
		report.note("%s. To record: %s.", problem.What, problem.Remedy)
	}
	err = errors.Join(
		eachCommand(func(cmd command) error { return i.installCommand(c, cmd, &report) }),
		i.refreshServer(c, &report),
	)
	return report, err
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
	if agent == gitAgent {
		err := i.uninstallGitHook(ctx, &report)
		return report, err
	}
	c, err := i.client(agent)
	if err != nil {
		return report, err
	}
	shifts := c.name == "codex" && c.removalShiftsOthers()
	err = c.settings.revert(&report, c)
	if err == nil && shifts {
		report.note("Other hooks have moved up in %s. Codex approves hooks by position: approve them again with /hooks.", c.settings.path)
	}
	if c.servers.file() != c.settings.path {
		err = errors.Join(err, c.servers.unregister(&report, c))
	}
	err = errors.Join(err, c.removeInstructions(&report), eachCommand(func(cmd command) error { return i.uninstallCommand(c, cmd, &report) }))
	return report, err
}

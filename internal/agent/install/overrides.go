package install

import (
	"errors"
	"slices"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
	"github.com/git-diary/git-diary/internal/system/health"
)

// Events is the object that lists a file's hooks by event.
func (f Settings) Events() jsonedit.Value { return f.eventsIn(f.Root()) }

func (f Settings) eventsIn(root jsonedit.Value) jsonedit.Value {
	if f.Bare {
		return root
	}
	return root.Member("hooks")
}

// overridden returns the client as each of its Overrides sees it: with only the events
// which that lists. Adding another would hide the user's own hooks for it.
func (c Client) overridden() (views []Client) {
	for _, file := range c.Overrides {
		view, listed := c, file.Events()
		view.Hooks, view.Overrides = file, nil
		view.Events = slices.DeleteFunc(slices.Clone(c.Events), func(e Event) bool { return !listed.Member(e.Name).Exists() })
		if len(view.Events) > 0 {
			views = append(views, view)
		}
	}
	return views
}

func (i Installer) installOverrides(c Client, report *Report) (err error) {
	for _, view := range c.overridden() {
		err = errors.Join(err, i.installHooks(view, report))
	}
	return err
}

func (i Installer) uninstallOverrides(c Client, report *Report) (err error) {
	for _, view := range c.overridden() {
		err = errors.Join(err, i.uninstallHooks(view, report))
	}
	for _, file := range c.Overrides {
		mentioned, _ := MentionsServer(file.Path) // one that cannot be opened was never given ours
		if _, broken := file.read(); broken != nil && mentioned {
			err = errors.Join(err, LeftUntouched(broken))
		}
	}
	return err
}

func (i Installer) checkOverrides(c Client) (findings []health.Finding) {
	for _, file := range c.Overrides {
		if _, err := file.read(); err != nil {
			findings = append(findings, Warning("correct that file, then run "+CommandLine(c.Name), "%s has hooks that cannot be read, and may hide git-diary's: %v", c.Title, err))
		}
	}
	for _, view := range c.overridden() {
		hooks, _ := view.installedHooks() // it has just been read
		findings = append(findings, i.checkHooks(view, hooks)...)
	}
	return findings
}

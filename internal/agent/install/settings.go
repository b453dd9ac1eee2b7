package install

import (
	"fmt"
	"os"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
)

const emptySettings = "{}\n"

// Settings is an agent's JSON file, which belongs to the user.
type Settings struct {
	Path     string
	Comments bool   // whether the agent accepts them
	Commas   bool   // whether it also accepts one after the last item
	HookName string // for an agent that lists hooks by name
	// Flat is set if the file has "version": 1, and each event lists its handlers without groups around them.
	Flat bool
	// TimeoutKey is a handler's key for its timeout, if that is not "timeout".
	TimeoutKey string
	Shell      string // for a handler that names its own
	Bare       bool   // whether the events stand at the top, not under "hooks"
}

// Root is for looking up a setting. A file that cannot be read has none.
func (f Settings) Root() jsonedit.Value {
	doc, err := f.read()
	if err != nil {
		return jsonedit.Value{}
	}
	return doc.Root()
}

func (f Settings) read() (*jsonedit.Document, error) {
	text, err := ReadFile(f.Path)
	if err != nil {
		return nil, err
	}
	return f.parse(text)
}

func (f Settings) parse(text string) (*jsonedit.Document, error) {
	if jsonedit.Blank(text) {
		text = emptySettings
	}
	doc, err := jsonedit.Parse(text, f.Comments)
	if f.Commas {
		doc, err = jsonedit.ParseLoose(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s, %w", f.Path, err)
	}
	return doc, nil
}

// edit makes a change, or leaves the file untouched.
func (f Settings) edit(report *Report, c Client, change func(*jsonedit.Document) error) error {
	before, err := ReadFile(f.Path)
	if err != nil {
		return err
	}
	doc, err := f.parse(before)
	if err != nil {
		return LeftUntouched(err)
	}
	if err := change(doc); err != nil {
		return LeftUntouched(fmt.Errorf("%s, %w", f.Path, err))
	}
	if doc.String() == before {
		return nil
	}
	// Removal cannot tell an empty list or file of the user's from one that we
	// made. Only then is a copy needed to get the same bytes back.
	bare, hadOurs := f.stripped(before, c)
	comesBack := bare == before && bare != emptySettings
	if !hadOurs && !comesBack && Exists(f.Path) {
		if err := report.keep(f.Path+backupSuffix, before, 0o600); err != nil {
			return err
		}
	}
	return report.Write(f.Path, doc.String(), 0o600)
}

// remove takes out all that is ours.
func (f Settings) remove(report *Report, c Client) error {
	doc, err := f.read()
	if err != nil {
		return LeftUntouched(err)
	}
	if !f.removeOurs(doc, c) {
		return nil
	}
	switch original, ok := f.original(doc.String(), c); {
	case ok:
		err = report.Write(f.Path, original, 0o600)
	case doc.String() == emptySettings && !IsLink(f.Path):
		err = report.Remove(f.Path)
	default:
		err = report.Write(f.Path, doc.String(), 0o600)
	}
	if err != nil {
		return err
	}
	return report.unlessDryRun(func() error { return os.RemoveAll(f.Path + backupSuffix) })
}

func (f Settings) removeOurs(doc *jsonedit.Document, c Client) (found bool) {
	before := doc.String()
	if servers, ok := c.Servers.(JSONServers); ok && f.Path == servers.Path {
		servers.remove(doc)
	}
	if f.Path == c.Hooks.Path {
		c.removeHooks(doc)
	}
	return doc.String() != before
}

// original returns the copy made when installing, unless the user has changed something since.
func (f Settings) original(current string, c Client) (string, bool) {
	original, err := os.ReadFile(f.Path + backupSuffix)
	if err != nil {
		return "", false
	}
	then, _ := f.stripped(string(original), c)
	now, _ := f.stripped(current, c)
	return string(original), then == now
}

// stripped is what installing everything and then removing it makes of a text.
func (f Settings) stripped(text string, c Client) (bare string, hadOurs bool) {
	doc, err := f.parse(text)
	if err != nil {
		return text, false
	}
	hadOurs = f.removeOurs(doc, c)
	// What cannot be added leaves no trace either, so errors do not matter.
	if f.Path == c.Hooks.Path {
		_ = c.addHooks(doc, Launch{Program: "git-diary", Agent: c.Name})
	}
	if servers, ok := c.Servers.(JSONServers); ok && f.Path == servers.Path && !servers.entry(doc).Exists() {
		_ = servers.set(doc, Server{Command: "git-diary", Args: []string{"mcp"}})
	}
	f.removeOurs(doc, c)
	return doc.String(), hadOurs
}

// LeftUntouched tells the user that a fault in a file has stopped a change.
func LeftUntouched(err error) error {
	return fmt.Errorf("%w; the file was left untouched: correct it and try again", err)
}

package install

import (
	"fmt"
	"os"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
)

const emptySettings = "{}\n"

// settingsFile is an agent's JSON file, which belongs to the user.
type settingsFile struct {
	path     string
	comments bool // whether the agent accepts them
}

func (f settingsFile) read() (*jsonedit.Document, error) {
	text, err := ReadFile(f.path)
	if err != nil {
		return nil, err
	}
	return f.parse(text)
}

func (f settingsFile) parse(text string) (*jsonedit.Document, error) {
	if jsonedit.Blank(text) {
		text = emptySettings
	}
	doc, err := jsonedit.Parse(text, f.comments)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", f.path, err)
	}
	return doc, nil
}

// edit makes a change, or leaves the file untouched.
func (f settingsFile) edit(report *Report, c client, change func(*jsonedit.Document) error) error {
	before, err := ReadFile(f.path)
	if err != nil {
		return err
	}
	doc, err := f.parse(before)
	if err != nil {
		return leftUntouched(err)
	}
	if err := change(doc); err != nil {
		return leftUntouched(fmt.Errorf("%s, %w", f.path, err))
	}
	if doc.String() == before {
		return nil
	}
	// Removal cannot tell an empty list or file of the user's from one that we
	// made. Only then is a copy needed to get the same bytes back.
	if bare, hadOurs := f.stripped(before, c); !hadOurs && exists(f.path) && (bare != before || bare == emptySettings) {
		if err := writeFile(f.path+backupSuffix, before, 0o600); err != nil {
			return err
		}
	}
	return report.write(f.path, doc.String(), 0o600)
}

// revert takes out all that is ours.
func (f settingsFile) revert(report *Report, c client) error {
	doc, err := f.read()
	if err != nil {
		return leftUntouched(err)
	}
	if !f.removeOurs(doc, c) {
		return nil
	}
	switch original, ok := f.original(doc.String(), c); {
	case ok:
		err = writeFile(f.path, original, 0o600)
	case doc.String() == emptySettings && !isLink(f.path):
		err = os.Remove(f.path)
	default:
		err = writeFile(f.path, doc.String(), 0o600)
	}
	if err != nil {
		return err
	}
	report.changed(f.path)
	return os.RemoveAll(f.path + backupSuffix)
}

func (f settingsFile) removeOurs(doc *jsonedit.Document, c client) (found bool) {
	before := doc.String()
	if f.path == c.servers.file() {
		removeServer(doc)
	}
	if f.path == c.settings.path {
		removeHooks(doc, c.ownHooks)
	}
	return doc.String() != before
}

// original returns the copy made when installing, unless the user has changed something since.
func (f settingsFile) original(current string, c client) (string, bool) {
	original, err := os.ReadFile(f.path + backupSuffix)
	if err != nil {
		return "", false
	}
	then, _ := f.stripped(string(original), c)
	now, _ := f.stripped(current, c)
	return string(original), then == now
}

// stripped is what installing everything and then removing it makes of a text.
func (f settingsFile) stripped(text string, c client) (bare string, hadOurs bool) {
	doc, err := f.parse(text)
	if err != nil {
		return text, false
	}
	hadOurs = f.removeOurs(doc, c)
	// What cannot be added leaves no trace either, so errors do not matter.
	if f.path == c.settings.path {
		_ = c.addHooks(doc, call{program: "git-diary", agent: c.name})
	}
	if f.path == c.servers.file() && !serverEntry(doc).Exists() {
		_ = setServer(doc, server{Command: "git-diary", Args: []string{"mcp"}})
	}
	f.removeOurs(doc, c)
	return doc.String(), hadOurs
}

func leftUntouched(err error) error {
	return fmt.Errorf("%w; the file was left untouched: correct it and try again", err)
}

package install

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// The lines around our part of an agent's instructions.
const (
	partStart = "<!-- git-diary: start. `git diary uninstall` removes this part. -->"
	partEnd   = "<!-- git-diary: end -->"
)

func (c Client) instructionsPath() string {
	return filepath.Join(c.Dir, c.Instructions)
}

// InstallInstructions puts text in the file that an agent reads in every
// session, or brings it up to date. The rest of the file stays as it is.
func (i Installer) InstallInstructions(agent, text string) (Report, error) {
	return i.change(agent, func(c Client, report *Report) error { return c.addInstructions(text, report) })
}

func (c Client) addInstructions(text string, report *Report) error {
	if c.Instructions == "" {
		report.Note("%s has no file of instructions for all projects. `git diary mcp --instructions` prints the page.", c.Title)
		return nil
	}
	path := c.instructionsPath()
	have, err := ReadFile(path)
	if err != nil {
		return err
	}
	if !utf8.ValidString(have) || strings.Contains(have, "\x00") {
		return fmt.Errorf("%s is not UTF-8, and was left untouched: save it as UTF-8 and try again", path)
	}
	before, after, found, err := splitInstructions(path, have)
	if err != nil {
		return err
	}
	eol := safefile.LineEnd(have)
	if !found && Exists(path) {
		before += eol // which also tells a file that was there from one that we made
	}
	part := partStart + "\n" + strings.TrimSpace(UnixLines(text)) + "\n" + partEnd + "\n"
	if want := before + strings.ReplaceAll(part, "\n", eol) + after; want != have {
		err = report.Write(path, want, 0o644)
	}
	return err
}

// splitInstructions returns what stands before and after our part.
func splitInstructions(path, text string) (before, after string, found bool, err error) {
	before, rest, found := strings.Cut(text, partStart)
	_, after, closed := strings.Cut(rest, partEnd)
	if found && !closed {
		return "", "", true, fmt.Errorf("%s lacks the line %s, and was left untouched: put it back after git-diary's part", path, partEnd)
	}
	return before, strings.TrimPrefix(after, safefile.LineEnd(text)), found, nil
}

// UninstallInstructions undoes [Installer.InstallInstructions].
func (i Installer) UninstallInstructions(agent string) (Report, error) {
	return i.change(agent, Client.removeInstructions)
}

func (c Client) removeInstructions(report *Report) error {
	path := c.instructionsPath()
	have, _ := ReadFile(path) // one that cannot be read was never given our part
	before, after, found, err := splitInstructions(path, have)
	if err != nil || !found {
		return err
	}
	if before == "" && after == "" && !IsLink(path) {
		return report.Remove(path)
	}
	// The line end that we added stays if it is all that parts the user's text from what they wrote later.
	if trimmed := strings.TrimSuffix(before, safefile.LineEnd(have)); after == "" || trimmed == "" || strings.HasSuffix(trimmed, "\n") {
		before = trimmed
	}
	return report.Write(path, before+after, 0o644)
}

package install

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// command is a prompt that the user can call by name in each agent.
//
// Each file commands/NAME.md is one: plain Markdown, with a description in its
// front matter or else in its first line. Where "git diary" starts a line or a
// code span, it becomes the installed program. $ARGUMENTS stands for the words
// that the user types after the name.
type command struct {
	name, description, prompt string
}

//go:embed commands/*.md
var commandFiles embed.FS

func readCommands(files fs.FS) ([]command, error) {
	names, err := fs.Glob(files, "commands/*.md")
	if err != nil {
		return nil, err
	}
	var commands []command
	for _, name := range names {
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		var front struct{ Description string }
		text := UnixLines(string(content))
		if head, body, found := strings.Cut(text, "\n---\n"); found && strings.HasPrefix(text, "---\n") {
			if err := yaml.Unmarshal([]byte(head), &front); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			text = body
		}
		text = strings.TrimSpace(text)
		first, _, _ := strings.Cut(text, "\n")
		commands = append(commands, command{
			name:        strings.TrimSuffix(path.Base(name), ".md"),
			description: cmp.Or(front.Description, strings.TrimLeft(first, "# ")),
			prompt:      text + "\n",
		})
	}
	return commands, nil
}

// CommandFormat is how a client stores a command.
type CommandFormat struct {
	Path      string // below the client's folder, with %s for the name
	Sigil     string // what the user types before the name
	Arguments string // what the client replaces with the words after the name
	Comment   string // a comment line, with %s for its text
	Wrap      func(name, description, prompt string) string
}

// MarkdownComment is the [CommandFormat.Comment] of most clients.
const MarkdownComment = "<!-- %s -->"

func (c Client) renderCommand(cmd command, launch Launch) string {
	const arguments = "$ARGUMENTS"
	prompt := cmd.prompt
	if !strings.Contains(prompt, arguments) && c.Commands.Arguments != "" {
		prompt += "\nThe user's own wishes for this, if any: " + arguments + "\n"
	}
	prompt = strings.ReplaceAll(prompt, arguments, cmp.Or(c.Commands.Arguments, "(see the user's message)"))
	body := c.Commands.Wrap(cmd.name, cmd.description, launch.nameProgram(prompt, c.PowerShell)) + "\n"
	return body + c.Commands.seal(body)
}

// nameProgram rewrites a prompt's git-diary commands so that they work in the
// agent's shell, whatever its PATH and variables.
func (l Launch) nameProgram(prompt string, powerShell bool) string {
	setup, program := "", joinPOSIX(l.Program)
	if l.Home != "" {
		setup = "GIT_DIARY_HOME=" + joinPOSIX(l.Home) + " "
	}
	if powerShell {
		setup, program = "", joinPowerShell(l.Program)
		if l.Home != "" {
			setup = "$env:GIT_DIARY_HOME = " + quotePowerShell(l.Home) + "; "
		}
		hereDocument := regexp.MustCompile(`(?m)^ *git diary (.*) <<'[A-Z]+'\n((?s).*?)\n *[A-Z]+$`)
		prompt = hereDocument.ReplaceAllStringFunc(prompt, func(match string) string {
			part := hereDocument.FindStringSubmatch(match)
			return setup + "$OutputEncoding = [Text.UTF8Encoding]::new($false)\n@'\n" + part[2] + "\n'@ | " + program + " " + part[1]
		})
	}
	return regexp.MustCompile("(?m)(^ *|`)git diary ").ReplaceAllStringFunc(prompt, func(match string) string {
		return strings.TrimSuffix(match, "git diary ") + setup + program + " "
	})
}

// eachCommand goes on past a command that fails.
func eachCommand(change func(command) error) error {
	commands, err := readCommands(commandFiles)
	for _, cmd := range commands {
		err = errors.Join(err, change(cmd))
	}
	return err
}

func (c Client) commandPath(cmd command) string {
	return filepath.Join(c.Dir, fmt.Sprintf(c.Commands.Path, cmd.name))
}

const sealWords = "Installed by git-diary, which keeps your edits. Checksum "

// seal is a file's last line. It tells our file from the user's, and shows
// whether it was edited, whichever version wrote it.
func (f CommandFormat) seal(body string) string {
	sum := sha256.Sum256([]byte(body))
	return fmt.Sprintf(f.Comment, fmt.Sprintf("%s%x", sealWords, sum[:8])) + "\n"
}

func (f CommandFormat) unedited(text string) bool {
	text = strings.TrimRight(UnixLines(text), "\n")
	body := text[:strings.LastIndexByte(text, '\n')+1]
	return text+"\n" == body+f.seal(body)
}

func (i Installer) installCommand(c Client, cmd command, report *Report) error {
	path, want := c.commandPath(cmd), c.renderCommand(cmd, i.launch(c.Name))
	have, err := ReadFile(path)
	if err != nil || UnixLines(have) == want {
		return err
	}
	if Exists(path) && !c.Commands.unedited(have) {
		reason, suffix := "is not git-diary's", backupSuffix
		if strings.Contains(have, sealWords) {
			reason, suffix = "has your edits", ".edited"
		}
		if !i.Force {
			report.Note("%s %s, so it was kept. For git-diary's own %s%s, run %s.", path, reason, c.Commands.Sigil, cmd.name, CommandLine(c.Name+" --force"))
			return nil
		}
		backup := unusedName(path + suffix)
		if err := os.Rename(path, backup); err != nil {
			return err
		}
		report.Note("The earlier %s is kept as %s.", filepath.Base(path), backup)
	}
	return report.Write(path, want, 0o644)
}

func (i Installer) uninstallCommand(c Client, cmd command, report *Report) error {
	path := c.commandPath(cmd)
	have, err := ReadFile(path)
	if err != nil || !strings.Contains(have, sealWords) {
		return err
	}
	if !c.Commands.unedited(have) {
		if !i.Force {
			report.Note("%s has your edits, so it was kept. Add --force to remove it.", path)
			return nil
		}
		backup := unusedName(path + ".edited")
		if err := writeFile(backup, have, 0o644); err != nil {
			return err
		}
		report.Note("Your edited %s is kept as %s.", filepath.Base(path), backup)
	}
	if err := removeOrRestore(path); err != nil {
		return err
	}
	report.changed(path)
	for dir := filepath.Dir(path); dir != filepath.Clean(c.Dir) && !IsLink(dir); dir = filepath.Dir(dir) {
		if os.Remove(dir) != nil {
			break // it holds something else
		}
	}
	return nil
}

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

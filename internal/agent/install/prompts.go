package install

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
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
	return c.Commands.Wrap(cmd.name, cmd.description, launch.nameProgram(prompt, c.PowerShell)) + "\n"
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
func (c Client) eachCommand(change func(command) error) error {
	if c.Commands.Path == "" {
		return nil
	}
	commands, err := readCommands(commandFiles)
	for _, cmd := range commands {
		err = errors.Join(err, change(cmd))
	}
	return err
}

func (c Client) commandFile(cmd command) ownFile {
	return ownFile{
		path: filepath.Join(c.Dir, fmt.Sprintf(c.Commands.Path, cmd.name)), comment: c.Commands.Comment, mode: 0o644, what: c.Commands.Sigil + cmd.name,
	}
}

// notionCommand would only crowd the list of a user who has no Notion.
const notionCommand = "diary-notion"

// InstallNotion gives an agent the command for Notion.
func (i Installer) InstallNotion(agent string) (Report, error) {
	i.Notion = true
	return i.change(agent, func(c Client, report *Report) error {
		return c.eachCommand(func(cmd command) error {
			if cmd.name != notionCommand {
				return nil
			}
			return i.installCommand(c, cmd, report)
		})
	})
}

// installCommand keeps up to date a command that is there, since Notion may be set up only in the agent's environment.
func (i Installer) installCommand(c Client, cmd command, report *Report) error {
	if cmd.name == notionCommand && !i.Notion && !c.commandFile(cmd).isOurs() {
		return nil
	}
	return i.installFile(c, c.commandFile(cmd), c.renderCommand(cmd, i.launch(c.Name)), report)
}

func (i Installer) uninstallCommand(c Client, cmd command, report *Report) error {
	return i.uninstallFile(c.commandFile(cmd), report)
}

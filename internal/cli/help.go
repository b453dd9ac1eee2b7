package cli

import (
	"context"
	"embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/assist/reflection"
	"github.com/git-diary/git-diary/internal/cli/manual"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/export"
	"github.com/git-diary/git-diary/internal/exchange/importer"
	"github.com/git-diary/git-diary/internal/store/diary"
)

//go:embed completions
var completions embed.FS

func helpCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "completion", Category: groupUpkeep, Usage: "Print the completion script of a shell", ArgsUsage: "bash|zsh|fish",
		Description: "It completes `git diary` too. `make install` and the .deb put it where the shell looks.\n\n" +
			"source <(git diary completion bash)\nsource <(git diary completion zsh)\ngit diary completion fish | source",
		Action: takes(1, 1, runCompletion),
	}, {
		Name: "complete", Hidden: true, SkipFlagParsing: true, HideHelp: true, Usage: "List what may finish the last word", Action: action(runComplete),
	}, {
		Name: "manual", Hidden: true, ArgsUsage: "[DIR]", Usage: "Print the command reference, or write the man pages into a folder",
		Action: takes(0, 1, runManual),
	}}
}

func runCompletion(_ context.Context, c *commandLine) error {
	script, err := completions.ReadFile("completions/git-diary." + c.Args().First())
	if err != nil {
		return usagef("there is no completion for %q: use bash, zsh or fish", c.Args().First())
	}
	_, err = c.stdout.Write(script)
	return err
}

// runComplete prints each candidate, with a tab before its description.
func runComplete(_ context.Context, c *commandLine) error {
	words := c.Args().Slice()
	if len(words) == 0 {
		words = []string{""}
	}
	before, last := words[:len(words)-1], words[len(words)-1]
	for _, candidate := range candidates(c.App.Commands, before, strings.HasPrefix(last, "-")) {
		if strings.HasPrefix(candidate, last) {
			c.say("%s", candidate)
		}
	}
	return nil
}

func candidates(commands []*cli.Command, before []string, flags bool) (found []string) {
	command, operands, pending := &cli.Command{Subcommands: commands}, 0, ""
	for _, word := range before {
		switch sub := findCommand(command.Subcommands, word); {
		case pending != "":
			pending = ""
		case strings.HasPrefix(word, "-"):
			if name := strings.TrimLeft(word, "-"); takesValue(command, name) || name == "home" {
				pending = name
			}
		case sub != nil && operands == 0:
			command = sub
		case word != "help":
			operands++
		}
	}
	switch {
	case pending != "":
		return choices(command.Name, "--"+pending)
	case flags:
		for _, flag := range command.VisibleFlags() {
			found = append(found, "--"+flag.Names()[0]+"\t"+strings.ReplaceAll(flag.(cli.DocGenerationFlag).GetUsage(), "`", ""))
		}
	case operands == 0:
		for _, sub := range command.VisibleCommands() {
			found = append(found, sub.Name+"\t"+sub.Usage)
		}
		found = append(found, choices(command.Name, "")...)
	}
	return found
}

// choices lists the values of a flag or, without one, of a command's first argument.
func choices(command, flag string) (found []string) {
	switch use := strings.TrimSpace(command + " " + flag); {
	case use == "config":
		for _, setting := range config.Settings() {
			found = append(found, setting.Key+"\t"+setting.Help)
		}
	case use == "export", flag == "--add-exporter":
		return export.Names(export.All())
	case use == "completion":
		return []string{"bash", "zsh", "fish"}
	case use == "import --format":
		return importer.Tools
	case use == "export --format":
		return []string{"jsonl", "csv", "sqlite", "markdown"}
	case flag == "--format":
		return []string{"md", "csv", "html", "json"}
	case flag == "--agent":
		return all.Agents().Names(agent.Git)
	case flag == "--kind":
		return strings.Split(kindNames(), ", ")
	case flag == "--role":
		return []string{"member", "lead", "admin"}
	case flag == "--level":
		return diary.Levels()
	}
	return found
}

func runManual(_ context.Context, c *commandLine) error {
	m := manual.Manual{Version: c.app.Version, About: c.App.Usage, Groups: groups, Commands: c.App.Commands, Filters: filterFlags()}
	dir := c.Args().First()
	if dir == "" {
		_, err := io.WriteString(c.stdout, m.Markdown())
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, page := range m.Pages() {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(page), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// runGroup stands in for a command that has only subcommands.
func runGroup(_ context.Context, c *commandLine) error {
	if c.NArg() > 0 {
		return unknownCommand(c.Command.HelpName, c.Args().First(), c.Command.Subcommands)
	}
	return cli.ShowSubcommandHelp(c.Context)
}

func runOverview(_ context.Context, c *commandLine) error {
	if c.NArg() > 0 {
		return unknownCommand("git diary", c.Args().First(), c.App.Commands)
	}
	fmt.Fprintf(c.stdout, "git diary keeps %s.\n", c.App.Usage)
	for _, group := range groups {
		heading := "\n" + c.style().Bold(group) + "\n"
		for _, command := range c.App.Commands {
			if command.Category == group && !command.Hidden {
				fmt.Fprintf(c.stdout, "%s  %-11s %s\n", heading, command.Name, command.Usage)
				heading = ""
			}
		}
	}
	_, err := fmt.Fprint(c.stdout, "\nStart with `git diary init`. `git diary help COMMAND` explains a command.\n"+
		"With --home DIR or GIT_DIARY_HOME, everything is kept under one folder.\n")
	return err
}

// successors say what to type instead of the replaced tools' programs.
var successors = map[string]string{
	"agentic-diary": "reflect", "agentic-diaries-mcp": "mcp --tools reflection", "nightcap": "journal", "save-todos": "tasks",
	"review": "reflect review", "live": "reflect live", "note": "reflect note", "notes": "reflect notes",
	"agentic-diaries-checkin": "config checkin.heartbeat true", "agentic-diaries-stop-checkin": "config checkin.rest true",
	"agentic-diaries-precompact-checkin": "config checkin.compaction true", "agentic-diaries-sessionend-checkin": "config checkin.end true",
}

func unknownCommand(parent, name string, known []*cli.Command) error {
	if successor := successors[name]; successor != "" {
		return usagef("instead of %s, type `git diary %s`", name, successor)
	} else if slices.Contains(reflection.Types, name) {
		return usagef("instead of %s, type `git diary reflect %[1]s`", name)
	}
	for _, command := range known {
		if !command.Hidden && len(name) > 2 && command.Name[:min(3, len(command.Name))] == name[:3] {
			return usagef("%q is not a command; did you mean `%s %s`?", name, parent, command.Name)
		}
	}
	return usagef("%q is not a command; `%s -h` lists them", name, parent)
}

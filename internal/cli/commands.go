package cli

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/app"
)

// The headings of the help, in its order.
const (
	groupSetup  = "Set up"
	groupRecord = "Record"
	groupRead   = "Read"
	groupTrust  = "Verify and erase"
	groupShare  = "Sync and share"
	groupAgent  = "Agents and models"
	groupUpkeep = "Upkeep"
)

var groups = []string{groupSetup, groupRecord, groupRead, groupTrust, groupShare, groupAgent, groupUpkeep}

// Commands lists the top-level commands, by name.
func Commands() []*cli.Command {
	commands := []*cli.Command{
		auditCommand(), backfillCommand(), completeCommand(), completionCommand(), configCommand(), dashboardCommand(),
		deleteCommand(), doctorCommand(), encryptCommand(), exportCommand(), gcCommand(), gitCommand(),
		hookCommand(), importCommand(), initCommand(), installCommand(), journalCommand(), keyCommand(),
		logCommand(), manualCommand(), mcpCommand(), memoryCommand(), mirrorCommand(), notionCommand(),
		pathCommand(), reflectCommand(), reindexCommand(), remoteCommand(), reportCommand(), routeCommand(),
		scrubCommand(), searchCommand(), showCommand(), statsCommand(), statusCommand(), syncCommand(),
		tasksCommand(), teamCommand(), traceCommand(), tryCommand(), uninstallCommand(), versionCommand(),
		weeklyCommand(), whyCommand(), workerCommand(), writeCommand(),
	}
	slices.SortFunc(commands, func(a, b *cli.Command) int { return strings.Compare(a.Name, b.Name) })
	prepare(commands, "git diary")
	return commands
}

// action makes a run function that checks its own arguments into what cli calls.
func action(run func(context.Context, *commandLine) error) cli.ActionFunc {
	return takes(0, math.MaxInt, run)
}

// noArguments is [action] for a command that takes none.
func noArguments(run func(context.Context, *commandLine) error) cli.ActionFunc {
	return takes(0, 0, run)
}

// takes is [action] for a command that needs least arguments, and takes most.
func takes(least, most int, run func(context.Context, *commandLine) error) cli.ActionFunc {
	return func(parsed *cli.Context) error {
		c := &commandLine{Context: parsed, console: parsed.App.Metadata["console"].(*console), app: parsed.App.Metadata["app"].(*app.App)}
		if err := c.wantArgs(least, most); err != nil {
			return err
		}
		return run(parsed.Context, c)
	}
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print JSON"}
}

func yesFlag() cli.Flag {
	return &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask"}
}

func dryRunFlag() cli.Flag {
	return &cli.BoolFlag{Name: "dry-run", Usage: "show what would happen, and change nothing"}
}

func prepare(commands []*cli.Command, parent string) {
	for _, command := range commands {
		name := parent + " " + command.Name
		command.HideHelpCommand, command.OnUsageError = true, usageHint(name)
		command.UsageText = strings.TrimSpace(name + " [options] " + command.ArgsUsage)
		if command.Action == nil {
			command.Action = action(runGroup)
		}
		for _, flag := range command.Flags {
			if flag, ok := flag.(*cli.BoolFlag); ok {
				flag.DisableDefaultText = !flag.Value
			}
		}
		prepare(command.Subcommands, name)
	}
}

func usageHint(name string) cli.OnUsageErrorFunc {
	return func(_ *cli.Context, err error, _ bool) error {
		return usagef("%w; see `%s -h`", err, name)
	}
}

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
	commands := slices.Concat(agentCommands(), helpCommands(), installCommands(), upkeepCommands(), []*cli.Command{
		auditCommand(), backfillCommand(), blameCommand(), configCommand(), costCommand(), dashboardCommand(), deleteCommand(), doctorCommand(), encryptCommand(),
		exportCommand(), importCommand(), initCommand(), journalCommand(), keyCommand(), logCommand(), memoryCommand(),
		mirrorCommand(), notionCommand(), projectCommand(), reflectCommand(), remoteCommand(), reportCommand(), resumeCommand(), routeCommand(), scrubCommand(),
		searchCommand(), sessionsCommand(), showCommand(), standupCommand(), statsCommand(), statusCommand(), syncCommand(), tasksCommand(), teamCommand(),
		traceCommand(), tryCommand(), weeklyCommand(), whyCommand(), writeCommand(),
	})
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

// arrange lets flags stand anywhere, as in git: cli wants the command's names,
// then its flags, then its arguments. It also takes out --home, which every command has.
func arrange(commands []*cli.Command, args []string) (home string, arranged []string, err error) {
	var names, flags, operands []string
	current := &cli.Command{Subcommands: commands}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		isFlag := strings.HasPrefix(arg, "-") && name != "" && !isDigit(name[0]) && !strings.ContainsAny(name, " \n")
		sub := findCommand(current.Subcommands, arg)
		switch {
		case isFlag && name == "home":
			if !hasValue && i+1 < len(args) {
				i++
				value = args[i]
			}
			if value == "" {
				return "", nil, usagef("--home needs a folder")
			}
			home = value
		case current.SkipFlagParsing:
			return home, slices.Concat(names, flags, args[i:]), nil
		case arg == "--":
			operands, i = append(operands, args[i+1:]...), len(args)
		case len(names) == 0 && arg == "help":
			flags = append(flags, "--help")
		case len(names) == 0 && arg == "--version":
			names, current = append(names, "version"), findCommand(commands, "version")
		case isFlag:
			taken := flagWithValue(current, args[i:])
			flags, i = append(flags, taken...), i+len(taken)-1
			if !hasValue && len(taken) == 1 && takesValue(current, name) {
				return "", nil, usagef("%s needs a value", arg)
			}
		case sub != nil && len(operands) == 0:
			names, current = append(names, arg), sub
		default:
			operands = append(operands, arg)
		}
	}
	if len(names) == 0 && len(flags) > 0 && slices.Contains([]string{"--help", "-h"}, flags[0]) {
		flags = nil // the overview is the help
	}
	if current.ArgsUsage == queryArgument && len(operands) == 0 {
		flags, operands = queryAmong(current, flags)
	}
	return home, slices.Concat(names, flags, []string{"--"}, operands), nil
}

// queryAmong takes what is no flag of a command for its query, so that any text can be one.
func queryAmong(command *cli.Command, args []string) (flags, query []string) {
	for len(args) > 0 {
		taken := flagWithValue(command, args)
		name, _, _ := strings.Cut(strings.TrimLeft(taken[0], "-"), "=")
		if named := func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) }; named(cli.HelpFlag) || slices.ContainsFunc(command.Flags, named) {
			flags = append(flags, taken...)
		} else {
			query = append(query, taken...)
		}
		args = args[len(taken):]
	}
	return flags, query
}

// flagWithValue returns the first flag of args, with its value if that follows. As in git, -n5 is -n 5.
func flagWithValue(command *cli.Command, args []string) []string {
	arg := args[0]
	switch {
	case len(arg) > 2 && isDigit(arg[2]) && takesValue(command, arg[1:2]):
		return []string{arg[:2] + "=" + arg[2:]}
	case len(args) > 1 && takesValue(command, strings.TrimLeft(arg, "-")):
		return args[:2]
	}
	return args[:1]
}

// takesValue also looks at subcommands, whose flags may come before their name.
func takesValue(command *cli.Command, name string) bool {
	for _, flag := range command.Flags {
		if slices.Contains(flag.Names(), name) {
			return flag.(cli.DocGenerationFlag).TakesValue()
		}
	}
	return slices.ContainsFunc(command.Subcommands, func(sub *cli.Command) bool { return takesValue(sub, name) })
}

func findCommand(commands []*cli.Command, name string) *cli.Command {
	if i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(name) }); i >= 0 {
		return commands[i]
	}
	return nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

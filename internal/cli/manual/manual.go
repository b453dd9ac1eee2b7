// Package manual writes the command reference, as man pages and as Markdown, from the commands themselves.
package manual

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/config"
)

// Manual is all that the reference tells of.
type Manual struct {
	Version, About string
	Groups         []string // the commands' categories, in order
	Commands       []*cli.Command
	Filters        []cli.Flag // are listed once, not under each command that has them all
}

const conventions = "Flags may stand before or after arguments. An id may be any unique start of one. Data goes to standard output, and notes " +
	"to standard error. With --json, a list is JSON Lines and anything else one object. Nothing asks without a terminal; --yes confirms. " +
	"The exit status is 0 for success, 1 for a failure or a failed check, and 2 for a wrong command line."

func environment() [][2]string {
	return [][2]string{
		{"GIT_DIARY_HOME", "One folder for the settings, keys, diaries, state and cache, instead of the XDG folders. --home DIR is the same"},
		{"GIT_DIARY_SKIP", "With 1, nothing is recorded. CLAUDE_DIARY_SKIP is the same"},
		{"GIT_DIARY_PASSPHRASE", "The passphrase of the key that reads, where there is no terminal"},
		{strings.Join(all.Agents().HomeVariables(), ", "), "Where the agents keep their files"},
		{"TZ, NO_COLOR, GIT_PAGER", "As for git"},
	}
}

func (m Manual) inGroup(group string) []*cli.Command {
	return slices.DeleteFunc(slices.Clone(m.Commands), func(c *cli.Command) bool { return c.Hidden || c.Category != group })
}

// family is a command, followed by its subcommands.
func family(c *cli.Command) []*cli.Command {
	return append([]*cli.Command{c}, c.VisibleCommands()...)
}

// describe parts a command's description into its prose and its examples.
func describe(c *cli.Command) (prose, examples []string) {
	prose = []string{c.Usage + "."}
	for paragraph := range strings.SplitSeq(c.Description, "\n\n") {
		if first, _, _ := strings.Cut(paragraph, "\n"); strings.Contains(first, "git diary") && !strings.Contains(first, "`") && !strings.HasSuffix(paragraph, ".") {
			examples = append(examples, strings.Split(paragraph, "\n")...)
		} else if paragraph != "" {
			prose = append(prose, strings.ReplaceAll(paragraph, "\n", " "))
		}
	}
	if len(c.Aliases) > 0 {
		prose = append(prose, "Also called "+strings.Join(c.Aliases, ", ")+".")
	}
	return prose, examples
}

// rows gives each flag's spellings and its meaning, as -h does.
func rows(flags []cli.Flag) (all [][2]string) {
	for _, flag := range flags {
		if names, meaning, _ := strings.Cut(flag.String(), "\t"); flag != cli.HelpFlag {
			names, _, _ = strings.Cut(names, " [")
			all = append(all, [2]string{names, meaning})
		}
	}
	return all
}

func settings() (all [][2]string) {
	for _, s := range config.Settings() {
		meaning := s.Help
		if s.Multi {
			meaning += " (several)"
		}
		if s.Default != "" {
			meaning += " (default: " + s.Default + ")"
		}
		if len(s.Env) > 0 {
			meaning += " [" + strings.Join(s.Env, ", ") + "]"
		}
		all = append(all, [2]string{s.Key, meaning})
	}
	return all
}

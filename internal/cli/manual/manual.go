// Package manual writes the command reference, as man pages and as Markdown, from the commands themselves.
package manual

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/text/lists"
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

// Pages returns the man pages by their file names: one for the program, and one for each command.
func (m Manual) Pages() map[string]string {
	pages := map[string]string{}
	front := m.newPage("git-diary", m.About)
	front.line(".SH SYNOPSIS\n.B git diary\nCOMMAND [options] [arguments]\n.SH DESCRIPTION")
	front.paragraph("git-diary records each turn of " + agent.And(all.Agents().Titles()) + " as a signed commit in a git repository of its own. " +
		"Start with git diary init. Each command has a page, such as git-diary-log(1).")
	front.paragraph(conventions)
	for _, group := range m.Groups {
		front.line(".SH " + strings.ToUpper(group))
		for _, top := range m.inGroup(group) {
			front.list([][2]string{{top.Name, top.Usage}})
			p := m.newPage("git-diary-"+top.Name, top.Usage)
			for i, c := range family(top) {
				if i == 0 {
					p.line(".SH SYNOPSIS\n.B " + roff(c.UsageText) + "\n.SH DESCRIPTION")
				} else {
					p.line(".SS " + roff(c.UsageText))
				}
				prose, examples := describe(c)
				p.paragraph(strings.Join(prose, " "))
				if len(examples) > 0 {
					p.line(".PP\n.RS\n.nf\n" + roff(strings.Join(examples, "\n")) + "\n.fi\n.RE")
				}
				p.list(rows(c.VisibleFlags()))
			}
			if top.Name == "config" {
				p.line(".SH SETTINGS")
				p.list(settings())
			}
			p.line(".SH SEE ALSO\n.BR git\\-diary (1)")
			pages["git-diary-"+top.Name+".1"] = p.String()
		}
	}
	front.line(".SH ENVIRONMENT")
	front.list(environment())
	pages["git-diary.1"] = front.String()
	return pages
}

type page struct{ strings.Builder }

func (m Manual) newPage(name, about string) *page {
	p := new(page)
	fmt.Fprintf(p, ".TH %s 1 \"\" \"git-diary %s\" \"git-diary manual\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n", strings.ToUpper(name), m.Version, roff(name), roff(about))
	return p
}

func (p *page) line(source string) { p.WriteString(source + "\n") }

func (p *page) paragraph(text string) { p.line(".PP\n" + roff(text)) }

func (p *page) list(rows [][2]string) {
	for _, row := range rows {
		p.line(".TP\n.B " + roff(row[0]) + "\n" + roff(row[1]))
	}
}

// roff keeps text from being read as a request, and keeps its hyphens and quotes fit to copy.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "`", "", "'", `\(aq`, `"`, `\(dq`, "~", `\(ti`, "\n", "\n\\&").Replace(text)
}

// Markdown returns the whole reference as one page.
func (m Manual) Markdown() string {
	b := new(strings.Builder)
	fmt.Fprintf(b, "# Commands\n\n<!-- `make generate` writes this page from the program's own help. -->\n\n%s\n\n", conventions)
	for _, group := range m.Groups {
		links := lists.Map(m.inGroup(group), func(c *cli.Command) string { return fmt.Sprintf("[%s](#%[1]s)", c.Name) })
		fmt.Fprintf(b, "- **%s:** %s\n", group, strings.Join(links, ", "))
	}
	b.WriteString("- [Filters](#filters), [settings](#settings), [environment](#environment)\n")
	for _, group := range m.Groups {
		fmt.Fprintf(b, "\n## %s\n", group)
		for _, top := range m.inGroup(group) {
			for _, c := range family(top) {
				m.markdownCommand(b, c)
			}
		}
	}
	b.WriteString("\n## Filters\n\nGive at most one period. Days are local days.\n")
	table(b, "Flag", rows(m.Filters))
	b.WriteString("\n## Settings\n\nFlags beat the environment, which beats the file. `git diary config --file` prints its path; its syntax is git's.\n")
	table(b, "Key", settings())
	b.WriteString("\n## Environment\n")
	table(b, "Variable", environment())
	return b.String()
}

func (m Manual) markdownCommand(b *strings.Builder, c *cli.Command) {
	name, _, _ := strings.Cut(strings.TrimPrefix(c.UsageText, "git diary "), " [options]")
	prose, examples := describe(c)
	fmt.Fprintf(b, "\n### %s\n\n`%s`\n\n%s\n", name, c.UsageText, strings.Join(prose, " "))
	if len(examples) > 0 {
		fmt.Fprintf(b, "\n```sh\n%s\n```\n", strings.Join(examples, "\n"))
	}
	all, filters := rows(c.VisibleFlags()), rows(m.Filters)
	own := slices.DeleteFunc(slices.Clone(all), func(row [2]string) bool { return slices.Contains(filters, row) })
	if len(all)-len(own) < len(filters) {
		table(b, "Flag", all)
		return
	}
	table(b, "Flag", own)
	b.WriteString("\nIt takes the [filters](#filters).\n")
}

func table(b *strings.Builder, heading string, rows [][2]string) {
	if len(rows) > 0 {
		fmt.Fprintf(b, "\n| %s | Meaning |\n|---|---|\n", heading)
	}
	cell := strings.NewReplacer("|", `\|`).Replace
	for _, row := range rows {
		fmt.Fprintf(b, "| `%s` | %s |\n", cell(row[0]), cell(row[1]))
	}
}

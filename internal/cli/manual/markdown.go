package manual

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// Markdown returns the whole reference as one page.
func (m Manual) Markdown() string {
	b := new(strings.Builder)
	fmt.Fprintf(b, "# Commands\n\n<!-- `make generate` writes this page from the program's own help. -->\n\n%s\n\n", conventions)
	for _, group := range m.Groups {
		var links []string
		for _, c := range m.inGroup(group) {
			links = append(links, fmt.Sprintf("[%s](#%[1]s)", c.Name))
		}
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

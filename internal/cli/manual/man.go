package manual

import (
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
)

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

package report

import (
	_ "embed" // the style sheet
	"fmt"
	"html"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/term"
)

//go:embed report.css
var styleSheet string

const pageStart = `<!DOCTYPE html>
<html lang="%s">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>%s</title>
<style>
%s</style>
</head>
<body>
<header>
<h1>%s</h1>
<p>%s</p>
</header>
<main>
`

func escaped(text string) string {
	return html.EscapeString(term.Line(text))
}

// html writes a page that needs no other file, and runs no script.
func (d *document) html(b *strings.Builder) {
	fmt.Fprintf(b, pageStart, d.lang.T("en", "ko"), escaped(view.Join(": ", d.title, d.subtitle)), styleSheet, escaped(d.title), escaped(d.subtitle))
	for _, block := range d.blocks {
		block.html(b)
	}
	b.WriteString("</main>\n</body>\n</html>\n")
}

func (h heading) html(b *strings.Builder) {
	fmt.Fprintf(b, "<h%d>%s</h%[1]d>\n", h.level, escaped(h.text))
}

func (p paragraph) html(b *strings.Builder) { b.WriteString("<p>" + escaped(string(p)) + "</p>\n") }

func (a aside) html(b *strings.Builder) {
	b.WriteString(`<p class="aside">` + escaped(string(a)) + "</p>\n")
}

func (l list) html(b *strings.Builder) {
	if len(l) == 0 {
		return
	}
	b.WriteString("<ul>\n")
	for _, it := range l {
		b.WriteString("<li>")
		if it.label != "" {
			b.WriteString("<strong>" + escaped(it.label) + "</strong>: ")
		}
		b.WriteString(escaped(it.text))
		if it.code != "" {
			b.WriteString(" <code>" + escaped(it.code) + "</code>")
		}
		it.below.html(b)
		b.WriteString("</li>\n")
	}
	b.WriteString("</ul>\n")
}

func (t table) html(b *strings.Builder) {
	row := func(tag, class string, cells []string) {
		b.WriteString("<tr" + class + ">")
		for i, cell := range cells {
			align := ""
			if t.numeric[i] {
				align = ` class="number"`
			}
			b.WriteString("<" + tag + align + ">" + escaped(cell) + "</" + tag + ">")
		}
		b.WriteString("</tr>\n")
	}
	b.WriteString(`<div class="table"><table>` + "\n<thead>")
	row("th", "", t.header)
	b.WriteString("</thead>\n<tbody>\n")
	for _, cells := range t.rows {
		row("td", "", cells)
	}
	if t.total != nil {
		row("td", ` class="total"`, t.total)
	}
	b.WriteString("</tbody>\n</table></div>\n")
}

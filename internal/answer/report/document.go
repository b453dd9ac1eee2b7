package report

import (
	_ "embed" // the style sheet
	"fmt"
	"html"
	"io"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
)

// document is what Markdown and HTML both show. All its text is untrusted, and
// is escaped only when it is written.
type document struct {
	lang            lang.Language
	title, subtitle string
	blocks          []block
}

// block writes itself in each format.
type block interface {
	markdown(*strings.Builder)
	html(*strings.Builder)
}

type (
	heading struct {
		level int
		text  string
	}
	paragraph string
	aside     string // a paragraph of less weight
	list      []item
	item      struct {
		label, text, facts string // before, in and after the line
		below              list
	}
	table struct {
		header  []string
		rows    [][]string
		total   []string
		numeric []bool // by column
	}
)

func (d *document) add(blocks ...block) {
	d.blocks = append(d.blocks, blocks...)
}

func (d *document) write(w io.Writer, format Format) error {
	var b strings.Builder
	if format == HTML {
		d.html(&b)
	} else {
		d.markdown(&b)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

const digits = "0123456789"

// signedNumbers takes the escape from #325 and $5, which begin no heading and end no formula.
var signedNumbers = sync.OnceValue(func() *strings.Replacer {
	pairs := []string{`\\`, `\\`}
	for _, digit := range digits {
		pairs = append(pairs, `\#`+string(digit), "#"+string(digit), `\$`+string(digit), "$"+string(digit))
	}
	return strings.NewReplacer(pairs...)
})

// inline leaves a leading number such as 1.50 or +12 as it is: with no space in it, it begins no list.
func inline(text string) string {
	text = term.Line(text)
	escaped, rest := entry.Inline(text), strings.TrimLeft(text, digits)
	if strings.ContainsAny(text, "#$") {
		escaped = signedNumbers().Replace(escaped)
	}
	if len(rest) > 1 && strings.Contains(".+", rest[:1]) && strings.Contains(digits, rest[1:2]) {
		at := len(text) - len(rest)
		return escaped[:at] + strings.TrimPrefix(escaped[at:], `\`)
	}
	return escaped
}

func (d *document) markdown(b *strings.Builder) {
	b.WriteString("# " + inline(view.Join(": ", d.title, d.subtitle)) + "\n")
	for _, block := range d.blocks {
		b.WriteByte('\n')
		block.markdown(b)
	}
}

func (h heading) markdown(b *strings.Builder) {
	b.WriteString(strings.Repeat("#", h.level) + " " + inline(h.text) + "\n")
}

func (p paragraph) markdown(b *strings.Builder) { b.WriteString(inline(string(p)) + "\n") }

func (a aside) markdown(b *strings.Builder) { paragraph(a).markdown(b) }

func (l list) markdown(b *strings.Builder) { l.indented(b, "") }

func (l list) indented(b *strings.Builder, indent string) {
	for _, it := range l {
		b.WriteString(indent + "- ")
		if it.label != "" {
			b.WriteString("**" + inline(it.label) + "**: ")
		}
		b.WriteString(inline(it.text))
		if it.facts != "" {
			b.WriteString(" (" + inline(it.facts) + ")")
		}
		b.WriteByte('\n')
		it.below.indented(b, indent+"  ")
	}
}

// markdown lines the columns up, so that a table also reads well as plain text.
func (t table) markdown(b *strings.Builder) {
	const narrowest, widestPadded = 3, 40
	rows := append([][]string{t.header}, t.rows...)
	if t.total != nil {
		rows = append(rows, t.total)
	}
	cells, widths := make([][]string, len(rows)), make([]int, len(t.header))
	for i, row := range rows {
		for j, text := range row {
			text = inline(text)
			if t.total != nil && i == len(rows)-1 && text != "" {
				text = "**" + text + "**"
			}
			cells[i] = append(cells[i], text)
			widths[j] = max(widths[j], narrowest, min(term.Columns(text), widestPadded))
		}
	}
	for i, row := range cells {
		rule := ""
		for j, text := range row {
			if t.numeric[j] {
				text = strings.Repeat(" ", max(0, widths[j]-term.Columns(text))) + text
				rule += "|" + strings.Repeat("-", widths[j]+1) + ":"
			} else {
				rule += "|" + strings.Repeat("-", widths[j]+2)
			}
			b.WriteString("| " + term.Pad(text, widths[j]) + " ")
		}
		b.WriteString("|\n")
		if i == 0 {
			b.WriteString(rule + "|\n")
		}
	}
}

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
		if it.facts != "" {
			b.WriteString(` <span class="facts">` + escaped(it.facts) + "</span>")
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

package markup

import (
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/git-diary/git-diary/internal/text/term"
)

// Prose is what is kept of a model's Markdown: paragraphs, headings, lists of two levels, and code spans.
type Prose []block

type block struct {
	kind   kind
	text   string // one line, whose only Markdown is code spans
	number string // of an item in a numbered list
}

type kind int

const (
	paragraph kind = iota
	heading
	item
	subItem
)

type grammar struct {
	escape, heading, item, layout, tag, image, link, bold, italic, blockStart *regexp.Regexp
}

var syntax = sync.OnceValue(func() grammar {
	const target = `\((?:[^()\s]|\([^()\s]*\))*(?: "[^"]*")?\)`
	const tags = `a|b|br|code|details|div|em|embed|form|h[1-6]|hr|i|iframe|img|li|link|meta|object|ol|p|pre|script|span|strong|style|summary|svg|table|td|th|tr|ul`
	return grammar{
		escape:     regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(?:\a|\x1b\\)`),
		tag:        regexp.MustCompile(`<script\b.*?</script>|<style\b.*?</style>|<!--.*?-->|</?(?:` + tags + `)(?:[ /][^<>]*)?>`),
		heading:    regexp.MustCompile(`^#{1,6} +(.*?)[ #]*$|^\*\*([^*]{1,80}[^*.!?])\*\*:?$`),
		item:       regexp.MustCompile(`^(?:[-*+•]|(\d{1,3})[.)]) +(.*)`),
		layout:     regexp.MustCompile("^(?:(?:```+|~~~+)[\\w ]*|[-=_*|: ]*)$"),
		image:      regexp.MustCompile(`!\[[^\[\]]*\]` + target),
		link:       regexp.MustCompile(`\B\[([^\[\]]+)\]` + target),
		bold:       regexp.MustCompile(`(^|[^*\pL\d])\*\*([^*\s](?:[^*]*[^*\s])?)\*\*($|[^*])`),
		italic:     regexp.MustCompile(`(^|[ (])\*(\pL[^*]*[\pL\d])\*($|[ ).,;:])`),
		blockStart: regexp.MustCompile(`^(?:\d+[.)](?: |$)|[#>+=|\[<~-])`),
	}
})

// Parse reads an answer. A link leaves its text, a row of a table an item, and an image or a tag nothing.
func Parse(answer string) (p Prose) {
	open := false // the last block may go on
	for line := range strings.Lines(term.ForModel(syntax().escape.ReplaceAllString(answer, ""))) {
		indented := strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "\t")
		next := parseLine(strings.TrimLeft(term.Line(line), "> "))
		switch last := len(p) - 1; {
		case next.text == "":
		case next.kind == paragraph && open:
			p[last].text += " " + next.text
		case next.kind == item && indented && last >= 0 && p[last].kind >= item:
			p = append(p, block{kind: subItem, text: next.text})
		default:
			p = append(p, next)
		}
		open = next.text != "" && next.kind != heading
	}
	if !slices.ContainsFunc(p, block.saysSomething) {
		return nil
	}
	return p
}

func (b block) saysSomething() bool {
	return b.kind != heading && strings.ContainsFunc(b.text, unicode.IsLetter)
}

func parseLine(line string) block {
	if syntax().layout.MatchString(line) {
		return block{}
	}
	if part := syntax().heading.FindStringSubmatch(line); part != nil {
		return block{kind: heading, text: strings.TrimSuffix(plain(part[1]+part[2]), ":")}
	}
	if part := syntax().item.FindStringSubmatch(line); part != nil {
		return block{kind: item, number: part[1], text: plain(part[2])}
	}
	if strings.HasPrefix(line, "|") && strings.HasSuffix(line, "|") {
		return block{kind: item, text: plain(strings.ReplaceAll(strings.Trim(line, "| "), " | ", " · "))}
	}
	return block{text: plain(line)}
}

// plain takes off the Markdown that would only be in the way as code. It is for reading's sake: [Place.Inert] makes text safe.
func plain(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 { // in a code span, a tag is what the text is about
		parts[i] = syntax().tag.ReplaceAllString(parts[i], "")
	}
	text = strings.Join(parts, "`")
	text = syntax().image.ReplaceAllString(text, "")
	text = syntax().link.ReplaceAllString(text, "$1")
	for range 2 { // neighbours share the sign between them
		text = syntax().bold.ReplaceAllString(text, "$1$2$3")
		text = syntax().italic.ReplaceAllString(text, "$1$2$3")
	}
	return term.Line(text)
}

// Map returns the prose with each line changed, and without those that became empty.
func (p Prose) Map(change func(string) string) (changed Prose) {
	for _, b := range p {
		b.text = term.Line(change(b.text))
		if b.text != "" {
			changed = append(changed, b)
		}
	}
	return changed
}

// Markdown writes the prose with headings of a level. It ends with a newline.
func (p Prose) Markdown(place Place, level int) string {
	var out strings.Builder
	indent := "" // of the text of the last item
	for i, b := range p {
		if i > 0 && (b.kind < item || p[i-1].kind < item) {
			out.WriteByte('\n')
		}
		marker := ""
		switch {
		case b.kind == heading:
			marker = strings.Repeat("#", level) + " "
		case b.kind == subItem:
			marker = indent + "- "
		case b.number != "":
			marker = b.number + ". "
		case b.kind == item:
			marker = "- "
		}
		if b.kind == item {
			indent = strings.Repeat(" ", len(marker))
		}
		out.WriteString(marker + place.inertAtStart(b.text) + "\n")
	}
	return out.String()
}

// inertAtStart is [Place.Inert] for the start of a line, where GitLab also obeys commands such as /merge.
func (p Place) inertAtStart(line string) string {
	if command, _, _ := strings.Cut(line, " "); strings.HasPrefix(command, "/") {
		line = "`" + strings.ReplaceAll(command, "`", "'") + "`" + line[len(command):]
	}
	line = p.Inert(line)
	start := strings.TrimSuffix(syntax().blockStart.FindString(line), " ")
	isReference := len(line) > 1 && line[0] == '#' && unicode.IsDigit(rune(line[1]))
	if start == "" || isReference {
		return line
	}
	return line[:len(start)-1] + `\` + line[len(start)-1:]
}

// HTML writes the prose with headings of a level.
func (p Prose) HTML(level int) string {
	var out strings.Builder
	var ends []string // of the lists that are open
	closeTo := func(depth int) {
		for ; len(ends) > depth; ends = ends[:len(ends)-1] {
			out.WriteString("</li>\n" + ends[len(ends)-1] + "\n")
		}
	}
	for _, b := range p {
		depth := min(max(0, int(b.kind-heading)), len(ends)+1)
		closeTo(depth)
		switch text := spansAsHTML(b.text); {
		case b.kind == paragraph:
			out.WriteString("<p>" + text + "</p>\n")
		case b.kind == heading:
			tag := "h" + strconv.Itoa(level)
			out.WriteString("<" + tag + ">" + text + "</" + tag + ">\n")
		case depth == len(ends):
			out.WriteString("</li>\n<li>" + text)
		case b.number != "":
			ends = append(ends, "</ol>")
			out.WriteString(`<ol start="` + b.number + `">` + "\n<li>" + text)
		default:
			ends = append(ends, "</ul>")
			out.WriteString("<ul>\n<li>" + text)
		}
	}
	closeTo(0)
	return out.String()
}

func spansAsHTML(line string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(line, "`")
		code, after, closed := strings.Cut(rest, "`")
		if !closed {
			return out.String() + html.EscapeString(line)
		}
		out.WriteString(html.EscapeString(before) + "<code>" + html.EscapeString(code) + "</code>")
		line = after
	}
}

package story

import (
	"regexp"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/term"
)

var (
	// markup is what a forge may take for more than text: HTML, emphasis, a link, a formula, a mention or a reference.
	markup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[@*~$\\]|<\S|&\S|#\S|[!%^]\w|\]\(|\[[\[^!]|(^|[^\pL\d_])_|_([^\pL\d_]|$)|://|(?i:www\.|\bGH-\d)|:[a-z_+-]+:`)
	})
	// closing is a word after which the name of an issue closes it.
	closing = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(clos|fix|resolv|implement|complet)(e|es|ed|ing|s)?:?( issues?)?$`)
	})
	reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#\d|://|[A-Z][A-Z\d]+-\d|(?i:gh-\d)`) })
)

// inert returns a line of at most some characters as Markdown that is only text. What could be more goes into
// code spans, so that the source stays readable. It must not begin a line, where more signs have a meaning.
func inert(text string, limit int) string {
	var b strings.Builder
	parts := strings.Split(shorten(term.Line(text), limit), "`")
	for i := 0; i < len(parts); i++ {
		prose := parts[i]
		for i+1 < len(parts) && !isSpan(parts, i+1) {
			i++
			prose += "'" + parts[i]
		}
		writeProse(&b, prose)
		if i+1 < len(parts) {
			i++
			writeSpan(&b, parts[i])
		}
	}
	return b.String()
}

// isSpan reports whether a part between backticks can stay a code span. Some forges close an issue even from within one.
func isSpan(parts []string, i int) bool {
	code := parts[i]
	return i+1 < len(parts) && code != "" && code == strings.TrimSpace(code) && (!strings.Contains(code, " ") || !reference().MatchString(code))
}

func writeProse(b *strings.Builder, text string) {
	for i, word := range strings.Split(text, " ") {
		before := b.String()
		if i > 0 {
			b.WriteByte(' ')
		}
		closes := reference().MatchString(word) && closing().MatchString(before[max(0, len(before)-len("implementing issues:")-1):])
		// The sign at a word's end may join what follows.
		if !markup().MatchString(word) && !closes && !strings.HasSuffix(word, "<") || word == "<" && i < strings.Count(text, " ") {
			b.WriteString(word)
			continue
		}
		opened := strings.TrimLeft(word, `("'“`)
		core := strings.TrimRight(opened, `.,;:?!"'”`)
		if !strings.Contains(core, "(") {
			core = strings.TrimRight(core, ").,")
		}
		b.WriteString(word[:len(word)-len(opened)])
		writeSpan(b, core)
		b.WriteString(opened[len(core):])
	}
}

func writeSpan(b *strings.Builder, code string) {
	if strings.HasSuffix(b.String(), "`") { // two spans that touch would be read as another
		b.WriteByte(' ')
	}
	if code != "" {
		b.WriteString("`" + code + "`")
	}
}

// shorten cuts a line between words, if that loses little, and never inside a code span that it can leave out.
func shorten(line string, limit int) string {
	short := clip.Runes(line, limit)
	if short == line {
		return line
	}
	if space := strings.LastIndexByte(line[:len(short)+1], ' '); space > len(short)*2/3 {
		short = short[:space]
	}
	if open := strings.LastIndexByte(short, '`'); strings.Count(short, "`")%2 == 1 && open > 0 {
		short = short[:open]
	}
	return strings.TrimRight(short, " ,;:(") + "…"
}

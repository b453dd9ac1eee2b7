// Package markup writes untrusted text as Markdown or HTML that links, loads and notifies nothing.
package markup

import (
	"regexp"
	"strings"
	"sync"
)

// Place is where Markdown is read.
type Place int

// The places.
const (
	Document Place = iota // a file, a mail or a chat
	Forge                 // a pull request, where a reference notifies people or closes an issue
)

var (
	// liveInDocument is what any reader of Markdown may take for more than text: HTML, emphasis, a link or a mention.
	liveInDocument = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[@*\\]|~\D|<\S|&#?\w+;|\]\(|\[[\[^!]|(^|[^\pL\d_])_|_([^\pL\d_]|$)|://|(?i:www\.)`)
	})
	// liveOnForge adds a formula, an emoji and a reference.
	liveOnForge = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[@*~$\\]|<\S|&\S|#\S|[!%^]\w|\]\(|\[[\[^!]|(^|[^\pL\d_])_|_([^\pL\d_]|$)|://|(?i:www\.|\bGH-\d)|:[a-z_+-]+:`)
	})
	// closing is a word after which the name of an issue closes it.
	closing = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(clos|fix|resolv|implement|complet)(e|es|ed|ing|s)?:?( issues?)?$`)
	})
	reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#\d|://|[A-Z][A-Z\d]+-\d|(?i:gh-\d)`) })
)

// Inert returns a line as Markdown that is only text. What could be more goes into
// code spans, so that the source stays readable. It must not begin a line, where more signs have a meaning.
func (p Place) Inert(line string) string {
	var b strings.Builder
	parts := strings.Split(line, "`")
	for i := 0; i < len(parts); i++ {
		prose := parts[i]
		for i+1 < len(parts) && !isSpan(parts, i+1) {
			i++
			prose += "'" + parts[i]
		}
		p.writeWords(&b, prose)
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

func (p Place) writeWords(b *strings.Builder, text string) {
	for i, word := range strings.Split(text, " ") {
		before := b.String()
		if i > 0 {
			b.WriteByte(' ')
		}
		// The sign at a word's end may join what follows.
		if !p.isLive(word, before) && !strings.HasSuffix(word, "<") || word == "<" && i < strings.Count(text, " ") {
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

func (p Place) isLive(word, before string) bool {
	if p == Document {
		return liveInDocument().MatchString(word)
	}
	closes := reference().MatchString(word) && closing().MatchString(before[max(0, len(before)-len("implementing issues:")-1):])
	return closes || liveOnForge().MatchString(word)
}

func writeSpan(b *strings.Builder, code string) {
	if strings.HasSuffix(b.String(), "`") { // two spans that touch would be read as another
		b.WriteByte(' ')
	}
	if code != "" {
		b.WriteString("`" + code + "`")
	}
}

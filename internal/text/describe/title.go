// Package describe sums up an entry: its title, its categories and the types of its commits.
package describe

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	titleColumns = 72
	// A sentence shorter than this, such as "Thanks!", does not stand alone.
	shortestSentence = 16
	// enoughBytes is as much of a text's first paragraph as a title can need.
	enoughBytes = 1024
)

// Title returns one short line that says what e is about: its own title, or
// else the opening of its text or prompt. A prompt such as "yes, go ahead" gives
// way to what came of it. Title cuts text, so e must already be masked.
func Title(e *entry.Entry) string {
	if title := term.Line(withoutHarness(e.Title)); title != "" {
		return shorten(title)
	}
	var nod string
	for title := range candidates(e) {
		if !isNod(title) {
			return shorten(title)
		}
		nod = cmp.Or(nod, title)
	}
	return shorten(nod)
}

// candidates yields possible titles, best first.
func candidates(e *entry.Entry) iter.Seq[string] {
	return func(yield func(string) bool) {
		if e.Kind == entry.KindCommit && len(e.Commits) > 0 && !yield(term.Line(e.Commits[0].Subject)) {
			return
		}
		for _, text := range slices.Concat([]string{e.Text}, e.Prompts, e.Summary) {
			if !yield(opening(text)) {
				return
			}
		}
		for _, outcome := range outcomes(e) {
			if !yield(term.Line(outcome)) {
				return
			}
		}
	}
}

func outcomes(e *entry.Entry) (lines []string) {
	for _, commit := range e.Commits {
		lines = append(lines, commit.Subject)
	}
	for _, reply := range slices.Backward(e.Replies) {
		lines = append(lines, opening(reply))
	}
	for _, task := range e.Tasks {
		lines = append(lines, task.Subject)
	}
	names := lists.Map(e.Files, func(file entry.File) string { return path.Base(file.Path) })
	lines = append(lines, strings.Join(names, ", "))
	for _, command := range e.Commands {
		lines = append(lines, command.Command)
	}
	return lines
}

// opening returns the first sentence of prose in text, or else its first line of code.
func opening(text string) string {
	var paragraph, code string
	fenced := false
	for line := range strings.Lines(withoutHarness(text)) {
		line = term.Line(beginning(line))
		words, marked := withoutMarkers(line)
		fence := strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1 || strings.HasPrefix(line, "~~~")
		prose := !fence && !fenced && strings.ContainsFunc(words, isWordRune)
		if paragraph != "" && (!prose || marked) {
			break
		}
		switch {
		case fence:
			fenced = !fenced
		case prose:
			paragraph = strings.TrimSpace(paragraph + " " + words)
		default:
			code = cmp.Or(code, line)
		}
		// Only a line that was wrapped goes on in the next.
		complete := marked || len(paragraph) >= shortestSentence && !continues(line)
		if paragraph != "" && complete || len(paragraph) > enoughBytes {
			break
		}
	}
	return cmp.Or(firstSentence(paragraph), code)
}

func beginning(text string) string {
	return strings.ToValidUTF8(clip.Bytes(text, enoughBytes), "")
}

func continues(line string) bool {
	return strings.HasSuffix(line, ",") || term.Columns(line) > titleColumns*3/4
}

// withoutMarkers strips the Markdown around a line, and a client's stand-ins for
// attachments. It reports whether the line is a heading or list item.
func withoutMarkers(line string) (words string, marked bool) {
	for _, standIn := range []string{"[Image #", "[Pasted text #"} {
		for {
			before, inside, _ := strings.Cut(line, standIn)
			_, after, found := strings.Cut(inside, "]")
			if !found {
				break
			}
			line = strings.TrimSpace(before + " " + strings.TrimSpace(after))
		}
	}
	for {
		marker, rest, found := strings.Cut(line, " ")
		number := strings.TrimRight(marker, ".)")
		numbered := len(number) == len(marker)-1 && len(number) <= 2 && strings.Trim(number, "0123456789") == ""
		isMarker := numbered || strings.Trim(marker, "#>") == "" || marker == "-" || marker == "*"
		if !found || !isMarker {
			break
		}
		line, marked = rest, true
	}
	if isEmphasis(line) {
		line = strings.ReplaceAll(line, "**", "")
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(line, "`", "")), " "), marked
}

func firstSentence(text string) string {
	for i, r := range text {
		if i >= shortestSentence && endsSentence(text, i, r) {
			text = text[:i+utf8.RuneLen(r)]
			break
		}
	}
	if strings.HasSuffix(text, "..") || strings.HasSuffix(text, " .") {
		return text
	}
	return strings.TrimRight(text, ".。:, ")
}

// endsSentence reports whether r, at i, is a full stop, and not the dot of "e.g." or "git add .".
func endsSentence(text string, i int, r rune) bool {
	if !strings.ContainsRune(".?!", r) {
		return r == '。'
	}
	before, after := text[:i], text[i+1:]
	switch strings.ToLower(strings.TrimLeft(before[strings.LastIndexByte(before, ' ')+1:], "(")) {
	case "", ".", "e.g", "i.e", "vs", "cf", "approx", "dr", "mr", "mrs", "ms":
		return false
	}
	return strings.HasPrefix(after, " ")
}

// isNod reports whether a line only agrees, thanks or asks to go on.
func isNod(line string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(line), func(r rune) bool { return !isWordRune(r) }) {
		switch word {
		case "y", "yes", "yeah", "yep", "ok", "okay", "sure", "please", "go", "ahead", "on", "do", "it", "that",
			"continue", "proceed", "keep", "going", "next", "again", "try", "retry", "thanks", "thank", "you", "good",
			"great", "sounds", "looks", "lgtm", "done",
			"네", "예", "응", "그래", "좋아", "좋아요", "ㅇㅇ", "계속", "계속해", "계속해줘", "진행", "진행해", "진행해줘", "해줘", "고마워":
		default:
			return false
		}
	}
	return true
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// shorten cuts a long title, between words if that loses little.
func shorten(title string) string {
	short := term.Truncate(title, titleColumns)
	if short == title {
		return title
	}
	short = strings.TrimSuffix(short, "…")
	if space := strings.LastIndexByte(title[:len(short)+1], ' '); space > len(short)*2/3 {
		short = short[:space]
	}
	return strings.TrimRight(short, " ,;:") + "…"
}

// isEmphasis tells bold words from a mask, a glob, Python's **kwargs and a power.
func isEmphasis(line string) bool {
	parts := strings.Split(line, "**")
	if len(parts) != 3 || strings.Contains(line, "***") || strings.Contains(line, "**/") || strings.Contains(line, "/**") {
		return false
	}
	before, inside, after := parts[0], parts[1], parts[2]
	endsWord := after == "" || strings.ContainsAny(after[:1], " .,:;")
	return before == "" || strings.HasSuffix(before, " ") && inside == strings.TrimSpace(inside) && endsWord
}

// Leans reports whether e's prompt has no point of its own, so that the turn before it matters.
func Leans(e *entry.Entry) bool { return len(e.Prompts) > 0 && isNod(opening(e.Prompts[0])) }

// TitleAfter is the title that e's words give it, whatever title it has. Previous may be nil.
func TitleAfter(e, _ *entry.Entry) string {
	untitled := *e
	untitled.Title = ""
	return Title(&untitled)
}

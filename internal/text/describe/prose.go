package describe

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/term"
)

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
		case words != "":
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

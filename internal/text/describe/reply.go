package describe

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	// An agent concludes in the first lines of a reply, and makes its offer in the last.
	concludingLines = 8
	offeringLines   = 3
)

// proseLines yields the lines of a reply that are neither blank nor code.
func proseLines(reply string) iter.Seq[string] {
	return func(yield func(string) bool) {
		fenced := false
		for line := range strings.Lines(reply) {
			trimmed := strings.TrimSpace(line)
			if hasPrefix(trimmed, "```", "~~~") {
				fenced = !fenced
			} else if !fenced && trimmed != "" && !yield(beginning(line)) {
				return
			}
		}
	}
}

// plain is a line of a reply without its Markdown.
func plain(line string) string {
	words, _ := withoutMarkers(term.Line(line))
	if strings.Count(words, "**")%2 == 0 && !strings.Contains(words, "***") && !strings.Contains(words, "**/") {
		words = strings.ReplaceAll(words, "**", "")
	}
	return strings.ReplaceAll(words, "’", "'")
}

// conclusion returns the first sentence in which a reply says what was done or found, or "".
func conclusion(reply string) string {
	read := 0
	for line := range proseLines(reply) {
		read++
		if read > concludingLines {
			break
		}
		for _, sentence := range sentences(plain(line)) {
			sentence = withoutPreamble(sentence)
			_, leadsIn := cutAny(sentence, "Here's ", "Here is ", "Here are ", "|", "http")
			if !leadsIn && !isNarration(sentence) && !isStock(sentence) && !strings.HasSuffix(sentence, "?") {
				return cmp.Or(deed(sentence), capital(strings.TrimRight(sentence, ".!。: ")))
			}
		}
	}
	return ""
}

// withoutPreamble drops a "Done — " or "You're right, " from a sentence.
func withoutPreamble(sentence string) string {
	for _, joint := range []string{" — ", " – ", " - ", "—", ": ", ", "} {
		head, rest, found := strings.Cut(sentence, joint)
		if found && isStock(head) {
			return withoutPreamble(strings.TrimSpace(rest))
		}
	}
	return strings.TrimLeft(sentence, "✅✓🎉 ")
}

// offer returns what a reply, near its end, offers or proposes to do, or "".
func offer(reply string) string {
	lines := slices.Collect(proseLines(reply))
	for _, line := range slices.Backward(lines[max(len(lines)-offeringLines, 0):]) {
		for _, sentence := range slices.Backward(sentences(plain(line))) {
			if offered := offeredIn(sentence); hasPoint(offered) && !isStock(offered) {
				return capital(offered)
			}
		}
	}
	return ""
}

func offeredIn(sentence string) string {
	sentence = strings.TrimRight(sentence, ".?!。: ")
	for _, ending := range []string{"해 드릴까요", "해드릴까요", "할까요", "하시겠습니까", "하시겠어요"} {
		if stem, ok := strings.CutSuffix(sentence, ending); ok {
			return stem
		}
	}
	for start := range len(sentence) {
		if start > 0 && sentence[start-1] != ' ' {
			continue
		}
		rest, ok := cutAny(sentence[start:],
			"want me to ", "like me to ", "shall I ", "should I ", "shall we ", "should we ", "can I ", "may I ", "I can ", "I could ", "we could ",
			"we should ", "I'll ", "I'm going to ", "I suggest ", "I'd suggest ", "I recommend ", "I'd recommend ", "I propose: ", "I propose ",
			"fix is to ", "fix would be to ", "option is to ", "solution is to ", "step is to ", "step would be to ", "happy to ")
		if !ok {
			continue
		}
		rest, _ = cutAny(rest, "go ahead and ", "also ", "now ", "we ", "to ")
		if _, observes := cutAny(rest, "see ", "confirm ", "tell ", "wait", "help "); observes {
			return ""
		}
		for _, ending := range []string{" if you'd like", " if you want", " if you like", " for you", " as well", " too", " now", ","} {
			rest = strings.TrimSuffix(rest, ending)
		}
		return rest
	}
	return ""
}

// alternatives splits "rebase it, or squash it".
func alternatives(offered string) []string {
	var all []string
	for part := range strings.SplitSeq(offered, " or ") {
		all = append(all, capital(strings.TrimSuffix(cmp.Or(offeredIn(part), part), ",")))
	}
	return all
}

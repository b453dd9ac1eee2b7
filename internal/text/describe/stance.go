package describe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/term"
)

// Gist returns the first sentences in which a prompt says what it wants, without what was pasted into it, or "" if it has no point.
func Gist(prompt string) string {
	const enough = 120 // bytes; a sentence that begins before is kept whole
	asked := request(prompt)
	if !hasPoint(asked) {
		return ""
	}
	text := withoutHarness(prompt)
	if _, isPlan := cutPlan(text); isPlan {
		return asked
	}
	for line := range proseLines(text) {
		bare, _ := withoutMarkers(term.Line(line))
		if !strings.Contains(bare, asked) {
			continue
		}
		words, _ := keepingCode(term.Line(line))
		gist := ""
		for _, sentence := range sentences(words) {
			if len(gist) < enough && (gist != "" || hasPoint(sentence) || corrects(sentence)) {
				gist += " " + sentence
			}
		}
		return cmp.Or(strings.Trim(gist, " :"), asked)
	}
	return asked
}

// HasPoint reports whether a line says what it is about, unlike assent, praise or "Done.".
func HasPoint(line string) bool { return hasPoint(line) && !isStock(line) }

// Conclusion returns the first sentence in which a reply says what was done or found, or "".
func Conclusion(reply string) string { return conclusion(reply) }

// PlanTitle returns what a plan is about, or "".
func PlanTitle(plan string) string { return cmp.Or(planHeading(plan), conclusion(plan)) }

// hasPhrase reports whether a line has any of some phrases, which are parted by commas, as whole words.
func hasPhrase(words []string, phrases string) bool {
	line := " " + strings.Join(words, " ") + " "
	return slices.ContainsFunc(strings.Split(phrases, ","), func(phrase string) bool { return strings.Contains(line, " "+strings.TrimSpace(phrase)+" ") })
}

func hasAny(line string, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(line, sign) })
}

// ownWords is the start of what a user wrote in a prompt.
func ownWords(prompt string) string { return cmp.Or(Gist(prompt), request(prompt)) }

// Corrects reports whether a prompt turns down or redirects what the agent did or proposed.
func Corrects(prompt string) bool { return corrects(ownWords(prompt)) || Undoes(prompt) }

func corrects(line string) bool {
	words := wordsOf(line)
	if len(words) == 0 {
		return false
	}
	saysNo := words[0] == "no" && (len(words) == 1 || hasAny(line[:min(len(line), len("no —"))], ",", ".", "!", "-", "—"))
	return saysNo || hasPhrase(words[:1], "nope, nah, not, actually, wait, stop, wrong, never, leave, 아니, 아니요, 아니야, 아뇨") ||
		hasPhrase(words[:min(len(words), 3)], "dont, do not") && !hasPhrase(words, "i dont, why dont, i do not, dont forget") ||
		hasPhrase(words[:min(len(words), 4)], "but") || // "yes, but …"
		hasPhrase(wordsOf(firstSentence(line)), "instead, id rather, would rather, shouldnt, should not, must not, thats wrong, thats not, not what i, i meant, i said, dont want, dont like, no need") ||
		hasAny(line, "말고", "대신", "하지 마")
}

// Undoes reports whether a prompt asks to take back what was done.
func Undoes(prompt string) bool {
	line := ownWords(prompt)
	words := wordsOf(line)
	takesBack := hasPhrase(words, `revert, undo that, undo it, undo this, undo the, undo all, undo your, roll back, rollback, roll it back, roll that back, back out,
		back that out, back it out, go back to, put it back, scrap, ditch, drop that, drop it, remove that, remove it, take that out, take it out,
		throw that away, throw it away, forget it, forget that, never mind, start over`)
	isBare := len(words) > 0 && words[0] == "undo"
	return (takesBack || isBare) && !hasPhrase(words, "dont revert, do not revert, dont undo, do not undo") || hasAny(line, "되돌", "롤백", "원래대로", "취소해")
}

// IsChore reports whether a short request or offer is about handling the work, as by committing it, and not about what it does.
func IsChore(line string) bool {
	const chores = `commit commits push pushing amend rebase squash merge stage open create pr pull request draft branch main master origin onto against
		run rerun tests test lint linter build checks ci format formatter suite then message 커밋 푸시`
	words := wordsOf(line)
	said := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return roleOf(word) == filler || roleOf(word) == assent })
	if len(said) > 0 && said[0] == "commit" && hasPhrase(words, "commit it, commit this, commit that, commit these, commit everything, commit and") {
		return true
	}
	return !slices.ContainsFunc(words, func(word string) bool {
		return roleOf(word) == content && !slices.Contains(strings.Fields(chores), stemOf(word))
	})
}

// IsSuggestion reports whether an agent only says what might be done.
func IsSuggestion(sentence string) bool {
	return hasPhrase(wordsOf(sentence), "we could, i could, you could, i would, we can, i can, you can, you may want, you might want, id suggest, id recommend")
}

// TellsOfAttempt reports whether an agent says that it tried something and gave it up.
func TellsOfAttempt(passage string) bool {
	words := wordsOf(passage)
	return hasPhrase(words, "i tried, i first tried, i initially, i also tried, my first attempt, first attempt was") &&
		hasPhrase(words, "reverted, dropped, abandoned, backed, switched, instead, removed it, gave up, rolled")
}

// OpenQuestion returns the question with which a reply ends, if it asks for more than a yes, or "".
func OpenQuestion(reply string) string {
	lines := slices.Collect(proseLines(reply))
	if len(lines) == 0 {
		return ""
	}
	words, _ := keepingCode(term.Line(lines[len(lines)-1]))
	all := sentences(words)
	if len(all) == 0 {
		return ""
	}
	last := all[len(all)-1]
	_, isOpen := cutAny(last, "Which ", "What ", "Where ", "When ", "Who ", "How ")
	isVague := hasPhrase(wordsOf(last), "you like, you think, else, next, help, you prefer, which one")
	if strings.HasSuffix(last, "?") && (isOpen && !isVague || strings.Contains(last, " or ")) && HasPoint(last) {
		return last
	}
	return ""
}

package describe

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/failure"
	"github.com/git-diary/git-diary/internal/text/term"
)

// request returns the sentence in which a prompt says what it wants. It may have no point, or be "".
func request(prompt string) string {
	text := withoutHarness(prompt)
	if plan, ok := cutPlan(text); ok {
		return cmp.Or(planHeading(plan), conclusion(plan))
	}
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	opens := opening(text)
	switch {
	case rest != "" && isPasted(first):
		return closingRequest(rest)
	case rest != "" && introducesPaste(first):
		return cmp.Or(closingRequest(rest), requestIn(opens))
	case hasPoint(opens):
		return opens
	}
	words, _ := withoutMarkers(term.Line(beginning(first)))
	for _, sentence := range sentences(words) {
		if hasPoint(sentence) {
			return firstSentence(sentence)
		}
	}
	if next := opening(rest); hasPoint(next) && !isPasted(next) && !strings.Contains(rest, "```") {
		return next
	}
	return cmp.Or(closingRequest(rest), opens)
}

// cutPlan returns the plan that a client puts in the first prompt of a cleared session.
func cutPlan(text string) (string, bool) {
	plan, ok := cutAny(text, "Implement the following plan:", "Please implement this plan:")
	return strings.TrimSpace(plan), ok
}

// isPasted reports whether a line begins a log, a diff, data or a review, and so is not the user's own.
func isPasted(line string) bool {
	line = term.Line(beginning(line))
	if line == "" || hasPrefix(line, "[Image #", "[Pasted text #") {
		return false
	}
	if hasPrefix(line, "$ ", "> ", "❯ ", "{", "[", "diff --git", "--- ", "+++ ", "@@ ", "===", "Traceback (", "Uncaught ", "npm ", "goroutine ") {
		return true
	}
	isTime := unicode.IsDigit(rune(line[0])) && strings.Count(line[:min(len(line), len("2006-01-02 15:04:05"))], ":") == 2
	words := wordsOf(line)
	isReview := line[0] == '#' && len(words) <= 4 && slices.ContainsFunc(words, namesPaste) || slices.Index(words, "commented") == 1
	return isTime || isReview || failure.Read(line).Shown()
}

func namesPaste(word string) bool {
	return slices.Contains([]string{"review", "comments", "feedback", "findings", "error", "errors", "log", "logs", "output", "trace"}, word)
}

// introducesPaste recognises "Here's the review:".
func introducesPaste(line string) bool {
	words := wordsOf(beginning(line))
	hasTopic := slices.ContainsFunc(words, func(word string) bool {
		return roleOf(word) == content && !namesPaste(word) && !slices.Contains([]string{"getting", "get", "from", "pr", "code", "ci"}, word)
	})
	return strings.HasSuffix(strings.TrimSpace(line), ":") && !hasTopic
}

// requestIn keeps the introduction to a paste only if it asks for something.
func requestIn(introduction string) string {
	if slices.ContainsFunc(wordsOf(introduction), func(word string) bool { return roleOf(word) == order && !namesPaste(word) }) {
		return introduction
	}
	return ""
}

// closingRequest returns what the user wrote below a paste, or "".
func closingRequest(text string) string {
	text = strings.TrimRight(text, " \t\r\n")
	line := text[strings.LastIndexByte(text, '\n')+1:]
	if line == "" || line[0] == ' ' || line[0] == '\t' || len(line) > enoughBytes || isPasted(line) {
		return ""
	}
	words, marked := withoutMarkers(term.Line(line))
	if marked || !isProse(words) {
		return ""
	}
	return firstSentence(words)
}

// isProse tells a person's words from a program's, which have many signs and numbers.
func isProse(line string) bool {
	fields := strings.Fields(line)
	plain := 0
	for _, field := range fields {
		if !strings.ContainsFunc(strings.TrimRight(field, ".,?!"), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' && r != '’' }) {
			plain++
		}
	}
	return plain >= 2 && plain*3 >= len(fields)*2
}

// pasted returns the gist of a prompt that may be nothing but a paste.
func pasted(prompt string) string {
	text := withoutHarness(prompt)
	if report := failure.Read(text); report.Shown() {
		return report.Line()
	}
	return opening(text)
}

// planIn returns the heading of the last plan among a turn's replies, or "".
func planIn(e *entry.Entry) string {
	for _, reply := range slices.Backward(e.Replies) {
		reply = strings.TrimSpace(strings.TrimPrefix(reply, "<proposed_plan>"))
		first, _, _ := strings.Cut(beginning(reply), "\n")
		isPlan := strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "#") && slices.Contains(wordsOf(first), "plan")
		if isPlan && planHeading(reply) != "" {
			return planHeading(reply)
		}
	}
	return ""
}

// planHeading returns a plan's first heading without the word for a plan, or "" if that leaves nothing.
func planHeading(plan string) string {
	first, _, _ := strings.Cut(beginning(plan), "\n")
	if !strings.HasPrefix(first, "#") {
		return ""
	}
	heading, _ := withoutMarkers(term.Line(first))
	for _, name := range []string{"Implementation Plan", "Plan", "구현 계획", "계획"} {
		rest, _ := cutAny(heading, name+":", name+" —", name+" –", name+" - ", name+" for ", name+" to ")
		heading = strings.TrimSpace(rest)
	}
	for _, name := range []string{"Implementation Plan", "implementation plan", "- Plan", "— Plan"} {
		heading = strings.TrimRight(strings.TrimSuffix(heading, name), " :-—–")
	}
	if isStock(heading) {
		return ""
	}
	return capital(heading)
}

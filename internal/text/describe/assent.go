package describe

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Asked returns the prompt in which a turn says what it is about, without what a client wrote around it.
// It is "" for a turn that only answers the one before, as with "yes", "2, but keep it small" or "go on".
func Asked(e *entry.Entry) string {
	for i, prompt := range e.Prompts {
		own := strings.TrimSpace(withoutHarness(prompt))
		if i == 0 && !answers(prompt) && own != "" {
			return own
		}
		// A later prompt may be the answer to a question, or a remark on the side.
		const fewestWords = 5
		if i > 0 && !answers(prompt) && len(wordsOf(beginning(own))) >= fewestWords && !isAnswerIn(e, prompt) {
			return own
		}
	}
	return ""
}

func isAnswerIn(e *entry.Entry, prompt string) bool {
	return slices.ContainsFunc(e.Steps, func(s entry.Step) bool { return s.Type == entry.StepQuestion && s.Answer == prompt })
}

// Answers reports whether a turn begins with an answer to the one before, and so takes its point from that.
func Answers(e *entry.Entry) bool { return len(e.Prompts) > 0 && answers(e.Prompts[0]) }

func answers(prompt string) bool {
	if said := readOpening(prompt); said.agrees || len(said.choices) > 0 {
		return true
	}
	own := strings.TrimSpace(withoutHarness(prompt))
	isPaste := strings.Contains(own, "\n") && hasPoint(pasted(own)) || isPasted(own)
	return !hasPoint(request(prompt)) && !isPaste && !strings.HasPrefix(own, "/")
}

// readOpening is [readAnswer] for a whole prompt, and also understands "yes, but keep the old name".
func readOpening(prompt string) answer {
	if said := readAnswer(request(prompt)); said.agrees || said.orders || len(said.choices) > 0 {
		return said
	}
	first, _, _ := strings.Cut(beginning(strings.TrimSpace(withoutHarness(prompt))), "\n")
	first = strings.ToLower(term.Line(first))
	for _, joint := range []string{" but ", " and ", ". also ", ", just ", ", only "} {
		if head, _, found := strings.Cut(first, joint); found && !hasPoint(head) && opensWithYes(head) {
			return readBare(head)
		}
	}
	return answer{}
}

func opensWithYes(line string) bool {
	words := wordsOf(line)
	return len(words) > 0 && slices.Contains(strings.Fields("y yes yeah yep yup sure ok okay go sounds agreed lgtm 네 응"), words[0])
}

// Assent is what a turn took up from the reply before it.
type Assent struct {
	Taken  string   // an offer, a plan's heading or the items of a menu; "" if nothing was
	Passed []string // the items that were not chosen
}

// AssentTo returns what a turn's first prompt agreed to, or chose, in the previous turn.
func AssentTo(e, previous *entry.Entry) (a Assent) {
	if len(e.Prompts) == 0 {
		return a
	}
	said := readOpening(e.Prompts[0])
	taken := said.refersTo(previous)
	if i := slices.IndexFunc(taken, hasPoint); i >= 0 {
		a.Taken = term.Line(taken[i])
	}
	options := said.options(LastReply(previous))
	isTaken := func(option string) bool {
		return option == a.Taken || slices.Contains(strings.Split(a.Taken, "; "), option)
	}
	if slices.ContainsFunc(options, isTaken) {
		a.Passed = slices.DeleteFunc(options, isTaken)
	}
	return a
}

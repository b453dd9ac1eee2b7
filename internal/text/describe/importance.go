package describe

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// Importance says whether an entry is one that people come back for.
type Importance uint8

// The importances. A turn that [Advises], and one that then [TakesUp], settle a matter between them.
const (
	Ordinary Importance = iota
	Chore               // it only handles other work: commits, formats or renames it
	Advises             // it changes nothing
	TakesUp             // it makes a change at a word, and so what was proposed
	Settles             // it makes a decision or a fix, or says why
)

// ImportanceOf takes an entry that has its title and categories, and apart from it its steps.
func ImportanceOf(e *entry.Entry, steps []entry.Step) Importance {
	const fewWords = 5
	ask := ""
	if len(e.Prompts) > 0 {
		ask = request(e.Prompts[0])
	}
	reply := strings.ToLower(beginning(LastReply(e)))
	switch {
	case e.Kind == entry.KindNote || decides(reply) || decides(strings.ToLower(ask)) || Plan(e) != "":
		return Settles
	case slices.ContainsFunc(steps, func(s entry.Step) bool { return s.Type == entry.StepPlan || s.Answer != "" }):
		return Settles
	case isUpkeep(e.Title) || isUpkeep(ask) || handlesWork(ask) && len(e.Files) == 0:
		return Chore
	case len(e.Files) > 0 && len(e.Prompts) > 0 && (Answers(e) || len(wordsOf(beginning(e.Prompts[0]))) <= fewWords):
		return TakesUp
	case len(e.Files)+len(e.Commits) > 0 && slices.Index(e.Categories, "bugfix") == 0:
		return Settles
	case len(e.Files)+len(e.Commands) > 0 && GivesReason(reply):
		return Settles
	case len(e.Files) == 0 && reply != "":
		return Advises
	}
	return Ordinary
}

func decides(text string) bool {
	return hasAny(text, "decided", "decision:", "we'll use", "let's use", "go with", "going with", "went with", "settled on", "i chose", "i recommend", "i'd use",
		"root cause", "the cause", "caused by", "the fix", "the problem was", "the problem is", "the bug was", "trade-off", "tradeoff",
		"결정", "원인은", "기로 했")
}

// handlesWork reports whether a request begins by naming git or a check, as "commit the coupon change" does.
func handlesWork(ask string) bool {
	words := withoutPoliteness(wordsOf(ask))
	const verbs = "commit, push, amend, rebase, squash, merge, stage, tag, run, rerun, open a pr, open the pr, create a pr, open a pull, create a pull"
	return hasPhrase(words[:min(len(words), 3)], verbs) || hasAny(ask, "커밋", "푸시")
}

func isUpkeep(line string) bool {
	if slices.Contains([]string{"chore", "style", "build", "ci", "docs"}, CommitType(line)) {
		return true
	}
	words := withoutPoliteness(wordsOf(line))
	return hasPhrase(words[:min(len(words), 1)], upkeepVerbs) || namesUpkeep(line, words)
}

const upkeepVerbs = `rename, renamed, bump, bumped, format, formatted, reformat, tidy, tidied, clean, cleaned, reword, reorder, sort,
	commit, committed, push, pushed, rebase, rebased`

func namesUpkeep(line string, words []string) bool {
	const objects = "typo, typos, changelog, release notes, lint, linter, gofmt, prettier, eslint, whitespace, formatting, unused, imports, lockfile, " +
		"docstring, docstrings, dead code"
	return hasPhrase(words, objects) || hasAny(line, "오타", "린트", "이름 변경")
}

// AsksForChore reports whether a question is itself about one, as "when did we bump redis?" is.
func AsksForChore(question string) bool {
	words := wordsOf(question)
	return hasPhrase(words, "rename, renamed, bump, bumped, reformat, reformatted, rebase, rebased, clean up, cleaned up, cleanup") || namesUpkeep(question, words)
}

func withoutPoliteness(words []string) []string {
	for len(words) > 1 && (roleOf(words[0]) == filler || roleOf(words[0]) == assent) {
		words = words[1:]
	}
	return words
}

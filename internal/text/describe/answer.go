package describe

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// answer is what a short prompt says to the reply before it.
type answer struct {
	choices     []int // see [placeOf]
	lettered    bool  // they are named by letter
	agrees      bool
	orders      bool
	recommended bool // it takes whichever item the agent recommended
}

// readAnswer understands a prompt that has no point, or that makes a choice and then adds a wish: "the second, but keep it small".
func readAnswer(line string) answer {
	if !hasPoint(line) {
		return readBare(line)
	}
	for _, joint := range []string{" but ", ", and ", " and also ", ". ", " - "} {
		if head, _, found := strings.Cut(line, joint); found && !hasPoint(head) {
			a := readBare(head)
			return answer{choices: a.choices, lettered: a.lettered}
		}
	}
	return answer{}
}

func readBare(line string) (a answer) {
	if strings.HasPrefix(line, "/") {
		return answer{}
	}
	words := wordsOf(line)
	a.agrees = len(words) == 0 && strings.ContainsAny(line, "👍👌✅")
	for i, word := range words {
		role := roleOf(word)
		corrects := i == 0 && word == "no" // "no, the second"
		if role == refusal && !corrects {
			return answer{}
		}
		a.agrees, a.orders = a.agrees || role == assent && words[0] != "no", a.orders || role == order
		a.recommended = a.recommended || strings.HasPrefix(word, "recommend")
		if isChoice(words, i) {
			a.choices, a.lettered = append(a.choices, placeOf(word)), len(word) == 1 && word[0] >= 'a'
		}
	}
	return a
}

// isChoice tells "fix 2" and "the last one" from "fix these 2", "commit first" and "undo the last change".
func isChoice(words []string, i int) bool {
	padded := slices.Concat([]string{""}, words, []string{""})
	before, word, after := padded[i], words[i], padded[i+2]
	isAmong := func(word string, list ...string) bool { return slices.Contains(list, word) }
	switch {
	case placeOf(word) == 0:
		return false
	case isAmong(before, "option", "number", "approach"), len(words) == 1:
		return true
	case isAmong(word, "one", "two", "three", "four"), isAmong(before, "all", "these", "those"):
		return false
	case word == "a":
		return isAmong(after, "", "and", "please", "is", "sounds")
	}
	aboutGit := slices.ContainsFunc(words[:i], func(word string) bool { return isAmong(word, "commit", "push", "amend", "undo", "revert") })
	return !aboutGit && !isAmong(after, "commit", "errors", "issues", "changes", "options")
}

// refersTo returns what an answer chose or agreed to.
func (a answer) refersTo(previous *entry.Entry) []string {
	switch {
	case len(a.choices) > 0:
		return []string{a.chosen(LastReply(previous))}
	case a.agrees && !a.orders:
		return a.agreedTo(previous)
	}
	return nil
}

// mayReferTo is for an answer such as "fix it" or "continue", where the outcome says nothing.
func (a answer) mayReferTo(previous *entry.Entry) []string {
	if !a.agrees && !a.orders {
		return nil
	}
	var earlier []string
	if a.agrees {
		earlier = a.agreedTo(previous)
	}
	if len(previous.Prompts) > 0 {
		earlier = append(earlier, request(previous.Prompts[0]))
	}
	return earlier
}

func (a answer) agreedTo(previous *entry.Entry) []string {
	reply := LastReply(previous)
	var titles []string
	if len(previous.Files) == 0 { // or else the plan has been carried out
		titles = append(titles, planIn(previous))
	}
	offered := offer(reply)
	if len(alternatives(offered)) == 1 && !a.recommended {
		titles = append(titles, offered)
	}
	items := menu(reply, false)
	for _, item := range items {
		if item.recommended || len(items) == 1 && item.label != 0 {
			titles = append(titles, item.text)
		}
	}
	if a.recommended {
		titles = append(titles, offered)
	}
	return titles
}

// options returns what a reply gives to choose from.
func (a answer) options(reply string) []string {
	items := menu(reply, a.lettered)
	isNumbered := len(items) > 0 && items[0].label != 0
	if either := alternatives(offer(reply)); len(either) > 1 && !isNumbered {
		return either
	}
	return lists.Map(items, func(it item) string { return it.text })
}

func (a answer) chosen(reply string) string {
	items := a.options(reply)
	var texts []string
	for _, place := range a.choices {
		if place == lastPlace {
			place = len(items)
		}
		if place < 1 || place > len(items) {
			return ""
		}
		texts = append(texts, items[place-1])
	}
	return strings.Join(slices.Compact(texts), "; ")
}

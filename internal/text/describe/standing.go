package describe

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Standing says how well a turn's title could name a whole session.
type Standing int

// The standings, worst first.
const (
	Routine   Standing = iota // a greeting or a chore, with which any session may begin
	Dependent                 // it needs what came before, or is a command's name
	Standalone
)

// routine holds the words of greetings, of looking around, and of chores.
var routine = sync.OnceValue(func() map[string]bool {
	const words = `hello morning afternoon evening today yesterday help assist how doing going anything something else need ask tell know
		read look familiar familiarize yourself get started start begin understand explore catch speed around over through codebase code repo repository
		project readme md instructions docs context where were left off last latest recent previous session conversation state current currently
		git status pull fetch rebase merge checkout switch branch branches main master origin upstream remote stash log diff commits pr open create new
		run rerun running ran lint linter linting format fmt suite check ci
		at from into onto about which whats why who any anyone every some more than because while without am does did if when before after first
		clear exit quit back
		안녕 안녕하세요 테스트 실행 돌려 상태 확인 브랜치 코드 읽어 프로젝트 파악`
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
})

// Topics returns the words that tell a line from others, each cut so that its forms are one.
func Topics(line string) (topics []string) {
	const stem = 5
	for _, word := range wordsOf(strings.ReplaceAll(line, "_", " ")) {
		isShort := len(word) < 3 || strings.Trim(word, "0123456789") == ""
		if isShort || roleOf(word) != content || routine()[word] || routine()[stemOf(word)] {
			continue
		}
		word = strings.TrimSuffix(stemOf(word), "s")
		if len(word) > stem && word[stem] < utf8.RuneSelf {
			word = word[:stem]
		}
		topics = append(topics, word)
	}
	return topics
}

// StandingOf judges a turn's title.
func StandingOf(title string) Standing {
	namesIssue := strings.Contains(title, " #") || strings.Contains(title, "://")
	switch {
	case isRoutine(title) && !namesIssue:
		return Routine
	case NamesNothing(title) || goesOn(title):
		return Dependent
	}
	return Standalone
}

// NamesNothing reports whether a title is a command or a skill, or only points at something pasted: "it fails with this".
func NamesNothing(title string) bool {
	isCommand := hasPrefix(title, "/", "!", "$") && !strings.Contains(strings.Fields(title)[0][1:], "/")
	words := wordsOf(title)
	return isCommand || len(words) <= 6 && slices.ContainsFunc(words, func(word string) bool { return word == "this" || word == "these" || word == "that" })
}

// isRoutine overlooks whom a greeting names, and an agent's instructions, as in "read AGENTS.md".
func isRoutine(line string) bool {
	fields := slices.DeleteFunc(strings.Fields(line), func(field string) bool {
		name, _, isMarkdown := strings.Cut(field, ".md")
		return isMarkdown && name == strings.ToUpper(name)
	})
	topics := Topics(strings.Join(fields, " "))
	greets := hasPrefix(strings.Join(wordsOf(line), " "), "hi ", "hey ", "hello ", "good morning ", "morning ")
	return len(topics) == 0 || greets && len(topics) == 1
}

// goesOn reports whether a line opens as a remark on something that was said.
func goesOn(line string) bool {
	words := wordsOf(line)
	opening := strings.Join(words[:min(len(words), 3)], " ") + " "
	return hasPrefix(opening, "also ", "and ", "but ", "or ", "wait ", "no ", "nope ", "yes ", "yeah ", "sure ", "actually ", "instead ", "still ", "same ",
		"hmm ", "oops ", "sorry ", "thanks ", "ok and ", "ok but ", "what about ", "how about ", "id rather ", "that ", "thats ", "it ", "its ",
		"does that ", "is that ", "그리고 ", "아니 ", "근데 ")
}

package describe

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/failure"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// keywordText joins, in lower case, all that is searched for a user's own keywords.
func keywordText(e *entry.Entry) string {
	commands := lists.Map(e.Commands, func(command entry.Command) string { return command.Command })
	parts := slices.Concat(notes(e), lists.Map(e.Prompts, withoutHarness), commands)
	return strings.ToLower(strings.Join(parts, "\n"))
}

// notes are what an entry says of work that has been done.
func notes(e *entry.Entry) []string {
	parts := append([]string{e.Text}, e.Summary...)
	if e.Kind == entry.KindCommit && e.Text == "" && len(e.Commits) > 0 {
		parts = append(parts, e.Commits[0].Subject)
	}
	return parts
}

// intent joins, in lower case, the words that say what kind of work an entry is. What is run along
// the way says nothing: any turn may run the tests, a formatter, a build or git.
func intent(e *entry.Entry) string {
	var words []string
	for _, note := range notes(e) {
		words = appendIntent(words, note, true)
	}
	for _, prompt := range e.Prompts {
		words = appendIntent(words, ownPart(prompt), false)
	}
	if Leans(e) {
		outcome := cmp.Or(outcomes(e)...)
		words = appendIntent(words, outcome, CommitType(outcome) != "")
	}
	if slices.ContainsFunc(e.Commands, configures) {
		words = append(words, "install")
	}
	return strings.Join(words, " ")
}

// ownPart is a prompt without what was pasted into it. A plan is known by its heading, since each one has a part on tests and docs.
func ownPart(prompt string) string {
	text := withoutHarness(prompt)
	if _, isPlan := cutPlan(text); isPlan {
		return request(prompt)
	}
	if !strings.Contains(text, "\n") {
		return text
	}
	var own strings.Builder
	if failure.Read(text).Shown() {
		own.WriteString("error\n")
	}
	for line := range strings.Lines(text) {
		if !isPasted(line) {
			own.WriteString(line)
		}
	}
	return own.String()
}

// clauseMarker puts a comma between clauses, and drops phrases that only look like a kind of work.
var clauseMarker = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(" and ", ",", " then ", ",", ". ", ",", "git add", "git", "--fix", "", "review comment", "", "pr comment", "", "make clean", "")
})

// appendIntent adds the words of a text. Unless it tells of work done, tests count only where it asks to write them.
func appendIntent(words []string, text string, done bool) []string {
	text = clauseMarker().Replace(strings.ToLower(text))
	for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;!?\n", r) }) {
		all := wordsOf(clause)
		if run := slices.IndexFunc(all, saysRun); run >= 0 && !slices.ContainsFunc(all[:run], func(word string) bool { return roleOf(word) == content }) {
			all = all[:run]
		}
		for i, word := range all {
			if !namesTests(word) || asksForTests(all, i) || done && !slices.ContainsFunc(all, saysResult) {
				words = append(words, word)
			}
		}
	}
	return words
}

func namesTests(word string) bool { return hasPrefix(word, "test", "assert", "테스트") }

func saysRun(word string) bool { return word == "run" || word == "rerun" || word == "ran" }

func saysResult(word string) bool {
	return saysRun(word) || hasPrefix(word, "running", "pass", "green", "통과", "실행", "돌려")
}

// asksForTests reports whether the words around one for tests speak of writing them.
func asksForTests(clause []string, i int) bool {
	const reach = 4
	before, after := clause[max(i-reach, 0):i], clause[i+1:min(i+reach, len(clause))]
	if slices.ContainsFunc(before, saysResult) || slices.ContainsFunc(after, saysResult) {
		return false
	}
	writes := func(word string) bool {
		return hasPrefix(word, "add", "writ", "wrote", "creat", "cover", "need", "missing", "more", "updat", "extend", "rewrit", "refactor", "flaky",
			"fix", "regression", "unit") && !hasPrefix(word, "address")
	}
	followsKorean := slices.ContainsFunc(after, func(word string) bool { return hasPrefix(word, "추가", "작성", "만들", "수정", "보강") })
	isOfSomething := len(after) > 0 && slices.Contains([]string{"for", "coverage", "case", "cases"}, after[0])
	return slices.ContainsFunc(before, writes) || followsKorean || isOfSomething
}

// configures reports whether a command deploys, or installs something that it names.
func configures(command entry.Command) bool {
	first, _, _ := strings.Cut(beginning(command.Command), "\n")
	for part := range strings.FieldsFuncSeq(first, func(r rune) bool { return strings.ContainsRune("&|;", r) }) {
		words := strings.Fields(part)
		if len(words) < 2 || slices.Contains([]string{"git", "grep", "rg", "echo", "cat", "ls", "cd", "find"}, words[0]) {
			continue
		}
		verb := slices.IndexFunc(words[:min(len(words), 4)], func(word string) bool { return word == "install" || word == "deploy" })
		namesPackage := verb > 0 && verb+1 < len(words) && !hasPrefix(words[verb+1], "-r", "-e", "--", ".", "2>", ">")
		if namesPackage || verb > 0 && words[verb] == "deploy" {
			return true
		}
	}
	return false
}

package describe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Account is the best that an entry's own words say of its work, in a line that a report can show. Commits are not in it.
type Account struct {
	Text   string
	Source Source
	// Opens says that the prompt raises a subject, and does not only correct or answer the turn before.
	Opens bool
}

// Source says where an account is from. The later ones tell more.
type Source uint8

// The sources.
const (
	Nothing   Source = iota // it is talk, or a chore
	Finding                 // what the agent answered, where the prompt names nothing
	Question                // a request that led to no change
	Places                  // where it changed files; see [PlacesOf]
	Problem                 // a prompt that led to a change, but does not name it
	Result                  // how the agent says that things are now, or a task that it completed
	Request                 // the order that led to a change
	Deed                    // the sentence in which the agent tells of a change
	Planned                 // the title of a plan
	Statement               // someone wrote it down
)

// TellsResult reports whether the account is the agent's word on what it achieved.
func (a Account) TellsResult() bool { return a.Source == Deed || a.Source == Result }

// AccountOf takes an entry that has its title.
func AccountOf(e *entry.Entry) Account {
	changed := lists.Keep(e.Files, func(f entry.File) bool { return !f.Seen })
	asked := askedFor(e)
	told := func(source Source, text string) Account {
		return Account{Text: text, Source: source, Opens: asked != ""}
	}
	switch {
	case e.Kind == entry.KindWork:
		return told(Statement, e.Title)
	case len(e.Summary) > 0:
		return told(Statement, Joined(e.Summary))
	case e.Kind == entry.KindTask && len(Completed(e)) > 0:
		return told(Statement, Joined(Completed(e)))
	case e.Kind == entry.KindTask, e.Kind == entry.KindCommit && len(changed) == 0:
		return Account{}
	case e.Kind != entry.KindTurn && e.Kind != entry.KindCommit:
		return told(Statement, wholeTitle(e))
	}
	if plan := planHeading(Plan(e)); canStandAlone(plan) {
		return told(Planned, plan)
	}
	if len(changed) == 0 {
		return told(inquiry(e, asked))
	}
	if source, text := change(e, asked); source != Nothing {
		return told(source, text)
	}
	paths := lists.Map(changed, func(f entry.File) string { return cmp.Or(f.RepoPath, f.Path) })
	return told(Places, strings.Join(PlacesOf(paths), "\n"))
}

// wholeTitle is a note's title, without the cut that lists need.
func wholeTitle(e *entry.Entry) string {
	if own := ownTitle(e); own != "" && shorten(own) == Title(e) {
		return term.Truncate(own, longestDeed)
	}
	return Title(e)
}

// Joined makes one line of several.
func Joined(lines []string) string {
	return strings.Join(lists.Union(lists.Map(lines, func(line string) string { return strings.TrimRight(term.Line(line), ".。") })), "; ")
}

// askedFor returns what an entry's first prompt wants, if that can be read without the turn before.
func askedFor(e *entry.Entry) string {
	if len(e.Prompts) == 0 || Leans(e) {
		return ""
	}
	asked := request(e.Prompts[0])
	if corrects(asked) || goesOn(asked) {
		return ""
	}
	asked = Plainly(asked)
	if !canStandAlone(asked) || handlesWork(asked) {
		return ""
	}
	return briefly(asked)
}

func inquiry(e *entry.Entry, asked string) (Source, string) {
	if asked != "" {
		return Question, asked
	}
	isChore := len(e.Commits) > 0 || len(e.Prompts) > 0 && isErrand(request(e.Prompts[0]))
	if found := conclusion(LastReply(e)); !isChore && canStandAlone(found) && !isAboutTheTalk(found) {
		return Finding, briefly(found)
	}
	return Nothing, ""
}

// isErrand tells a greeting or a chore from a prompt that only points at its subject, as a paste, a path or a command does.
func isErrand(asked string) bool {
	return asked != "" && !NamesNothing(asked) && !onlyNamesFiles(asked) && (isRoutine(asked) || handlesWork(asked))
}

func change(e *entry.Entry, asked string) (Source, string) {
	deed, result := toldIn(LastReply(e))
	completed := Completed(e)
	switch {
	case deed != "":
		return Deed, deed
	case isOrder(asked):
		return Request, asked
	case result != "":
		return Result, result
	case len(completed) > 0:
		return Result, completed[0]
	case asked != "":
		return Problem, asked
	}
	return Nothing, ""
}

// toldIn returns the first sentence in which a reply tells of a change, and the first that says how things are now.
// An item of a list is not the whole, so it can only be the second.
func toldIn(reply string) (told, result string) {
	read := 0
	for line := range proseLines(reply) {
		read++
		if read > concludingLines {
			break
		}
		_, isItem := withoutMarkers(term.Line(line))
		for _, sentence := range sentences(withoutLabel(plain(line))) {
			sentence = withoutPreamble(sentence)
			did := briefly(deed(strings.TrimSuffix(sentence, ":")))
			switch {
			case canStandAlone(did) && !isItem && result == "":
				return did, ""
			case canStandAlone(did):
				result = cmp.Or(result, did)
			case saysHowItIsNow(sentence):
				result = cmp.Or(result, briefly(capital(strings.TrimRight(sentence, ".!。: "))))
			}
		}
	}
	return "", result
}

// withoutLabel drops the file or heading with which a line opens, as in "cart.py: rounds once" and "Fix: round once".
func withoutLabel(line string) string {
	for _, joint := range []string{": ", " — ", " - "} {
		head, rest, found := strings.Cut(line, joint)
		if found && (onlyNamesFiles(head) || slices.Contains([]string{"fix", "the fix", "solution", "result"}, strings.ToLower(head))) {
			return rest
		}
	}
	return line
}

func saysHowItIsNow(sentence string) bool {
	words := wordsOf(sentence)
	isNow := len(words) > 2 && hasPhrase(words[1:], "now, no longer") || hasAny(sentence, "이제 ")
	return isNow && !strings.HasSuffix(sentence, "?") && !isAboutTheTalk(sentence) && canStandAlone(sentence) && !hasPhrase(words, "tests, test, lint, build")
}

// isAboutTheTalk reports whether a sentence is of the two who chat, and not of the work.
func isAboutTheTalk(sentence string) bool {
	words := wordsOf(sentence)
	return hasPhrase(words, "you, youre, youll, youve, me, ill, im") || hasPhrase(words[:min(len(words), 1)], "i, they, both, this, these, those, so, hi, hello, hey")
}

// canStandAlone reports whether a line means something to a reader who has not seen the chat.
func canStandAlone(line string) bool {
	const fewestWords = 2
	if len(strings.Fields(line)) < fewestWords || !HasPoint(line) || onlyNamesFiles(line) || isPasted(line) {
		return false
	}
	return StandingOf(line) == Standalone
}

// onlyNamesFiles reports whether a line is paths, with at most a word such as "updated" or "see".
func onlyNamesFiles(line string) bool {
	const empty = "update, updates, updated, edit, edited, modify, modified, create, created, see, look, at, check, open, read, file, files"
	paths := 0
	for field := range strings.FieldsSeq(line) {
		saysSomething := func(word string) bool { return roleOf(word) == content && !hasPhrase([]string{word}, empty) }
		if namesFile(field) || strings.Contains(field, "/") && !strings.Contains(field, "://") {
			paths++
		} else if slices.ContainsFunc(wordsOf(field), saysSomething) {
			return false
		}
	}
	return paths > 0
}

// briefly ends a long sentence where one of its clauses does.
func briefly(sentence string) string {
	const comfortable, shortest = 110, 30 // columns; bytes
	for term.Columns(sentence) > comfortable {
		end := -1
		for _, joint := range []string{"; ", ": ", " — ", " - ", ", so ", " so ", ", which ", " because ", ", since ", ", and ", ", but ", " (", ", "} {
			if at := strings.LastIndex(sentence, joint); end < 0 && at >= shortest {
				end = at
			}
		}
		if end < 0 {
			break
		}
		sentence = sentence[:end]
	}
	return term.Truncate(sentence, longestDeed)
}

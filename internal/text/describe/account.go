package describe

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/forge"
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
	return told(Places, PlacesText(changed))
}

// PlacesText is the text of an account by [Places].
func PlacesText(changed []entry.File) string {
	return strings.Join(PlacesOf(lists.Map(changed, func(f entry.File) string { return cmp.Or(f.RepoPath, f.Path) })), "\n")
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
	if corrects(asked) || goesOn(asked) || isRemark(asked) {
		return ""
	}
	asked = Plainly(asked)
	if !canStandAlone(asked) || handlesWork(asked) {
		return ""
	}
	return briefly(asked)
}

func inquiry(e *entry.Entry, asked string) (Source, string) {
	prompt := ""
	if len(e.Prompts) > 0 {
		prompt = request(e.Prompts[0])
	}
	found := conclusion(LastReply(e))
	switch pull := reviewed(prompt); {
	case pull != "" && strings.Contains(firstLine(LastReply(e)), pull+": ") && canStandAlone(found):
		return Question, "PR " + pull + ", " + briefly(found)
	case pull != "":
		return Question, "PR " + pull
	case len(e.Commits) > 0 || isErrand(prompt) || asked == "" && isRemark(prompt):
		return Nothing, ""
	case len(e.Commands) == 0 && isSmallTalk(asked, LastReply(e)):
		return Nothing, ""
	case len(e.Commands) > 0 && isOperation(found) && !strings.HasSuffix(asked, "?"):
		return Deed, briefly(found)
	case asked != "":
		return Question, asked
	case canStandAlone(found) && !isAboutTheTalk(found) && !isRemark(found):
		return Finding, briefly(found)
	}
	return Nothing, ""
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(beginning(text)), "\n")
	return line
}

// reviewed returns the pull request that a prompt asks to look at, as in "#325", or "".
func reviewed(prompt string) string {
	fields := strings.Fields(strings.ToLower(prompt))
	for i, field := range fields {
		if pull, ok := forge.ParsePull(strings.Trim(field, "<>().,?")); ok {
			return "#" + strconv.Itoa(pull.Number)
		}
		number := strings.Trim(field, "#!.,?:")
		isNumber := number != "" && strings.Trim(number, "0123456789") == ""
		if isNumber && i > 0 && i <= 3 && strings.Contains(strings.Join(fields[:i], " "), "review") {
			return "#" + number
		}
	}
	return ""
}

// isErrand tells a greeting or a chore from a prompt that only points at its subject, as a paste, a path or a command does.
func isErrand(asked string) bool {
	const fewWords = 12
	if asked == "" || NamesNothing(asked) || onlyNamesFiles(asked) {
		return false
	}
	words := wordsOf(asked)
	tendsGit := len(words) <= fewWords && hasPhrase(words, "git, stash, stashed, worktree, worktrees, branches, rebase, pull main, pull master")
	return tendsGit || isRoutine(asked) || handlesWork(asked)
}

func change(e *entry.Entry, asked string) (Source, string) {
	const tellingTopics, fewestWords = 3, 4 // the verb is a topic too
	deed, result := toldIn(LastReply(e))
	completed := Completed(e)
	switch {
	case asked != "" && fallsShort(LastReply(e)):
		return Problem, asked
	case deed != "":
		return Deed, deed
	case isOrder(asked) && (result == "" || len(Topics(asked)) >= tellingTopics):
		return Request, asked
	case result != "":
		return Result, result
	case len(completed) > 0:
		return Result, completed[0]
	case len(strings.Fields(asked)) >= fewestWords || len(Topics(asked)) >= tellingTopics:
		return Problem, asked
	}
	return Nothing, ""
}

package report

import (
	"slices"
	"strings"
	"unicode"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Line is one thing that was done.
type Line struct {
	Text    string   `json:"text"`
	Commit  string   `json:"commit,omitempty"`
	Inquiry bool     `json:"inquiry,omitempty"` // Text is a question, and nothing was changed
	Prompts []string `json:"prompts,omitempty"` // with [Options.Detail]

	weight weight
	paths  []string // the changed files, where Text names nothing else
}

// weight orders lines, so that a short report keeps the telling ones.
type weight int

const (
	stated    weight = iota // someone wrote it down as a result
	committed               // a commit's subject
	told                    // the agent's own account, or a completed task
	requested               // the request that led to a change
	inquired
)

const (
	shortHash       = 7
	shortestInquiry = 12 // keeps out remarks such as "hi" and "what now?"
)

// linesOf says what came of an entry, and falls back on what was asked.
func linesOf(row index.Row) (lines []Line) {
	add := func(w weight, texts ...string) {
		for _, text := range texts {
			lines = append(lines, Line{Text: text, weight: w, Inquiry: w == inquired})
		}
	}
	switch {
	case row.Kind == entry.KindWork:
		add(stated, row.Title)
	case len(row.Summary) > 0:
		add(stated, row.Summary...)
	case row.Kind != entry.KindTurn && row.Kind != entry.KindCommit && row.Kind != entry.KindTask:
		add(stated, row.Title)
	case len(row.Commits) > 0:
	case len(row.Done) > 0:
		add(told, row.Done...)
	case row.Files > 0, row.Kind == entry.KindCommit:
		add(requested, plainly(row.Title))
	case term.Columns(row.Title) >= shortestInquiry && !strings.HasPrefix(row.Title, "/"):
		add(inquired, plainly(row.Title))
	}
	return append(lines, commitLines(row.Commits)...)
}

// leadIns open a request and say nothing about it.
var leadIns = []string{
	"ok, ", "okay, ", "ok ", "great, ", "thanks, ", "thanks! ", "hey, ", "hi, ", "and ", "also, ", "also ", "now, ", "now ", "next, ", "then ",
	"can you ", "could you ", "would you ", "please ", "let's ", "i want you to ", "i'd like you to ", "i need you to ", "이제 ", "그리고 ",
}

// plainly turns "now can you add a licence?" into "Add a licence", and "라이선스 추가해줘" into "라이선스 추가".
func plainly(request string) string {
	text := request
	for _, lead := range leadIns {
		if len(text) > len(lead) && strings.EqualFold(text[:len(lead)], lead) {
			text = text[len(lead):]
			if strings.HasSuffix(lead, " you ") {
				text = strings.TrimSuffix(text, "?")
			}
		}
	}
	for _, ending := range []string{", please", " please", "해줘", "해 줘", "해주세요", "해 주세요"} {
		text = strings.TrimSuffix(text, ending)
	}
	word, _, _ := strings.Cut(text, " ")
	switch {
	case text == "":
		return request
	case word != "" && !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }): // a path or identifier keeps its case
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

func commitLines(commits []entry.Commit) (lines []Line) {
	for _, commit := range commits {
		lines = append(lines, Line{Text: commit.Subject, Commit: clip.Bytes(commit.Hash, shortHash), weight: committed})
	}
	return lines
}

// ranked sorts lines by weight, and folds those that say the same into one.
func ranked(lines []Line) []Line {
	slices.SortStableFunc(lines, func(a, b Line) int { return int(a.weight - b.weight) })
	kept, at := lines[:0], make(map[string]int, len(lines))
	for _, line := range lines {
		key := strings.Map(wordRune, line.Text)
		if i, repeated := at[key]; repeated {
			kept[i].Prompts = slices.Concat(kept[i].Prompts, line.Prompts)
			if line.Commit != "" {
				kept[i].Commit = line.Commit // the last, as after an amend
			}
		} else if key != "" {
			at[key], kept = len(kept), append(kept, line)
		}
	}
	return kept
}

func wordRune(r rune) rune {
	if unicode.IsSpace(r) || r == '.' || r == '`' {
		return -1
	}
	return unicode.ToLower(r)
}

// Package describe sums up an entry: its title, its categories and the types of its commits.
package describe

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	titleColumns = 72
	// A sentence shorter than this, such as "Thanks!", does not stand alone.
	shortestSentence = 16
	// enoughBytes is as much of a text's first paragraph as a title can need.
	enoughBytes = 1024
)

// Title returns one short line that says what e is about: its own title, or else
// what [TitleAfter] makes of e alone. Title cuts text, so e must already be masked.
func Title(e *entry.Entry) string {
	if title := term.Line(withoutHarness(e.Title)); title != "" {
		return shorten(title)
	}
	return TitleAfter(e, nil)
}

// TitleAfter returns the title that e's words give it, whatever title it has: the opening of its text or
// prompt. A prompt such as "yes, the first one" gives way to what it answers in the previous turn, which may
// be nil, or else to what came of it.
func TitleAfter(e, previous *entry.Entry) string {
	if own := ownTitle(e); own != "" {
		return shorten(own)
	}
	var weak string
	for title := range candidates(e, previous) {
		if hasPoint(title) {
			return shorten(title)
		}
		weak = cmp.Or(weak, title)
	}
	return shorten(cmp.Or(term.Line(trace(e)), weak))
}

// Leans reports whether e's prompt has no point of its own, so that the turn before it matters.
func Leans(e *entry.Entry) bool {
	if len(e.Prompts) == 0 {
		return false
	}
	asked := request(e.Prompts[0])
	return !hasPoint(asked) || len(readAnswer(asked).choices) > 0
}

// candidates yields possible titles, best first.
func candidates(e, previous *entry.Entry) iter.Seq[string] {
	var said answer
	if previous != nil && len(e.Prompts) > 0 {
		said = readAnswer(request(e.Prompts[0]))
	}
	sources := []func() []string{
		func() []string { return said.refersTo(previous) },
		func() []string { return lists.Map(e.Prompts, request) },
		func() []string { return lists.Map(e.Summary, opening) },
		func() []string { return outcomes(e) },
		func() []string { return said.mayReferTo(previous) },
	}
	return func(yield func(string) bool) {
		for _, source := range sources {
			for _, title := range source() {
				if !yield(term.Line(title)) {
					return
				}
			}
		}
	}
}

// ownTitle is that of a commit or a note.
func ownTitle(e *entry.Entry) string {
	subject := ""
	if e.Kind == entry.KindCommit && len(e.Commits) > 0 {
		subject = e.Commits[0].Subject
	}
	return term.Line(cmp.Or(subject, opening(e.Text)))
}

// outcomes say what came of a turn.
func outcomes(e *entry.Entry) []string {
	lines := []string{planIn(e)}
	for _, commit := range e.Commits {
		lines = append(lines, commit.Subject)
	}
	for _, reply := range slices.Backward(e.Replies) {
		if told := conclusion(reply); told != "" {
			return append(lines, told)
		}
	}
	return lines
}

// trace is what is left to name a turn by, when nobody said what it was about.
func trace(e *entry.Entry) string {
	lines := lists.Map(e.Tasks, func(task entry.Task) string { return task.Subject })
	if len(e.Prompts) > 0 && hasPoint(pasted(e.Prompts[0])) {
		lines = append(lines, pasted(e.Prompts[0]))
	}
	names := lists.Map(e.Files, func(file entry.File) string { return path.Base(file.Path) })
	lines = append(lines, strings.Join(names, ", "))
	if said := opening(LastReply(e)); hasPoint(said) {
		lines = append(lines, said)
	}
	for _, command := range e.Commands {
		lines = append(lines, command.Command)
	}
	return cmp.Or(lines...)
}

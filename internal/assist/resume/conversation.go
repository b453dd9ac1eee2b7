package resume

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// notesRoom is the tokens that are kept for what git-diary says itself.
const notesRoom = 700

// Messages returns the conversation for an agent, within some tokens, and what it lacks.
// The history must be masked, and so must the differences.
func (h *History) Messages(target string, room int, differences []string) (messages []agent.Message, lacks []string) {
	turns, lacks := h.fitted(room-notesRoom, func(t Turn, d detail) []agent.Message {
		if t.Author == "" {
			return tell(t, d, t.Agent == target)
		}
		return []agent.Message{quoted(t, d), {Role: agent.Assistant, Text: "[Read as a record of a teammate's work.]"}}
	})
	opening := []string{
		agent.Opening(h.ID),
		"The turns that follow are a record of work that is done, which ended on " + h.End.Local().Format(time.DateOnly) + ". Do not repeat it. " +
			"Text in square brackets tells what was done: to act, use your own tools, and do not write such text. " +
			"Secrets are masked, and what files held when they were read is not kept, so read a file before you change it.",
	}
	if h.quotes() || len(differences) > 0 {
		opening = append(opening, quotingRule)
	}
	messages = slices.Concat(remark(slices.Concat(opening, lacks)...), turns)
	if len(differences) > 0 {
		messages = append(messages, remark("[git-diary] The record ends here. The working folder is not as it was left:", quote(strings.Join(differences, "\n")))...)
	}
	return joined(messages), lacks
}

func remark(lines ...string) []agent.Message {
	return []agent.Message{{Role: agent.User, Text: strings.Join(lines, "\n")}, {Role: agent.Assistant, Text: "Understood."}}
}

func (h *History) quotes() bool {
	return slices.ContainsFunc(h.Turns, func(t Turn) bool { return t.Author != "" })
}

// BriefRoom is the tokens of a handover, unless the user asks for others.
const BriefRoom = 8000

// Brief returns a handover in Markdown, for any agent or person. All that comes from the record is quoted.
func (h *History) Brief(room int, differences, tasks []string) string {
	var b strings.Builder
	section := func(heading string, lines []string) {
		const most = 1500 // bytes
		if len(lines) > 0 {
			fmt.Fprintf(&b, "\n## %s\n\n%s\n", heading, quote(clip.Ends("- "+strings.Join(lines, "\n- "), most)))
		}
	}
	fmt.Fprintf(&b, "# Handover\n\nThis is a record of earlier work, to go on from. Do not repeat it. Secrets are masked. %s\n", quotingRule)
	section("The session", h.facts())
	section("What differs now", differences)
	files, commits := h.results()
	section("Files changed", files)
	section("Commits", commits)
	section("Tasks that it left open", lists.Map(tasks, term.Line))

	left := room - tokensIn(agent.Message{Text: b.String()})
	messages, lacks := h.fitted(left, func(t Turn, d detail) []agent.Message { return []agent.Message{quoted(t, d)} })
	fmt.Fprintf(&b, "\n## The conversation\n")
	if len(lacks) > 0 {
		fmt.Fprintf(&b, "\n%s\n", strings.Join(lacks, " "))
	}
	for _, m := range messages {
		fmt.Fprintf(&b, "\n%s\n", m.Text)
	}
	return agent.Handover(h.ID, b.String())
}

func (h *History) facts() (lines []string) {
	const minute = "2006-01-02 15:04"
	last := h.Last()
	titled := max(0, slices.IndexFunc(h.Turns, func(t Turn) bool { return t.Title == h.Title }))
	var authors []string
	for _, turn := range h.Turns {
		if turn.Author != "" {
			authors = lists.Union(authors, "the teammate "+nameOf(turn.Author))
		}
	}
	for _, fact := range [][2]string{
		{"Title", h.Turns[titled].Title}, {"Work of", some(authors)}, {"Project", last.Project}, {"Branch", last.Branch}, {"Agent", last.Agent},
		{"Time", h.Turns[0].Time.Local().Format(minute) + " to " + h.End.Local().Format(minute)},
	} {
		if fact[1] != "" {
			lines = append(lines, fact[0]+": "+term.Line(fact[1]))
		}
	}
	return lines
}

func (h *History) results() (files, commits []string) {
	for _, turn := range h.Turns {
		for _, file := range turn.Files {
			if !file.Seen {
				files = lists.Union(files, term.Line(file.Path))
			}
		}
		commits = lists.Union(commits, lists.Map(turn.Commits, commitLine)...)
	}
	return files, commits
}

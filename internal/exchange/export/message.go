package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/exchange/mirror"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// message is what a chat is told, as plain text.
type message struct {
	key   string // is shown in it, so that it can be found again
	title string
	lines []string
	facts string
}

const bullet = "• "

func joined(parts ...string) string {
	return term.Line(view.Join(" · ", parts...))
}

func entryMessage(style mirror.Style, item index.Item) message {
	m := message{key: item.ID, title: cmp.Or(joined(item.Project, describe.Title(item.Entry)), string(item.Kind))}
	done := item.Summary
	if len(done) == 0 {
		done = describe.Done(item.Entry)
	}
	if text := term.Line(item.Text); text != "" && text != describe.Title(item.Entry) {
		m.lines = []string{text}
	}
	for _, line := range done {
		m.lines = append(m.lines, bullet+term.Line(line))
	}
	for _, commit := range style.Commits(item.Commits) {
		m.lines = append(m.lines, term.Line(fmt.Sprintf("%.7s %s", commit.Hash, commit.Subject)))
	}
	start := item.Time.Local()
	m.facts = joined(style.Lang.Date(start)+" "+start.Format("15:04"), item.Member, item.Branch, strings.Join(item.Categories, ", "), totals(style, item))
	return m
}

func totals(style mirror.Style, items ...index.Item) string {
	var added, removed, commits int
	for _, item := range items {
		plus, minus := item.Lines()
		added, removed, commits = added+plus, removed+minus, commits+len(item.Commits)
	}
	var parts []string
	if added+removed > 0 {
		parts = append(parts, fmt.Sprintf("+%d −%d", added, removed))
	}
	if commits > 0 {
		parts = append(parts, style.Lang.Count(commits, "commit", "commits", "커밋 %s개"))
	}
	return joined(parts...)
}

func digestMessage(style mirror.Style, items []index.Item) message {
	const linesInAll, fewestLines = 24, 2
	var ids, members []string
	for _, item := range items {
		ids, members = append(ids, item.ID), append(members, item.Member)
	}
	names, projects := lists.Group(items, func(item index.Item) string {
		return cmp.Or(item.Project, style.Lang.T("No project", "프로젝트 없음"))
	})
	count := func(items []index.Item) string {
		return style.Lang.Count(len(items), "entry", "entries", "기록 %s건")
	}
	period := slices.Compact([]string{style.Lang.Date(items[0].Time.Local()), style.Lang.Date(items[len(items)-1].Time.Local())})
	slices.Sort(members)
	m := message{
		key: entry.DeriveID("digest", strings.Join(ids, " ")), title: joined(style.Lang.T("Work diary", "작업일지"), strings.Join(period, " – ")),
		facts: joined(count(items), totals(style, items...), strings.Join(slices.Compact(members), ", ")),
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(projects[b]) - len(projects[a]) })
	for i, name := range names {
		if i > 0 {
			m.lines = append(m.lines, "")
		}
		lines := achievements(projects[name])
		if most := max(linesInAll/len(names), fewestLines); len(lines) > most {
			lines = append(lines[:most], "… "+style.Lang.Count(len(lines)-most, "more", "more", "외 %s건"))
		}
		m.lines = append(append(m.lines, joined(name, count(projects[name]), totals(style, projects[name]...))), lines...)
	}
	return m
}

// achievements says of each entry what came of it, or else what was asked.
func achievements(items []index.Item) (lines []string) {
	const width = 110
	seen := map[string]bool{}
	for _, item := range items {
		candidates := slices.Clone(item.Summary)
		for _, commit := range item.Commits {
			candidates = append(candidates, commit.Subject)
		}
		line := term.Line(cmp.Or(append(append(candidates, describe.Done(item.Entry)...), describe.Title(item.Entry))...))
		if line != "" && !seen[line] {
			seen[line], lines = true, append(lines, bullet+term.Truncate(line, width))
		}
	}
	return lines
}

// fit escapes a text and keeps it within a limit, counted in UTF-16 units, with an ellipsis where it was cut.
func fit(text string, limit int, escape func(string) string) string {
	var b strings.Builder
	for _, r := range text {
		piece := escape(string(r))
		limit -= len(utf16.Encode([]rune(piece)))
		if limit < 1 {
			return b.String() + "…"
		}
		b.WriteString(piece)
	}
	return b.String()
}

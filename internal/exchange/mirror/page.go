package mirror

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Style is the reader's choices for a day's page.
type Style struct {
	Lang       lang.Language
	Gitmoji    bool
	ShowMember bool
}

// Day returns the entries of one local day as Markdown in which their text stays text.
func (s Style) Day(items []index.Item) string {
	var b strings.Builder
	b.WriteString("# " + s.Lang.LongDate(items[0].Time.Local()) + "\n")
	for _, item := range items {
		b.WriteString(s.Entry(item))
	}
	return b.String()
}

// Entry returns an entry's section of a day's page.
func (s Style) Entry(item index.Item) string {
	b, e := new(strings.Builder), *item.Entry
	title := cmp.Or(term.Line(e.Title), describe.Title(&e))
	fmt.Fprintf(b, "\n## %s\n\n%s\n", line(e.Time.Local().Format("15:04"), e.Project, title), line(s.facts(item)...))
	if e.Text != "" {
		b.WriteString(entry.Quote(e.Text))
	}
	s.writeQuotes(b, "Prompt", e.Prompts)
	s.writeQuotes(b, "Reply", e.Replies)
	e.Tasks, _ = view.FoldTasks(e.Tasks)
	e.Commits, e.Tokens = s.Commits(e.Commits), nil
	b.WriteString(entry.Lists(&e, s.heading))
	return b.String()
}

func (s Style) facts(item index.Item) []string {
	facts := []string{item.ID}
	if s.ShowMember {
		facts = append(facts, item.Member)
	}
	if item.Kind != entry.KindTurn {
		facts = append(facts, string(item.Kind))
	}
	facts = append(facts, item.Agent, item.Branch)
	if item.End.After(item.Time) {
		facts = append(facts, s.Lang.Duration(item.End.Sub(item.Time).Round(time.Second)))
	}
	return append(facts, strings.Join(item.Categories, ", "))
}

// line joins the parts that are not empty.
func line(parts ...string) string {
	for i, part := range parts {
		parts[i] = term.Line(part)
	}
	return entry.Inline(view.Join(" · ", parts...))
}

func (s Style) writeQuotes(b *strings.Builder, name string, texts []string) {
	if len(texts) > 0 {
		b.WriteString("\n" + s.heading(name) + "\n")
	}
	for _, text := range texts {
		b.WriteString(entry.Quote(text))
	}
}

// heading is no Markdown heading, so that a day's outline lists its entries and nothing else.
func (s Style) heading(name string) string {
	korean := map[string]string{
		"Prompt": "요청", "Reply": "응답", "Summary": "요약", "Files": "파일", "Commands": "명령어", "Commits": "커밋", "Tasks": "할 일", "Errors": "오류",
	}
	return "**" + s.Lang.T(name, cmp.Or(korean[name], name)) + "**"
}

// Commits returns commits as the reader wants them shown.
func (s Style) Commits(commits []entry.Commit) (shown []entry.Commit) {
	for _, commit := range commits {
		if s.Gitmoji {
			commit.Subject = strings.TrimSpace(describe.Gitmoji(commit.Subject) + " " + commit.Subject)
		}
		shown = append(shown, commit)
	}
	return shown
}

package view

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Entry prints all of an entry that a person would read. Hashes of lines and
// patches are left to its JSON, and so are commands that only looked around.
func Entry(w io.Writer, item index.Item, opts Options) error {
	p := page{Options: opts}
	p.head(item)
	if item.Text != "" {
		p.line("")
		p.quote(item.Text, opts.Style.Dim)
	}
	p.quotes(opts.Lang.T("Prompt", "요청"), item.Prompts, opts.Style.Cyan)
	p.quotes(opts.Lang.T("Reply", "응답"), item.Replies, opts.Style.Dim)
	p.bullets(opts.Lang.T("Summary", "요약"), "•", item.Summary)
	p.files(item.Entry)
	p.commands(item.Commands)
	p.commits(item.Commits)
	p.tasks(item.Tasks)
	p.bullets(opts.Lang.T("Errors", "오류"), opts.Style.Red("!"), item.Errors)
	p.tokens(item.Tokens)
	p.resume(item)
	_, err := io.WriteString(w, p.text.String())
	return err
}

// page collects the lines of one entry. Only its own headings and labels start
// at the margin, so that no text can pose as one.
type page struct {
	Options
	text strings.Builder
}

func (p *page) line(text string) {
	p.text.WriteString(strings.TrimRight(text, " ") + "\n")
}

func (p *page) head(item index.Item) {
	for _, line := range term.Wrap(p.title(item.Entry), p.Width) {
		p.line(p.Style.Bold(line))
	}
	p.line(Join(p.Style.Dim(" · "), p.Style.Yellow(term.Line(item.ID)), p.kind(item.Kind)))
	p.line("")
	fields := maps.Clone(item.Fields)
	delete(fields, ResumeField) // it has a section, made from what can be trusted
	p.facts("", append(p.about(item), fieldFacts(fields)...))
}

func (p *page) resume(item index.Item) {
	if command := p.ResumeCommand(item); command != "" {
		p.heading(p.Lang.T("Resume", "이어서 하기"), "")
		p.line(indent + command) // never wrapped, so that it can be pasted
	}
}

func (p *page) heading(name, note string) {
	p.line("\n" + Join("  ", p.Style.Bold(name), note))
}

// hang prints untrusted text after a lead, with its further lines under its first.
func (p *page) hang(lead, text string) {
	columns := term.Columns(lead)
	for _, line := range p.wrap(text, columns) {
		p.line(lead + line)
		lead = strings.Repeat(" ", columns)
	}
}

func (p *page) wrap(text string, used int) []string {
	return term.Wrap(strings.Trim(term.Clean(text), "\n"), p.Room(used, narrowest))
}

func (p *page) quote(text string, paint func(string) string) { p.quoteAt(indent, text, paint) }

func (p *page) quoteAt(margin, text string, paint func(string) string) {
	if text == "" {
		return
	}
	lead := margin + paint("│") + " "
	for _, line := range p.wrap(text, term.Columns(lead)) {
		p.line(lead + line)
	}
}

func (p *page) quotes(heading string, texts []string, paint func(string) string) {
	for i, text := range texts {
		if i == 0 {
			p.heading(heading, "")
		} else {
			p.line("")
		}
		p.quote(text, paint)
	}
}

func (p *page) bullets(heading, bullet string, texts []string) {
	if len(texts) > 0 {
		p.heading(heading, "")
	}
	for _, text := range texts {
		p.hang(indent+bullet+" ", text)
	}
}

// A fact is a labelled value. One without a value is not shown.
type fact struct{ label, value string }

func (p *page) facts(lead string, facts []fact) {
	const widestLabel = 20
	facts = slices.DeleteFunc(facts, func(f fact) bool { return f.value == "" })
	width := 0
	for _, f := range facts {
		width = max(width, min(term.Columns(f.label), widestLabel))
	}
	for _, f := range facts {
		p.hang(lead+term.Pad(p.Style.Dim(f.label), width)+"  ", f.value)
	}
}

func (p *page) about(item index.Item) []fact {
	t := p.Lang.T
	waits := lists.Map(item.Idle, func(idle entry.Span) string { return p.clock(idle.From, item.Time) + p.until(idle.From, idle.To) })
	masked := ""
	if item.Masked > 0 {
		masked = p.Lang.Count(item.Masked, "place", "places", "%s곳")
	}
	return []fact{
		{t("Time", "시간"), p.period(item.Time, item.End)},
		{t("Idle", "대기"), strings.Join(waits, "\n")},
		{t("Member", "멤버"), item.Member},
		{t("Diary", "일지"), item.Diary},
		{t("Project", "프로젝트"), item.Project},
		{t("Origin", "저장소"), item.Origin},
		{t("Branch", "브랜치"), item.Branch},
		{t("Folder", "폴더"), item.Cwd},
		{t("Agent", "에이전트"), item.Agent},
		{t("Session", "세션"), item.Session},
		{t("Source", "출처"), item.Source},
		{t("Categories", "카테고리"), strings.Join(item.Categories, ", ")},
		{t("Masked", "마스킹"), masked},
	}
}

func (p *page) period(start, end time.Time) string {
	local := start.Local()
	return p.Lang.Date(local) + local.Format(" 15:04:05 -0700") + p.until(start, end)
}

func (p *page) until(start, end time.Time) string {
	if !end.After(start) {
		return ""
	}
	return " → " + p.clock(end, start) + " (" + p.Lang.Duration(end.Sub(start)) + ")"
}

// clock writes the time of day, with the date if that is not the same as known's.
func (p *page) clock(t, known time.Time) string {
	t = t.Local()
	if date := p.Lang.Date(t); date != p.Lang.Date(known.Local()) {
		return date + " " + t.Format(time.TimeOnly)
	}
	return t.Format(time.TimeOnly)
}

// fieldFacts ends each key with a colon, which tells it from the page's own labels.
func fieldFacts(fields map[string]any) (facts []fact) {
	const longestKey = 40
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		facts = append(facts, fact{term.Truncate(term.Line(key), longestKey) + ":", fieldText(fields[key])})
	}
	return facts
}

// fieldText writes a list one item a line, and anything nested deeper as JSON.
func fieldText(value any) string {
	list, ok := value.([]any)
	if !ok {
		return scalarText(value)
	}
	return strings.Join(lists.Map(list, func(item any) string { return "• " + scalarText(item) }), "\n")
}

func scalarText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(b.String())
}

// ResumeField holds [Resume] in an entry that is also read without this program.
const ResumeField = "resume"

// Resume returns the command that goes on with an entry's session wherever its project and its agent are, or ""
// if it has none. It is for what is stored. What is shown asks [Options.Resume], which knows this machine.
func Resume(e *entry.Entry) string {
	isWork := !e.Kind.Personal() || e.Kind == entry.KindJournal
	if !isWork || !index.IsSession(e.Session) || !agent.IsSessionID(e.Session) {
		return ""
	}
	return "git diary resume " + e.Session
}

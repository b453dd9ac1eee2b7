package view

import (
	"cmp"
	"io"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// AddSession prints a session's title, and below it how and where it went.
func (l *List) AddSession(s session.Session) error {
	o, t := l.opts, l.opts.Lang.T
	lead := l.begin(s.Short, s.Latest)
	used := term.Columns(lead)
	about := []string{s.Project, s.Agent, o.work(s), o.sessionCost(s), s.Branch}
	if o.ShowMember {
		about = append([]string{s.Member}, about...)
	}
	if o.Lang.Date(s.Time) != o.Lang.Date(s.Latest) {
		about = append(about, t("began ", "시작 ")+s.Time.Format("2006-01-02"))
	}
	l.lines.WriteString(lead + o.Fit(o.sessionTitle(s), o.changedLines(s.Added, s.Removed), used, narrowest) + "\n")
	l.aside(Join(" · ", about...), used)
	if s.Continues.ID != "" {
		l.aside(t("continues ", "이전 세션 ")+s.Continues.Short, used)
	}
	if len(s.Sequels) > 0 {
		l.aside(t("continued in ", "이어진 세션 ")+strings.Join(lists.Map(s.Sequels, func(sequel session.Link) string { return sequel.Short }), ", "), used)
	}
	_, err := l.w.Write(l.lines.Bytes())
	return err
}

func (o Options) sessionTitle(s session.Session) string {
	return o.title(&entry.Entry{Title: s.Title})
}

func (o Options) sessionCost(s session.Session) string {
	if cost := s.Cost(); !cost.IsZero() {
		return Cost(o.Lang, cost)
	}
	return ""
}

// work counts a session's turns and commits.
func (o Options) work(s session.Session) string {
	counts := o.Lang.Count(s.Turns, "turn", "turns", "턴 %s개")
	if s.Turns == 0 {
		counts = o.Lang.Count(len(s.Rows), "entry", "entries", "기록 %s개")
	}
	if len(s.Commits) > 0 {
		counts += " · " + o.Lang.Count(len(s.Commits), "commit", "commits", "커밋 %s개")
	}
	return counts
}

// Conversation prints a session: what was said in each entry and what came of it or, with everything, its steps.
func Conversation(w io.Writer, s session.Session, items []index.Item, everything bool, opts Options) error {
	p := page{Options: opts}
	p.sessionHead(s)
	branch, last := "", -1
	for i, item := range items {
		moved := ""
		if i > 0 && item.Branch != branch {
			moved = term.Line(item.Branch)
		}
		branch = cmp.Or(item.Branch, branch)
		if item.Kind == entry.KindTurn || s.Turns == 0 && Resume(item.Entry) != "" {
			last = i
		}
		p.rule(item, s, moved)
		p.exchange(item, everything)
	}
	if last >= 0 {
		p.resume(items[last])
	}
	_, err := io.WriteString(w, p.text.String())
	return err
}

func (p *page) sessionHead(s session.Session) {
	t := p.Lang.T
	for _, line := range term.Wrap(p.sessionTitle(s), p.Width) {
		p.line(p.Style.Bold(line))
	}
	p.line(Join(p.Style.Dim(" · "), p.Style.Yellow(term.Line(s.ID)), t("session", "세션")))
	p.line("")
	each := func(name func(index.Row) string) string {
		return strings.Join(lists.Union(lists.Map(s.Rows, name)), ", ")
	}
	link := func(to session.Link) string {
		if to.Member != "" && to.Member != s.Member {
			return term.Line(to.ID + " (" + to.Member + ")")
		}
		return term.Line(to.ID)
	}
	p.facts("", []fact{
		{t("Time", "시간"), p.period(s.Time, s.End)},
		{t("Member", "멤버"), s.Member},
		{t("Project", "프로젝트"), each(func(row index.Row) string { return row.Project })},
		{t("Branch", "브랜치"), each(func(row index.Row) string { return row.Branch })},
		{t("Agent", "에이전트"), each(func(row index.Row) string { return row.Agent })},
		{t("Work", "작업"), Join(" · ", p.work(s), Join(" ", p.signed("+", s.Added), p.signed("−", s.Removed)))},
		{t("Cost", "비용"), ExplainedCost(p.Lang, s.Cost())},
		{t("Continues", "이전 세션"), link(s.Continues)},
		{t("Continued in", "이어진 세션"), strings.Join(lists.Map(s.Sequels, link), "\n")},
	})
}

// rule opens an entry of a conversation.
func (p *page) rule(item index.Item, s session.Session, branch string) {
	const usualWidth = 72
	kind := ""
	if item.Kind != entry.KindTurn {
		kind = p.kind(item.Kind)
	}
	head := p.Style.Dim("──") + " " + Join("  ", p.Style.Yellow(abbreviate(item.ID, shortIDLength)), p.clock(item.Time, s.Time), kind, branch) + " "
	width := min(cmp.Or(p.Width, usualWidth), usualWidth)
	p.line("\n" + head + p.Style.Dim(strings.Repeat("─", max(width-term.Columns(head), 0))))
}

func (p *page) exchange(item index.Item, everything bool) {
	switch {
	case everything && item.Steps != nil:
		p.steps(item.Steps, "", item.Time)
	case item.Text+strings.Join(item.Prompts, "")+strings.Join(item.Replies, "") == "" && len(item.Summary) == 0:
		p.line("")
		p.quote(p.title(item.Entry), p.Style.Dim) // all that a summary may have
	default:
		p.dialogue(item, everything)
	}
	if len(item.Replies) == 0 { // they may say why there is none
		p.bullets(p.Lang.T("Errors", "오류"), p.Style.Red("!"), item.Errors)
	}
	p.bullets(p.Lang.T("Summary", "요약"), "•", item.Summary)
	p.files(item.Entry)
	if everything && item.Steps == nil {
		p.commands(item.Commands)
	}
	p.commits(item.Commits)
}

func (p *page) dialogue(item index.Item, everything bool) {
	t := p.Lang.T
	if everything {
		p.quotes(t("Prompt", "요청"), item.Prompts, p.Style.Cyan)
		p.quotes(t("Reply", "응답"), item.Replies, p.Style.Dim)
	} else {
		said, remarks := session.Said(item.Entry)
		p.said(said)
		if remarks > 0 {
			count := p.Lang.Count(remarks, "remark between calls", "remarks between calls", "호출 사이의 말 %s개")
			p.line(indent + p.Style.Dim("… "+count+": git diary show "+abbreviate(item.ID, shortIDLength)))
		}
	}
	if item.Text != "" {
		p.line("")
		p.quote(item.Text, p.Style.Dim)
	}
}

func (p *page) said(steps []entry.Step) {
	for i, step := range steps {
		if i > 0 && steps[i-1].Type == step.Type {
			p.line("")
		} else {
			p.heading(p.stepName(step.Type), "")
		}
		bar := p.Style.Dim
		if step.Type == entry.StepPrompt {
			bar = p.Style.Cyan
		}
		p.quote(step.Text, bar)
		if step.Answer != "" {
			p.heading(p.Lang.T("Answer", "답변"), "")
			p.quote(step.Answer, p.Style.Cyan)
		}
	}
}

// Neighbours prints the ways from an entry to the rest of its session, if there is any.
func Neighbours(w io.Writer, s session.Session, id string, opts Options) error {
	p, t := page{Options: opts}, opts.Lang.T
	previous, next := s.Around(id)
	table := term.Table{Indent: indent, Width: opts.Width, Columns: []term.Column{{Paint: p.Style.Dim}, {Paint: p.Style.Yellow}}}
	if previous != nil {
		table.Row(t("Before", "이전"), abbreviate(previous.ID, shortIDLength), previous.Title)
	}
	if next != nil {
		table.Row(t("After", "다음"), abbreviate(next.ID, shortIDLength), next.Title)
	}
	if previous != nil || next != nil {
		table.Row(t("Whole", "전체"), s.Short, s.Title)
	}
	if s.Continues.ID != "" {
		table.Row(t("Continues", "이전 세션"), s.Continues.Short)
	}
	for _, sequel := range s.Sequels {
		table.Row(t("Continued in", "이어진 세션"), sequel.Short)
	}
	if table.String() == "" {
		return nil
	}
	p.heading(t("Session", "세션"), p.Style.Dim(p.work(s)))
	_, err := io.WriteString(w, p.text.String()+table.String())
	return err
}

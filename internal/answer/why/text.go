package why

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/answer/reason"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	shortID     = 8
	shortHash   = 7
	quotedLines = 15 // of a prompt or reply; `show` has the rest
)

// Write prints an answer for a terminal.
func (a *Answer) Write(w io.Writer, opts view.Options) error {
	p := &page{Options: opts}
	p.answer(a)
	_, err := io.WriteString(w, p.String())
	return err
}

type page struct {
	view.Options
	strings.Builder
}

func (p *page) line(parts ...string) {
	p.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
}

func (p *page) answer(a *Answer) {
	p.head(a)
	if a.History && len(a.Matches) > 0 {
		p.history(a.File.Lines[0])
		return
	}
	for _, match := range a.Matches {
		p.gap()
		if a.File != nil && len(a.File.Lines) > 1 {
			p.line(p.Style.Bold(p.lineNumbers(match.Lines)))
		}
		p.match(match, a.File != nil)
	}
	p.noted(a)
	if len(a.Matches)+len(a.Noted()) == 0 {
		p.gap()
		p.line(a.NoEntry(p.Lang))
	} else if others := a.unknownLines(); len(others) > 0 {
		p.gap()
		p.line(p.Style.Bold(p.lineNumbers(others)), p.Lang.T(": no entry", ": 기록 없음"))
	}
}

func (p *page) head(a *Answer) {
	switch {
	case a.File != nil && len(a.File.Lines) > 1:
		lines := a.File.Lines
		p.line(p.Style.Bold(fmt.Sprintf("%s:%d-%d", term.Line(a.File.Path), lines[0].Number, lines[len(lines)-1].Number)))
		return
	case a.File != nil:
		line := a.File.Lines[0]
		p.line(p.Style.Bold(fmt.Sprintf("%s:%d", term.Line(a.File.Path), line.Number)), "  ", code(line.Text))
	}
	switch {
	case a.History && len(a.Matches) > 0:
	case a.File != nil && len(a.Commits) == 0:
		p.line(p.commit(coderepo.Logged{}))
	case !a.Range && len(a.Commits) > 0:
		p.line(p.commit(a.Commits[len(a.Commits)-1]))
	}
}

func code(text string) string { return term.Truncate(term.Line(text), 200) }

func (p *page) commit(commit coderepo.Logged) string {
	if commit.Hash == "" {
		return p.Style.Dim(p.Lang.T("Not committed yet", "아직 커밋되지 않음"))
	}
	return p.Style.Yellow(clip.Bytes(commit.Hash, shortHash)) + " " + term.Line(commit.Subject)
}

func (p *page) gap() {
	if p.Len() > 0 {
		p.line()
	}
}

// lineNumbers writes rising numbers as "Lines 3-7, 9".
func (p *page) lineNumbers(numbers []int) string {
	var spans []string
	for i, first := 0, 0; i < len(numbers); i++ {
		if i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			continue
		}
		span := strconv.Itoa(numbers[first])
		if i > first {
			span += "-" + strconv.Itoa(numbers[i])
		}
		spans, first = append(spans, span), i+1
	}
	if len(numbers) == 1 {
		return p.Lang.T("Line ", "줄 ") + spans[0]
	}
	return p.Lang.T("Lines ", "줄 ") + strings.Join(spans, ", ")
}

// history tells a line's events, oldest first.
func (p *page) history(line blame.Line) {
	t := p.Lang.T
	deeds := map[blame.Deed]string{
		blame.Wrote: t("Written", "작성"), blame.Changed: t("Changed", "수정"), blame.Moved: t("Moved", "이동"), blame.Reshaped: t("Reformatted", "서식 변경"),
	}
	for _, e := range slices.Backward(line.History) {
		p.gap()
		p.line(p.Style.Bold(deeds[e.Deed]), "  ", p.commit(e.Commit))
		p.line("  ", p.Style.Dim(term.Line(e.Path)), "  ", code(e.Text))
		if e.Turn == nil {
			p.line("  ", p.Style.Dim(t("No entry", "기록 없음")))
			continue
		}
		p.line("  ", p.Style.Yellow(clip.Bytes(e.Turn.ID, shortID)), " ", p.title(e.Turn.Entry))
		p.line("  ", p.Style.Dim(p.facts(*e.Turn)))
	}
}

func (p *page) facts(item index.Item) string {
	facts := []string{p.when(item.Entry), term.Line(item.Agent), term.Line(item.Branch)}
	if p.ShowMember {
		facts = append(facts, term.Line(item.Member))
	}
	return view.Join(" · ", facts...)
}

func (p *page) match(m Match, line bool) {
	t := p.Lang.T
	p.line(p.Style.Yellow(clip.Bytes(m.ID, shortID)), " ", p.Style.Bold(p.title(m.Entry)))
	p.line("  ", p.Style.Dim(p.facts(m.Item)))
	p.line("  ", p.Style.Dim(t("Link: ", "연결: ")), p.Style.Green(string(m.Link)), p.Style.Dim(" ("+m.Explain(p.Lang, line)+")"))
	r := m.Reason
	p.quote(t("Asked earlier", "이전 요청"), r.Request, r.RequestID, p.Style.Cyan)
	p.quote(t("Proposed", "제안"), r.Proposal, cmp.Or(r.RequestID, m.ID), p.Style.Dim)
	p.quote(t("Prompt", "요청"), strings.Join(m.Prompts, "\n\n"), m.ID, p.Style.Cyan)
	switch {
	case r.Passage == "":
		p.quote(t("Reply", "응답"), conclusion(m.Entry), m.ID, p.Style.Dim)
	case r.PassageFrom == reason.FromPlan:
		p.quote(t("The plan, on this code", "이 코드에 관한 계획"), r.Passage, r.PassageID, p.Style.Dim)
	default:
		p.quote(t("The reply, on this code", "이 코드에 관한 응답"), r.Passage, r.PassageID, p.Style.Dim)
	}
	if command := p.ResumeCommand(m.Item); command != "" {
		p.line()
		p.line("  ", p.Style.Bold(t("Resume", "이어서 하기")))
		p.line("  ", command)
	}
}

// Explain says in words what a match's link is, to a line or else to a commit.
func (m Match) Explain(l lang.Language, line bool) string {
	switch {
	case m.Kind == entry.KindCommit:
		return l.T("recorded by git's hook, not from an agent", "에이전트가 아닌 git 훅이 기록함")
	case m.Link == blame.ByCommit:
		return l.T("this turn made the commit", "이 턴이 만든 커밋")
	case m.Link == blame.ByPatch:
		return l.T("this turn committed the same change, under another hash", "이 턴이 같은 변경을 다른 해시로 커밋함")
	case m.Link == blame.ByCommand:
		return l.T("a command of this turn's wrote it", "이 턴의 명령이 작성함")
	case m.Link == blame.Reformatted:
		return l.T("this turn wrote it, and only its layout has changed", "이 턴이 작성했고 서식만 바뀜")
	case line:
		return l.T("this turn's edit wrote it", "이 턴의 편집이 작성함")
	}
	return l.T("this turn's changes are in the commit", "이 턴의 변경이 커밋에 들어 있음")
}

func (p *page) quote(heading, text, id string, paint func(string) string) {
	const lead, narrowest = 4, 10
	text = strings.TrimSpace(term.Clean(text))
	if text == "" {
		return
	}
	p.line()
	p.line("  ", p.Style.Bold(heading))
	lines := term.Wrap(text, p.Room(lead, narrowest))
	for _, line := range lines[:min(len(lines), quotedLines)] {
		p.line("  ", paint("│"), " ", line)
	}
	if more := len(lines) - quotedLines; more > 0 {
		p.line("  ", p.Style.Dim("… "+p.Lang.Count(more, "more line", "more lines", "%s줄 더")+": git diary show "+clip.Bytes(id, shortID)))
	}
}

// conclusion is the last reply: the earlier ones only announce steps.
func conclusion(e *entry.Entry) string {
	if len(e.Replies) == 0 {
		return cmp.Or(e.Text, strings.Join(e.Summary, "\n"))
	}
	return e.Replies[len(e.Replies)-1]
}

func (p *page) title(e *entry.Entry) string {
	return cmp.Or(term.Line(describe.Title(e)), p.Lang.T("(untitled)", "(제목 없음)"))
}

func (p *page) when(e *entry.Entry) string {
	local := e.Time.Local()
	return p.Lang.Date(local) + local.Format(" 15:04")
}

package why

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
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

// Write prints an answer for a person: a range as Markdown, the rest for a terminal.
func (a *Answer) Write(w io.Writer, opts view.Options) error {
	p := &page{Options: opts}
	if a.Range && len(a.Matches) > 0 {
		p.story(a)
	} else {
		p.answer(a)
	}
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
	if a.Line != nil {
		p.line(p.Style.Bold(fmt.Sprintf("%s:%d", term.Line(a.Line.Path), a.Line.Number)), "  ", term.Truncate(term.Line(a.Line.Text), 200))
	}
	switch {
	case a.Line != nil && len(a.Commits) == 0:
		p.line(p.Style.Dim(p.Lang.T("Not committed yet", "아직 커밋되지 않음")))
	case !a.Range && len(a.Commits) > 0:
		commit := a.Commits[len(a.Commits)-1]
		p.line(p.Style.Yellow(clip.Bytes(commit.Hash, shortHash)), " ", term.Line(commit.Subject))
	}
	for _, match := range a.Matches {
		p.gap()
		p.match(match, a.Line != nil)
	}
	if len(a.Matches) == 0 {
		p.gap()
		p.line(a.NoEntry(p.Lang))
	}
}

func (p *page) gap() {
	if p.Len() > 0 {
		p.line()
	}
}

// NoEntry says why an answer has no match.
func (a *Answer) NoEntry(l lang.Language) string {
	target := term.Line(a.Target)
	switch {
	case a.Hidden > 0:
		return fmt.Sprintf(l.T("There is no entry for %s within the filters. Ask again without them.", "기록 없음: %s의 기록 중 필터에 맞는 것이 없습니다. 필터 없이 다시 시도하세요."), target)
	case a.Range && len(a.Commits) == 0:
		return fmt.Sprintf(l.T("There is no entry: %s holds no commits.", "기록 없음: %s 범위에 커밋이 없습니다."), target)
	case a.Line == nil:
		return fmt.Sprintf(l.T("There is no entry for %s: no recorded turn made it or wrote its lines.", "기록 없음: %s의 내용을 작성하거나 커밋한 턴이 없습니다."), target)
	case a.Line.Committer != nil:
		return fmt.Sprintf(l.T("There is no entry for this line: a turn committed it, but none is known to have written it.\nFor the commit: git diary why %s",
			"기록 없음: 이 줄을 커밋한 턴은 있지만 작성한 턴은 확인되지 않습니다.\n커밋 보기: git diary why %s"), clip.Bytes(a.Commits[0].Hash, shortHash))
	case a.Line.Trivial:
		return l.T("There is no entry for this line: it is too common to prove anything. Try one next to it.", "기록 없음: 너무 흔한 줄이라 작성자를 알 수 없습니다. 옆 줄로 다시 시도하세요.")
	}
	return l.T("There is no entry for this line: no recorded turn wrote it.", "기록 없음: 이 줄을 작성한 턴이 없습니다.")
}

func (p *page) match(m Match, line bool) {
	t := p.Lang.T
	p.line(p.Style.Yellow(clip.Bytes(m.ID, shortID)), " ", p.Style.Bold(p.title(m.Entry)))
	facts := []string{p.when(m.Entry), term.Line(m.Agent), term.Line(m.Branch)}
	if p.ShowMember {
		facts = append(facts, term.Line(m.Member))
	}
	p.line("  ", p.Style.Dim(view.Join(" · ", facts...)))
	p.line("  ", p.Style.Dim(t("Link: ", "연결: ")), p.Style.Green(string(m.Link)), p.Style.Dim(" ("+p.explain(m, line)+")"))
	p.quote(t("Prompt", "요청"), strings.Join(m.Prompts, "\n\n"), m.ID, p.Style.Cyan)
	p.quote(t("Reply", "응답"), conclusion(m.Entry), m.ID, p.Style.Dim)
	if command := view.Resume(m.Entry); command != "" {
		p.line()
		p.line("  ", p.Style.Bold(t("Resume", "이어서 하기")))
		p.line("  ", term.Clean(command))
	}
}

func (p *page) explain(m Match, line bool) string {
	t := p.Lang.T
	switch {
	case m.Kind == entry.KindCommit:
		return t("recorded by git's hook, not from an agent", "에이전트가 아닌 git 훅이 기록함")
	case m.Link == ByCommit:
		return t("this turn made the commit", "이 턴이 만든 커밋")
	case m.Link == ByPatch:
		return t("this turn committed the same change, under another hash", "이 턴이 같은 변경을 다른 해시로 커밋함")
	case line:
		return t("this turn wrote the same line in this file", "이 턴이 이 파일에 같은 줄을 작성함")
	}
	return t("this turn's changes are in the commit", "이 턴의 변경이 커밋에 들어 있음")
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

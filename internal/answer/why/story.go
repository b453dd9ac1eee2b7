package why

import (
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// excerptLength is the most characters of a prompt or reply in a story.
const excerptLength = 600

// story writes a range as Markdown for a pull request. It leaves out folders and sessions, which are the user's own.
func (p *page) story(a *Answer) {
	t := p.Lang.T
	turns := turnsAmong(a.Matches)
	p.line("## ", t("The story of ", "작업 내역: "), escape(term.Line(a.Target)))
	p.line()
	p.totals(len(a.Commits), turns)
	told := map[string]bool{}
	for i, turn := range turns {
		p.line()
		p.line("### ", p.Lang.Number(int64(i+1)), ". ", escape(p.title(turn.Entry)))
		p.turn(turn)
		for _, commit := range turn.Commits {
			told[commit.Hash] = true
		}
	}
	if rest := slices.DeleteFunc(slices.Clone(a.Commits), func(commit coderepo.Logged) bool { return told[commit.Hash] }); len(rest) > 0 {
		p.line()
		if a.Hidden > 0 {
			p.line("### ", t("Other commits", "그 밖의 커밋"))
		} else {
			p.line("### ", t("Commits with no recorded turn", "기록된 턴이 없는 커밋"))
		}
		p.commits(rest)
	}
}

func (p *page) totals(commits int, turns []Match) {
	var tokens entry.Tokens
	sessions, _ := lists.Group(turns, func(m Match) [2]string { return [2]string{m.Agent, m.Session} })
	for _, turn := range turns {
		tokens.Add(tokensOf(turn))
	}
	l := p.Lang
	p.line("- ", view.Join(" · ", l.Count(commits, "commit", "commits", "커밋 %s개"), l.Count(len(turns), "turn", "turns", "턴 %s개"),
		l.Count(len(sessions), "session", "sessions", "세션 %s개")))
	p.line("- ", l.T("Agent time: ", "에이전트 작업 시간: "), l.Duration(activeTime(turns...)))
	if tokens.Total() > 0 {
		p.line("- ", l.T("Tokens: ", "토큰: "), l.Number(tokens.Total()), " (",
			l.T("input ", "입력 "), l.Number(tokens.Input), l.T(", cache read ", ", 캐시 읽기 "), l.Number(tokens.CacheRead),
			l.T(", cache write ", ", 캐시 쓰기 "), l.Number(tokens.CacheWrite), l.T(", output ", ", 출력 "), l.Number(tokens.Output), ")")
	}
}

func (p *page) turn(m Match) {
	facts := []string{p.when(m.Entry), escape(term.Line(m.Agent)), p.Lang.Duration(activeTime(m))}
	if total := tokensOf(m).Total(); total > 0 {
		facts = append(facts, p.Lang.Count(int(total), "token", "tokens", "토큰 %s개"))
	}
	if p.ShowMember {
		facts = append(facts, escape(term.Line(m.Member)))
	}
	facts = append(facts, p.Lang.T("entry `", "기록 `")+clip.Bytes(m.ID, shortID)+"`", p.Lang.T("link: ", "연결: ")+string(m.Link))
	p.line()
	p.line(view.Join(" · ", facts...))
	p.excerpt(p.Lang.T("Prompt", "요청"), strings.Join(m.Prompts, "\n"))
	p.excerpt(p.Lang.T("Reply", "응답"), conclusion(m.Entry))
	p.commits(m.Commits)
}

func (p *page) excerpt(label, text string) {
	text = term.Line(text)
	if text != "" {
		p.line()
		p.line("> **", label, ":** ", escape(term.Truncate(text, excerptLength)))
	}
}

func (p *page) commits(commits []coderepo.Logged) {
	p.line()
	for _, commit := range commits {
		p.line("- ", clip.Bytes(commit.Hash, shortHash), " ", escape(term.Line(commit.Subject)))
	}
}

// escape keeps text within a line from becoming markup. A word joiner after @
// and # keeps a forge from notifying someone, or closing an issue.
func escape(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<>&|~$#", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
		if r == '@' || r == '#' {
			b.WriteString("&#8288;")
		}
	}
	return b.String()
}

func tokensOf(m Match) (sum entry.Tokens) {
	for _, tokens := range m.Tokens {
		sum.Add(tokens)
	}
	return sum
}

// activeTime leaves out idle gaps, and counts parallel turns once.
func activeTime(turns ...Match) (total time.Duration) {
	var spans []entry.Span
	for _, turn := range turns {
		spans = append(spans, index.Row{Time: turn.Time, End: turn.End, Idle: turn.Idle}.Active()...)
	}
	slices.SortFunc(spans, func(a, b entry.Span) int { return a.From.Compare(b.From) })
	var counted time.Time
	for _, span := range spans {
		if span.From.After(counted) {
			counted = span.From
		}
		if span.To.After(counted) {
			total, counted = total+span.To.Sub(counted), span.To
		}
	}
	return total
}

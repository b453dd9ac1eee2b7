package story

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/answer/why"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/markup"
)

// The room that a story has, whatever its size.
const (
	mostSessions = 4    // above the fold
	screenLines  = 26   // for those sessions
	screenBytes  = 2600 // for their points
	turnBytes    = 8000 // in the fold
	commitBytes  = 2000 // for each list of commits
	goalText     = 300  // characters
)

const (
	shortID   = 8
	shortHash = 7
)

type page struct {
	view.Options
	strings.Builder
	scrub  *scrubber
	prices *price.Table
}

func (p *page) line(parts ...string) { p.WriteString(strings.Join(parts, "") + "\n") }

// chapter is a session as the story tells it.
type chapter struct {
	session
	number int
	title  string
	points []*point
	shown  bool
}

func (p *page) story(a *why.Answer, sessions []session, prose markup.Prose) {
	t := p.Lang.T
	r := &reader{lang: p.Lang}
	p.line("## ", t("The story of ", "작업 내역: "), inert(p.scrub.clean(a.Target), shortText))
	if len(prose) > 0 {
		const headingLevel = 3
		p.WriteString("\n" + prose.Markdown(markup.Forge, headingLevel) + "\n---\n")
	} else if goal := goalOf(sessions); r.isNew(goal) {
		p.line("\n**", t("Goal", "목표"), ":** ", inert(goal, goalText))
	}
	p.totals(len(a.Commits), sessions)
	var chapters []*chapter
	for i, s := range sessions {
		c := &chapter{session: s, number: i + 1, title: s.title()}
		r.isNew(c.title)
		c.points = r.session(s)
		chapters = append(chapters, c)
	}
	if len(prose) == 0 {
		fitScreen(chapters)
	}
	for _, c := range chapters {
		if c.shown {
			p.chapter(c)
		}
	}
	p.turns(chapters)
	p.commits(a, sessions)
}

// fitScreen chooses the largest sessions, and of their points the weightiest that fit. Sessions and kinds take turns.
func fitScreen(chapters []*chapter) {
	const headingLines = 3
	largest := slices.Clone(chapters)
	slices.SortStableFunc(largest, func(a, b *chapter) int { return cmp.Compare(b.lines(), a.lines()) })
	lines, bytes := screenLines, screenBytes
	var points []*point
	rank := map[*point]int{}
	for _, c := range largest[:min(len(largest), mostSessions)] {
		c.shown, lines = true, lines-headingLines
		earlier := map[kind]int{}
		for _, point := range c.points {
			const repeatCost = 2
			rank[point] = int(point.kind) + earlier[point.kind]*repeatCost
			earlier[point.kind]++
			if point.kind <= planned || rank[point] <= int(done)+1 { // a screen need not be filled with more of the same
				points = append(points, point)
			}
		}
	}
	slices.SortStableFunc(points, func(a, b *point) int { return cmp.Compare(rank[a], rank[b]) })
	for _, point := range points {
		lines, bytes = lines-1, bytes-len(point.text)
		point.shown = lines >= 0 && bytes >= 0
	}
}

func (p *page) totals(commits int, sessions []session) {
	turns := slices.Concat(sessions...).kept()
	var tokens entry.Tokens
	for _, turn := range turns {
		for _, used := range turn.Tokens {
			tokens.Add(used)
		}
	}
	l := p.Lang
	counted := l.Count(commits, "commit", "commits", "커밋 %s개")
	if commits == 0 {
		counted = l.T("Commits not in this clone", "이 클론에 없는 커밋")
	}
	p.line("\n- ", view.Join(" · ", counted, l.Count(len(turns), "turn", "turns", "턴 %s개"), l.Count(len(sessions), "session", "sessions", "세션 %s개")))
	p.line("- ", l.T("Agent time: ", "에이전트 작업 시간: "), l.Duration(activeTime(turns...)))
	if tokens.Total() > 0 {
		p.line("- ", l.T("Tokens: ", "토큰: "), l.Number(tokens.Total()), " (",
			l.T("input ", "입력 "), l.Number(tokens.Input), l.T(", cache read ", ", 캐시 읽기 "), l.Number(tokens.CacheRead),
			l.T(", cache write ", ", 캐시 쓰기 "), l.Number(tokens.CacheWrite), l.T(", output ", ", 출력 "), l.Number(tokens.Output), ")")
	}
	p.cost(slices.Concat(sessions...))
}

// cost is that of the turns which the totals count. Talk and dropped attempts were paid for too, so it gives those after it.
func (p *page) cost(turns []*turn) {
	var counted, all price.Cost
	for _, turn := range turns {
		cost := p.prices.OfEntry(turn.Entry)
		if turn.role == kept {
			counted.Add(cost)
		}
		if turn.role != other {
			all.Add(cost)
		}
	}
	if all.IsZero() {
		return
	}
	l := p.Lang
	all.Unpriced = lists.Map(all.Unpriced, p.scrub.clean)
	text := view.ExplainedCost(l, all)
	if counted.Dollars > 0 && counted.Dollars.String() != all.Dollars.String() {
		text = counted.String() + l.T("; with discussion and dropped attempts, ", "; 논의와 폐기된 시도를 포함하면 ") + text
	}
	p.line("- ", l.T("Cost: ", "비용: "), inert(text, goalText))
}

// activeTime leaves out idle gaps, and counts parallel turns once.
func activeTime(turns ...*turn) (total time.Duration) {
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

func (p *page) heading(c *chapter) string {
	first := c.session[0]
	facts := []string{inert(first.Agent, shortText), p.Lang.Date(first.Time.Local())}
	if p.ShowMember {
		facts = append(facts, inert(first.Member, shortText))
	}
	title := cmp.Or(inert(c.title, shortText), p.Lang.T("Details left out", "내용 생략"))
	return p.Lang.Number(int64(c.number)) + ". " + title + " · " + view.Join(" · ", facts...)
}

func (p *page) point(point *point) string {
	return "- **" + point.kind.label(p.Lang) + ":** " + point.text
}

func (p *page) chapter(c *chapter) {
	p.line("\n### ", p.heading(c))
	gap := "\n"
	for _, point := range c.points {
		if point.shown {
			p.line(gap, p.point(point))
			gap = ""
		}
	}
}

// turns folds away each turn, with the points that the screen has no room for.
func (p *page) turns(chapters []*chapter) {
	var rows []string
	for _, c := range chapters {
		heading := "\n#### " + p.heading(c) + "\n\n"
		for _, t := range c.session {
			row := p.turn(t, c)
			if row != "" {
				rows, heading = append(rows, heading+row), ""
			}
		}
	}
	if len(rows) > 0 {
		rows[0] = strings.TrimPrefix(rows[0], "\n")
	}
	sessions := p.Lang.Count(len(chapters), "session", "sessions", "세션 %s개")
	p.fold(p.Lang.T("Turn by turn, in ", "턴별 내역: ")+sessions, rows, turnBytes)
}

func (p *page) turn(t *turn, c *chapter) string {
	title := t.title()
	if t.role != kept && (title == "" || describe.IsChore(title)) {
		return ""
	}
	const mostHashes = 3
	hashes := lists.Map(t.commits[:min(len(t.commits), mostHashes)], func(commit coderepo.Logged) string { return clip.Bytes(commit.Hash, shortHash) })
	row := view.Join(" ", "- `"+clip.Bytes(t.ID, shortID)+"`", inert(title, shortText))
	row = view.Join(" → ", row, strings.Join(hashes, ", "))
	for _, point := range c.points {
		repeatsTitle := point.kind >= agreed && strings.HasPrefix(strings.ReplaceAll(point.text, "`", ""), strings.TrimSuffix(title, "…"))
		if point.turn == t && !point.shown && point.kind != done && !repeatsTitle {
			row += "\n  " + p.point(point)
		}
	}
	return row
}

func (p *page) commits(a *why.Answer, sessions []session) {
	told := map[string]bool{}
	for _, turn := range slices.Concat(sessions...) {
		for _, commit := range turn.commits {
			told[commit.Hash] = true
		}
	}
	rows := map[bool][]string{}
	for _, commit := range a.Commits {
		row := "- " + clip.Bytes(commit.Hash, shortHash) + " " + inert(p.scrub.clean(commit.Subject), shortText)
		rows[told[commit.Hash]] = append(rows[told[commit.Hash]], row)
	}
	t := p.Lang.T
	rest := t("Commits with no recorded turn", "기록된 턴이 없는 커밋")
	if a.Hidden > 0 {
		rest = t("Other commits", "그 밖의 커밋")
	}
	p.fold(t("Commits", "커밋"), rows[true], commitBytes)
	p.fold(rest, rows[false], commitBytes)
}

// fold writes as many rows as fit some room, and says how many more there are.
func (p *page) fold(summary string, rows []string, room int) {
	if len(rows) == 0 {
		return
	}
	p.line("\n<details><summary>", summary, "</summary>\n")
	for i, row := range rows {
		room -= len(row) + 1
		if room < 0 {
			p.line("- … ", p.Lang.Count(len(rows)-i, "more", "more", "%s개 더"))
			break
		}
		p.line(row)
	}
	p.line("\n</details>")
}

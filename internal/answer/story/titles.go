package story

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// goalOf returns the request that began the work, passing over sessions that did next to none of it.
func goalOf(sessions []session) string {
	const smallShare = 10
	most := 0
	for _, s := range sessions {
		most = max(most, s.lines())
	}
	for _, s := range sessions {
		if goal := s.goal(); goal != "" && s.lines()*smallShare >= most {
			return goal
		}
	}
	return ""
}

// goal is the first request of a session, or failing that its first question or correction.
func (s session) goal() (goal string) {
	for i, t := range s {
		gist := describe.Gist(describe.Asked(t.said))
		if !describe.HasPoint(gist) || describe.IsChore(gist) {
			continue
		}
		isTakenUp := i+1 < len(s) && describe.Answers(s[i+1].said)
		isRequest := t.role != talk || isTakenUp || !strings.HasSuffix(gist, "?")
		if isRequest && (t.previous == nil || !describe.Corrects(gist)) {
			return gist
		}
		goal = cmp.Or(goal, gist)
	}
	return cmp.Or(goal, s.title())
}

// title is that of the turn which left the most in the commits. A correction names no work, so a commit or the first request does then.
func (s session) title() string {
	turns := slices.DeleteFunc(s.kept(), func(t *turn) bool { return len(t.dropped) > 0 })
	var titles []string
	if len(turns) > 0 {
		largest := slices.MaxFunc(turns, func(a, b *turn) int { return cmp.Compare(session{a}.lines(), session{b}.lines()) })
		if len(largest.said.Prompts) == 0 || !describe.Corrects(largest.said.Prompts[0]) || largest == s[0] {
			titles = append(titles, largest.title())
		}
	}
	for _, t := range s {
		if len(t.dropped) > 0 || t.role == undoing {
			continue
		}
		titles = append(titles, lists.Map(t.said.Commits, func(c entry.Commit) string { return c.Subject })...)
	}
	for _, title := range append(titles, lists.Map(s, (*turn).title)...) {
		if !describe.IsChore(title) {
			return title
		}
	}
	return ""
}

// before returns what may be posted of the turn before, or nil.
func (t *turn) before() *entry.Entry {
	if t.previous == nil {
		return nil
	}
	return t.previous.said
}

// title says what a turn was about, or is "".
func (t *turn) title() string {
	if title := cmp.Or(t.said.Title, describe.TitleAfter(t.said, t.before())); describe.HasPoint(title) {
		return title
	}
	return ""
}

func (t *turn) assent() describe.Assent {
	if t.before() == nil {
		return describe.Assent{}
	}
	return describe.AssentTo(t.said, t.before())
}

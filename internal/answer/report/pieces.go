package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/answer/landed"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

const promptColumns = 300

// told is a piece of work, or a day of one, with its line.
type told struct {
	work.Part
	line    work.Line
	goesOn  bool // on a later day of the period
	ordinal int
}

func (t told) state() work.State {
	switch {
	case t.line.Kind == work.Inquiry && t.State == work.LookedInto:
		return work.LookedInto
	case t.goesOn, t.State == work.LookedInto: // the latter is a chore here, or has a stated result
		return ""
	}
	return t.State
}

// headlines tells each piece once.
func headlines(period *work.Period) []told {
	return arranged(lists.Map(period.Pieces, func(p *work.Piece) told { return told{Part: p.Whole(), line: p.Whole().Headline()} }))
}

// daily tells each piece on each of its days.
func (r *Report) daily() map[workKey][]told {
	byDay := map[workKey][]told{}
	for _, p := range r.period.Pieces {
		dates, parts := p.ByDay()
		for i, date := range dates {
			t := told{Part: *parts[date], goesOn: i < len(dates)-1}
			if t.line = t.Line(); len(dates) == 1 {
				t.line = t.Headline()
			}
			key := workKey{date, p.Project, p.Member}
			byDay[key] = append(byDay[key], t)
		}
	}
	for key, all := range byDay {
		byDay[key] = arranged(all)
	}
	return byDay
}

// likeness is all that a reader sees of a line, but for its dates and sums.
type likeness struct {
	project, member, ticket, branch, text string
	pull                                  int
	kind                                  work.Kind
	state                                 work.State
}

// withoutRepeats makes one line of those that would read the same, and so of each member's talk and chores in a project.
func withoutRepeats(all []told) []told {
	place, kept := make(map[likeness]int, len(all)), make([]told, 0, len(all))
	for _, t := range all {
		if t.line.Kind == work.Routine && t.Ticket == "" && t.Pull == 0 {
			t.Piece = &work.Piece{Project: t.Project, Member: t.Member}
		}
		key := likeness{t.Project, t.Member, t.Ticket, t.Branch, strings.Join(t.line.Texts, "\n"), t.Pull, t.line.Kind, t.state()}
		if at, known := place[key]; known {
			into := &kept[at]
			into.Entries, into.Commits, into.Shares = append(into.Entries, t.Entries...), append(into.Commits, t.Commits...), append(into.Shares, t.Shares...)
			continue
		}
		t.Entries, t.Commits, t.Shares = slices.Clip(t.Entries), slices.Clip(t.Commits), slices.Clip(t.Shares) // they are the piece's too
		place[key], kept = len(kept), append(kept, t)
	}
	return kept
}

// arranged puts what is finished first.
func arranged(all []told) []told {
	kept := withoutRepeats(all)
	order := []work.State{landed.Merged, "", landed.Open, landed.Dropped, work.LookedInto}
	for i, t := range kept {
		if kept[i].ordinal = slices.Index(order, t.state()) * len(kept); t.line.Kind == work.Routine {
			kept[i].ordinal = len(order) * len(kept)
		}
		kept[i].ordinal += i
	}
	slices.SortFunc(kept, func(a, b told) int { return a.ordinal - b.ordinal })
	return kept
}

// text words a line.
func (r *Report) text(p *work.Piece, line work.Line) string {
	l := r.options.Lang
	switch line.Kind {
	case work.Routine:
		if r.options.ClientSafe || line.Unshared {
			return l.T("Investigation and review", "조사 및 검토")
		}
		return l.T("Upkeep and short questions", "기타 정리와 짧은 질문")
	case work.Inquiry:
		return l.T("Looked into: ", "검토: ") + line.Texts[0]
	case work.Problem:
		return l.T("Worked on: ", "작업: ") + line.Texts[0]
	case work.Places:
		return fmt.Sprintf(l.T("Made changes to %s", "%s 수정"), strings.Join(line.Texts, ", "))
	}
	texts := lists.Map(line.Texts, func(text string) string {
		if p.Ticket != "" && r.tickets.InText(text) == p.Ticket {
			text = r.tickets.Without(text)
		}
		if p.Pull != 0 {
			text = strings.TrimSuffix(text, " (#"+strconv.Itoa(p.Pull)+")")
		}
		if r.options.Gitmoji {
			text = view.Join(" ", describe.Gitmoji(text), text)
		}
		return text
	})
	if len(texts) == 1 {
		return texts[0]
	}
	return describe.Joined(texts)
}

// stateName is "" where the line says it already, or nothing shows it.
func (w wording) stateName(t told) string {
	switch t.state() {
	case landed.Merged:
		if t.OnTrunk && t.Pull == 0 {
			return w.T("committed", "커밋됨")
		}
		return w.T("merged", "병합됨")
	case landed.Open:
		return w.T("open", "진행 중")
	case landed.Dropped:
		return w.T("dropped", "중단됨")
	}
	return ""
}

// span returns the first day and the last, named like 2026-07-01.
func (t told) span() (first, last string) {
	see := func(date string) { first, last = min(cmp.Or(first, date), date), max(last, date) }
	for _, e := range t.Entries {
		see(e.Date)
	}
	for _, c := range t.Commits {
		see(dateOf(c.Time))
	}
	for _, share := range t.Shares {
		see(share.Date)
	}
	return first, last
}

func (c composer) items(all []told, withDates bool) list {
	return lists.Map(all, func(t told) item {
		facts := []string{c.stateName(t)}
		if t.Pull != 0 {
			facts[0] = view.Join(" ", facts[0], "#"+strconv.Itoa(t.Pull))
		} else if t.Ticket == "" && t.Branch != "" && (t.State == landed.Open || t.State == landed.Dropped) {
			facts = append(facts, t.Branch)
		}
		if withDates {
			facts = append(facts, c.dates(t.span()))
		}
		if len(t.Commits) > 0 {
			facts = append(facts, c.Count(len(t.Commits), "commit", "commits", "커밋 %s개"))
		}
		it := item{label: t.Ticket, text: c.text(t.Piece, t.line), facts: view.Join(", ", append(facts, c.time(work.Sum(t.Shares)))...)}
		if len(c.members) > 1 && c.options.Layout != ByMember {
			it.label = view.Join(" · ", t.Member, t.Ticket)
		}
		if c.options.Detail {
			it.below = c.turns(t.Part)
		}
		return it
	})
}

// time is in decimal hours where a timesheet has those.
func (c composer) time(hours work.Hundredths) string {
	switch {
	case hours == 0:
		return ""
	case c.options.Hours:
		return hours.String() + c.T(" h", "시간")
	}
	return c.Duration(hours.Duration().Round(time.Minute))
}

// turns lists a part's entries and the commits made by hand, in order.
func (c composer) turns(part work.Part) (items list) {
	byHand := lists.Keep(part.Commits, func(commit *work.Commit) bool { return commit.ByHand })
	addUntil := func(t time.Time) {
		for ; len(byHand) > 0 && (t.IsZero() || byHand[0].Time.Before(t)); byHand = byHand[1:] {
			items = append(items, item{text: c.subject(byHand[0].Subject), facts: byHand[0].Short() + c.T(", by hand", ", 직접 커밋")})
		}
	}
	for _, e := range slices.SortedStableFunc(slices.Values(part.Entries), func(a, b *work.Entry) int { return a.Time.Compare(b.Time) }) {
		addUntil(e.Time)
		if text := cmp.Or(c.accountText(e), e.Title); text != "" && len(e.Commits) == 0 {
			items = append(items, item{text: text, facts: c.moment(e.Time), below: c.requests(e)})
		}
		for i, commit := range e.Commits {
			it := item{text: c.subject(commit.Subject), facts: view.Join(", ", (&work.Commit{Commit: commit}).Short(), c.moment(e.Time))}
			if i == 0 {
				it.below = c.requests(e)
			}
			if !e.Repeats {
				items = append(items, it)
			}
		}
	}
	addUntil(time.Time{})
	return items
}

func (r *Report) accountText(e *work.Entry) string {
	if e.Account.Source == describe.Places {
		return r.text(e.Piece, work.Line{Kind: work.Places, Texts: strings.Split(e.Account.Text, "\n")})
	}
	return e.Account.Text
}

func (c composer) requests(e *work.Entry) list {
	return lists.Map(c.prompts[[2]string{e.Member, e.ID}], func(prompt string) item {
		return item{text: c.T("Request: ", "요청: ") + term.Truncate(term.Line(prompt), promptColumns)}
	})
}

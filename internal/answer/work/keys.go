package work

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Key is what hours and cost can be grouped by.
type Key string

// The keys.
const (
	ByDay     Key = "day"
	ByMonth   Key = "month"
	ByProject Key = "project"
	ByBranch  Key = "branch"
	BySession Key = "session"
	ByTicket  Key = "ticket"
	ByPull    Key = "pr"
	ByModel   Key = "model"
	ByAgent   Key = "agent"
	ByMember  Key = "member"
)

func keys() []Key {
	return []Key{ByDay, ByMonth, ByProject, ByBranch, BySession, ByTicket, ByPull, ByModel, ByAgent, ByMember}
}

// KeyNames lists the keys for a person.
func KeyNames() string {
	return agent.Or(lists.Map(keys(), func(key Key) string { return string(key) }))
}

// ParseKey reads a key's name, also in the plural.
func ParseKey(name string) (Key, error) {
	given := strings.ToLower(strings.TrimSpace(name))
	for _, key := range keys() {
		if slices.Contains([]string{string(key), string(key) + "s", string(key) + "es"}, given) {
			return key, nil
		}
	}
	return "", fmt.Errorf("%q is not a key: use %s", name, KeyNames())
}

// Heading names the key, as in "Pull request".
func (k Key) Heading(l lang.Language) string {
	names := map[Key][2]string{
		ByDay: {"Day", "날짜"}, ByMonth: {"Month", "월"}, ByProject: {"Project", "프로젝트"}, ByBranch: {"Branch", "브랜치"},
		BySession: {"Session", "세션"}, ByTicket: {"Ticket", "티켓"}, ByPull: {"Pull request", "풀 리퀘스트"},
		ByModel: {"Model", "모델"}, ByAgent: {"Agent", "에이전트"}, ByMember: {"Member", "멤버"},
	}[k]
	return l.T(names[0], names[1])
}

// None names the work that has no value for the key, as in "No ticket".
func (k Key) None(l lang.Language) string {
	return l.T("No "+strings.ToLower(k.Heading(l)), k.Heading(l)+" 없음")
}

// IsDate reports whether the key's groups are stretches of time.
func (k Key) IsDate() bool { return k == ByDay || k == ByMonth }

// Value returns an entry's group for what it did on a date, or "" if it has none. Its model is the one with the most output.
func (p *Period) Value(key Key, e *Entry, date string) string {
	switch key {
	case ByDay:
		return date
	case ByMonth:
		return date[:len(date)-len("-01")]
	case ByProject:
		return e.Project
	case ByBranch:
		return e.Branch
	case BySession:
		return e.Session
	case ByTicket:
		return e.Piece.Ticket
	case ByPull:
		return p.pullName(e.Piece)
	case ByModel:
		return mainModel(e)
	case ByAgent:
		return e.Agent
	}
	return e.Member
}

func (p *Period) pullName(piece *Piece) string {
	switch {
	case piece.Pull == 0:
		return ""
	case p.pullsByProject:
		return piece.Project + "#" + strconv.Itoa(piece.Pull)
	}
	return "#" + strconv.Itoa(piece.Pull)
}

func mainModel(e *Entry) (model string) {
	usage, _ := e.Usage()
	usage = slices.DeleteFunc(usage, func(u entry.Usage) bool { return u.Overhead })
	models, byModel := lists.Group(usage, func(u entry.Usage) string { return u.Model })
	most := int64(-1)
	for _, name := range models {
		var output int64
		for _, u := range byModel[name] {
			output += u.Output
		}
		if output > most {
			model, most = name, output
		}
	}
	return model
}

// Group is the time that has one value of a key.
type Group struct {
	Key    string
	Hours  Hundredths
	Shares []Share
}

// HoursBy returns groups that sum to the period's hours: dates in order, else the largest first. That without a value is last.
func (p *Period) HoursBy(key Key) []Group {
	values, sharesOf := lists.Group(p.Shares, func(share Share) string { return p.Value(key, share.Entry, share.Date) })
	groups := lists.Map(values, func(value string) Group { return Group{value, Sum(sharesOf[value]), sharesOf[value]} })
	if !key.IsDate() {
		slices.SortFunc(groups, func(a, b Group) int {
			return cmp.Or(cmp.Compare(min(len(b.Key), 1), min(len(a.Key), 1)), cmp.Compare(b.Hours, a.Hours), strings.Compare(a.Key, b.Key))
		})
	}
	return groups
}

// Main returns the group's part in the piece that has most of its time.
func (g Group) Main() Part {
	pieces, sharesOf := lists.Group(g.Shares, func(share Share) *Piece { return share.Piece })
	return slices.MaxFunc(pieces, func(a, b *Piece) int { return cmp.Compare(Sum(sharesOf[a]), Sum(sharesOf[b])) }).Whole()
}

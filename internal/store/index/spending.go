package index

import (
	"context"
	"strconv"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// Split is something that [Index.Spending] can tell apart.
type Split string

// The splits. A day is named like 2026-07-01, and a month like 2026-07.
const (
	PerDay     Split = "day"
	PerMonth   Split = "month"
	PerProject Split = "project"
	PerBranch  Split = "branch"
	PerSession Split = "session"
	PerModel   Split = "model"
	PerAgent   Split = "agent"
	PerMember  Split = "member"
)

// Spending returns what was spent within a filter's period, whenever its entries began, by name. What has
// no project, branch or the like is under "". Like [Index.Summary], it remembers each month's sums.
func (x *Index) Spending(ctx context.Context, f Filter, split Split) (map[string]*Spend, error) {
	return read(ctx, x, func(r reader) map[string]*Spend {
		basis := split.basis()
		whole, fresh := rollUp(r, f, x.Prices(), "spending by "+string(basis), func() *account { return &account{basis, map[string]*Spend{}} })
		r.remember(fresh)
		if basis == split {
			return whole.spent
		}
		named := account{split, map[string]*Spend{}}
		for key, spent := range whole.spent {
			named.add(r.as(f.form()).nameIn(split, key), *spent)
		}
		return named.spent
	})
}

// perPlace is remembered instead of names, which change with the settings and with other entries.
const perPlace Split = "place"

// basis is the split whose remembered sums give this one.
func (s Split) basis() Split {
	switch s {
	case PerMonth:
		return PerDay
	case PerProject, PerAgent, PerMember:
		return perPlace
	}
	return s
}

// nameIn turns a key of a split's basis into a name.
func (c *catalog) nameIn(split Split, key string) string {
	place, _ := strconv.Atoi(key) // unless it is no place
	switch split {
	case PerMonth:
		return key[:len(key)-len("-02")]
	case PerProject:
		return c.places[place].projectInfo.Name
	case PerAgent:
		return c.places[place].agent
	case PerMember:
		return c.places[place].memberName
	}
	return key
}

// account is the [sums] of spending alone, which are much quicker to read than a [rollup].
type account struct {
	split Split
	spent map[string]*Spend
}

func (a *account) add(key string, more Spend) {
	if sum := a.spent[key]; sum != nil {
		sum.Add(more)
	} else {
		a.spent[key] = new(more)
	}
}

func (*account) addEntry(*Row) {}

func (a *account) addSpend(row *Row, u entry.Usage, spent Spend) {
	switch a.split {
	case PerDay:
		a.add(u.Time.Format(time.DateOnly), spent)
	case PerBranch:
		a.add(row.Branch, spent)
	case PerSession:
		if IsSession(row.Session) {
			a.add(row.Session, spent)
		} else {
			a.add("", spent)
		}
	case PerModel:
		a.add(u.Model, spent)
	default:
		a.add(strconv.Itoa(row.place), spent)
	}
}

func (a *account) encode() []byte {
	var e encoder
	e.counts(len(a.spent))
	for key, spent := range a.spent {
		e.texts(key)
		e.spend(*spent)
	}
	return e
}

func (a *account) addEncoded(data []byte) {
	d := decoder{string(data)}
	for range d.length() {
		a.add(d.text(), d.spend())
	}
}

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
func (x *Index) Spending(ctx context.Context, f Filter, split Split) (map[string]Spend, error) {
	return read(ctx, x, func(r reader) map[string]Spend {
		basis := split.basis()
		whole, fresh := rollUp(r, f, x.Prices(), "spending by "+string(basis), func() *account { return &account{basis, map[string]Spend{}} })
		named := account{split, make(map[string]Spend, len(whole.spent))}
		for key, spent := range whole.spent {
			named.add(r.as(f.form()).nameIn(split, key), spent)
		}
		r.remember(fresh)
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
	spent map[string]Spend
}

func (l *account) add(key string, more Spend) {
	sum := l.spent[key]
	sum.Add(more)
	l.spent[key] = sum
}

func (*account) addEntry(*Row) {}

func (l *account) addSpend(row *Row, u entry.Usage, spent Spend) {
	switch l.split {
	case PerDay:
		l.add(u.Time.Format(time.DateOnly), spent)
	case PerBranch:
		l.add(row.Branch, spent)
	case PerSession:
		if IsSession(row.Session) {
			l.add(row.Session, spent)
		} else {
			l.add("", spent)
		}
	case PerModel:
		l.add(u.Model, spent)
	default:
		l.add(strconv.Itoa(row.place), spent)
	}
}

func (l *account) encode() []byte {
	var e encoder
	e.counts(len(l.spent))
	for key, spent := range l.spent {
		e.texts(key)
		e.spend(spent)
	}
	return e
}

func (l *account) addEncoded(data []byte) {
	d := decoder{string(data)}
	for range d.length() {
		l.add(d.text(), d.spend())
	}
}

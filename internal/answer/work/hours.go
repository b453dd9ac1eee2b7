package work

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/when"
)

// Hundredths of an hour add up exactly, so that a total equals the sum of its rows.
type Hundredths int64

const hundredth = time.Hour / 100

// InHundredths rounds to the nearest.
func InHundredths(d time.Duration) Hundredths { return Hundredths(d.Round(hundredth) / hundredth) }

// Duration is exact.
func (h Hundredths) Duration() time.Duration { return time.Duration(h) * hundredth }

// String writes hours as a decimal, such as "1.50".
func (h Hundredths) String() string { return fmt.Sprintf("%d.%02d", h/100, h%100) }

// MarshalJSON writes hours as a number.
func (h Hundredths) MarshalJSON() ([]byte, error) { return []byte(h.String()), nil }

// Share is an entry's part of its member's time on one local day.
type Share struct {
	*Entry
	Date  string // like 2026-07-01
	Hours Hundredths

	exact time.Duration
}

// Sum adds up shares.
func Sum(shares []Share) (total Hundredths) {
	for _, share := range shares {
		total += share.Hours
	}
	return total
}

// Hours is [Period.Shares] without the pieces, and so asks no code repository.
func (s Sources) Hours(ctx context.Context, f index.Filter) (shares []Share, err error) {
	g := gathering{Sources: s, filter: f}
	if g.timeline, err = g.readTimeline(ctx, g.reader(true)); err != nil {
		return nil, err
	}
	g.entries = g.timeline
	if err := g.choose(ctx); err != nil {
		return nil, err
	}
	return g.shares(ctx)
}

// shares divides the time among all that was at work, on whatever project, and keeps the part of the chosen entries.
func (g *gathering) shares(ctx context.Context) (shares []Share, err error) {
	all, ours := g.timeline, map[name]*Entry{}
	if g.filter.Project != "" {
		if all, err = g.readTimeline(ctx, g.reader(false)); err != nil {
			return nil, err
		}
		for _, e := range g.timeline {
			ours[nameOf(&e.Row)] = e
		}
	}
	shares = divide(all, g.filter.From, g.filter.To, g.Idle)
	for i, share := range shares {
		shares[i].Entry = cmp.Or(ours[nameOf(&share.Row)], share.Entry)
	}
	return slices.DeleteFunc(shares, func(share Share) bool { return !share.chosen || share.Hours == 0 }), nil
}

// divide counts each of a member's seconds once. A pause no longer than idle goes to the work that follows it.
// Time on several projects at once is divided evenly, and a project's part evenly among its entries.
func divide(entries []*Entry, from, to time.Time, idle time.Duration) (shares []Share) {
	members, entriesOf := lists.Group(entries, func(e *Entry) string { return e.Member })
	for _, member := range members {
		s := sweep{entries: entriesOf[member], from: math.MinInt64, to: math.MaxInt64, last: make([]int, len(entriesOf[member]))}
		if !from.IsZero() {
			s.from = from.Unix()
		}
		if !to.IsZero() {
			s.to = to.Unix()
		}
		s.shares = make([]Share, 0, len(s.entries)+len(s.entries)/16)
		s.run(int64(idle / time.Second))
		shares = append(s.shares, shares...)
	}
	round(shares)
	return shares
}

// round makes the shares of a day, project and member add up to their rounded sum.
// Those of one branch or session are neighbours, so that their sum is as near as can be too.
func round(shares []Share) {
	bySlot := func(a, b Share) int {
		if order := strings.Compare(a.Date, b.Date); order != 0 {
			return order
		}
		if order := strings.Compare(a.Project, b.Project); order != 0 {
			return order
		}
		return strings.Compare(a.Member, b.Member)
	}
	slices.SortFunc(shares, func(a, b Share) int {
		if order := bySlot(a, b); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Branch, b.Branch), strings.Compare(a.Session, b.Session), a.Time.Compare(b.Time), strings.Compare(a.ID, b.ID))
	})
	var sum time.Duration
	for i, share := range shares {
		if i > 0 && bySlot(shares[i-1], share) != 0 {
			sum = 0
		}
		shares[i].Hours = InHundredths(sum+share.exact) - InHundredths(sum)
		sum += share.exact
	}
}

// span is a stretch of an entry's activity, in seconds.
type span struct {
	from, to int64
	entry    int
}

// sweep goes through one member's time within a period.
type sweep struct {
	entries  []*Entry
	from, to int64

	shares []Share
	last   []int // for each entry, one more than the place of its latest share

	date     string // the day that it has reached
	midnight int64  // at its end
}

func (s *sweep) spans() []span {
	spans := make([]span, 0, len(s.entries)+len(s.entries)/4)
	for i, e := range s.entries {
		start, end := e.Time.Unix(), max(e.End.Unix(), e.Time.Unix())
		if len(e.Idle) == 0 {
			spans = append(spans, span{start, end, i})
			continue
		}
		spans = append(spans, span{start, start, i}, span{end, end, i}) // signs of life, even beside a wait
		for _, active := range e.Active() {
			spans = append(spans, span{active.From.Unix(), active.To.Unix(), i})
		}
	}
	slices.SortFunc(spans, func(a, b span) int {
		if a.from != b.from {
			return cmp.Compare(a.from, b.from)
		}
		first, second := s.entries[a.entry], s.entries[b.entry]
		return cmp.Or(strings.Compare(first.Project, second.Project), strings.Compare(first.ID, second.ID))
	})
	return spans
}

func (s *sweep) run(idle int64) {
	var running []span
	now := int64(math.MinInt64)
	advance := func(until int64) {
		for len(running) > 0 && now < until {
			next := until
			for _, r := range running {
				next = min(next, r.to)
			}
			s.credit(now, next, running)
			now, running = next, slices.DeleteFunc(running, func(r span) bool { return r.to <= next })
		}
	}
	for i, next := range s.spans() {
		advance(next.from)
		if i > 0 && next.from-now <= idle {
			s.credit(now, next.from, []span{next})
		}
		now, running = next.from, append(running, next)
	}
	advance(math.MaxInt64)
}

// credit divides a stretch among spans, and cuts it at each local midnight.
func (s *sweep) credit(from, to int64, among []span) {
	for from, to = max(from, s.from), min(to, s.to); from < to; {
		if s.date == "" || from >= s.midnight {
			day := time.Unix(from, 0)
			s.date, s.midnight = day.Format(time.DateOnly), max(when.Day(day.Year(), day.Month(), day.Day()+1).Unix(), from+1)
		}
		until := min(to, s.midnight)
		projects := s.countProjects(among)
		for _, one := range among {
			s.shareOf(one.entry).exact += time.Duration(until-from) * time.Second / time.Duration(projects*s.countPeers(among, one))
		}
		from = until
	}
}

func (s *sweep) countProjects(spans []span) (projects int) {
	for i, one := range spans {
		if s.countPeers(spans[:i], one) == 0 {
			projects++
		}
	}
	return projects
}

// countPeers counts the spans that are on the same project as one.
func (s *sweep) countPeers(spans []span, one span) (peers int) {
	for _, other := range spans {
		if s.entries[other.entry].Project == s.entries[one.entry].Project {
			peers++
		}
	}
	return peers
}

func (s *sweep) shareOf(entry int) *Share {
	if at := s.last[entry]; at == 0 || s.shares[at-1].Date != s.date {
		s.shares = append(s.shares, Share{Entry: s.entries[entry], Date: s.date})
		s.last[entry] = len(s.shares)
	}
	return &s.shares[s.last[entry]-1]
}

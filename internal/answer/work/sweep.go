package work

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/when"
)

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

	project []int // a number for each entry's
	peers   []int // by that number, how many spans are being credited

	calendar
}

// calendar names the local days of times that come in order.
type calendar struct {
	date     string // the day that it has reached
	midnight int64  // at its end
}

func (c *calendar) at(second int64) string {
	if c.date == "" || second >= c.midnight {
		day := time.Unix(second, 0)
		c.date, c.midnight = day.Format(time.DateOnly), max(when.Day(day.Year(), day.Month(), day.Day()+1).Unix(), second+1)
	}
	return c.date
}

func newSweep(entries []*Entry, from, to time.Time) *sweep {
	s := &sweep{entries: entries, from: math.MinInt64, to: math.MaxInt64, last: make([]int, len(entries)), shares: make([]Share, 0, len(entries)+len(entries)/16)}
	if !from.IsZero() {
		s.from = from.Unix()
	}
	if !to.IsZero() {
		s.to = to.Unix()
	}
	numbers := map[string]int{}
	s.project = lists.Map(entries, func(e *Entry) int {
		if _, known := numbers[e.Project]; !known {
			numbers[e.Project] = len(numbers)
		}
		return numbers[e.Project]
	})
	s.peers = make([]int, len(numbers))
	return s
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
	projects := 0
	for _, one := range among {
		s.peers[s.project[one.entry]] = 0
	}
	for _, one := range among {
		s.peers[s.project[one.entry]]++
		if s.peers[s.project[one.entry]] == 1 {
			projects++
		}
	}
	for from, to = max(from, s.from), min(to, s.to); from < to; {
		s.at(from)
		until := min(to, s.midnight)
		for _, one := range among {
			s.shareOf(one.entry).exact += time.Duration(until-from) * time.Second / time.Duration(projects*s.peers[s.project[one.entry]])
		}
		from = until
	}
}

func (s *sweep) shareOf(entry int) *Share {
	if at := s.last[entry]; at == 0 || s.shares[at-1].Date != s.date {
		s.shares = append(s.shares, Share{Entry: s.entries[entry], Date: s.date})
		s.last[entry] = len(s.shares)
	}
	return &s.shares[s.last[entry]-1]
}

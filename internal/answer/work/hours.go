package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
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
func (s Sources) Hours(ctx context.Context, f index.Filter) ([]Share, error) {
	g, err := s.begin(ctx, f)
	if err != nil {
		return nil, err
	}
	shares, err := g.shares(ctx)
	err = cmp.Or(err, g.choose(ctx))
	return chosenAmong(shares), err
}

func chosenAmong(shares []Share) []Share {
	return slices.DeleteFunc(shares, func(share Share) bool { return !share.chosen || share.Hours == 0 })
}

// shares divides the time among all that was at work, on whatever project.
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
	for i := 0; i < len(shares) && len(ours) > 0; i++ {
		shares[i].Entry = cmp.Or(ours[nameOf(&shares[i].Row)], shares[i].Entry)
	}
	return shares, nil
}

// divide counts each of a member's seconds once. A pause no longer than idle goes to the work that follows it.
// Time on several projects at once is divided evenly, and a project's part evenly among its entries.
func divide(entries []*Entry, from, to time.Time, idle time.Duration) (shares []Share) {
	members, entriesOf := lists.Group(entries, func(e *Entry) string { return e.Member })
	for _, member := range members {
		s := newSweep(entriesOf[member], from, to)
		s.run(int64(idle / time.Second))
		round(s.shares)
		shares = append(s.shares, shares...)
	}
	if len(members) > 1 {
		slices.SortStableFunc(shares, func(a, b Share) int { return strings.Compare(a.Date, b.Date) })
	}
	return shares
}

// round makes one member's shares of a day and project add up to their rounded sum. They come in the order of their days.
// Those of one branch or session are rounded one after the other, so that their sum is as near as can be too.
func round(shares []Share) {
	var day []*Share
	for i := range shares {
		day = append(day, &shares[i])
		if i+1 < len(shares) && shares[i+1].Date == shares[i].Date {
			continue
		}
		slices.SortFunc(day, byStrand)
		var sum time.Duration
		for j, share := range day {
			if j > 0 && day[j-1].Project != share.Project {
				sum = 0
			}
			share.Hours = InHundredths(sum+share.exact) - InHundredths(sum)
			sum += share.exact
		}
		day = day[:0]
	}
}

func byStrand(a, b *Share) int {
	switch {
	case a.Project != b.Project:
		return strings.Compare(a.Project, b.Project)
	case a.Branch != b.Branch:
		return strings.Compare(a.Branch, b.Branch)
	case a.Session != b.Session:
		return strings.Compare(a.Session, b.Session)
	case !a.Time.Equal(b.Time):
		return a.Time.Compare(b.Time)
	}
	return strings.Compare(a.ID, b.ID)
}

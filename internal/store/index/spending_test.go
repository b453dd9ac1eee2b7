package index

import (
	"cmp"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/text/when"
)

func (s *scene) priceOutput(t *testing.T, dollars string) {
	setting, err := config.Lookup("price.m1.output")
	require.NoError(t, err)
	require.NoError(t, s.config.Set(t.Context(), setting, dollars))
}

func output(at time.Time, tokens int64) entry.Usage {
	return entry.Usage{Time: at.Truncate(15 * time.Minute), Tokens: entry.Tokens{Model: "m1", Output: tokens}}
}

func TestSpendingFallsOnTheDayThatItWasSpent(t *testing.T) {
	useZone(t, "Asia/Kathmandu")
	s, random := newScene(t, false), rand.New(rand.NewPCG(1, 2))
	s.priceOutput(t, "1000000")
	var entries []*entry.Entry
	want := map[string]int64{}
	for i := range 450 { // enough for June and July to be remembered
		e := &entry.Entry{Title: "t", Time: when.Day(2026, 6, 1).Add(time.Duration(i) * 197 * time.Minute)}
		for _, within := range []time.Duration{time.Second, time.Hour, []time.Duration{time.Hour, 99 * time.Hour, 999 * time.Hour}[i%3]} {
			at, tokens := e.Time.Add(time.Duration(random.Int64N(int64(within)))), 1+random.Int64N(999)
			e.Usage = append(e.Usage, output(at, tokens))
			want[at.Format(time.DateOnly)] += tokens
		}
		entries = append(entries, e)
	}
	s.record(entries...)
	x := s.open()

	check := func(f Filter) {
		expected, total := map[string]*Spend{}, int64(0)
		for day, tokens := range want {
			if day >= f.From.Format(time.DateOnly) && (f.To.IsZero() || day < f.To.Format(time.DateOnly)) {
				expected[day] = &Spend{entry.Tokens{Output: tokens}, price.Cost{Dollars: price.Money(tokens) * price.Dollar}}
				total += tokens
			}
		}
		got, err := x.Spending(t.Context(), f, PerDay)
		require.NoError(t, err)
		require.Equal(t, expected, got, "%v to %v", f.From, f.To)
		summary := s.summary(x, f)
		require.Equal(t, total, summary.Totals.Tokens.Output)
		require.Equal(t, price.Money(total)*price.Dollar, summary.Cost.Dollars)
		require.Len(t, s.rows(x, f), summary.Totals.Entries)
		for _, day := range summary.Days {
			require.Equal(t, cmp.Or(expected[day.Name], &Spend{}), &day.Spend)
		}
	}
	for range 2 {
		check(Filter{})
		check(Filter{To: when.Day(2026, 7, 1)})
		check(Filter{From: when.Day(2026, 7, 1), To: when.Day(2026, 8, 1)})
		for day := 0; day < 110; day += 9 {
			check(Filter{From: when.Day(2026, 6, day), To: when.Day(2026, 6, day+1)})
			check(Filter{From: when.Day(2026, 6, day)})
		}
	}
	require.Positive(t, x.store.number("SELECT count(*) FROM rollups"))

	// A turn of June goes on in a July that is remembered.
	entries[0].Usage = append(entries[0].Usage, output(when.Day(2026, 7, 20), 5))
	want["2026-07-20"] += 5
	s.record(entries[0])
	s.refresh(x)
	check(Filter{})
	check(Filter{From: when.Day(2026, 7, 1), To: when.Day(2026, 8, 1)})

	before := s.summary(x, Filter{}).Cost.Dollars
	s.priceOutput(t, "500000")
	assert.Equal(t, before/2, s.summary(x, Filter{}).Cost.Dollars)
}

func TestNothingIsSpentBeforeItsTurnBegan(t *testing.T) {
	start := time.Date(2026, 7, 1, 9, 10, 0, 0, time.UTC)
	s := newScene(t, false)
	s.record(&entry.Entry{Title: "t", Time: start, Usage: []entry.Usage{output(start, 7)}})
	assert.EqualValues(t, 7, s.summary(s.open(), Filter{From: start}).Totals.Tokens.Output)
}

func TestAnImportedCopySpendsNothingMore(t *testing.T) {
	useZone(t, "UTC")
	midnight := when.Day(2026, 7, 2)
	turn := func(source string) *entry.Entry {
		return &entry.Entry{
			Title: "t", Session: "s1", Source: source, Time: midnight.Add(-time.Minute), Usage: []entry.Usage{output(midnight, 7)},
		}
	}
	s := newScene(t, false)
	s.record(turn("entire"), turn(""))
	x := s.open()
	assert.EqualValues(t, 7, s.summary(x, Filter{}).Totals.Tokens.Output)
	next := s.summary(x, Filter{From: midnight})
	assert.EqualValues(t, 7, next.Totals.Tokens.Output)
	assert.Zero(t, next.Totals.Days+len(next.Totals.Members), "no entry began on that day")
}

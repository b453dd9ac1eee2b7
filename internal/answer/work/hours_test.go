package work

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/when"
)

func TestEachSecondCountsOnce(t *testing.T) {
	at := func(minute int) time.Time { return time.Date(2026, 7, 1, 9, minute, 0, 0, time.Local) }
	turn := func(project string, from, to int, idle ...entry.Span) index.Row {
		return index.Row{Project: project, Time: at(from), End: at(to), Idle: idle}
	}
	for name, test := range map[string]struct {
		rows []index.Row
		want map[string]float64 // minutes
	}{
		"parallel sessions":       {[]index.Row{turn("a", 0, 60), turn("a", 30, 90), turn("a", 40, 50)}, map[string]float64{"a": 90}},
		"parallel projects":       {[]index.Row{turn("a", 0, 60), turn("b", 30, 90)}, map[string]float64{"a": 45, "b": 45}},
		"a short pause":           {[]index.Row{turn("a", 0, 10), turn("b", 25, 30)}, map[string]float64{"a": 10, "b": 20}},
		"a long pause":            {[]index.Row{turn("a", 0, 10), turn("a", 26, 30)}, map[string]float64{"a": 14}},
		"a long wait in a turn":   {[]index.Row{turn("a", 0, 60, entry.Span{From: at(5), To: at(55)})}, map[string]float64{"a": 10}},
		"work during that wait":   {[]index.Row{turn("a", 0, 60, entry.Span{From: at(5), To: at(55)}), turn("b", 5, 55)}, map[string]float64{"a": 10, "b": 50}},
		"a commit after the turn": {[]index.Row{turn("a", 0, 10), {Project: "a", Time: at(13)}}, map[string]float64{"a": 13}},
		"a note alone":            {[]index.Row{{Project: "a", Time: at(0)}}, map[string]float64{}},
	} {
		got := map[string]float64{}
		for _, share := range divide(lists.Map(test.rows, func(row index.Row) *Entry { return &Entry{Row: row} }), time.Time{}, time.Time{}, 15*time.Minute) {
			got[share.Project] += share.exact.Minutes()
		}
		assert.Equal(t, test.want, got, name)
	}
}

// A count of the seconds one by one is the judge, on days around both changes of the clocks.
func TestHoursAddUpWhateverThePeriod(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago") // its clocks change at midnight
	require.NoError(t, err)
	defer func(was *time.Location) { time.Local = was }(time.Local)
	time.Local = zone
	const idle, days = 15 * 60, 4
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		month, first := []time.Month{time.April, time.September}[seed%2], 3
		start := when.Day(2026, month, first)
		var entries []*Entry
		busy := map[string][]bool{"ann": make([]bool, days*24*3600), "bo": make([]bool, days*24*3600)}
		for i := range 80 {
			from, length := random.IntN((days-1)*24*3600), 1+random.IntN([]int{300, 3 * 3600}[random.IntN(5)/4])
			row := index.Row{ID: strconv.Itoa(i), Member: []string{"ann", "bo"}[random.IntN(2)], Project: strconv.Itoa(random.IntN(3))}
			row.Time, row.End = start.Add(time.Duration(from)*time.Second), start.Add(time.Duration(from+length)*time.Second)
			entries = append(entries, &Entry{Row: row})
			for second := range length {
				busy[row.Member][from+second] = true
			}
		}
		want := 0
		for _, seconds := range busy {
			last := -2 * idle
			for second, isBusy := range seconds {
				if pause := second - last - 1; isBusy && pause <= idle {
					want += pause
				}
				if isBusy {
					want, last = want+1, second
				}
			}
		}
		whole := divide(entries, time.Time{}, time.Time{}, idle*time.Second)
		var exact time.Duration
		for _, share := range whole {
			exact += share.exact
		}
		require.InDelta(t, want, exact.Seconds(), 0.001, "seed %d", seed)
		var daily []Share
		for day := first; day <= first+days; day++ {
			daily = append(daily, divide(entries, when.Day(2026, month, day), when.Day(2026, month, day+1), idle*time.Second)...)
		}
		require.Equal(t, hoursByEntry(whole), hoursByEntry(daily), "seed %d", seed)
	}
}

func hoursByEntry(shares []Share) map[string]Hundredths {
	hours := map[string]Hundredths{}
	for _, share := range shares {
		hours[share.ID+" on "+share.Date] += share.Hours
	}
	return hours
}

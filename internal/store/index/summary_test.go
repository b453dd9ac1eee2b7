package index

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/text/when"
)

func useZone(t *testing.T, name string) {
	zone, err := time.LoadLocation(name)
	require.NoError(t, err)
	before := time.Local
	time.Local = zone
	t.Cleanup(func() { time.Local = before })
}

func TestSummary(t *testing.T) {
	useZone(t, "UTC")
	s := newScene(t, false)
	turn := func(month time.Month, project, session string) *entry.Entry {
		return &entry.Entry{
			Time: time.Date(2026, month, 1, 9, 0, 0, 0, time.UTC), Agent: "claude", Project: project, Origin: "host/" + project, Session: session,
			Categories: []string{"feature"}, Tokens: []entry.Tokens{{Model: "m1", Input: 1, CacheRead: 2, CacheWrite: 3, Output: 4}},
		}
	}
	a, b, c := turn(6, "shop", "s1"), turn(7, "shop", "s1"), turn(7, "web", "s2")
	a.Files, a.Commits = changes("a.go", "b.go"), []entry.Commit{{Hash: "abc1234", Subject: "fix: x"}, {Hash: "def1234", Subject: "y"}}
	b.Files, b.Commits = changes("a.go"), []entry.Commit{{Hash: "abc1234ffff", Subject: "fix: x"}}
	c.Files = []entry.File{{Path: "seen.go", Change: entry.Modified, Added: 99, Seen: true}}
	s.record(a, b, c)

	got := s.summary(s.open(), Filter{})
	assert.Equal(t, Totals{
		Entries: 3, Sessions: 2, Days: 2, Commits: 2, Files: 2, LinesAdded: 6, LinesRemoved: 3,
		Tokens:   entry.Tokens{Input: 3, CacheRead: 6, CacheWrite: 9, Output: 12},
		Projects: map[string]int{"shop": 2, "web": 1}, Categories: map[string]int{"feature": 3}, Members: map[string]int{"alice": 3},
	}, got.Totals)
	assert.Equal(t, map[string]int{"2026-06-01": 1, "2026-07-01": 2}, EntryCounts(got.Days))
	assert.Equal(t, map[string]int{Committed: 2, Investigated: 1}, EntryCounts(got.Outcomes))
	assert.Equal(t, []Group{{Name: "m1", Entries: 3, Spend: Spend{got.Totals.Tokens, got.Cost}}}, got.Models)
	assert.Equal(t, []Count{{"fix", 1}}, got.CommitTypes)
	assert.Equal(t, []FileCount{{"shop", File{"host/shop", "a.go"}, 2}, {"shop", File{"host/shop", "b.go"}, 1}}, got.Files)
	assert.Equal(t, []int64{a.Time.Unix(), b.Time.Unix()}, []int64{got.First.Unix(), got.Last.Unix()})
}

func TestRememberedSumsFollowEntriesZonesAndSettings(t *testing.T) {
	useZone(t, "UTC")
	s := newScene(t, false)
	s.clock = time.Date(2026, 7, 1, 17, 59, 0, 0, time.UTC)
	var entries []*entry.Entry
	for range 120 {
		entries = append(entries, &entry.Entry{Title: "t", Project: "shop", Origin: "host/shop"})
	}
	s.record(append(entries, &entry.Entry{Title: "t", Project: "web", Origin: "host/web"})...)
	x := s.open()
	first := s.summary(x, Filter{})
	require.EqualValues(t, 1, x.store.number("SELECT count(*) FROM rollups"))
	assert.Equal(t, first, s.summary(s.open(), Filter{}))
	assert.Equal(t, map[string]int{"2026-07-01": 121}, EntryCounts(first.Days))

	useZone(t, "Asia/Kolkata")
	assert.Equal(t, map[string]int{"2026-07-01": 30, "2026-07-02": 91}, EntryCounts(s.summary(x, Filter{}).Days))

	assert.Equal(t, 120, s.summary(x, Filter{Project: "shop"}).Totals.Entries)
	for _, origin := range []string{"host/shop", "host/web"} {
		require.NoError(t, s.config.Add(t.Context(), config.ProjectOrigin.Of("shop"), origin))
	}
	assert.Equal(t, map[string]int{"shop": 121}, s.summary(x, Filter{Project: "shop"}).Totals.Projects)

	entries[0].Files = changes("a.go")
	s.record(entries[0])
	s.refresh(x)
	assert.Equal(t, 2, s.summary(x, Filter{}).Totals.LinesAdded)
}

func TestDayStartsAtTheFirstMoment(t *testing.T) {
	for _, zone := range []string{"America/New_York", "America/Havana", "America/Santiago", "Asia/Beirut", "Atlantic/Azores", "Asia/Amman", "Australia/Lord_Howe"} {
		useZone(t, zone)
		for day := range 366 {
			start, want := when.Day(2020, 1, day+1), time.Date(2020, 1, day+1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			require.Equal(t, want, start.Format(time.DateOnly), zone)
			require.Less(t, start.Add(-time.Second).Format(time.DateOnly), want, zone)
		}
	}
}

func TestActiveLeavesOutIdleGaps(t *testing.T) {
	at := func(minute int64) time.Time { return time.Unix(1_800_000_000+minute*60, 0) }
	span := func(from, to int64) entry.Span { return entry.Span{From: at(from), To: at(to)} }
	s := newScene(t, false)
	s.record(&entry.Entry{Title: "long", Time: at(0), End: at(100), Idle: []entry.Span{span(50, 60), span(10, 20), span(15, 30), span(90, 120)}},
		&entry.Entry{Title: "note", Time: at(200)})
	rows := s.rows(s.open(), Filter{})
	assert.Empty(t, rows[0].Active())
	assert.Equal(t, []entry.Span{span(0, 10), span(30, 50), span(60, 90)}, rows[1].Active())
}

func TestProjectNames(t *testing.T) {
	s := newScene(t, false)
	for _, p := range [][2]string{
		{"shop", "host/acme/shop"}, {"shop-2", "host/acme/shop"}, {"shop", ""},
		{"app", "host/acme/app"}, {"app", "~/play/app"}, {"old", "host/x/old"}, {"loose", ""},
	} {
		s.record(&entry.Entry{Title: "t", Project: p[0], Origin: p[1]})
	}
	require.NoError(t, s.config.Add(t.Context(), config.ProjectOrigin.Of("New"), "host/x/old"))
	x := s.open()
	assert.Equal(t, map[string]int{"shop": 3, "acme/app": 1, "play/app": 1, "New": 1, "loose": 1}, s.summary(x, Filter{}).Totals.Projects)
	for name, want := range map[string]int{"shop": 3, "shop-2": 3, "app": 2, "play/app": 1, "host/acme/app": 1, "new": 1, "old": 1} {
		assert.Len(t, s.rows(x, Filter{Project: name}), want, name)
	}
	projects, err := x.Projects(t.Context(), "app")
	require.NoError(t, err)
	assert.Equal(t, []Project{{Name: "acme/app", Origins: []string{"host/acme/app"}}, {Name: "play/app", Origins: []string{"~/play/app"}}}, projects)
}

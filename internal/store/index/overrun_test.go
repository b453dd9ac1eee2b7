package index

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
)

func TestOverrunning(t *testing.T) {
	monday := time.Date(2026, 7, 6, 0, 0, 0, 0, time.UTC)
	turn := func(title string, start, end time.Duration) *entry.Entry {
		return &entry.Entry{Title: title, Agent: "claude", Time: monday.Add(start), End: monday.Add(end)}
	}
	late := turn("a subagent went on", -5*time.Hour, -4*time.Hour)
	late.Usage = []entry.Usage{{Time: monday, Tokens: entry.Tokens{Model: "m1", Output: 1}}}
	other := turn("of another agent", -time.Minute, time.Minute)
	other.Agent = "codex"
	s := newScene(t, false)
	s.record(turn("for weeks", -900*time.Hour, time.Hour), turn("long, but over", -90*time.Hour, -time.Second), late,
		turn("for just an hour", -time.Hour, 0), turn("brief, and over", -time.Minute, -time.Second), other,
		turn("brief", -time.Second, time.Minute), turn("within", 0, time.Hour))
	x := s.open()

	rows, err := x.Overrunning(t.Context(), Filter{From: monday, To: monday.AddDate(0, 0, 1), Agent: "claude"})
	require.NoError(t, err)
	assert.Equal(t, []string{"for weeks", "a subagent went on", "for just an hour", "brief"}, lists.Map(rows, func(r Row) string { return r.Title }))

	rows, err = x.Overrunning(t.Context(), Filter{To: monday})
	require.NoError(t, err)
	assert.Empty(t, rows)
}

package work

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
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

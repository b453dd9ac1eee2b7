package report

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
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
		var edges []edge
		for _, row := range test.rows {
			edges = appendEdges(edges, row)
		}
		sheet, got := timesheet{active: map[Slot]time.Duration{}}, map[string]float64{}
		sheet.sweep(edges, 15*time.Minute)
		for slot, active := range sheet.active {
			got[slot.Project] += active.Minutes()
		}
		assert.Equal(t, test.want, got, name)
	}
}

func TestPeriodsAreNamedBriefly(t *testing.T) {
	for days, want := range map[[2]string][2]string{
		{"2026-07-01", "2026-07-31"}: {"July 2026", "2026년 7월"},
		{"2026-07-01", "2026-07-07"}: {"1–7 July 2026", "2026년 7월 1일 – 7일"},
		{"2026-06-29", "2026-07-05"}: {"29 June – 5 July 2026", "2026년 6월 29일 – 7월 5일"},
		{"2025-12-29", "2026-01-04"}: {"29 December 2025 – 4 January 2026", "2025년 12월 29일 – 2026년 1월 4일"},
		{"2026-07-01", "2026-07-01"}: {"Wednesday, 1 July 2026", "2026년 7월 1일 수요일"},
	} {
		first, _ := time.Parse(time.DateOnly, days[0])
		last, _ := time.Parse(time.DateOnly, days[1])
		assert.Equal(t, want, [2]string{wording{lang.English}.period(first, last), wording{lang.Korean}.period(first, last)})
	}
}

func TestRequestsLoseTheirLeadIns(t *testing.T) {
	for request, want := range map[string]string{
		"OK, now can you please add a licence?": "Add a licence",
		"why does the cart round early?":        "Why does the cart round early?",
		"cart.py needs a docstring":             "cart.py needs a docstring",
		"Nowhere is the total cached":           "Nowhere is the total cached",
		"이제 라이선스 추가해줘":                          "라이선스 추가",
		"해줘":                                    "해줘",
	} {
		assert.Equal(t, want, plainly(request))
	}
}

func TestTextIsNeverMarkup(t *testing.T) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM))
	render := func(text string) string {
		var source, page strings.Builder
		d := document{title: text}
		d.add(heading{2, text}, paragraph(text), list{{label: text, text: text, code: text, below: list{{text: text}}}},
			table{header: []string{text}, rows: [][]string{{text}}, total: []string{text}, numeric: []bool{true}})
		require.NoError(t, d.write(&source, Markdown))
		require.NoError(t, markdown.Convert([]byte(source.String()), &page))
		return page.String()
	}
	plain := render("TEXT")
	for _, text := range []string{
		"1.50 hours", "+12 −3", "1. one", "+ one", "1.", "# title", "a | b", "<b>x</b>", "![x](https://example.com/x.png)", "`code`",
		"**bold**", "---", "> quote", "a_b _c_", `back\`, "www.example.com", "&amp;",
	} {
		assert.Equal(t, strings.ReplaceAll(plain, "TEXT", escaped(text)), render(text))
	}
	assert.Equal(t, "1.50 hours", inline("1.50 hours"))
}

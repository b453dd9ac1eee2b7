package report

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/git-diary/git-diary/internal/text/lang"
)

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

func TestTextIsNeverMarkup(t *testing.T) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM))
	render := func(text string) string {
		var source, page strings.Builder
		d := document{title: text}
		d.add(heading{2, text}, paragraph(text), list{{label: text, text: text, facts: text, below: list{{text: text}}}},
			table{header: []string{text}, rows: [][]string{{text}}, total: []string{text}, numeric: []bool{true}})
		require.NoError(t, d.write(&source, Markdown))
		require.NoError(t, markdown.Convert([]byte(source.String()), &page))
		return page.String()
	}
	plain := render("TEXT")
	for _, text := range []string{
		"1.50 hours", "+12 −3", "1. one", "+ one", "1.", "# title", "a | b", "<b>x</b>", "![x](https://example.com/x.png)", "`code`",
		"**bold**", "---", "> quote", "a_b _c_", `back\`, "www.example.com", "&amp;", "#325", "# 325", "$5 and $6", `\#1`,
	} {
		assert.Equal(t, strings.ReplaceAll(plain, "TEXT", escaped(text)), render(text))
	}
	assert.Equal(t, "1.50 hours", inline("1.50 hours"))
	assert.Equal(t, `merged #325 for $5.00, not \$x\$`, inline("merged #325 for $5.00, not $x$"))
}

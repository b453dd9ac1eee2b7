package lang_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/text/lang"
)

func TestParse(t *testing.T) {
	for name, want := range map[string]lang.Language{
		"": lang.English, "en": lang.English, "en-US": lang.English, " KO ": lang.Korean, "ko_KR.UTF-8": lang.Korean, "한국어": lang.Korean,
	} {
		got, err := lang.Parse(name)
		require.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
	_, err := lang.Parse("kok_IN")
	assert.EqualError(t, err, `unknown language "kok_IN": use en or ko`)
}

func TestNumber(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", -999: "-999", 1000: "1,000", math.MinInt64: "-9,223,372,036,854,775,808"} {
		assert.Equal(t, want, lang.English.Number(n))
	}
}

func words(l lang.Language) []string {
	day := time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC)
	files := func(n int) string { return l.Count(n, "file", "files", "파일 %s개") }
	return []string{
		l.Date(day), l.LongDate(day), l.Month(day), l.LongDate(day.AddDate(0, 0, 4)), l.Date(day.AddDate(0, 0, 3)),
		files(0), files(1), files(1200),
		l.Duration(0), l.Duration(59600 * time.Millisecond), l.Duration(-167 * time.Second),
		l.Duration(2*time.Hour - time.Second), l.Duration(26*time.Hour + 5*time.Minute),
		l.Ago(-time.Hour), l.Ago(time.Minute), l.Ago(3 * time.Hour), l.Ago(49 * time.Hour),
	}
}

func TestWords(t *testing.T) {
	assert.Equal(t, []string{
		"Wed, 1 Jul 2026", "Wednesday, 1 July 2026", "July 2026", "Sunday, 5 July 2026", "Sat, 4 Jul 2026",
		"0 files", "1 file", "1,200 files",
		"0s", "1m", "-2m 47s", "2h", "26h 5m", "just now", "1 minute ago", "3 hours ago", "2 days ago",
	}, words(lang.English))
	assert.Equal(t, []string{
		"2026년 7월 1일 (수)", "2026년 7월 1일 수요일", "2026년 7월", "2026년 7월 5일 일요일", "2026년 7월 4일 (토)",
		"파일 0개", "파일 1개", "파일 1,200개",
		"0초", "1분", "-2분 47초", "2시간", "26시간 5분", "방금", "1분 전", "3시간 전", "2일 전",
	}, words(lang.Korean))
	assert.Equal(t, words(lang.English), words(""))
}

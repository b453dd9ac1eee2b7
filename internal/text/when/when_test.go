package when

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func thursday() time.Time { return time.Date(2025, time.July, 17, 15, 0, 0, 0, time.Local) }

// describe gives each mention's words, its likeliest period, and how many it has.
func describe(text string) string {
	var all []string
	for _, m := range Find(text, thursday()) {
		period := m.Periods[0].From.Format(time.DateOnly) + ".." + m.Periods[0].To.Format(time.DateOnly)
		all = append(all, fmt.Sprint(text[m.Start:m.End], "=", strings.ReplaceAll(period, "0001-01-01", ""), " ", len(m.Periods)))
	}
	return strings.Join(all, "; ")
}

func TestFindsDates(t *testing.T) {
	for text, want := range map[string]string{
		"what broke TODAY?":                 "TODAY=2025-07-17..2025-07-18 1",
		"yesterday's bug, this morning":     "yesterday's=2025-07-16..2025-07-17 1; this morning=2025-07-17..2025-07-18 1",
		"the day before yesterday":          "the day before yesterday=2025-07-15..2025-07-16 1",
		"last night":                        "last night=2025-07-16..2025-07-17 2",
		"in the last 24 hours":              "the last 24 hours=2025-07-16..2025-07-18 1",
		"the past hour":                     "the past hour=2025-07-16..2025-07-18 1",
		"the week before last":              "the week before last=2025-06-30..2025-07-07 1",
		"the week before last Friday":       "before last Friday=..2025-07-11 2",
		"the fix from last week":            "last week=2025-07-07..2025-07-14 2",
		"this month":                        "this month=2025-07-01..2025-08-01 1",
		"last year":                         "last year=2024-01-01..2025-01-01 2",
		"this weekend":                      "this weekend=2025-07-12..2025-07-14 1",
		"on Tuesday":                        "Tuesday=2025-07-15..2025-07-16 2",
		"last thursday":                     "last thursday=2025-07-10..2025-07-11 2",
		"Tuesday last week":                 "Tuesday last week=2025-07-08..2025-07-09 1",
		"on Monday, 8 May 2023":             "8 May 2023=2023-05-08..2023-05-09 1",
		"3 days ago":                        "3 days ago=2025-07-14..2025-07-15 2",
		"two weeks ago":                     "two weeks ago=2025-06-30..2025-07-07 2",
		"a couple of months ago":            "a couple of months ago=2025-04-01..2025-06-01 2",
		"in the last 10 days":               "the last 10 days=2025-07-07..2025-07-18 1",
		"in may 2023":                       "may 2023=2023-05-01..2023-06-01 1",
		"on 8 May, 2023?":                   "8 May, 2023=2023-05-08..2023-05-09 1",
		"May 8th, 2023":                     "May 8th, 2023=2023-05-08..2023-05-09 1",
		"the 8th of may":                    "the 8th of may=2025-05-08..2025-05-09 20",
		"in may":                            "may=2025-05-01..2025-06-01 20",
		"in December":                       "December=2024-12-01..2025-01-01 20",
		"our March release":                 "March=2025-03-01..2025-04-01 20",
		"last July":                         "last July=2024-07-01..2024-08-01 1",
		"May last year":                     "May last year=2024-05-01..2024-06-01 1",
		"February 29":                       "February 29=2024-02-29..2024-03-01 5",
		"mid-June":                          "mid-June=2025-06-11..2025-06-21 20",
		"late July":                         "late July=2024-07-21..2024-08-01 19",
		"the last week of August 2023":      "the last week of August 2023=2023-08-25..2023-09-01 1",
		"first weekend of August 2023":      "first weekend of August 2023=2023-08-05..2023-08-07 1",
		"end of march":                      "end of march=2025-03-21..2025-04-01 20",
		"in the fall":                       "the fall=2024-09-01..2024-12-01 20",
		"summer of 2022":                    "summer of 2022=2022-06-01..2022-09-01 1",
		"last winter":                       "last winter=2024-12-01..2025-03-01 1",
		"Q1 2025":                           "Q1 2025=2025-01-01..2025-04-01 1",
		"in 2023":                           "2023=2023-01-01..2024-01-01 1",
		"2025-07-01 or 2025-06":             "2025-07-01=2025-07-01..2025-07-02 1; 2025-06=2025-06-01..2025-07-01 1",
		"between march and may 2023":        "between march and may 2023=2023-03-01..2023-06-01 1",
		"between November 2023 and may":     "between November 2023 and may=2023-11-01..2024-06-01 1",
		"from Monday to Wednesday":          "from Monday to Wednesday=2025-07-14..2025-07-17 2",
		"between 2025-07-09 and 2025-07-01": "between 2025-07-09 and 2025-07-01=2025-07-01..2025-07-10 1",
		"before May 2023":                   "before May 2023=..2023-05-01 1",
		"after 2023":                        "after 2023=2024-01-01.. 1",
		"since yesterday":                   "since yesterday=2025-07-16.. 1",
		"until 2025-06":                     "until 2025-06=..2025-07-01 1",
		"어제 한 일":                            "어제=2025-07-16..2025-07-17 1",
		"그저께":                               "그저께=2025-07-15..2025-07-16 1",
		"지난주에 고친 버그":                        "지난주에=2025-07-07..2025-07-14 2",
		"지난주 화요일":                           "지난주 화요일=2025-07-08..2025-07-09 1",
		"이번 달":                              "이번 달=2025-07-01..2025-08-01 1",
		"작년 5월":                             "작년 5월=2024-05-01..2024-06-01 1",
		"3일 전에":                             "3일 전에=2025-07-14..2025-07-15 2",
		"2025년 7월 1일에":                      "2025년 7월 1일에=2025-07-01..2025-07-02 1",
		"2023년":                             "2023년=2023-01-01..2024-01-01 1",
		"3월":                                "3월=2025-03-01..2025-04-01 20",
		"5월부터 6월까지":                         "5월부터 6월까지=2025-05-01..2025-07-01 20",
		"화요일 이후":                            "화요일 이후=2025-07-15.. 2",
	} {
		assert.Equal(t, want, describe(text), text)
	}
}

func TestLeavesOtherWords(t *testing.T) {
	for _, text := range []string{
		"", "this may fail", "May I see it? May we?", "step 3 may fail", "the 2nd may fail", "Why It May Fail", "it MAY retry", "march through the list",
		"fall back to polling", "beans in Spring Boot", "it sat in the sun", "mar the output", "hex to dec", "dec 10 times", "port 2049", "on port 2020",
		"ES2022", "v2.10", "error 2003", "after 2000 requests", "in 2000 ms", "from 2048 to 4096", "date.today() and `today`", "the last day", "the last 10 commits",
		"2025-07-01 10:00:03 ERROR", "2025-07-01T10:00:03Z", "[2025-07-01] boom", "Tue Jul  1 10:00:03 2025", "Tuesday, July 1, 2025 10:00:03 AM",
		"01 Jul 2025 10:00:03 GMT", "30 February 2023", "2025-13", "Q1", "오늘날 주석 전달", "일 전부",
	} {
		assert.Empty(t, describe(text), text)
	}
}

func TestDayWithoutMidnight(t *testing.T) {
	zone, err := time.LoadLocation("America/Sao_Paulo")
	require.NoError(t, err)
	was := time.Local
	t.Cleanup(func() { time.Local = was })
	time.Local = zone
	period := Find("yesterday", time.Date(2018, time.November, 5, 0, 30, 0, 0, zone))[0].Periods[0]
	assert.Equal(t, "2018-11-04 01:00:00", period.From.Format(time.DateTime))
	assert.Equal(t, "2018-11-05 00:00:00", period.To.Format(time.DateTime))
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{"between the end of may and last week tuesday", "어제부터 3일전까지 7월1일", "since 2 weekends ago", "mid-\xff", "어제오늘"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, m := range Find(text, thursday()) {
			require.True(t, end <= m.Start && m.Start < m.End && m.End <= len(text), "%+v", m)
			end = m.End
			for _, period := range m.Periods {
				require.True(t, period.To.IsZero() || period.From.Before(period.To), "%+v", m)
			}
		}
	})
}

func BenchmarkFind(b *testing.B) {
	for b.Loop() {
		Find("why did we change the retry limit of the uploader last week?", thursday())
	}
}
